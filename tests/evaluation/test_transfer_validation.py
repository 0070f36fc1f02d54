"""Subtype transfer and the functional analysis on simulated cohorts, starting from the planted subtypes."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy.stats import fisher_exact

from nbomics.cohort.cohort import LayerInfo
from nbomics.cohort.simulate import planted_truth, simulate_cohorts
from nbomics.cohort.simulation_settings import SimulationSettings
from nbomics.core.parallel import Workers, use_workers
from nbomics.evaluation import functional
from nbomics.evaluation import transfer_training as training
from nbomics.evaluation import transfer_validation as validation
from nbomics.figures.registry import find_plot
from nbomics.figures.render import render
from nbomics.figures.settings import FigureSettings
from nbomics.subtypes.transfer_settings import EnrichmentSettings, TransferSettings

QUICK = TransferSettings(folds=3, repeats=1, drop=0.6, boosting_rounds=5, boosting_features=30)
TRUTH = planted_truth(SimulationSettings())
COHORT = simulate_cohorts(SimulationSettings())["sim-paired"]
SUBTYPES = TRUTH.subtypes[COHORT.patients()]
SHIFTED = COHORT.validation["sim-shifted"]


def analyse(cohort=COHORT, subtypes=SUBTYPES):
    """The tables of both notebooks."""
    transfers = [training.train_panel(panel, subtypes, QUICK, 0) for panel in training.feature_panels(cohort)]
    calls = [call for transfer in transfers for call in validation.call_subtypes(transfer)]
    labels = validation.label_table(calls)
    called, settings = functional.called_subtypes(labels, cohort), EnrichmentSettings()
    contrasts = functional.contrasts(cohort, subtypes, called, settings)
    enrichment = functional.enrichment_table(contrasts, settings)
    marker = functional.marker_rows(cohort, subtypes, called)
    return {
        "transfer_classifiers": training.agreement_table(transfers),
        "transfer_roc": training.roc_table(transfers),
        "transfer_elimination": training.elimination_table(transfers),
        "transfer_features": training.feature_table(transfers),
        "validation_labels": labels,
        "transfer_validation": validation.validation_table(calls),
        "transfer_curves": validation.curve_table(calls),
        "differential_expression": functional.gene_table(contrasts),
        "enrichment": enrichment,
        "functional_summary": functional.summary_table(contrasts, enrichment),
        "marker_frequency": pd.DataFrame(marker, columns=functional.MARKER_COLUMNS),
    }


def validated_on(other):
    expression_only = COHORT.select(layers={"expression": "expression"})
    return replace(expression_only, validation={"other": other} if other else {})


def statuses(tables, name="transfer_validation", column="status"):
    return set(tables[name][column])


@pytest.fixture(scope="module")
def tables():
    return analyse()


def test_planted_subtypes_carry_over_to_both_validation_cohorts(tables):
    labels = tables["validation_labels"].query("chosen")
    right = labels["subtype"].to_numpy() == TRUTH.subtypes[labels["patient"]].to_numpy()
    assert pd.Series(right).groupby(labels["validation"].to_numpy()).mean().min() > 0.85
    results = tables["transfer_validation"]
    assert set(results["validation"]) == set(COHORT.validation)
    assert (results["p_logrank"] < 0.01).all() and (results["hr_adjusted_low"] > 1).all()
    assert (results["c_untied"] > results["c_harrell"]).all() and (results["c_harrell_low"] > 0.5).all()
    np.testing.assert_allclose(results["c_gain"], results["c_harrell"] - results["c_clinical"])


def test_the_papers_pick_is_xgboost_for_copy_number_and_the_svm_for_expression(tables):
    picks = tables["transfer_validation"].query("papers_pick")
    assert set(zip(picks["layer"], picks["classifier"], strict=True)) == {
        ("copy_number", "xgboost"),
        ("expression", "svm"),
    }


def test_a_classifier_uses_only_features_that_its_validation_cohort_has(tables):
    used = tables["transfer_features"].query("genes_of == 'sim-shifted'")["feature"]
    assert len(used) and used.isin(SHIFTED.layers["expression"].columns).all()


def test_validation_outcomes_change_no_classifier_and_no_label(tables):
    def reversed_survival(cohort):
        return replace(
            cohort,
            survival={key: table[::-1].set_axis(table.index) for key, table in cohort.survival.items()},
        )

    again = analyse(
        replace(
            COHORT, validation={name: reversed_survival(each) for name, each in COHORT.validation.items()}
        )
    )
    for name in ("transfer_classifiers", "transfer_features", "validation_labels"):
        pd.testing.assert_frame_equal(again[name], tables[name], check_exact=True)
    assert again["transfer_validation"]["c_harrell"].max() < tables["transfer_validation"]["c_harrell"].min()


def test_two_workers_give_the_same_classifiers(tables):
    panel = next(training.feature_panels(COHORT))
    use_workers(Workers(2))
    try:
        ours = training.agreement_table([training.train_panel(panel, SUBTYPES, QUICK, 0)])
    finally:
        use_workers(Workers())
    pd.testing.assert_frame_equal(ours, tables["transfer_classifiers"].head(len(ours)), check_exact=True)


def test_a_cohort_preselected_on_its_training_part_is_led_by_its_test_part():
    split = pd.Series(["train", "test"] * 50, SHIFTED.patients())
    other = replace(SHIFTED, split=split, layer_info={"expression": LayerInfo("expression", "train")})
    results = analyse(validated_on(other))["transfer_validation"]
    rows = set(results[["part", "patients", "tainted", "leads"]].itertuples(index=False, name=None))
    assert rows == {("test", 50, False, True), ("all", 100, True, False)}


def test_training_patients_are_left_out_of_a_validation_cohort():
    assert statuses(analyse(validated_on(COHORT))) == {"too few new patients (0; 10 are needed)"}


def test_other_patients_who_merely_reuse_the_ids_are_kept():
    values = SHIFTED.layers["expression"].set_axis(COHORT.patients()[:100])
    other = replace(COHORT, layers={"expression": values}, layer_info=SHIFTED.layer_info)
    assert analyse(validated_on(other))["validation_labels"]["patient"].nunique() == 100


@pytest.mark.parametrize(
    ("change", "status"),
    [
        ({"survival": {}}, "no survival outcome is declared"),
        ({"survival": {"os": SHIFTED.survival["os"].assign(event=False)}}, "no patient had an event"),
        (
            {"layers": {"expression": SHIFTED.layers["expression"].add_prefix("x")}},
            "the cohorts share no feature name",
        ),
        (
            {"layers": {"expression": SHIFTED.layers["expression"] * 0}},
            "every patient was given the same subtype",
        ),
    ],
)
def test_a_validation_that_cannot_be_made_says_why(change, status):
    found = analyse(validated_on(replace(SHIFTED, **change)))
    assert statuses(found) == {status}
    assert status in validation.finding(found["transfer_validation"].query("chosen"))
    assert statuses(found, "functional_summary") == {"ok"}


def test_a_subtype_without_events_keeps_its_log_rank_test_and_states_the_missing_ratio(tables):
    called = tables["validation_labels"].query("chosen and validation == 'sim-shifted'").set_index("patient")
    survival = {"os": SHIFTED.survival["os"].assign(event=called["subtype"] == "G1")}
    row = (
        analyse(validated_on(replace(SHIFTED, survival=survival)))["transfer_validation"]
        .query("chosen")
        .iloc[0]
    )
    assert row["p_logrank"] < 1e-6 and row["hr_status"] == "a group has no events"


def test_a_difference_in_the_wrong_direction_is_not_reported_as_a_confirmation():
    swapped = SUBTYPES.map({"G1": "G2", "G2": "G1"})
    results = analyse(validated_on(SHIFTED), swapped)["transfer_validation"]
    assert "G1 fares better, against the prediction" in validation.finding(results.query("chosen"))


def test_without_a_validation_cohort_the_classifiers_are_still_trained():
    found = analyse(validated_on(None))
    assert found["transfer_validation"].empty and found["transfer_classifiers"]["chosen"].sum() == 1
    assert "no validation cohort" in validation.unvalidated(found["transfer_classifiers"])
    assert "training patients alone" in functional.finding(
        found["functional_summary"].iloc[0], found["enrichment"]
    )


def test_planted_genes_and_gene_set_are_recovered(tables):
    genes = tables["differential_expression"].set_index("gene")["direction"]
    for direction, planted in (("up", TRUTH.up_genes), ("down", TRUTH.down_genes)):
        assert (genes[genes.index.isin(planted)] == direction).mean() > 0.9
    bystanders = genes.drop(
        [*TRUTH.up_genes, *TRUTH.down_genes, *TRUTH.copy_number_genes, *TRUTH.amplicon_genes], errors="ignore"
    )
    assert (bystanders != "none").mean() < 0.03
    enriched = tables["enrichment"].query("enriched")
    assert list(zip(enriched["gene_set"], enriched["direction"], strict=True)) == [(TRUTH.gene_set, "up")]


def test_marker_frequency_leaves_out_unknown_status_and_matches_fishers_test():
    covariates = COHORT.covariates.copy()
    covariates.iloc[:20] = np.nan
    (row,) = functional.marker_rows(replace(COHORT, covariates=covariates), SUBTYPES, {})
    counts = pd.crosstab(SUBTYPES, covariates[COHORT.marker])
    assert (row["g1_positive"], row["g1_patients"] + row["other_patients"]) == (counts.loc["G1", 1], 100)
    assert row["p"] == pytest.approx(fisher_exact(counts).pvalue)


@pytest.mark.parametrize(
    ("change", "status"),
    [
        ({"gene_sets": {}}, "no gene sets are declared"),
        ({"gene_sets": {"tiny": TRUTH.up_genes[:3]}}, "no gene set has a testable number of measured genes"),
        (
            {"gene_sets": {k: v for k, v in COHORT.gene_sets.items() if k != TRUTH.gene_set}},
            "no gene set is enriched",
        ),
        ({"layer_info": {"expression": LayerInfo("mutation")}}, "the cohort has no expression layer"),
    ],
)
def test_enrichment_that_finds_nothing_says_why(change, status):
    found = analyse(replace(validated_on(None), **change))
    assert statuses(found, "functional_summary", "enrichment_status") == {status}
    assert status in functional.finding(found["functional_summary"].iloc[0], found["enrichment"]).lower()


@pytest.mark.parametrize(
    ("subtypes", "status"), [(SUBTYPES[:0], "no subtypes"), (SUBTYPES.map(lambda _: "G1"), "fall in one")]
)
def test_no_subtypes_or_one_cluster_give_stated_results(subtypes, status):
    found = analyse(subtypes=subtypes)
    for name in ("transfer_classifiers", "transfer_validation", "functional_summary"):
        assert found[name]["status"].str.contains(status).all() and len(found[name])
    assert "No marker was compared" in functional.marker_finding(found["marker_frequency"])


@pytest.mark.parametrize("name", ["p2_fig3", "p2_fig4", "subtype_biology"])
def test_figures_are_drawn_when_there_are_no_subtypes(name):
    found, plot = analyse(subtypes=SUBTYPES[:0]), find_plot(name)
    files = render(
        plot, [found[table] for table in plot.tables], FigureSettings(formats=["pdf"]), simulated=True
    )
    assert files["pdf"].startswith(b"%PDF")
