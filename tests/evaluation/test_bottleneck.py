"""P1's route from units to subtypes, on made-up units, so that no network is trained."""

from dataclasses import replace
from types import SimpleNamespace

import numpy as np
import pandas as pd
import pytest

from nbomics.classification.settings import DapSettings, NestedSettings
from nbomics.cohort.cohort import Cohort, LayerInfo
from nbomics.evaluation import bottleneck, embedding
from nbomics.evaluation import bottleneck_findings as findings
from nbomics.evaluation.discovery_tables import by_cohort
from nbomics.figures.registry import find_plot
from nbomics.figures.render import render
from nbomics.figures.settings import FigureSettings
from nbomics.models.store import load_model, save_model
from nbomics.subtypes.chain import NO_UNIT
from nbomics.subtypes.settings import EvidenceSettings, SubtypeSettings

DAP, NESTED = DapSettings(repeats=1, c_grid=(0.1,), c_splits=1, bootstraps=50), NestedSettings(folds=3)
SUBTYPES, EVIDENCE = SubtypeSettings(starts=5, max_k=3), EvidenceSettings(permutations=39, seeds=2, folds=3)
PATIENTS = pd.Index([f"{number:03}" for number in range(160)])
POOR = pd.Series(np.arange(160) % 2 == 0, PATIENTS)
_rng = np.random.default_rng(0)
UNITS = pd.DataFrame(_rng.normal(size=(160, 12)) + np.outer(POOR, [3] * 4 + [0] * 8), PATIENTS).add_prefix(
    "unit_"
)
TIME = _rng.exponential(np.where(POOR, 300, 2500))
COHORT = Cohort(
    name="study",
    clinical=pd.DataFrame(index=PATIENTS),
    layers={
        "rna": pd.DataFrame(
            _rng.normal(size=(160, 8)) + np.outer(POOR, [3] * 3 + [0] * 5), PATIENTS
        ).add_prefix("g")
    },
    layer_info={"rna": LayerInfo()},
    covariates=pd.DataFrame({"age": _rng.normal(size=160)}, PATIENTS),
    endpoints={"poor": POOR.astype(int)},
    survival={"death": pd.DataFrame({"time": np.minimum(TIME, 3000), "event": TIME < 3000}, PATIENTS)},
    split=pd.Series(["train"] * 80 + ["test"] * 80, PATIENTS),
)


def analyse(cohort, units=UNITS):
    data = bottleneck.Bottleneck.of(cohort, embedding.unit_table({"study": units.rename_axis("patient")}))
    evidence = bottleneck.find_subtypes(data, SUBTYPES, EVIDENCE, 0)
    fit, screen = evidence.fits[bottleneck.METHOD], bottleneck.screen_units(data, SUBTYPES.unit_fdr)
    labelings = bottleneck.label_patients(data, fit, SUBTYPES, 0)
    agreement, model = bottleneck.train_classifier(data, labelings, fit, DAP, NESTED, 0)
    tables = {
        "screen": screen,
        "holding": bottleneck.screen_summary(screen),
        "evidence": evidence.table,
        "groups": bottleneck.group_table(data, labelings, evidence),
        "km": bottleneck.curve_table(data, labelings, fit),
        "agreement": agreement,
    }
    tables = {name: by_cohort({"study": table}) for name, table in tables.items()}
    return SimpleNamespace(fit=fit, labelings=labelings, model=model, **tables)


def with_survival(patients, **columns):
    survival = COHORT.survival["death"].copy()
    for name, values in columns.items():
        survival.loc[patients, name] = values
    return replace(COHORT, survival={"death": survival})


def draws(result):
    settings = FigureSettings(formats=("png",), dpi=72)
    plots = {"bottleneck_screen": [result.screen], "p1_fig5b-c": [result.km, result.groups]}
    return all(render(find_plot(name), tables, settings, True)["png"] for name, tables in plots.items())


@pytest.fixture(scope="module")
def planted():
    return analyse(COHORT)


def test_planted_units_hold_and_planted_subtypes_are_found(planted):
    assert planted.screen["holds"].tolist() == [True] * 4 + [False] * 8
    assert planted.fit.kept.tolist() == np.flatnonzero(planted.screen["significant"]).tolist()
    for labels in planted.labelings.values():
        assert ((labels == 0) == POOR[labels.index]).mean() > 0.95
    groups = planted.groups.set_index("labeling")
    assert groups.loc["train", "p_permutation"] == 1 / 40
    assert groups.loc["test_frozen", "c_low"] > 0.6 and groups.loc["test_frozen", "hr_adjusted_low"] > 2
    assert planted.agreement["mcc_test"].min() > 0.85


def test_a_unit_that_reverses_on_the_test_patients_does_not_hold():
    units = UNITS.copy()
    units.iloc[80:, 0] *= -1
    first = analyse(COHORT, units).screen.iloc[0]
    assert first.significant and first.fdr_test < 0.05 and not first.holds


