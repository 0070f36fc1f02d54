import pandas as pd
import pytest

from nbomics.cohort.simulate import planted_truth
from nbomics.run.folder import RunFolder
from nbomics.run.parameters import load_parameters

FILTERED = ["autoencoder", "untrained", "converged", "pca", "icluster"]


@pytest.fixture(scope="module")
def table(demo_run):
    return RunFolder(demo_run).table


@pytest.mark.parametrize("method", FILTERED)
def test_planted_subtypes_are_recovered_under_their_names(table, method):
    labels = table("subtype_labels").query("method == @method").set_index("patient")
    truth = planted_truth(load_parameters("demo").simulation).subtypes[labels.index]
    assert (labels["subtype"] == truth).mean() > 0.9
    assert (labels["subtype_held_out"] == truth).mean() > 0.8


def test_planted_subtypes_survive_every_honest_test(table):
    evidence = table("discovery_evidence")
    assert set(evidence["method"]) == {*FILTERED, "dgscore"}
    evidence = evidence[evidence["method"].isin(FILTERED)]
    assert (evidence["p_permutation"] < 0.05).all()
    assert evidence["c_held_out"].between(0.65, 0.8).all()
    assert (evidence["c_held_out_low"] > 0.5).all() and (evidence["hr_held_out_low"] > 1).all()
    assert (evidence["c_untied_apparent"] > evidence["c_apparent"] + 0.1).all()


def test_shuffles_fool_the_apparent_p_only_after_a_cox_filter(table):
    share = table("discovery_evidence").groupby("method")["null_share_significant"].mean()
    assert share["autoencoder"] > 0.6
    assert share["dgscore"] < 0.12


def test_permutation_p_follows_from_the_saved_shuffles(table):
    key = ["method", "outcome"]
    evidence = table("discovery_evidence").set_index(key).sort_index()
    null = table("discovery_null").join(evidence["p_apparent"].rename("real"), on=key)
    as_good = null.assign(hit=null["p_apparent"] <= null["real"]).groupby(key)["hit"]
    expected = (1 + as_good.sum()) / (1 + as_good.size())
    pd.testing.assert_series_equal(evidence["p_permutation"], expected, check_names=False)


def test_the_converged_control_learns_where_the_published_settings_barely_move(table):
    networks = table("discovery_networks").set_index("method")
    assert networks.loc["autoencoder", "r_with_untrained"] > 0.9
    assert networks.loc["converged", "last_loss"] < 0.6 * networks.loc["autoencoder", "last_loss"]
