import pandas as pd
import pytest

import nbomics
from nbomics.cohort.simulate import planted_truth
from nbomics.models.scoring import score_patients
from nbomics.run.parameters import load_parameters
from nbomics.survival.concordance import concordance


def table(demo_run, name):
    return pd.read_csv(demo_run / "tables" / f"{name}.csv")


def test_the_planted_risk_is_found_in_unseen_patients(demo_run):
    rows = table(demo_run, "prognosis").query("patients == 'all' and model == 'combined'")
    assert set(rows["tested_on"]) == {"sim-large", "sim-paired", "sim-cn-only", "sim-shifted"}
    assert (rows["status"] == "ok").all() and (rows["gain"] > 0).all()
    assert ((rows["c_low"] < rows["c_index"]) & (rows["c_index"] < rows["c_high"])).all()
    with_expression = rows[rows["layers"] != "copy_number"]
    assert (with_expression["c_index"] > 0.66).all()
    assert (with_expression["brier"] < with_expression["brier_null"]).all()
    assert (table(demo_run, "prognosis_endpoints")["mcc_test"] > 0.25).all()


def test_the_signature_is_compact_and_mostly_planted(demo_run):
    weights = table(demo_run, "prognosis_weights").query("cohort == 'sim-large' and model == 'signature'")
    genes = weights.loc[~weights["feature"].str.startswith("covariate:")]
    planted = planted_truth(load_parameters("demo").simulation).risk_genes
    assert genes.groupby("outcome").size().max() <= 25
    assert genes["feature"].str.partition(":")[2].isin(planted).mean() > 0.7


def test_no_published_value_stands_beside_simulated_ones(demo_run):
    assert table(demo_run, "prognosis_published").empty


def test_the_saved_model_is_the_one_that_was_reported(demo_run, demo_cohorts):
    cohort = demo_cohorts["sim-paired"]
    saved, test = (
        nbomics.load_model(demo_run / "models" / "sim-paired_prognosis.npz"),
        cohort.patients(part="test"),
    )
    scores = score_patients(saved, cohort.layers, cohort.covariates).table.loc[test]
    reported = table(demo_run, "prognosis").query(
        "tested_on == 'sim-paired' and patients == 'all' and model == 'combined' and outcome == 'os'"
    )
    follow_up = cohort.survival["os"].loc[test]
    assert concordance(follow_up["time"], follow_up["event"], scores["os_score"]).value == pytest.approx(
        reported["c_index"].item()
    )
    assert (
        scores["subtype"] == planted_truth(load_parameters("demo").simulation).subtypes[test]
    ).mean() > 0.85
