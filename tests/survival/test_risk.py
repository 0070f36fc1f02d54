import numpy as np
import pandas as pd
import pytest
from lifelines import CoxPHFitter
from scipy.optimize import approx_fprime
from sklearn.metrics import roc_auc_score

from nbomics.survival import accuracy
from nbomics.survival.candidates import Training, fit_candidate, strongest_distinct
from nbomics.survival.concordance import concordance
from nbomics.survival.curves import kaplan_meier
from nbomics.survival.ridge import COVARIATE_PENALTY, components, log_likelihood, ridge_path
from nbomics.survival.settings import RiskFitSettings

QUICK = RiskFitSettings(penalties=(30, 1, 0.1), tuning_folds=3, signature_size=8)


@pytest.fixture
def tied(reference):
    outcome = reference("survival")
    X = reference("layer_a").join(reference("layer_b"))
    return (X - X.mean()) / X.std(), outcome["time"].to_numpy(float), outcome["event"].to_numpy(bool)


def test_without_a_penalty_the_coefficients_match_r(tied, reference):
    _, time, event = tied
    X, expected = reference("layer_a").to_numpy(), reference("expected_cox")["coef"]
    ours = [ridge_path(X[:, :0], X[:, [j]], time, event, [1e-9])[0, 0] for j in range(10)]
    np.testing.assert_allclose(ours, expected[:10], atol=1e-5)


def test_the_ridge_fit_matches_lifelines(tied):
    X, time, event = tied
    X = X.iloc[:, :12]
    penalties = np.r_[[COVARIATE_PENALTY] * 2, [20] * 10] / len(X)
    peer = CoxPHFitter(penalizer=penalties).fit(X.assign(time=time, event=event), "time", "event")
    ours = ridge_path(X.to_numpy()[:, :2], X.to_numpy()[:, 2:], time, event, [100, 20])[1]
    np.testing.assert_allclose(ours, peer.params_, atol=1e-4)


def test_the_fit_on_components_is_the_optimum_over_all_features(tied):
    X, time, event = tied
    Z = X.to_numpy()
    scores, squares = components(Z)
    weights = Z.T @ (scores @ (ridge_path(Z[:, :0], scores, time, event, [50])[0] / squares))
    assert scores.shape[1] < len(Z) < Z.shape[1]
    slope = approx_fprime(weights, lambda w: log_likelihood(Z @ w, time, event) - 25 * w @ w, 1e-7)
    assert np.abs(slope).max() < 1e-3 < np.abs(weights).max()


def test_a_signature_skips_copies_and_constants(tied):
    X, time, event = tied
    distinct = X.to_numpy()[:, :5]
    kept = strongest_distinct(
        np.column_stack([np.repeat(distinct, 300, axis=1), np.ones(80)]), time, event, 9, 0.9
    )
    assert list(kept) == [0, 300, 600, 900, 1200]


def simulated(patients, seed):
    """Layer `a` measures a risk, layer `b` is noise; gives the true 3-year risk too."""
    rng = np.random.default_rng(seed)
    risk, age = rng.normal(size=patients), rng.integers(2, size=patients)
    values = rng.normal(size=(patients, 80))
    values[:, :8] += risk[:, None]
    columns = [f"{layer}:g{number}" for layer in "ab" for number in range(40)]
    X = pd.DataFrame(np.column_stack([age, values]), columns=["covariate:age", *columns])
    rate = np.exp(risk + 0.7 * age) / 3000
    death, censoring = rng.exponential(1 / rate), rng.uniform(200, 3000, patients)
    survival = pd.DataFrame({"time": np.minimum(death, censoring), "event": death < censoring})
    return Training(X, np.repeat([-1, 0, 1], [1, 40, 40]), {"os": survival}), -np.expm1(-rate * 3 * 365.25)


