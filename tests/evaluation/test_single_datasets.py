from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from nbomics.classification.metrics import mcc
from nbomics.classification.settings import DapSettings, NestedSettings
from nbomics.cohort.cohort import Cohort, LayerInfo
from nbomics.core.parallel import Workers, use_workers
from nbomics.evaluation.nesting import make_problem
from nbomics.evaluation.performance import PERFORMANCE_COLUMNS
from nbomics.evaluation.single_datasets import (
    control_table,
    curve_table,
    performance_table,
    prediction_table,
    run_controls,
    run_single_datasets,
    signature_table,
)
from nbomics.evaluation.single_findings import findings

DAP = DapSettings(folds=3, repeats=1, trees=25, c_splits=2, bootstraps=100)
NESTED = NestedSettings(folds=3)


def cohort(signal=2.0, seed=0):
    rng = np.random.default_rng(seed)
    patients = pd.Index([f"P{number:03}" for number in range(100)])
    y = pd.Series(np.arange(100) % 5 < 2, patients).astype(int)
    layer = pd.DataFrame(rng.normal(size=(100, 30)), patients).add_prefix("g")
    layer.iloc[:, :3] += signal * y.to_numpy()[:, None]
    return Cohort(
        "study",
        clinical=pd.DataFrame(index=patients),
        layers={"rna": layer},
        layer_info={"rna": LayerInfo()},
        covariates=pd.DataFrame({"age": rng.normal(size=100)}, patients),
        endpoints={"relapse": y},
        split=pd.Series(["train"] * 60 + ["test"] * 40, patients),
    )


def runs_on(study):
    return run_single_datasets(study, DAP, NESTED, 0)


def table_of(study):
    return performance_table(runs_on(study))


def test_a_planted_signal_is_found_and_beats_an_uninformative_covariate():
    table = table_of(cohort())
    assert table.columns.tolist() == PERFORMANCE_COLUMNS
    assert len(table) == 4
    assert table.notna().all(axis=None)
    assert (table[["mcc_nested", "mcc_test"]] > 0.5).all(axis=None)
    assert (table[["gain_nested_low", "gain_test_low"]] > 0).all(axis=None)


def test_on_noise_the_nested_mcc_is_near_zero_and_the_apparent_one_is_higher():
    tables = pd.concat([table_of(replace(cohort(0, seed), split=None)) for seed in range(12)])
    assert abs(tables["mcc_nested"].mean()) < 0.04
    assert tables["mcc_cv"].mean() > tables["mcc_nested"].mean() + 0.03


def test_outer_folds_hold_out_each_training_patient_once():
    problem = make_problem(cohort(), "relapse", ["rna"])
    whole, *outer = problem.parts(DapSettings(), NESTED, 0)
    assert sorted(patient for part in outer for patient in part.held_out) == problem.train.index.tolist()
    assert not any(part.labels.index.isin(part.held_out).any() for part in [whole, *outer])
    assert [part.settings.repeats for part in [whole, *outer]] == [10, 2, 2, 2]


def test_test_patients_change_no_model():
    study = cohort()
    labels, layer = study.endpoints["relapse"].copy(), study.layers["rna"].copy()
    labels.iloc[60:] = 1 - labels.iloc[60:]
    layer.iloc[61:] *= 100
    before, after = (
        runs_on(study),
        runs_on(replace(study, endpoints={"relapse": labels}, layers={"rna": layer})),
    )
    assert signature_table(before).equals(signature_table(after))
    unaltered = [prediction_table(runs).query("patient <= 'P060'")["score"] for runs in (before, after)]
    assert unaltered[0].equals(unaltered[1])


def test_the_saved_predictions_give_the_reported_mcc():
    runs = runs_on(cohort(signal=0.8))
    table = performance_table(runs).set_index(["classifier", "ranking"])
    for (*setting, part), rows in prediction_table(runs).groupby(["classifier", "ranking", "part"]):
        assert mcc(rows["label"], rows["predicted"]) == table.loc[tuple(setting), f"mcc_{part}"]