def test_test_outcomes_change_no_label_and_no_classifier(planted):
    changed = analyse(with_survival(PATIENTS[80:], time=TIME[80:][::-1], event=True))
    assert not changed.groups.equals(planted.groups)
    for name, labels in planted.labelings.items():
        pd.testing.assert_series_equal(changed.labelings[name], labels)
    np.testing.assert_array_equal(changed.model.signature.weights, planted.model.signature.weights)


def test_the_saved_classifier_names_the_subtypes(planted, tmp_path):
    X = COHORT.matrix(["rna"])
    save_model(tmp_path / "g1.npz", planted.model, X[:80], COHORT, "G1")
    scores = load_model(tmp_path / "g1.npz").model.score(X[80:])
    pd.testing.assert_frame_equal(scores, planted.model.score(X[80:]))
    assert (scores["subtype"] == np.where(POOR[80:], "G1", "G2")).mean() > 0.9


@pytest.mark.parametrize(
    "cohort",
    [
        with_survival(PATIENTS, event=False),
        replace(COHORT, survival={"death": COHORT.survival["death"][80:]}),
    ],
    ids=["no events", "no training follow-up"],
)
def test_no_significant_unit_is_a_stated_result(cohort):
    result = analyse(cohort)
    assert set(result.groups["status"]) == set(result.agreement["status"]) == {NO_UNIT}
    assert result.model is None and result.km.empty and np.isnan(result.holding["share_holding"][0])
    assert NO_UNIT in findings.training_finding(next(result.evidence.itertuples())).text
    assert draws(result)


def test_test_patients_who_all_fall_in_one_subtype_are_a_stated_result():
    units = UNITS.copy()
    units.iloc[80:, :4] += 20
    result = analyse(COHORT, units)
    row = next(result.groups.query("labeling == 'test_frozen'").itertuples())
    assert (row.sizes, row.status) == ("G1: 80", "all these patients fall in one subtype")
    assert row.status in findings.frozen_finding(row).text
    assert draws(result)


def test_a_cohort_without_a_test_set_has_cross_fitted_and_nested_estimates():
    result = analyse(replace(COHORT, split=None))
    assert result.groups["labeling"].tolist() == ["train"]
    assert result.evidence["c_held_out"][0] > 0.6 and result.agreement["mcc_nested"][0] > 0.85
    assert "hold" not in findings.describe_screen(next(result.holding.itertuples()))
    assert draws(result)


def test_a_preselected_layer_taints_the_training_patients_only():
    result = analyse(replace(COHORT, layer_info={"rna": LayerInfo(preselected_on_outcome="train")}))
    assert result.groups["tainted"].tolist() == [True, False, False]
    assert not findings.training_finding(next(result.evidence.itertuples())).honest
    assert findings.frozen_finding(list(result.groups.itertuples())[-1]).honest


def test_overall_survival_screens_the_units_where_it_is_declared():
    table = COHORT.survival["death"]
    outcomes = [{"efs": table, "OS": table}, {"relapse": table, "death": table}]
    chosen = [
        bottleneck.Bottleneck(replace(COHORT, survival=each), UNITS, UNITS).outcome for each in outcomes
    ]
    assert chosen == ["OS", "relapse"]


def test_table_3_pairs_the_two_inputs_and_states_a_thin_endpoint():
    rare = pd.Series(np.arange(160) < 3, PATIENTS).astype(int)
    cohort = replace(COHORT, endpoints=COHORT.endpoints | {"rare": rare})
    table = by_cohort({"study": embedding.compare_inputs(cohort, UNITS.iloc[:, 4:], DAP, NESTED, 0)})
    features, noise, *thin = table.itertuples()
    assert noise.change_test == pytest.approx(noise.mcc_test - features.mcc_test)
    assert noise.change_test_low < noise.change_test < noise.change_test_high < -0.4
    assert all("too few" in row.status for row in thin)
    assert "better for 0 and worse for 1 of 1" in findings.encoding_finding(table).text
    assert "too few" in findings.encoding_finding(table[2:]).text
    assert embedding.compare_inputs(replace(COHORT, endpoints={}), UNITS, DAP, NESTED, 0).empty


def test_the_networks_input_is_filtered_on_training_patients_who_have_every_layer():
    flat_in_training = pd.DataFrame({"flat": np.arange(160) // 80 * TIME, "varied": TIME}, PATIENTS)[10:]
    data = embedding.NetworkInput.of(replace(COHORT, layers=COHORT.layers | {"cn": flat_in_training}), DAP)
    assert (data.train.shape, data.test.shape) == ((70, 9), (80, 9))
    assert "cn:flat" not in data.test


def test_bottlenecks_of_different_widths_share_one_table():
    units = UNITS.rename_axis("patient")
    table = embedding.unit_table({"wide": units, "study": units.iloc[:, :3]})
    pd.testing.assert_frame_equal(embedding.saved_units(table, COHORT), units.iloc[:, :3])
