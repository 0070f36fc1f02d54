"""The `paper` profile on small simulated files in the layouts of its real downloads."""

import os
from unittest.mock import patch

import pytest
import typer

from benchmarks import rehearsal
from benchmarks.native_files import SMALL, write_paper_data
from nbomics.cohort.downloads import expand
from nbomics.cohort.load import required_files
from nbomics.evaluation.integration import layer_pairs
from nbomics.evaluation.nesting import OK, make_problem
from nbomics.run.folder import NotebookRecord
from nbomics.run.parameters import load_parameters
from nbomics.run.plan import Plan
from nbomics.run.runner import run_notebooks

SETTINGS = 4  # two classifiers, each with two rankings


@pytest.fixture(scope="module")
def data(tmp_path_factory):
    folder = tmp_path_factory.mktemp("rehearsal") / "data"
    write_paper_data(folder, SMALL)
    with patch.dict(os.environ, NBOMICS_DATA=str(folder)):
        yield folder


@pytest.fixture
def plan(data):
    return Plan("paper", data.parent / "run", rehearsal.REDUCTIONS)


def test_the_stand_ins_are_exactly_the_files_that_the_profile_downloads(data):
    descriptions = load_parameters("paper").cohorts.values()
    needed = expand(name for description in descriptions for name in required_files(description))
    written = {path.relative_to(data).as_posix() for path in data.rglob("*") if path.is_file()}
    assert written == {*needed, "SIMULATED"}


def test_the_profile_passes_its_checks_and_spans_the_published_grid(plan):
    cohorts = plan.cast.playing("classification")
    assert [len(cohort.patients(cohort.layers)) for cohort in cohorts] == [498, 145]
    assert SETTINGS * sum(len(cohort.endpoints) * len(cohort.layers) for cohort in cohorts) == 76
    assert SETTINGS * sum(len(cohort.endpoints) * len(layer_pairs(cohort)) for cohort in cohorts) == 56
    for cohort in cohorts:
        for endpoint in cohort.endpoints:
            problem = make_problem(cohort, endpoint, list(cohort.layers))
            assert problem.status(plan.parameters.dap, plan.parameters.nested) == OK
    [target] = plan.cast.playing("discovery")
    assert len(target.validation["seqc"].patients(["expression"])) == 176
    assert not any(cohort.tainted(cohort.layers, "train") for cohort in plan.cast.with_validation)
    assert all(cohort.simulated for cohort in plan.cast.with_validation)


def test_a_notebook_runs_on_it_and_says_that_it_is_simulated(plan):
    run_notebooks(plan, ["01"])
    manifest = plan.folder.manifest()
    assert manifest.simulated
    assert len(manifest.inputs["registry:seqc/GPL16876.txt"]) == 64
    assert "SIMULATED DATA" in (plan.folder.path / "notebooks/01_cohorts.ipynb").read_text()


def test_one_flipped_array_is_named_and_no_other(plan, data):
    arrays = rehearsal.arrays_by_status()
    flipped = arrays.query("amplified")["file"].iloc[0]
    error = rehearsal.load_with_flipped_dyes(data, [flipped])
    assert "dyes look flipped" in error
    assert [name for name in arrays["file"] if name in error] == [flipped]


def test_a_wrong_dye_order_for_a_whole_platform_is_named(plan, data):
    flipped = rehearsal.arrays_by_status().query("platform == 'GPL2873' and tumour_dye == 'Cy5'")["file"]
    error = rehearsal.load_with_flipped_dyes(data, flipped.tolist())
    assert "(GPL2873, tumour in Cy5): in most of these, gained genes are expressed less" in error
    assert "tumour in Cy3" not in error


def test_the_estimate_scales_the_work_but_not_the_start_up():
    notebooks = {name: NotebookRecord(seconds=s, peak_mib=1024) for name, s in (("01_a", 10), ("12_b", 40))}
    stages = {
        "size": "full",
        "peak_mib": 3072,
        "loading": {"seconds": 5, "peak_mib": 512},
        "flipped_dye": {"file": "a.gz", "caught": False, "error": None},
    }
    text = "\n".join(rehearsal.report(stages, notebooks))
    assert "| 12_b | 40 s | 1.0 GiB | 40 s to 100 s |" in text
    assert "| **Whole run** | 55 s | 3.0 GiB | 55 s to 115 s |" in text
    assert "SIMULATED" in text and "NOT CAUGHT" in text


def test_it_never_writes_into_a_folder_of_other_files(tmp_path):
    (tmp_path / "data").mkdir()
    with pytest.raises(typer.BadParameter, match="holds other files"):
        rehearsal.main(tmp_path)
    assert [path.name for path in tmp_path.rglob("*")] == ["data"]
