from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from benchmarks.noise_classification import DAP, FUSION, NESTED, by_method, small_cohort, study
from nbomics.cohort.cohort import LayerInfo
from nbomics.core.cache import use_cache
from nbomics.core.parallel import Workers, use_workers
from nbomics.evaluation import integration as procedure
from nbomics.evaluation import integration_tables as tables
from nbomics.evaluation.delta_mcc import delta_table
from nbomics.evaluation.integration import integrate
from nbomics.evaluation.performance import PERFORMANCE_COLUMNS


@pytest.fixture(scope="module")
def cohort():
    cohort = small_cohort(0, shift=1.5)
    parts = np.where(np.arange(len(cohort.clinical)) < 45, "train", "test")
    return replace(cohort, split=pd.Series(parts, cohort.clinical.index))


def run(cohort, dap=DAP, fusion=FUSION):
    return integrate(cohort, dap, NESTED, fusion, seed=0)


@pytest.fixture(scope="module")
def runs(cohort):
    return run(cohort)


def test_every_method_and_setting_gets_a_row_with_all_three_estimates(runs):
    table = tables.integration_table(runs)
    assert list(table.columns[: len(PERFORMANCE_COLUMNS)]) == PERFORMANCE_COLUMNS
    assert table.groupby("method").size().to_dict() == {"inf": 4, "juxt": 4, "rsnf": 4}
    assert (table.status == "ok").all()
    assert (table[["mcc_cv", "mcc_nested", "mcc_test"]] > 0.5).all(axis=None)


def test_inf_chooses_within_both_signatures_and_finds_the_planted_features(runs):
    for _, own in tables.signature_table(runs).groupby(["classifier", "ranking"]):
        features = own.groupby("method").feature.agg(set)
        assert features["inf"] <= features["juxt"] & features["rsnf"]
        assert np.mean([int(name[-3:]) < 15 for name in features["inf"]]) >= 0.8
        assert (own.layer == own.feature.str[0]).all()


def test_the_test_patients_reach_no_model(cohort, runs):
    test = cohort.patients(part="test")
    labels, layer = cohort.endpoints["outcome"].copy(), cohort.layers["a"].copy()
    labels[test], layer.loc[test] = 1 - labels[test], 100.0
    changed = run(replace(cohort, endpoints={"outcome": labels}, layers=cohort.layers | {"a": layer}))
    for table in (tables.signature_table, tables.tuning_table):
        pd.testing.assert_frame_equal(table(changed), table(runs), check_exact=True)
    X = cohort.matrix(["a", "b"])
    for before, after in zip(tables.final_models(runs), tables.final_models(changed), strict=True):
        assert before[2].model.score(X).equals(after[2].model.score(X))


def test_each_outer_fold_tunes_and_ranks_without_its_patients(cohort, monkeypatch):
    seen, rank = [], procedure.tuned_ranking

    def spy(layers, labels, dap, fusion, seed):
        seen.append((set(labels.index), fusion.k))
        return rank(layers, labels, dap, fusion, seed)

    monkeypatch.setattr(procedure, "tuned_ranking", spy)
    [result] = run(cohort, fusion=FUSION.model_copy(update={"k": (10, 12), "nested_k": (8, 9)}))
    train = set(cohort.patients(part="train"))
    assert seen == [(train, (10, 12)), *((train - set(part.held_out), (8, 9)) for part in result.parts[1:])]
    assert len({ranking.features for ranking in result.rankings}) == 1 + NESTED.folds


def test_too_small_an_intersection_is_recorded_and_its_folds_fall_back_to_juxt(cohort):
    table = tables.integration_table(run(cohort, fusion=FUSION.model_copy(update={"min_intersection": 301})))
    inf, juxt = (table[table.method == method] for method in ("inf", "juxt"))
    assert inf.status.str.startswith("intersection too small").all()
    assert inf[["n_features", "mcc_cv", "mcc_test"]].isna().all(axis=None)
    assert inf.mcc_nested.tolist() == juxt.mcc_nested.tolist()
    assert (set(inf.fallback_folds), set(juxt.fallback_folds)) == ({NESTED.folds}, {0})


def test_the_tables_do_not_depend_on_the_worker_count(cohort, runs):
    use_workers(Workers(n_jobs=2))
    parallel = run(cohort)
    for table in (tables.integration_table, tables.prediction_table):
        pd.testing.assert_frame_equal(table(parallel), table(runs), check_exact=True)


def test_a_change_to_the_forest_does_not_repeat_the_fusion(cohort, tmp_path, monkeypatch):
    use_cache(tmp_path)
    first = run(cohort)
    monkeypatch.setattr(procedure, "tuned_ranking", lambda *_: pytest.fail("SNF was tuned again"))
    second = run(cohort, dap=DAP.model_copy(update={"trees": 10}))
    assert second[0].rankings[0].features == first[0].rankings[0].features


def test_three_layers_give_three_pairs_each_compared_on_its_own_patients(cohort):
    layers = cohort.layers | {"c": small_cohort(1).layers["a"].iloc[6:-3, :20]}
    three = replace(cohort, layers=layers, layer_info=cohort.layer_info | {"c": LayerInfo("other", "train")})
    runs = run(three)
    table = tables.integration_table(runs)
    delta = delta_table(three, table, tables.prediction_table(runs), DAP, NESTED, seed=0)
    facts = delta.groupby(["layers", "estimate"])[["patients", "tainted"]].first().T.to_dict("list")
    assert list(table.layers.unique()) == ["a+b", "a+c", "b+c"]
    assert (facts["a+b", "nested"], facts["a+b", "test"]) == ([45, False], [15, False])
    assert (facts["a+c", "nested"], facts["a+c", "test"]) == ([39, True], [12, False])
    assert set(delta.best_layer[delta.layers == "b+c"]) == {"b"}


def test_a_constant_layer_leaves_the_other_to_work(cohort):
    table = tables.integration_table(
        run(replace(cohort, layers=cohort.layers | {"b": cohort.layers["b"] * 0}))
    )
    assert (table.mcc_nested > 0.5).all()


def test_nested_estimates_are_near_zero_on_noise_where_inf_flatters_itself():
    noise = by_method(study(8, shift=0.0))
    assert list(noise.index) == ["single", "juxt", "rsnf", "inf"]
    assert noise.mcc_nested.abs().max() < 0.12  # three standard errors of a mean of eight cohorts
    assert noise.mcc_cv["inf"] > 0.25


def test_nested_estimates_detect_a_planted_signal():
    assert by_method(study(1, shift=1.0)).mcc_nested.min() > 0.4
