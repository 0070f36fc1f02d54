from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from nbomics.classification.dap import CLASSIFIERS, CannotClassify, run_dap, run_daps
from nbomics.classification.ladder import feature_steps
from nbomics.classification.metrics import mcc
from nbomics.classification.settings import DapSettings
from nbomics.core.errors import UserError

QUICK = DapSettings(repeats=2, trees=40, c_splits=3)
PLANTED = {"g20", "g21", "g22"}


def cohort(patients=80, seed=0):
    rng = np.random.default_rng(seed)
    y = np.arange(patients) % 3 == 0
    X = pd.DataFrame(rng.normal(size=(patients, 60))).add_prefix("g")
    X[sorted(PLANTED)] += 2 * y[:, None]
    return X, y.astype(int)


def assert_same(a, b):
    pd.testing.assert_frame_equal(a.curve, b.curve, check_exact=True)
    pd.testing.assert_series_equal(a.borda, b.borda, check_exact=True)
    new, _ = cohort(seed=1)
    pd.testing.assert_frame_equal(a.model.score(new), b.model.score(new), check_exact=True)


def test_steps_stop_at_the_number_of_features():
    assert feature_steps(50, DapSettings()) == [5, 10, 25, 50]
    assert feature_steps(3, DapSettings()) == [3]


@pytest.mark.parametrize("ranking", ["native", "kbest"])
@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_planted_features_lead_and_predict_new_patients(classifier, ranking):
    result = run_dap(*cohort(), classifier, ranking, settings=QUICK)
    new, truth = cohort(seed=1)
    assert set(result.borda.index[:3]) == PLANTED
    assert result.mcc_cv == result.curve["mcc"].max() > 0.75
    assert result.mcc_cv_low < result.mcc_cv < result.mcc_cv_high
    assert result.n_features == result.curve["n_features"][result.curve["mcc"].idxmax()]
    assert mcc(truth, result.predict(new)) > 0.7


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_ranking_inside_the_folds_finds_nothing_in_noise(classifier):
    rng, y = np.random.default_rng(0), np.arange(60) % 2
    daps = [run_daps(rng.normal(size=(60, 500)), y, classifier, repeats=1, settings=QUICK) for _ in range(8)]
    assert abs(np.mean([dap.curve["mcc"][1] for pair in daps for dap in pair])) < 0.12


def test_a_random_ranking_is_unstable_and_poor_with_few_features():
    first_step = run_dap(*cohort(), ranking="random", settings=QUICK).curve.iloc[0]
    assert first_step["mcc"] < 0.4
    assert first_step["stability"] > 0.9


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_sharing_work_and_workers_change_nothing(classifier):
    X, y = cohort()
    rankings = ["native", "kbest", "random", list(X.columns[::-1])]
    together = run_daps(X, y, classifier, rankings, n_jobs=2, settings=QUICK)
    for ranking, shared in zip(rankings, together, strict=True):
        assert_same(shared, run_dap(X, y, classifier, ranking, n_jobs=1, settings=QUICK))


def test_the_seed_matters():
    assert not run_dap(*cohort(), seed=1, settings=QUICK).borda.equals(
        run_dap(*cohort(), settings=QUICK).borda
    )


def test_incomplete_and_nearly_constant_features_are_dropped_even_from_a_fixed_list():
    X, y = cohort()
    X["flat"], X["rare"], X["gap"] = 1.0, np.arange(80) == 0, [np.nan, *range(79)]
    result = run_dap(X, y, "lsvm", ["flat", "g7", "gap", "g3", "rare"], settings=QUICK)
    assert result.borda.index[:3].tolist() == ["g7", "g3", "g0"]
    assert len(result.borda) == 60


def test_unused_features_are_not_ranked_by_name():
    X, y = np.random.default_rng(0).normal(size=(30, 3000)), np.arange(30) % 2
    leaders = run_dap(X, y, settings=QUICK.model_copy(update={"trees": 5})).borda.index[:200].astype(int)
    assert np.median(leaders) > 1000


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_a_patient_scores_the_same_alone_and_with_columns_reordered(classifier):
    model, (new, _) = run_dap(*cohort(), classifier, "random", settings=QUICK).model, cohort(seed=1)
    alone = pd.concat([model.score(new.iloc[[row], ::-1]) for row in range(len(new))])
    pd.testing.assert_frame_equal(alone, model.score(new), check_exact=True)


@pytest.mark.parametrize("classifier", CLASSIFIERS)
def test_plain_arrays_and_a_single_feature_work(classifier):
    X, y = cohort()
    column = X[["g20"]].to_numpy()
    assert mcc(y, run_dap(column, list(y), classifier, settings=QUICK).predict(column)) > 0.5


def test_labels_are_matched_to_patients_by_index():
    X, y = cohort()
    assert_same(run_dap(X, pd.Series(y)[::-1], settings=QUICK), run_dap(X, y, settings=QUICK))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda X, y: {"y": y + 1}, "0 and 1"),
        (lambda X, y: {"y": np.where(y, np.nan, 0)}, "0 and 1"),
        (lambda X, y: {"y": y[1:]}, "one label each"),
        (lambda X, y: {"y": pd.Series(y, index=X.index + 1)}, "different patients"),
        (lambda X, y: {"X": X.assign(note="text")}, "must be numbers"),
        (lambda X, y: {"X": X.rename(columns={"g1": "g2"})}, "'g2' occurs twice"),
        (lambda X, y: {"classifier": "svm"}, "Unknown classifier"),
        (lambda X, y: {"ranking": "best"}, "Unknown ranking"),
        (lambda X, y: {"ranking": ["g1", "typo"]}, "'typo'"),
        (lambda X, y: {"repeats": 0}, "one repeat"),
    ],
)
def test_bad_input_is_named(change, message):
    X, y = cohort()
    with pytest.raises(UserError, match=message):
        run_dap(**{"X": X, "y": y} | change(X, y))


def test_four_positives_cannot_fill_five_folds():
    with pytest.raises(CannotClassify, match=r"too few patients in a class \(4; 5 needed\)"):
        run_dap(cohort()[0], np.arange(80) < 4)


def test_scoring_refuses_absent_features_missing_values_and_a_damaged_forest():
    X, y = cohort()
    model = run_dap(X, y, settings=QUICK).model
    with pytest.raises(UserError, match="absent, such as 'g20'"):
        model.score(X.drop(columns="g20"))
    with pytest.raises(UserError, match="missing"):
        model.score(X.assign(g20=np.nan))
    with pytest.raises(UserError, match="damaged"):
        replace(model, node_left=np.zeros_like(model.node_left))
