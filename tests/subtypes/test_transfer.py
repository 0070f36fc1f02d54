import numpy as np
import pandas as pd
import pytest
from sklearn.feature_selection import f_classif
from sklearn.linear_model import LogisticRegression
from sklearn.naive_bayes import GaussianNB
from sklearn.preprocessing import StandardScaler
from sklearn.svm import SVC

from nbomics.core.folds import stratified_folds
from nbomics.subtypes.elimination import elimination_sizes, fold_margins
from nbomics.subtypes.rules import fit_bayes, fit_logistic, fit_svm, fit_trees
from nbomics.subtypes.transfer import CLASSIFIERS, clinical_agreement, obstacle, train_classifiers
from nbomics.subtypes.transfer_settings import TransferSettings

QUICK = TransferSettings(folds=4, repeats=1, drop=0.5, boosting_rounds=10)


def two_subtypes(patients=60, features=40, shift=1.5, seed=0):
    rng = np.random.default_rng(seed)
    y = (np.arange(patients) % 3 == 0).astype(int)
    X = rng.normal(size=(patients, features))
    X[:, :5] += shift * y[:, None]
    frame = pd.DataFrame(3 * X + 8, [f"P{i:03}" for i in range(patients)]).add_prefix("layer:g")
    return frame, pd.Series(np.where(y, "G1", "G2"), frame.index), y


def library_margins(Z, y, new):
    bayes = GaussianNB().fit(Z, y).predict_joint_log_proba(new)
    return {
        "svm": SVC(gamma="auto").fit(Z, y).decision_function(new),
        "naive_bayes": bayes[:, 1] - bayes[:, 0],
        "logistic": LogisticRegression(tol=1e-10, max_iter=5000).fit(Z, y).decision_function(new),
    }


@pytest.fixture(scope="module")
def fitted():
    X, subtypes, _ = two_subtypes()
    return X, subtypes, train_classifiers(X, subtypes, QUICK, seed=0)


def test_each_step_drops_a_tenth_and_at_least_one():
    assert list(elimination_sizes(30, 0.1)[::-1][:6]) == [30, 27, 25, 23, 21, 19]
    assert list(elimination_sizes(3, 0.1)) == [1, 2, 3]
    assert list(elimination_sizes(1, 0.1)) == [1]


def test_growing_gram_matrices_match_a_refit_in_scikit_learn_at_every_size():
    frame, _, y = two_subtypes(features=120)
    X, fold = frame.to_numpy(), stratified_folds(y, 4, 1, 0)[0]
    Z = StandardScaler().fit(X[fold.train]).transform(X)
    order = np.argsort(-f_classif(Z[fold.train], y[fold.train])[0])
    ours = fold_margins(fold, X, y, QUICK)
    for step, size in enumerate(elimination_sizes(120, QUICK.drop)):
        top = Z[:, order[:size]]
        for name, expected in library_margins(top[fold.train], y[fold.train], top[fold.test]).items():
            np.testing.assert_allclose(ours[name][step], expected, atol=2e-3, err_msg=f"{name} at {size}")


def test_stored_rules_match_scikit_learn():
    frame, _, y = two_subtypes()
    Z = StandardScaler().fit_transform(frame)
    new = np.random.default_rng(1).normal(size=(10, Z.shape[1]))
    rules = {
        "svm": fit_svm(Z, y, QUICK),
        "naive_bayes": fit_bayes(Z, y),
        "logistic": fit_logistic(Z, y, QUICK),
    }
    for name, expected in library_margins(Z, y, new).items():
        np.testing.assert_allclose(rules[name].margin(new), expected, atol=2e-3, err_msg=name)


def test_logistic_regression_converges_on_separable_copies_of_one_feature():
    y = np.arange(40) % 2
    Z = np.repeat(StandardScaler().fit_transform(y[:, None] + np.linspace(0, 0.5, 40)[:, None]), 2000, axis=1)
    expected = LogisticRegression(tol=1e-12, solver="newton-cg").fit(Z, y).decision_function(Z)
    np.testing.assert_allclose(fit_logistic(Z, y, QUICK).margin(Z), expected, atol=1e-2)


