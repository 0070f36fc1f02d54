import pandas as pd
import pytest


@pytest.fixture
def table(demo_run):
    return lambda name: pd.read_csv(demo_run / "tables" / f"{name}.csv")


def test_table1_counts_every_labelled_patient_once(table, demo_cohorts):
    totals = (
        table("table1")
        .query("group == 'all'")
        .groupby(["cohort", "endpoint"])[["patients", "positive"]]
        .sum()
    )
    for name, cohort in demo_cohorts.items():
        for endpoint, labels in cohort.endpoints.items():
            assert totals.loc[name, endpoint].tolist() == [len(labels), labels.sum()]


def test_the_patient_flow_covers_the_validation_cohorts(table):
    layers = table("patient_flow").query("kind == 'layer'").groupby("cohort")["name"].agg(list)
    assert layers["sim-cn-only"] == ["copy_number"] and layers["sim-shifted"] == ["expression"]


def test_batches_dealt_at_random_explain_little(table):
    assert table("pca_by_label")["explained"].max() < 0.1


def test_no_simulated_patient_is_there_twice(table):
    search = table("near_identical_search")
    assert (search["status"] == "ok").all() and (search["cohort"] != search["other_cohort"]).any()
    assert table("near_identical").empty
