"""Whole runs on the example cohort of `nbomics init`, and on variations of its files."""

import re
import shutil
import subprocess
import sys
import time
from pathlib import Path

import nbformat
import numpy as np
import pandas as pd
import psutil
import pytest
import yaml
from distributed import LocalCluster
from typer.testing import CliRunner

from nbomics.cli import app
from nbomics.run.folder import RunFolder

RUN = [sys.executable, "-m", "nbomics", "run", Path(__file__).with_name("quick.yaml"), "--out", "run"]
RUN += ["--cohort", "example/study.yaml"]
FITTING = ["--only", "02,03,06,07,08,09,12"]


@pytest.fixture(scope="module")
def project(tmp_path_factory):
    folder = tmp_path_factory.mktemp("own") / "project"
    assert CliRunner().invoke(app, ["init", str(folder)]).exit_code == 0
    subprocess.run(RUN, cwd=folder, check=True)
    return folder


@pytest.fixture
def example(project, tmp_path):
    return shutil.copytree(project / "example", tmp_path / "example")


def statuses(folder):
    return {name[:2]: record.status for name, record in RunFolder(folder).manifest().notebooks.items()}


def skipped(folder):
    return [number for number, status in statuses(folder).items() if status != "finished"]


def test_every_notebook_but_the_ledger_runs(project):
    assert len(statuses(project / "run")) == 13
    assert skipped(project / "run") == ["13"]
    assert "Skipped: the papers" in (project / "run/report.html").read_text()


def test_results_say_nothing_of_the_papers_disease_or_cohorts(project):
    run = project / "run"
    texts = {path.name: path.read_text() for path in [*run.glob("tables/*"), *run.glob("figures/*.svg")]}
    texts["report"] = re.sub(r"base64,[^\"]*", "", (run / "report.html").read_text())
    for path in run.glob("notebooks/*"):
        outputs = [out for cell in nbformat.read(path, 4).cells for out in cell.get("outputs", [])]
        texts[path.name] = " ".join(out.get("text") or out.data.get("text/plain", "") for out in outputs)
    words = re.compile(r"(?i:neuroblastoma)|MYCN|SEQC|TARGET")
    assert {name: words.findall(text) for name, text in texts.items() if words.search(text)} == {}


def test_check_init_and_predict_overwrite_nothing(project, monkeypatch):
    monkeypatch.chdir(project)
    assert "expression" in CliRunner().invoke(app, ["check", "example/study.yaml"]).stdout
    assert "not empty" in CliRunner().invoke(app, ["init", "example"]).stderr
    command = ["predict", "run/models/example_relapse_expression_rf_native.npz"]
    command += ["--layer", "expression=example/expression.tsv", "--out"]
    assert "exists already" in CliRunner().invoke(app, [*command, "example/clinical.csv"]).stderr
    assert CliRunner().invoke(app, [*command, "scores.csv"]).exit_code == 0
    in_run = pd.read_csv("run/tables/single_predictions.csv").set_index("patient")
    in_run = in_run.query(
        "layers == 'expression' and classifier == 'rf' and ranking == 'native' and part == 'test'"
    )
    scores = pd.read_csv("scores.csv").set_index("patient")
    assert len(in_run) > 20
    np.testing.assert_allclose(scores.loc[in_run.index, "score"], in_run["score"])


def test_shuffled_files_on_a_cluster_that_loses_a_worker_give_the_same_tables(project, example, tmp_path):
    for name, separator in [("clinical.csv", ","), ("expression.tsv", "\t"), ("copy_number.csv", ",")]:
        table = pd.read_csv(example / name, sep=separator, index_col=0, dtype=str)
        table.sample(frac=1, random_state=0).sample(frac=1, axis=1, random_state=1).to_csv(
            example / name, sep=separator
        )
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as cluster:
        run = subprocess.Popen(
            [*RUN, *FITTING, "--set", f"scheduler={cluster.scheduler_address}"], cwd=tmp_path
        )
        busy = []
        while not busy and run.poll() is None:
            time.sleep(0.02)
            busy = [worker.name for worker in list(cluster.scheduler.workers.values()) if worker.processing]
        psutil.Process(cluster.workers[busy[0]].pid).kill()
        assert run.wait() == 0
    tables = list(tmp_path.glob("run/tables/*"))
    assert len(tables) > 40
    assert [p.name for p in tables if p.read_bytes() != (project / "run/tables" / p.name).read_bytes()] == []


def test_changing_the_test_patients_outcomes_changes_no_model(project, example, tmp_path):
    clinical = pd.read_csv(example / "clinical.csv")
    test, outcomes = clinical["set"] == "test", ["relapse", "efs_days", "status", "os_days"]
    clinical.loc[test, outcomes] = clinical.loc[test, outcomes][::-1].set_index(clinical.index[test])
    clinical.to_csv(example / "clinical.csv", index=False)
    shutil.copytree(project / "run", tmp_path / "run", ignore=shutil.ignore_patterns("models"))
    subprocess.run([*RUN, *FITTING], cwd=tmp_path, check=True)
    before, after = (pd.read_csv(each / "run/tables/single_dataset.csv") for each in (project, tmp_path))
    assert (before["mcc_test"] != after["mcc_test"]).any()
    models = sorted(project.glob("run/models/*"))
    assert len(models) > 15
    for path in models:
        with np.load(path) as old, np.load(tmp_path / "run/models" / path.name) as new:
            np.testing.assert_equal(dict(old), dict(new), err_msg=path.name)


def run_edited(example, without, **changes):
    description = yaml.safe_load((example / "study.yaml").read_text()) | changes
    description = {key: value for key, value in description.items() if key not in without}
    (example / "study.yaml").write_text(yaml.safe_dump(description))
    subprocess.run(RUN, cwd=example.parent, check=True)
    return RunFolder(example.parent / "run")


def test_one_layer_and_survival_alone(example):
    extras = ["endpoints", "split", "covariates", "marker", "gene_sets", "validation", "batch"]
    run = run_edited(example, extras, layers={"expression": {"file": "expression.tsv"}})
    assert skipped(run.path) == ["02", "03", "04", "05", "13"]
    assert run.table("prognosis").query("model == 'combined'")["c_index"].max() > 0.6


def test_three_layers_that_some_patients_lack_and_endpoints_alone(example):
    some = pd.read_csv(example / "copy_number.csv", index_col=0).iloc[20:, ::4]
    some.to_csv(example / "some.csv")
    files = {"expression": "expression.tsv", "copy_number": "copy_number.csv", "$third <layer>": "some.csv"}
    layers = {name: {"file": file} for name, file in files.items()}
    run = run_edited(example, ["survival", "split", "validation"], layers=layers)
    assert skipped(run.path) == ["07", "08", "09", "10", "12", "13"]
    integration = run.table("integration")
    assert integration["layers"].nunique() == 3
    assert set(integration["n_train"]) == {80, 100}
    assert integration["mcc_nested"].notna().all()
    assert integration["mcc_test"].isna().all()
