import gzip
import json
import tracemalloc

import numpy as np
import pandas as pd
import pytest
import yaml

from nbomics import CohortError, load_cohort
from nbomics.cohort import assemble, limits
from nbomics.cohort.example import write_example
from nbomics.cohort.load import required_files
from nbomics.cohort.summary import describe
from nbomics.core.cache import use_cache
from nbomics.core.files import BUNDLED, sha256


def test_a_clean_cohort_is_read_as_written(study):
    cohort = study.load()
    assert (cohort.layers["expression"].to_numpy() == study.expression.to_numpy()).all()
    assert cohort.endpoints["relapse"].tolist() == study.clinical["relapse"].tolist()
    assert cohort.survival["os"].dtypes.tolist() == [float, bool]
    assert cohort.clinical["age"].tolist() == study.clinical["age"].tolist()
    assert cohort.dropped.empty
    tables = [
        cohort.clinical,
        cohort.covariates,
        cohort.split,
        cohort.layers["expression"],
        cohort.survival["os"],
    ]
    assert {table.index.name for table in tables} == {"patient"}
    assert cohort.inputs == {name: sha256(study.folder / name) for name in ("clinical.csv", "expression.csv")}
    assert str(study.folder) not in json.dumps(cohort.description)


def test_only_a_name_a_clinical_table_and_a_layer_are_required(study):
    study.description = {key: study.description[key] for key in ("name", "clinical", "layers")}
    assert describe(study.load()).startswith("Cohort study: 40 patients")


def test_all_faults_in_the_files_are_reported_at_once(study):
    study.clinical.loc["NB-01", ["relapse", "os_days", "status", "set"]] = [7, -1, "Lost", "spare"]
    study.description["covariates"] = ["agee"]
    study.expression.loc["NB-02", "G1"] = np.inf
    message = study.error()
    assert "6 problems" in message
    assert all(
        text in message for text in ("'7'", "-1", "'Lost'", "'spare'", "nearest names are 'age'", "'G1'")
    )


def test_all_faults_in_the_description_are_reported_at_once(study):
    study.description["survivl"] = study.description.pop("survival")
    del study.description["endpoints"]["relapse"]["negative"]
    study.layer["select"] = "("
    message = study.error()
    assert (
        "Did you mean `survival`?" in message
        and "endpoints.relapse.negative: this key is required" in message
    )
    assert "layers.expression.select: not a regular expression" in message


def test_all_missing_files_are_reported_at_once(study):
    study.description["clinical"]["file"], study.layer["file"] = "absent.csv", "parts/*.tsv"
    message = study.error()
    assert "absent.csv" in message and "parts/*.tsv" in message


def test_names_that_refer_to_nothing_are_refused(study):
    study.description |= {"marker": "height", "groups": {"both": {"with_layers": ["rna"]}}}
    message = study.error()
    assert "no covariate 'height'" in message and "no layer 'rna'" in message


def test_yaml_labels_stay_as_they_were_typed(study):
    study.clinical["relapse"] = ["yes", "010"] * 20
    study.description["endpoints"] = "HERE"
    study.error()
    path = study.folder / "study.yaml"
    path.write_text(
        path.read_text().replace("HERE", "{1: {column: relapse, positive: [yes], negative: [010]}}")
    )
    assert load_cohort(path).endpoints["1"].tolist() == [1, 0] * 20


@pytest.mark.parametrize(
    ("text", "cause"),
    [("name: a\nname: b", "given twice"), ("name: [", "not valid YAML"), ("- a", "not a cohort description")],
)
def test_a_broken_description_is_explained(tmp_path, text, cause):
    (tmp_path / "study.yaml").write_text(text)
    with pytest.raises(CohortError, match=cause):
        load_cohort(tmp_path / "study.yaml")


def test_patients_may_lack_a_layer_and_groups_can_say_so(study):
    study.expression[10:].to_csv(study.folder / "other.csv")
    study.description["layers"]["other"] = {"file": "other.csv"}
    study.description["groups"] = {
        "relapsed": {"column": "relapse", "except_values": [0]},
        "lacking": {"within": "relapsed", "without_layers": ["other"]},
    }
    cohort = study.load()
    assert list(cohort.groups["lacking"]) == ["NB-02", "NB-03", "NB-06", "NB-07", "NB-10"]
    assert "expression and other: 30 patients have both" in describe(cohort)


def test_include_leaves_the_others_out_of_every_table(study):
    study.description["include"] = {"column": "relapse", "values": [1]}
    cohort = study.load()
    tables = [
        cohort.clinical,
        cohort.layers["expression"],
        cohort.survival["os"],
        cohort.split,
        cohort.covariates,
    ]
    assert {len(table) for table in tables} == {20}


