"""Notebooks 06 and 07 on the demo, against its planted truth."""

import pandas as pd
import pytest

from nbomics.cohort.simulate import planted_truth
from nbomics.models.store import load_model
from nbomics.run.folder import RunFolder
from nbomics.run.parameters import load_parameters


@pytest.fixture(scope="module")
def table(demo_run):
    return RunFolder(demo_run).table


@pytest.fixture(scope="module")
def truth():
    return planted_truth(load_parameters("demo").simulation).subtypes


def test_the_search_finds_a_network_that_beats_the_mean_profile(table):
    search = table("autoencoder_search")
    (winner,) = search[search["winner"]].itertuples()
    assert winner.mse < 0.9 * winner.mse_mean_profile
    assert search.loc[search["round"] == 1, "depth"].unique().size == 3


def test_the_published_network_is_trained_and_described_consistently(table):
    (summary,), layers, loss = (
        table("autoencoder_summary").itertuples(),
        table("autoencoder_layers"),
        table("autoencoder_loss"),
    )
    assert layers["units"].tolist() == [summary.features, 32, 16, 32, summary.features]
    assert loss["epoch"].iloc[-1] == summary.epochs
    assert loss["loss"].iloc[-1] == pytest.approx(summary.mse_train, rel=0.01)
    assert summary.mse_train < 0.6 * loss["loss"].iloc[0]
    assert table("bottleneck_units").filter(like="unit_").shape == (summary.n_train + summary.n_test, 16)


def test_the_bottleneck_keeps_the_planted_signal(table):
    rows = table("autoencoder_classification").query("method == 'bottleneck'")
    assert rows["mcc_test"].mean() > 0.15 and rows["mcc_nested"].mean() > 0.15
    assert table("bottleneck_holding")["share_same_direction"].min() > 0.8


def test_the_planted_subtypes_are_recovered_and_survive_the_honest_tests(table, truth):
    labels = table("bottleneck_labels")
    right = pd.Series(labels["subtype"].to_numpy() == truth[labels["patient"]].to_numpy())
    assert right.groupby(labels["labeling"]).mean().min() > 0.75
    assert table("bottleneck_evidence")["p_permutation"].max() < 0.05
    assert table("bottleneck_groups").query("labeling == 'test_frozen'")["c_low"].min() > 0.5


def test_the_saved_classifier_recognises_the_planted_subtypes(demo_run, demo_cohorts, truth):
    cohort = demo_cohorts["sim-paired"]
    X = cohort.matrix(cohort.layers, cohort.patients(cohort.layers, "test"))
    scores = load_model(demo_run / "models" / "sim-paired_bottleneck_G1.npz").model.score(X)
    assert (scores["subtype"] == truth[X.index]).mean() > 0.75
