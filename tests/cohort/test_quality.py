from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from lifelines import KaplanMeierFitter
from sklearn.decomposition import PCA
from sklearn.preprocessing import scale

from nbomics.cohort import quality, summary


@pytest.fixture
def cohort(study):
    rng = np.random.default_rng(3)
    values = rng.normal(8, 3, 150) + rng.normal(0, 0.3, (40, 150))  # raw profiles correlate at 0.99
    study.expression = pd.DataFrame(values, study.clinical.index).add_prefix("G")
    return study.load()


def test_unrelated_patients_are_not_near_identical(cohort):
    pairs, search = quality.near_identical([cohort])
    assert pairs.empty and search["highest_correlation"].item() < 0.5


def test_a_patient_entered_twice_across_the_split_is_found(cohort):
    layer = cohort.layers["expression"]
    layer.loc["NB-40"] = layer.loc["NB-01"] + np.random.default_rng(0).normal(0, 0.03, 150)
    pairs, search = quality.near_identical([cohort])
    assert pairs[["patient", "other_patient"]].to_numpy().tolist() == [["NB-01", "NB-40"]]
    assert "1 across a split and 0 across cohorts" in quality.verdict(pairs, search)


def test_a_patient_shared_with_a_rescaled_cohort_is_found(cohort):
    layer = cohort.layers["expression"]
    other = layer.mean().to_numpy() + np.random.default_rng(1).normal(0, 0.3, layer.shape)
    other[5] = layer.loc["NB-02"]
    layers = {"array": pd.DataFrame(2 * other - 3, layer.index, layer.columns).iloc[:, 20:]}
    second = replace(cohort, name="b", layers=layers, layer_info={"array": cohort.layer_info["expression"]})
    pairs, _ = quality.near_identical([cohort, second])
    assert pairs[["patient", "other_cohort", "other_patient"]].to_numpy().tolist() == [
        ["NB-02", "b", "NB-06"]
    ]


def test_unaltered_genomes_are_not_near_identical(study, cohort):
    study.expression.iloc[:3] = 0
    study.layer["kind"] = "copy_number"
    study.expression.iloc[3:] = np.random.default_rng(0).normal(0.3, 1, (37, 150))
    assert quality.near_identical([study.load()])[0].empty


def test_a_search_that_could_not_be_made_says_so(study):
    assert "No layer has enough features" in quality.verdict(*quality.near_identical([study.load()]))


def test_components_match_scikit_learn_and_expose_a_batch(cohort):
    batch = pd.Series(["a", "b"] * 20, cohort.patients())
    cohort.layers["expression"].loc[batch == "a"] += 0.5
    components = quality.principal_components(replace(cohort, batch=batch))
    pca = PCA(2, svd_solver="full")
    assert np.allclose(
        components[["pc1", "pc2"]].abs(), abs(pca.fit_transform(scale(cohort.layers["expression"])))
    )
    assert np.allclose(components[["pc1_share", "pc2_share"]], pca.explained_variance_ratio_)
    explained = quality.explained_by_labels(components).set_index("label")["explained"]
    assert explained["batch"] > 0.8 and explained["part"] < 0.1


def test_median_follow_up_matches_lifelines(cohort):
    table = cohort.survival["os"]
    expected = KaplanMeierFitter().fit(table["time"], ~table["event"]).median_survival_time_
    assert summary.median_follow_up(table) * 365.25 == pytest.approx(expected)


def test_counts_leave_out_patients_without_any_layer(study):
    study.expression = study.expression[4:]
    cohort = study.load()
    assert summary.endpoint_counts(cohort)[["patients", "positive"]].to_numpy().tolist() == [
        [26, 13],
        [10, 5],
    ]
    assert summary.patient_flow(cohort)["patients"].tolist() == [40, 36, 26, 10, 36]
