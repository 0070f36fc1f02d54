import numpy as np
import pandas as pd
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from lifelines import CoxPHFitter, KaplanMeierFitter
from lifelines.statistics import multivariate_logrank_test
from lifelines.utils import concordance_index
from matplotlib.figure import Figure

from nbomics.figures.kaplan_meier import draw_km
from nbomics.survival.adjust import hazard_ratio
from nbomics.survival.concordance import Z_95, concordance, concordance_gain
from nbomics.survival.curves import km_table, logrank, logrank_p


@pytest.fixture
def groups(reference):
    table = reference("survival")
    return table["time"].to_numpy(), table["event"].to_numpy(), table["group"].to_numpy()


def test_log_rank_and_both_concordances_match_r(groups, reference):
    expected = reference("expected_groups").reset_index().iloc[0]
    assert logrank(*groups) == (pytest.approx(expected["logrank_chi2"], rel=1e-10), 1)
    assert concordance(*groups).value == pytest.approx(expected["c_harrell"], rel=1e-10)
    assert concordance(*groups, untied=True).value == pytest.approx(expected["c_untied"], rel=1e-10)


def test_the_standard_error_of_c_matches_r(groups):
    gain = concordance_gain(*groups, baseline=np.zeros(80))
    r_standard_error = 0.03121745332  # sqrt(concordance(...)$var)
    assert (gain.high - gain.value) / Z_95 == pytest.approx(r_standard_error, rel=1e-8)


@pytest.mark.parametrize("untied", [False, True])
def test_intervals_cover_the_true_concordance(untied):
    rng = np.random.default_rng(0)

    def estimate(patients):
        risk = rng.integers(2, size=patients)
        death, censoring = rng.exponential(np.exp(-risk)), rng.exponential(1.5, patients)
        return concordance(np.minimum(death, censoring), death < censoring, risk, untied)

    truth = estimate(10_000).value
    assert 0.91 < np.mean([low < truth < high for _, low, high in map(estimate, [100] * 400)]) < 0.985


def test_concordance_matches_lifelines_and_respects_strata(groups, reference):
    time, event, _ = groups
    risk = reference("layer_a")["a01"].to_numpy()
    assert concordance(time, event, risk).value == pytest.approx(concordance_index(time, -risk, event))
    fold = np.arange(80) % 4
    shifted = concordance(time, event, risk + 100 * fold, strata=fold)
    assert shifted == concordance(time, event, risk, strata=fold) != concordance(time, event, risk)


def test_log_rank_of_four_groups_matches_lifelines_when_one_has_no_events(groups):
    time, event, _ = groups
    four = np.arange(80) % 4
    event = event * (four > 0)
    assert logrank_p(time, event, four) == pytest.approx(multivariate_logrank_test(time, four, event).p_value)


def test_one_group_or_no_events_is_a_stated_result(groups):
    time, event, group = groups
    assert logrank_p(time, event, np.zeros(80)) == logrank_p(time, event * 0, group) == 1
    assert np.isnan(concordance(time, event * 0, group).value)
    assert np.isnan(concordance(time, event, np.zeros(80), untied=True).value)
    assert hazard_ratio(time, event, np.ones(80)).hr_status == "one group only"
    assert hazard_ratio(time, event * group, group).hr_status == "a group has no events"


@settings(derandomize=True, max_examples=20, deadline=None)
@given(st.lists(st.tuples(st.integers(0, 7000), st.booleans(), st.integers(1, 3)), min_size=1, max_size=40))
def test_at_risk_censored_and_events_add_up_to_the_group_size(patients):
    time, event, group = map(np.array, zip(*patients, strict=True))
    for name, curve in km_table(time, event, group).groupby("group"):
        own = group == int(name)
        assert (curve[["at_risk", "censored", "events"]].sum(axis=1) == own.sum()).all()
        assert list(curve["at_risk"]) == [np.sum(time[own] / 365.25 >= years) for years in curve["years"]]
        assert curve["events"].iloc[-1] == event[own].sum()
        assert 2 <= curve["tick"].sum() + 1 <= 7


def test_the_curve_is_the_kaplan_meier_estimate_within_its_band(groups):
    time, event, group = groups
    curve = km_table(time * 100, event, group).query("group == '0'").dropna()
    fitted = KaplanMeierFitter().fit(time[group == 0] * 100 / 365.25, event[group == 0])
    np.testing.assert_allclose(curve["survival"], fitted.predict(curve["years"].to_numpy()))
    assert (curve["low"] <= curve["survival"]).all() and (curve["survival"] <= curve["high"]).all()


def test_the_drawn_counts_add_up_at_every_tick(groups):
    time, event, _ = groups
    three = np.arange(80) % 3
    fig = Figure()
    ticks = draw_km(fig, km_table(time * 100, event, three)).get_xticks()
    drawn = pd.DataFrame([(*text.get_position(), int(text.get_text())) for text in fig.axes[1].texts])
    names = [label.get_text() for label in fig.axes[1].get_yticklabels()]
    totals = drawn[2].groupby([drawn[1].map(names.__getitem__), drawn[0]]).sum().unstack()
    assert list(totals.columns) == list(ticks)
    assert (totals.to_numpy() == np.bincount(three)[:, None]).all()


def test_adjustment_removes_an_effect_that_a_covariate_explains():
    rng = np.random.default_rng(1)
    stage = rng.integers(2, size=400)
    subtype = np.where(rng.random(400) < 0.8, stage, 1 - stage)
    time, event = rng.exponential(np.exp(-1.5 * stage)), np.ones(400)
    result = hazard_ratio(time, event, subtype, pd.DataFrame({"stage": stage}))
    assert result.hr_low > 1 and result.hr_adjusted_low < 1 < result.hr_adjusted_high
    data = pd.DataFrame({"time": time, "subtype": subtype, "stage": stage})
    assert result.hr_adjusted == pytest.approx(CoxPHFitter().fit(data, "time").hazard_ratios_["subtype"])
    assert result.ph_p > 0.01


def test_crossing_hazards_fail_the_proportional_hazards_check():
    rng, exposed = np.random.default_rng(2), np.arange(300) % 2
    assert hazard_ratio(rng.weibull(0.6 + 2 * exposed), np.ones(300), exposed).ph_p < 1e-4


def test_constant_repeated_and_missing_covariates_are_left_out(groups):
    age = np.r_[np.nan, np.nan, np.arange(78) % 7]
    covariates = pd.DataFrame({"same": 1, "age": age, "months": age * 12, "rare": np.r_[0, 1, [np.nan] * 78]})
    result = hazard_ratio(*groups, covariates)
    assert (result.adjusted_for, result.n_adjusted, result.hr_status) == ("age", 78, "ok")


def test_groups_that_repeat_a_covariate_keep_their_crude_ratio(groups):
    result = hazard_ratio(*groups, pd.DataFrame({"copy": groups[2]}))
    assert result.hr > 1 and np.isnan(result.hr_adjusted)
    assert result.hr_status == "not adjusted: the covariates determine the groups"