def test_exported_trees_give_xgboosts_own_margins():
    import xgboost

    frame, _, y = two_subtypes(shift=0.8)
    Z, new = frame.to_numpy().round(), two_subtypes(seed=1)[0].to_numpy().round(1)
    rule, used = fit_trees(Z, y, QUICK)
    theirs = xgboost.XGBClassifier(n_estimators=10, tree_method="exact", base_score=y.mean(), n_jobs=1).fit(
        Z, y
    )
    np.testing.assert_allclose(rule.margin(new[:, used]), theirs.predict(new, output_margin=True), atol=1e-5)
    assert list(used) == list(np.flatnonzero(theirs.feature_importances_))


def test_held_out_labels_do_not_reach_a_folds_margins():
    frame, _, y = two_subtypes()
    fold = stratified_folds(y, 4, 1, 0)[0]
    flipped = y.copy()
    flipped[fold.test] = 1 - y[fold.test]
    first, second = (fold_margins(fold, frame.to_numpy(), labels, QUICK) for labels in (y, flipped))
    for name in CLASSIFIERS:
        np.testing.assert_array_equal(first[name], second[name])


def test_planted_features_are_found_and_noise_is_not_learnt(fitted):
    for name, trained in fitted[2].items():
        assert trained.agreement.auc_cv > 0.85, name
        assert trained.model.features[0] in {f"layer:g{i}" for i in range(5)}
    noise = [
        train_classifiers(*two_subtypes(features=400, shift=0, seed=seed)[:2], QUICK, 0) for seed in range(4)
    ]
    assert np.mean([each[name].agreement.auc_cv for each in noise for name in CLASSIFIERS]) < 0.62
    assert min(each["xgboost"].agreement.auc_apparent for each in noise) > 0.95


@pytest.mark.parametrize("name", CLASSIFIERS)
def test_a_patients_score_is_the_same_alone_in_a_batch_and_with_columns_reordered(fitted, name):
    X, _, trained = fitted
    model = trained[name].model
    alone = pd.concat(model.score(X.iloc[[row], ::-1]) for row in range(len(X)))
    pd.testing.assert_frame_equal(alone, model.score(X), check_exact=True)


def test_scaling_within_a_cohort_undoes_a_platform_shift(fitted):
    X, _, trained = fitted
    model = trained["svm"].model
    pd.testing.assert_frame_equal(model.score_cohort(2.5 * X - 40), model.score(X))
    assert model.score(2.5 * X - 40)["subtype"].nunique() == 1


def test_three_subtypes_become_g1_against_the_rest():
    X, subtypes, _ = two_subtypes()
    subtypes.iloc[1::3] = "G3"
    model = train_classifiers(X, subtypes, QUICK, 0)["logistic"].model
    assert set(model.score(X)["subtype"]) == {"G1", "not G1"}


def test_constant_features_and_a_small_subtype_still_give_finite_scores():
    X, subtypes, _ = two_subtypes(patients=15, features=6)
    X.iloc[:, 1:] = 0.1
    for trained in train_classifiers(X, subtypes, QUICK.model_copy(update={"folds": 10}), 0).values():
        assert np.isfinite(trained.agreement.auc_cv)
        assert np.isfinite(trained.model.score(X)["subtype_margin"]).all()


def test_clinical_baseline_learns_a_covariate_despite_missing_values():
    _, subtypes, y = two_subtypes()
    covariates = pd.DataFrame({"telling": y.astype(float), "once": np.nan}, subtypes.index)
    covariates.iloc[:4, 0], covariates.iloc[0, 1] = np.nan, 1.0
    assert clinical_agreement(covariates, subtypes, QUICK, 0).auc_cv > 0.95


@pytest.mark.parametrize(
    ("labels", "reason"),
    [([], "no subtypes"), (["G1"] * 20, "one cluster"), (["G1"] * 3 + ["G2"] * 20, "too few patients (3;")],
)
def test_labels_that_cannot_be_learnt_give_a_reason(labels, reason):
    assert reason in obstacle(pd.Series(labels, dtype=object), QUICK)