@pytest.mark.parametrize("candidate", ["ridge", "signature", "late_fusion"])
def test_each_candidate_ranks_new_patients_and_states_their_risk(candidate):
    (training, _), (new, true_risk) = simulated(300, 0), simulated(2000, 1)
    model = fit_candidate(candidate, training, QUICK, 0)
    scores, follow_up = model.score(new.X), new.survival["os"]
    ours, ideal = (
        concordance(*follow_up.to_numpy(float).T, risk).value for risk in (scores["os_score"], true_risk)
    )
    assert ours - 0.5 > 0.75 * (ideal - 0.5)
    assert abs(scores["os_risk_3y"].mean() - true_risk.mean()) < 0.07  # the sampling SD is 0.03
    assert (scores["os_risk_1y"] < scores["os_risk_3y"]).all()
    if candidate == "signature":
        assert model.features == ("covariate:age", *(f"a:g{number}" for number in range(8)))


def test_late_fusion_trusts_the_informative_layer_and_tolerates_its_absence():
    training, _ = simulated(200, 0)
    training.X.iloc[:40, 41:] = np.nan
    model = fit_candidate("late_fusion", training, QUICK, 0)
    informative, noise = model.members["os"]
    assert informative.gain > 0.1 > noise.gain
    X = training.X.iloc[[0, 50, 51]].copy()
    X.iloc[1, 1:41] = X.iloc[2, 1:] = np.nan
    expected = [informative.linear_score(X)[0], noise.linear_score(X)[1], np.nan]
    np.testing.assert_allclose(model.score(X)["os_score"], expected)


def test_no_risk_is_stated_beyond_the_training_follow_up():
    training, _ = simulated(60, 0)
    model = fit_candidate("clinical", training, QUICK.model_copy(update={"horizons": (3, 30)}), 0)
    assert list(model.score(training.X).isna().all()) == [False, False, True]


def test_weights_for_censoring_reproduce_kaplan_meier_on_tied_times(tied):
    _, time, event = tied
    status = accuracy.status_at(time, event, 8)
    assert status.control.sum() == pytest.approx(kaplan_meier(time, event, [8])[0, 0])
    assert status.case.sum() + status.control.sum() == pytest.approx(1)
    assert accuracy.status_at(time, event, time.max()) is None


def test_censored_measures_recover_the_uncensored_ones():
    rng = np.random.default_rng(0)
    score = rng.normal(size=20_000).round(1)
    death, censoring = rng.exponential(np.exp(-score)), rng.exponential(1.5, len(score))
    time, event, risk, died = (
        np.minimum(death, censoring),
        death < censoring,
        -np.expm1(-np.exp(score)),
        death <= 1,
    )
    status = accuracy.status_at(time, event, 1)
    assert accuracy.time_dependent_auc(status, risk) == pytest.approx(roc_auc_score(died, risk), abs=0.01)
    fold = np.arange(len(risk)) % 5
    assert accuracy.time_dependent_auc(status, fold / 10, fold) == pytest.approx(0.5, abs=1e-12)
    assert accuracy.brier_score(status, risk) == pytest.approx(np.mean((died - risk) ** 2), abs=0.005)
    benefit = np.mean((risk >= 0.6) * np.where(died, 1, -1.5))
    assert accuracy.net_benefit(status, risk, np.array([0.6])) == pytest.approx(benefit, abs=0.01)
    assert accuracy.calibration_slope(time, event, 2 * score) == pytest.approx(0.5, abs=0.02)
    groups = accuracy.calibration_groups(time, event, risk, 1)
    np.testing.assert_allclose(groups["observed"], groups["predicted"], atol=0.03)


@pytest.mark.parametrize("exceptions", [1, 8])
def test_a_covariate_level_without_events_does_not_send_a_risk_to_zero(exceptions):
    rng = np.random.default_rng(0)
    X = pd.DataFrame(rng.normal(size=(120, 6))).add_prefix("rna:")
    X.insert(0, "covariate:late_stage", np.arange(120) >= exceptions)
    follow_up = pd.DataFrame({"time": rng.uniform(50, 2500, 120), "event": X["covariate:late_stage"]})
    follow_up.loc[: exceptions - 1, "time"] = 2500
    training = Training(X.astype(float), np.array([-1, *[0] * 6]), {"os": follow_up})

    def lowest_risk(**settings):
        model = fit_candidate("ridge", training, RiskFitSettings(**settings), 0)
        return model.score(training.X)["os_risk_5y"].min()

    assert lowest_risk(min_level_patients=0) < 0.1 < 0.4 < lowest_risk()
