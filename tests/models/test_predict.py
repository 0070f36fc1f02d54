import numpy as np
import pandas as pd
import pytest
from typer.testing import CliRunner

from nbomics.cli import app
from nbomics.cohort.example import write_example
from nbomics.cohort.load import load_cohort
from nbomics.core.errors import UserError
from nbomics.evaluation.prognosis_selection import fit_model, model_input, training_set
from nbomics.models.predict import predict_files
from nbomics.models.store import load_model, save_model
from nbomics.survival.settings import PrognosisSettings

QUICK = PrognosisSettings(fit={"penalties": (10, 0.3), "tuning_folds": 2})


def train(study):
    """Save a model beside the description, and return its scores for the cohort as it was loaded."""
    cohort = load_cohort(study)
    training = training_set(cohort, QUICK)
    model = fit_model("late_fusion", training, QUICK.fit, 0)
    save_model(study.parent / "model.npz", model, training.X, cohort, "A test.")
    return model.score(model_input(cohort, cohort.patients()))


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    folder = tmp_path_factory.mktemp("example")
    return folder, train(write_example(folder))


def layer_files(folder):
    return {"expression": folder / "expression.tsv", "copy_number": folder / "copy_number.csv"}


def test_the_command_scores_files_as_the_training_description_reads_them(example, tmp_path):
    folder, expected = example
    layers = [word for name, file in layer_files(folder).items() for word in ("--layer", f"{name}={file}")]
    files = ["--clinical", str(folder / "clinical.csv"), "--out", str(tmp_path / "scores.csv")]
    result = CliRunner().invoke(app, ["predict", str(folder / "model.npz"), *layers, *files])
    assert result.exit_code == 0 and "not for clinical decisions" in result.output
    scores = pd.read_csv(tmp_path / "scores.csv", index_col="patient")
    np.testing.assert_allclose(scores.loc[expected.index, expected.columns], expected, rtol=1e-12)


def test_a_single_patient_in_files_laid_out_the_other_way(example, tmp_path):
    folder, expected = example
    patient = [expected.index[7]]
    expression = pd.read_csv(folder / "expression.tsv", sep="\t", index_col=0)
    expression[patient][::-1].T.to_csv(tmp_path / "expression.tsv", sep="\t", index_label="patient")
    copy_number = pd.read_csv(folder / "copy_number.csv", index_col=0)
    copy_number.loc[patient].T.to_csv(tmp_path / "copy_number.csv", index_label="gene")
    clinical = pd.read_csv(folder / "clinical.csv", index_col=0)
    clinical.loc[patient, ["older", "stage", "amplified"]].to_csv(tmp_path / "clinical.csv")
    table, _ = predict_files(folder / "model.npz", layer_files(tmp_path), tmp_path / "clinical.csv", False)
    assert list(table["patient"]) == patient
    np.testing.assert_allclose(table[expected.columns], expected.loc[patient], rtol=1e-12)


def test_raw_counts_are_refused_by_a_log_model_and_normalised_for_a_model_of_counts(example, tmp_path):
    study = write_example(tmp_path)
    logs = pd.read_csv(tmp_path / "expression.tsv", sep="\t", index_col=0)
    np.exp2(logs).round().astype(int).to_csv(tmp_path / "expression.tsv", sep="\t")
    files = layer_files(tmp_path), tmp_path / "clinical.csv", False
    with pytest.raises(UserError, match="counts"):
        predict_files(example[0] / "model.npz", *files)
    study.write_text(study.read_text().replace("kind: expression}", "kind: counts}"))
    expected = train(study)
    table, _ = predict_files(tmp_path / "model.npz", *files)
    np.testing.assert_allclose(table[expected.columns], expected, rtol=1e-9)


def test_another_platform_is_scored_only_with_rescale(example):
    external = example[0] / "external"
    files = example[0] / "model.npz", {"expression": external / "expression.tsv"}, external / "clinical.csv"
    with pytest.raises(UserError, match="another platform"):
        predict_files(*files, rescale=False)
    table, notes = predict_files(*files, rescale=True)
    assert (table["status"] == "ok").all() and any("scaled within this cohort" in note for note in notes)


def test_a_model_file_names_no_path_of_the_machine_that_trained_it(example):
    assert str(example[0]) not in load_model(example[0] / "model.npz").description
