import pandas as pd
import pytest

from nbomics.classification.metrics import mcc
from nbomics.cohort.simulate import planted_truth
from nbomics.core.files import file_stem
from nbomics.evaluation.performance import KEY_COLUMNS
from nbomics.models.store import load_model
from nbomics.run.parameters import load_parameters


@pytest.fixture(scope="module")
def table(demo_run):
    return lambda name: pd.read_csv(demo_run / "tables" / f"{name}.csv")


def test_every_problem_has_four_complete_rows(table, demo_cohorts):
    rows = table("single_dataset")
    assert len(rows) == sum(4 * len(c.endpoints) * len(c.layers) for c in demo_cohorts.values())
    assert (rows["status"] == "ok").all()
    assert rows.notna().all(axis=None)


def test_true_labels_are_predicted_and_random_ones_are_not(table):
    true = table("single_dataset").query("endpoint.str.startswith('ALL')")
    shuffled = table("single_controls").query("control == 'random labels'")
    assert true[["mcc_nested", "mcc_test"]].mean().min() > 0.25
    assert abs(shuffled["mcc_nested"].mean()) < 0.08
    assert shuffled["mcc_cv"].mean() > shuffled["mcc_nested"].mean()


def test_the_planted_genes_lead_the_signatures(table):
    leaders = table("single_signatures").query("cohort == 'sim-large' and endpoint == 'ALL-OS' and rank <= 5")
    planted = planted_truth(load_parameters("demo").simulation).risk_genes
    assert leaders["feature"].str.partition(":")[2].isin(planted).mean() > 0.5


def test_saved_models_give_the_reported_test_mcc(table, demo_run, demo_cohorts):
    for row in table("single_dataset").itertuples():
        cohort = demo_cohorts[row.cohort]
        name = file_stem(*(getattr(row, column) for column in KEY_COLUMNS if column != "method"))
        labels = cohort.endpoints[row.endpoint].filter(cohort.patients([row.layers], "test"))
        model = load_model(demo_run / "models" / f"{name}.npz").model
        predicted = model.score(cohort.matrix([row.layers], labels.index))["predicted"]
        assert mcc(labels, predicted) == pytest.approx(row.mcc_test, abs=1e-5)
