import json

import pandas as pd
import pytest

from nbomics.classification.metrics import mcc
from nbomics.core.files import file_stem
from nbomics.evaluation.performance import KEY_COLUMNS
from nbomics.models.store import load_model
from nbomics.run.folder import RunFolder


@pytest.fixture(scope="module")
def table(demo_run):
    return RunFolder(demo_run).table


def test_every_run_has_its_twelve_rows_and_a_nested_estimate(table, demo_cohorts):
    integration = table("integration")
    assert set(table("single_dataset").columns) <= set(integration.columns)
    endpoints = {(cohort.name, name) for cohort in demo_cohorts.values() for name in cohort.endpoints}
    assert integration.groupby(["cohort", "endpoint"]).size().to_dict() == dict.fromkeys(endpoints, 12)
    assert integration.mcc_nested.notna().all()
    assert (integration.mcc_test.notna() == (integration.status == "ok")).all()


def test_every_method_recovers_the_planted_signal_on_test_patients(table):
    overall = table("integration").query("endpoint in ['ALL-EFS', 'ALL-OS']")
    assert overall.groupby(["cohort", "method"]).mcc_test.mean().min() > 0.25


def test_inf_is_more_compact_and_its_published_estimate_is_inflated(table):
    inf = table("integration").query("method == 'inf' and status == 'ok'")
    assert (inf.mcc_cv - inf.mcc_nested).mean() > 0.05
    assert (table("inf_compactness").query("cohort == '(pooled)'").reduction > 0.3).all()


def test_delta_mcc_is_the_papers_formula_on_the_saved_rows(table):
    run = ["cohort", "endpoint", "classifier", "ranking"]
    for estimate in ("cv", "nested", "test"):
        joint, single = (
            table(name).groupby(run)[f"mcc_{estimate}"].max() for name in ("integration", "single_dataset")
        )
        delta = table("delta_mcc").set_index(run).sort_index()
        pd.testing.assert_series_equal(
            delta.delta[delta.estimate == estimate], joint - single, check_names=False
        )


def test_a_saved_inf_model_gives_the_test_mcc_of_its_row(table, demo_run, demo_cohorts):
    row = table("integration").query("method == 'inf' and status == 'ok'").iloc[0]
    model = load_model(demo_run / "models" / f"{file_stem(*row[KEY_COLUMNS])}.npz").model
    cohort = demo_cohorts[row.cohort]
    labels = cohort.endpoints[row.endpoint]
    labels = labels[labels.index.isin(cohort.patients(cohort.layers, "test"))]
    predicted = model.score(cohort.matrix(cohort.layers, labels.index)).predicted
    assert len(model.features) == row.n_features
    assert mcc(labels, predicted) == pytest.approx(row.mcc_test)


def test_the_workflow_diagram_prints_the_runs_own_numbers(table, demo_run):
    workflow = table("inf_workflow").set_index("method")
    assert workflow.n_features["inf"] <= workflow.shared["inf"] <= workflow.n_features[["juxt", "rsnf"]].min()
    assert (
        workflow.repeats["inf"]
        == json.loads((demo_run / "manifest.json").read_text())["parameters"]["dap"]["repeats"]
    )
    assert (
        workflow.loc["inf", ["k", "alpha"]].tolist()
        == table("snf_example_tuning").loc[0, ["k", "alpha"]].tolist()
    )


def test_no_model_beats_the_patients_whom_every_model_misses(table):
    predictions = table("integration_predictions").query("part == 'test'")
    errors = (
        predictions.assign(wrong=predictions.label != predictions.predicted).groupby(KEY_COLUMNS).wrong.sum()
    )
    run = ["cohort", "endpoint", "classifier", "ranking"]
    counts = table("consistent_patients").set_index(run).sort_index()
    assert (counts.always_wrong <= errors.groupby(run).min()).all()
    assert (counts.patients - counts.always_right >= errors.groupby(run).max()).all()
    assert counts.always_wrong.sum() > 0
