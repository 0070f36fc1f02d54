import numpy as np
import pandas as pd
import pytest

from nbomics.cohort.simulate import planted_truth
from nbomics.models.store import load_model
from nbomics.run.folder import RunFolder
from nbomics.run.parameters import load_parameters

TRUTH = planted_truth(load_parameters("demo").simulation)


@pytest.fixture(scope="module")
def table(demo_run):
    return RunFolder(demo_run).table


def test_each_panel_has_one_chosen_classifier_which_beats_the_covariates(table):
    for _, rows in table("transfer_classifiers").groupby(["layer", "genes_of"]):
        auc = rows.set_index("classifier")["auc_cv"]
        (chosen,) = rows.query("chosen")["classifier"]
        assert auc[chosen] == pytest.approx(auc.max()) and auc[chosen] > max(0.9, auc["clinical"])


def test_the_area_under_each_drawn_curve_is_the_reported_auc(table):
    keys = ["layer", "genes_of", "classifier"]
    reported = table("transfer_classifiers").set_index(keys)["auc_cv"]
    for key, curve in table("transfer_roc").groupby(keys):
        area = np.trapezoid(curve["true_positive_rate"], curve["false_positive_rate"])
        assert area == pytest.approx(reported[key], abs=0.01)


def test_validation_patients_get_their_planted_subtypes_and_g1_fares_worse(table):
    for _, labels in table("validation_labels").groupby(["validation", "classifier"]):
        assert (labels["subtype"].to_numpy() == TRUTH.subtypes[labels["patient"]]).mean() > 0.85
    results = table("transfer_validation")
    assert set(results["validation"]) == {"sim-cn-only", "sim-shifted"}
    assert (results["p_logrank"] < 0.001).all() and (results["hr_adjusted_low"] > 1).all()


@pytest.mark.parametrize("layer", ["expression", "copy_number"])
def test_a_saved_classifier_labels_one_patient_as_it_does_in_a_batch(demo_run, demo_cohorts, layer):
    model = load_model(demo_run / "models" / f"sim-paired_subtype_{layer}.npz").model
    X = demo_cohorts["sim-paired"].matrix([layer])
    scores = model.score(X)
    pd.testing.assert_frame_equal(model.score(X.iloc[[7]]), scores.iloc[[7]], check_exact=True)
    assert (scores["subtype"] == TRUTH.subtypes[X.index]).mean() > 0.85


def test_the_planted_genes_gene_set_and_marker_are_recovered(table):
    genes = table("differential_expression").set_index("gene")["direction"]
    assert (genes[genes.index.isin(TRUTH.up_genes)] == "up").mean() > 0.9
    assert (genes[genes.index.isin(TRUTH.down_genes)] == "down").mean() > 0.9
    assert list(table("enrichment").query("enriched")["gene_set"]) == [TRUTH.gene_set]
    marker = table("marker_frequency")
    assert len(marker) == 3 and (marker["g1_share"] > marker["other_share"]).all()