def test_worker_processes_give_the_same_tables():
    serial = runs_on(cohort(signal=0.8))
    use_workers(Workers(n_jobs=2))
    parallel = runs_on(cohort(signal=0.8))
    for tabulate in (performance_table, curve_table, signature_table, prediction_table):
        assert tabulate(serial).equals(tabulate(parallel))


def test_random_labels_destroy_the_signal_and_a_random_ranking_needs_more_features():
    table = control_table(run_controls(cohort(), DAP, NESTED, 0)).set_index("control")
    assert table.loc["random labels", "mcc_nested"].max() < 0.35
    assert table.loc["random ranking", "n_features"].min() >= 25


def test_the_number_of_controlled_endpoints_is_a_parameter():
    assert control_table(run_controls(cohort(), DAP, NestedSettings(controls=0), 0)).empty


def test_without_a_split_or_covariates_the_nested_estimate_stands_alone():
    study = cohort()
    table = table_of(replace(study, split=None, covariates=study.covariates[[]]))
    assert table[["mcc_test", "clinical_nested", "gain_nested"]].isna().all(axis=None)
    assert (table["mcc_nested"] > 0.6).all()


def test_the_clinical_baseline_uses_covariates_with_gaps():
    study = cohort(signal=0)
    stage = study.endpoints["relapse"].astype(float).mask(np.arange(100) % 20 == 2)
    table = table_of(replace(study, covariates=pd.DataFrame({"stage": stage, "unknown": np.nan})))
    assert (table[["clinical_nested", "clinical_test"]] > 0.85).all(axis=None)
    assert (table["gain_test_high"] < 0).all()


def test_patients_who_lack_the_layer_are_left_out():
    study = cohort()
    table = table_of(replace(study, layers={"rna": study.layers["rna"].iloc[10:-5]}))
    assert table[["n_train", "n_test"]].drop_duplicates().to_numpy().tolist() == [[50, 35]]


def test_a_test_set_of_one_class_has_no_mcc():
    study = cohort()
    labels = study.endpoints["relapse"].where(study.split == "train", 0)
    assert table_of(replace(study, endpoints={"relapse": labels}))["mcc_test"].isna().all()


@pytest.mark.parametrize(
    ("seen", "tainted"), [(None, [False, False]), ("train", [True, False]), ("all", [True, True])]
)
def test_preselection_taints_the_estimates_that_it_saw(seen, tainted):
    table = table_of(replace(cohort(), layer_info={"rna": LayerInfo(preselected_on_outcome=seen)}))
    assert table[["tainted_cv", "tainted_test"]].drop_duplicates().to_numpy().tolist() == [tainted]


def test_too_few_positives_and_a_flat_layer_are_stated_results():
    study = cohort()
    rare = pd.Series(np.arange(100) < 4, study.clinical.index)
    runs = runs_on(
        replace(study, endpoints={**study.endpoints, "rare": rare}, layers={"rna": study.layers["rna"] * 0})
    )
    assert performance_table(runs).groupby("endpoint")["status"].agg(set).to_dict() == {
        "rare": {"too few training patients in a class (4; 6 needed)"},
        "relapse": {"no feature is complete and varies enough"},
    }
    assert all(tabulate(runs).empty for tabulate in (curve_table, signature_table, prediction_table))


def test_findings_lead_with_clean_rows_and_disown_tainted_ones():
    study = cohort()
    layers = {"rna": study.layers["rna"], "picked": study.layers["rna"]}
    info = {"rna": LayerInfo(), "picked": LayerInfo(preselected_on_outcome="all")}
    (clean, honest), (tainted, trusted) = findings(table_of(replace(study, layers=layers, layer_info=info)))
    assert honest and "on rna reach a median MCC on the test set" in clean and "4 beat chance" in clean
    assert not trusted and "on picked" in tainted and "beat" not in tainted


def test_findings_fall_back_on_the_nested_estimate_or_the_status():
    assert "nested cross-validation" in findings(table_of(replace(cohort(), split=None)))[0][0]
    rare = pd.Series(np.arange(100) < 4, cohort().clinical.index)
    assert (
        "too few training patients" in findings(table_of(replace(cohort(), endpoints={"rare": rare})))[0][0]
    )