def test_a_validation_group_leaves_the_cohort_and_informs_no_imputation(study):
    del study.description["split"]
    study.description["groups"] = {"late": {"column": "set", "values": ["test"]}}
    study.description["validation"] = {"later": {"group": "late"}}
    study.expression.loc["NB-01", "G1"], study.expression.loc["NB-31":, "G1"] = np.nan, 50
    cohort = study.load()
    assert len(cohort.patients()) == 30 and len(cohort.validation["later"].patients()) == 10
    assert cohort.layers["expression"].loc["NB-01", "G1"] == study.expression["G1"][1:30].median()


@pytest.fixture
def external(study):
    (study.folder / "b").mkdir()
    study.clinical.rename(lambda patient: "B" + patient).to_csv(study.folder / "b" / "clinical.csv")
    (-study.expression).rename(lambda patient: "B" + patient).to_csv(study.folder / "b" / "rna.csv")
    other = study.description | {"name": "b", "layers": {"rna": {"file": "rna.csv"}}}
    (study.folder / "b" / "b.yaml").write_text(yaml.safe_dump(other))
    study.description["validation"] = {"outside": {"description": "b/b.yaml"}}
    return study.description["validation"]["outside"]


def test_an_external_cohorts_layers_take_this_cohorts_names(study, external):
    assert "layers: {expression: rna}" in study.error()
    external["layers"] = {"expression": "rna"}
    outside = study.load().validation["outside"]
    assert outside.name == "outside" and (outside.layers["expression"] == -study.expression.values).all(
        axis=None
    )


def test_an_external_cohort_with_no_feature_in_common_is_refused(study, external):
    external["layers"] = {"expression": "rna"}
    study.expression = study.expression.add_prefix("ENS")
    assert "no feature in common" in study.error()


def test_gene_sets_and_a_network(study):
    (study.folder / "sets.gmt").write_text("B\tnote\tG2\tG1\t\r\n\nA\tnote\tNA\n")
    (study.folder / "links.tsv").write_text("score\tgene_b\tgene_a\n1\tG2\tG1\n1\tG1\tG2\n1\tG3\tG3\n")
    study.description |= {"gene_sets": {"file": "sets.gmt"}, "network": {"file": "links.tsv"}}
    cohort = study.load()
    assert cohort.gene_sets == {"A": ["NA"], "B": ["G1", "G2"]}
    assert cohort.network.to_numpy().tolist() == [["G1", "G2"]]


def test_the_cache_follows_the_files_content(study, monkeypatch):
    reads = []
    read_layer = assemble.read_layer
    monkeypatch.setattr(assemble, "read_layer", lambda *given: reads.append(1) or read_layer(*given))
    use_cache(study.folder / "cache")
    study.load()
    study.load()
    assert len(reads) == 1
    study.expression.loc["NB-01", "G1"] = 3.25
    assert study.load().layers["expression"].loc["NB-01", "G1"] == 3.25


def test_loading_writes_nothing(tmp_path):
    path = write_example(tmp_path)
    before = {file: sha256(file) for file in tmp_path.rglob("*") if file.is_file()}
    cohort = load_cohort(path)
    assert {file: sha256(file) for file in tmp_path.rglob("*") if file.is_file()} == before
    assert cohort.simulated and "SIMULATED" in describe(cohort)
    assert list(cohort.layers) == ["expression", "copy_number"] and list(cohort.validation) == [
        "example-external"
    ]


def test_a_layer_beyond_the_limits_is_refused_before_it_is_held_in_memory(study):
    row = ("NB-01" + ",1.5" * 6_000 + "\n").encode()
    (study.folder / "huge.csv.gz").write_bytes(gzip.compress(row * 100) * 2_000)  # 4.8 GB once unpacked
    study.layer["file"] = "huge.csv.gz"
    tracemalloc.start()
    message = study.error()
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert "limited to 5,000 patients and 1,000,000 features" in message and peak < 100 << 20


@pytest.mark.parametrize(
    ("limit", "value"),
    [("PATIENTS", 39), ("CLINICAL_COLUMNS", 3), ("FEATURES", 5), ("CELLS", 200), ("TEXT_BYTES", 99)],
)
def test_each_limit_is_enforced(study, monkeypatch, limit, value):
    monkeypatch.setattr(limits, limit, value)
    assert "limit" in study.error()


def test_required_files_include_those_of_validation_cohorts():
    names = required_files(BUNDLED / "data" / "cohorts" / "target.yaml")
    assert {"target/segments.rda", "seqc/genes_*.rda", "depuydt/segments.txt"} <= set(names)
    assert pd.Index(names).is_unique
