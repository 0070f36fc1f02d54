"""ΔMCC, INF's comparisons, mixedness and the misclassified, on cases small enough to work out."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import fisher_exact

from benchmarks.noise_classification import small_cohort
from nbomics.classification.metrics import mcc
from nbomics.cohort.cohort import LayerInfo
from nbomics.evaluation import inf_comparison, misclassified
from nbomics.evaluation.delta_mcc import deltas, models
from nbomics.evaluation.integration_findings import delta_findings
from nbomics.evaluation.mixedness import dominant_layers, layer_counts, mixedness

COHORT = small_cohort(0)
KEY = {"cohort": COHORT.name, "endpoint": "outcome", "layers": "a+b", "classifier": "rf", "ranking": "native"}
FLAGS = {"n_train": 60, "n_test": 60, "tainted_cv": False, "tainted_test": False}
LABELS = np.arange(60) % 2


def predictions(wrong, part="test", **key):
    predicted = np.where(np.isin(np.arange(60), wrong), 1 - LABELS, LABELS)
    columns = {"patient": COHORT.clinical.index, "label": LABELS, "score": 0.0, "predicted": predicted}
    return pd.DataFrame(KEY | key | {"part": part} | columns)


def model(nested_errors, test_errors, **key):
    nested, test = predictions(range(nested_errors), "nested", **key), predictions(range(test_errors), **key)
    scores = {
        "mcc_nested": mcc(LABELS, nested.predicted),
        "mcc_test": mcc(LABELS, test.predicted),
        "mcc_cv": 0.9,
    }
    shuffled = pd.concat([nested, test]).sample(frac=1, random_state=nested_errors + len(key))
    return models(pd.DataFrame([KEY | key | FLAGS | scores]), shuffled, 200, seed=0)[0]


def test_delta_takes_the_best_of_each_side_unless_they_were_chosen_beforehand():
    alone = [model(6, 18, method="single", layers="a"), model(12, 12, method="single", layers="b")]
    together = [model(6, 24, method="juxt"), model(12, 6, method="rsnf")]
    table = pd.DataFrame(deltas(alone, together)).set_index("estimate")
    assert table.loc["test", ["best_layer", "best_method"]].tolist() == ["b", "rsnf"]
    assert table.loc["chosen", ["best_layer", "best_method"]].tolist() == ["a", "juxt"]
    assert table.delta.to_dict() == pytest.approx({"chosen": -0.2, "test": 0.2, "nested": 0, "cv": 0})
    assert table.delta_low["test"] > 0 > table.delta_high["chosen"]


def test_the_interval_is_paired_so_equal_predictions_differ_by_exactly_zero():
    rows = deltas([model(12, 12, method="single", layers="a")], [model(12, 12, method="juxt")])
    table = pd.DataFrame(rows).set_index("estimate")[["delta_low", "delta_high"]]
    assert (table.drop("cv") == 0).all(axis=None)
    assert table.loc["cv"].isna().all()


def test_a_tainted_delta_never_leads():
    runs = pd.DataFrame([KEY])
    delta = pd.DataFrame(KEY | {"estimate": "chosen", "delta": [0.9, 0.1], "tainted": [True, False]})
    delta = delta.assign(delta_low=0.05, delta_high=0.95)
    [clean], [tainted] = delta_findings(runs, delta), delta_findings(runs, delta[:1])
    assert clean.honest and "+0.10" in clean.text
    assert not tainted.honest and "preselected" in tainted.text


@pytest.fixture
def integration():
    """Juxt and rSNF score 0.5 with 100 features; INF wins, ties, loses a little, loses a lot, and fails."""
    rows = []
    for run, (size, test) in enumerate([(10, 0.6), (20, 0.5), (30, 0.45), (40, 0.4), (np.nan, np.nan)]):
        for method in ("juxt", "rsnf", "inf"):
            inf = {"n_features": size, "mcc_test": test, "mcc_cv": test + 0.3} if method == "inf" else {}
            scores = {"n_features": 100, "mcc_test": 0.5, "mcc_nested": 0.5, "mcc_cv": 0.5} | inf
            rows.append(KEY | FLAGS | {"endpoint": f"e{run}", "method": method} | scores)
    return pd.DataFrame(rows)


def test_compactness(integration):
    row = inf_comparison.compactness(integration).iloc[0]
    assert (row.against, row.runs, row.inf_failed, row.median_inf, row.median_other) == (
        "juxt",
        5,
        1,
        25,
        100,
    )
    assert row.reduction == pytest.approx(0.75)
    # U = 0 of 20, with the tie-corrected variance 20/12 * (10 - 120/72) and a continuity correction.
    assert row.p_wilcoxon == pytest.approx(0.0108, abs=1e-4)


def test_a_large_loss_is_not_similar(integration):
    wins = inf_comparison.wins(integration).set_index(["against", "estimate"])[
        ["runs", "better", "similar", "worse"]
    ]
    assert wins.loc["juxt", "test"].tolist() == [4, 1, 2, 1]
    assert wins.loc["rsnf", "cv"].tolist() == [4, 4, 0, 0]


def test_the_published_scenarios_need_both_estimates(integration):
    published = inf_comparison.scenarios(integration).query("estimate == 'cv+test'")
    assert published.scenario_1.tolist() == [True, True, False, False]
    assert published.scenario_2.tolist() == [True, True, True, False]


def test_mixedness_and_the_dominant_layer():
    cohort = replace(COHORT, layer_info={"a": LayerInfo("expression"), "b": LayerInfo("copy_number")})
    layers = {"juxt": "abbbb", "rsnf": "aaa", "inf": "ab"}
    rows = [KEY | {"method": method, "layer": layer} for method, own in layers.items() for layer in own]
    counts = layer_counts(pd.DataFrame(rows), [cohort])
    assert mixedness(counts)[["prop50", "major_layer", "major_kind"]].to_numpy().tolist() == [
        [20, "b", "copy_number"],
        [0, "a", "expression"],
        [50, "tie", "tie"],
    ]
    second = dominant_layers(counts).query("layer == 'b'")
    assert (second.dominated.tolist(), second.mean_share.tolist()) == ([1, 0, 0], [0.8, 0, 0.5])


def test_consistently_wrong_patients_and_what_they_share():
    missed = [1, 3, 5, 7, 9]
    older = pd.DataFrame({"older": np.isin(np.arange(60), missed) * 1.0}, COHORT.clinical.index)
    cohort = replace(COHORT, covariates=older.assign(size=np.arange(60) % 7).mask(lambda t: t == 6))
    single = pd.concat(
        [predictions([*missed, 20], method="single"), predictions([], "nested", method="single")]
    )
    joint = pd.concat([predictions([*missed, 21], method="juxt"), predictions([], "nested", method="juxt")])
    verdicts = misclassified.verdicts(single, joint, [cohort])
    [row] = misclassified.consistent_patients(verdicts).itertuples()
    assert (row.part, row.runs, row.patients, row.always_right, row.always_wrong) == ("test", 2, 60, 53, 5)
    traits = misclassified.misclassified_traits(verdicts, [cohort]).set_index("covariate")
    assert traits.loc["older", ["label", "n_wrong", "n_other", "mean_wrong"]].tolist() == [1, 5, 25, 1]
    assert traits.p["older"] == pytest.approx(fisher_exact([[5, 0], [0, 25]]).pvalue)
    assert traits.fdr["older"] < 0.05 < traits.fdr["size"]


def test_without_a_test_set_the_nested_predictions_are_judged():
    single, joint = (predictions([4], "nested", method=method) for method in ("single", "juxt"))
    [row] = misclassified.consistent_patients(misclassified.verdicts(single, joint, [COHORT])).itertuples()
    assert (row.part, row.always_wrong) == ("nested", 1)
