import numpy as np
import pandas as pd
import pytest
from pydantic import ValidationError

from nbomics.subtypes.chain import (
    NO_UNIT,
    ONE_CLUSTER,
    bottleneck_chain,
    cluster_by_silhouette,
    cox_filter,
    fit_subtypes,
    name_by_survival,
    subtype_names,
)
from nbomics.subtypes.outcomes import Outcomes
from nbomics.subtypes.settings import EvidenceSettings, SubtypeSettings

SETTINGS = SubtypeSettings()


def planted(k, patients=120, seed=0):
    """Five units that place each group apart and five of noise. Group 0 has the shortest survival."""
    rng = np.random.default_rng(seed)
    truth = rng.permutation(patients) % k
    units = np.hstack([6.0 * truth[:, None] + rng.normal(size=(patients, 5)), rng.normal(size=(patients, 5))])
    time = rng.exponential(6.0**truth)[:, None]
    return units, Outcomes(("os",), time, rng.random((patients, 1)) < 0.8), truth


@pytest.mark.parametrize("paper", ["P1", "P2"])
@pytest.mark.parametrize("k", [2, 3, 4])
def test_planted_groups_are_found_and_named_worst_first(k, paper):
    units, outcomes, truth = planted(k)
    fit = fit_subtypes(units, outcomes, SETTINGS, 0, paper)
    assert (fit.status, fit.k) == ("ok", k)
    assert (fit.labels == truth).all()
    assert fit.criteria["k"].tolist() == [2, 3, 4, 5, 6]


def test_new_patients_take_the_frozen_names_alone_or_in_clusters():
    units, outcomes, _ = planted(3)
    fit = fit_subtypes(units, outcomes, SETTINGS, 0)
    new, _, truth = planted(3, seed=1)
    assert (fit.assign(new) == truth).all()
    assert fit.assign(new[7:8]) == truth[7]
    assert (fit.name_clusters(new, cluster_by_silhouette(new[:, fit.kept], SETTINGS, 0)) == truth).all()


def test_two_criteria_outvote_the_silhouette_in_p2_only():
    rng = np.random.default_rng(0)
    truth = np.arange(150) % 3
    units = (np.array([0, 6, 40])[truth] + rng.normal(size=150))[:, None]
    outcomes = Outcomes(
        ("os",), rng.exponential(np.array([1, 1000, 30])[truth])[:, None], np.ones((150, 1), bool)
    )
    settings = SubtypeSettings(max_k=3, unit_p=1, unit_fdr=1)
    assert fit_subtypes(units, outcomes, settings, 0, "P1").k == 2
    assert fit_subtypes(units, outcomes, settings, 0, "P2").k == 3


def test_filter_keeps_what_r_finds_significant(reference):
    X = pd.concat([reference("layer_a"), reference("layer_b")], axis=1)
    outcomes = Outcomes.from_tables({"os": reference("survival")}, X.index)
    chi2 = reference("expected_cox").iloc[:, 0]
    raw = cox_filter(X.to_numpy(), outcomes, 0.05)
    assert list(X.columns[raw]) == list(chi2.index[chi2 > 3.841459])
    assert set(cox_filter(X.to_numpy(), outcomes, 0.05, fdr=True)) < set(raw)


def test_either_outcome_keeps_a_feature_and_each_uses_its_own_patients():
    patients = pd.Index([f"P{number}" for number in range(60)])
    X = np.random.default_rng(0).normal(size=(60, 2))
    first, second = (pd.DataFrame({"time": np.exp(column), "event": True}, patients) for column in X.T)
    outcomes = Outcomes.from_tables({"relapse": first[::-1], "death": second[20:]}, patients)
    assert [len(outcome.time) for outcome in outcomes] == [60, 40]
    assert cox_filter(X, outcomes, 1e-6).tolist() == [0, 1]
    assert cox_filter(X, outcomes.only("death"), 1e-6).tolist() == [1]
    fit = bottleneck_chain(X, outcomes, 0, settings=SubtypeSettings(unit_fdr=1e-6), outcome="death")
    assert fit["bottleneck"].kept.tolist() == [1]


def test_an_empty_screen_is_a_stated_result():
    units, outcomes, _ = planted(2)
    fit = fit_subtypes(np.ones_like(units), outcomes, SETTINGS, 0)
    assert (fit.status, fit.k, fit.found) == (NO_UNIT, 0, False)
    assert set(subtype_names(fit.assign(units))) == {"none"}


def test_one_cluster_is_a_stated_result():
    _, outcomes, truth = planted(2)
    two_values = truth[:, None].astype(float)
    assert fit_subtypes(two_values, outcomes, SubtypeSettings(min_k=3), 0).status == ONE_CLUSTER
    assert name_by_survival(two_values, np.zeros(len(truth), int), outcomes).status == ONE_CLUSTER
    assert not cluster_by_silhouette(np.ones((9, 2)), SETTINGS, 0).any()


def test_a_subtype_without_events_is_named_last():
    units, outcomes, truth = planted(2)
    outcomes = Outcomes(("os",), outcomes.time[::-1], (truth == 1)[:, None])
    assert (fit_subtypes(units, outcomes, SETTINGS, 0).labels == 1 - truth).all()


def test_settings_that_could_not_work_are_refused():
    with pytest.raises(ValidationError, match="min_k"):
        SubtypeSettings(min_k=4, max_k=3)
    with pytest.raises(ValidationError, match="permutations"):
        EvidenceSettings(permutations=19)
