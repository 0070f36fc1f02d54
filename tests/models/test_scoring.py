import json
import subprocess
import sys
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd
import pytest

from nbomics.core.errors import UserError
from nbomics.evaluation.prognosis_selection import fit_model, model_input, training_set
from nbomics.models.archive import CLASSES, read_archive, write_archive
from nbomics.models.scale import TrainingScale
from nbomics.models.scoring import score_patients
from nbomics.models.store import load_model, save_model
from nbomics.subtypes.rules import LinearRule
from nbomics.subtypes.transfer import SubtypeClassifier
from nbomics.survival.settings import PrognosisSettings

FORMAT_1 = Path(__file__).parent / "format_1"
QUICK = PrognosisSettings(fit={"penalties": (10, 0.3), "tuning_folds": 2, "signature_size": 10})


@pytest.fixture(scope="module")
def cohort(demo_cohorts):
    return demo_cohorts["sim-paired"]


@pytest.fixture(scope="module")
def folder(cohort, tmp_path_factory):
    folder, training = tmp_path_factory.mktemp("models"), training_set(cohort, QUICK)
    gene = "expression:GENE001"
    subtype = SubtypeClassifier(
        (gene,), training.X[[gene]].mean().to_numpy(), np.ones(1), LinearRule(np.ones(1), 0), "G2"
    )
    save_model(folder / "subtype.npz", subtype, training.X, cohort, "Subtypes.")
    for name in ("ridge", "signature", "late_fusion"):
        model = fit_model(name, training, QUICK.fit, 0)
        save_model(
            folder / f"{name}.npz", model, training.X, cohort, "A test.", [load_model(folder / "subtype.npz")]
        )
    return folder


@pytest.fixture
def ridge(folder):
    return load_model(folder / "ridge.npz")


@pytest.fixture
def new(cohort):
    return {name: layer.loc[cohort.patients(part="test")].copy() for name, layer in cohort.layers.items()}


def alone(layers, row=0):
    return {name: layer.iloc[[row]] for name, layer in layers.items()}


@pytest.mark.parametrize("name", ["ridge", "signature", "late_fusion"])
def test_a_score_is_the_same_alone_in_a_batch_reordered_and_as_fitted(name, folder, cohort, new):
    saved = load_model(folder / f"{name}.npz")
    batch = score_patients(saved, new, cohort.covariates).table
    assert (batch["status"] == "ok").all() and set(batch["subtype"]) == {"G1", "G2"}
    for row in range(0, 60, 12):
        single = score_patients(saved, alone(new, row), cohort.covariates).table
        pd.testing.assert_frame_equal(single, batch.iloc[[row]], check_exact=True)
    backwards = {name: layer.iloc[::-1, ::-1] for name, layer in reversed(new.items())}
    reordered = score_patients(saved, backwards, cohort.covariates.iloc[::-1, ::-1]).table
    pd.testing.assert_frame_equal(reordered.sort_index(), batch, check_exact=True)
    fitted = fit_model(name, training_set(cohort, QUICK), QUICK.fit, 0).score(
        model_input(cohort, batch.index)
    )
    pd.testing.assert_frame_equal(batch[fitted.columns], fitted, check_exact=True)


def test_a_new_process_gives_the_same_scores_without_heavy_imports(folder, cohort, ridge, tmp_path):
    X = model_input(cohort, cohort.patients(part="test"))
    X.to_parquet(tmp_path / "new.parquet")
    script = (
        "import sys, json, pandas, nbomics; saved = nbomics.load_model(sys.argv[1]);"
        "assert not {'lifelines', 'sklearn', 'tensorflow', 'xgboost'} & set(sys.modules);"
        "print(json.dumps(saved.model.score(pandas.read_parquet(sys.argv[2])).to_numpy().tolist()))"
    )
    printed = subprocess.check_output(
        [sys.executable, "-c", script, folder / "ridge.npz", tmp_path / "new.parquet"]
    )
    np.testing.assert_array_equal(json.loads(printed), ridge.model.score(X))


def test_outputs_say_research_only_and_simulated(ridge, cohort, new):
    table, notes = score_patients(ridge, new, cohort.covariates)
    assert set(table["notice"]) == {notes[-1]}
    assert "SIMULATED" in notes[-1] and "not for clinical decisions" in notes[-1]
    assert (
        "SIMULATED" not in score_patients(replace(ridge, simulated=False), new, cohort.covariates).notes[-1]
    )


def test_coverage_is_reported_and_too_little_is_refused(ridge, cohort, new):
    fewer = new | {"expression": new["expression"].iloc[:, 24:]}
    table, notes = score_patients(ridge, fewer, cohort.covariates)
    assert set(table["coverage_expression"]) == {0.9}
    assert any("216 of the model's 240" in note for note in notes)
    assert any("No subtype from expression" in note for note in notes)
    with pytest.raises(UserError, match=r"140 of the model's 240.*GENE001"):
        score_patients(ridge, new | {"expression": new["expression"].iloc[:, 100:]}, cohort.covariates)


@pytest.mark.parametrize("name", ["ridge", "signature"])
@pytest.mark.parametrize(
    ("convert", "reason"),
    [
        (np.exp2, "raw counts"),
        (lambda x: x - 8, "values run from"),
        (lambda x: x * np.log10(2), "values run from"),
    ],
)
def test_another_scale_is_refused_for_a_batch_and_for_one_patient(name, convert, reason, folder, cohort, new):
    new["expression"] = convert(new["expression"])
    for layers in (new, alone(new)):
        with pytest.raises(UserError, match=reason):
            score_patients(load_model(folder / f"{name}.npz"), layers, cohort.covariates)


def test_log_values_are_refused_by_a_model_of_counts(cohort):
    logs = cohort.layers["expression"]
    scale = TrainingScale.of(np.exp2(logs[:80]))
    assert scale.mismatch(logs[80:81]) and not scale.mismatch(np.exp2(logs[80:]))


def test_one_bad_patient_gets_a_reason_and_leaves_the_others_alone(ridge, cohort, new):
    before = score_patients(ridge, new, cohort.covariates).table
    new["expression"].iloc[0] = np.exp2(new["expression"].iloc[0])
    new["expression"].iloc[1, 1:100] = np.nan
    new["copy_number"] = new["copy_number"].drop(before.index[2])
    after = score_patients(ridge, new, cohort.covariates.drop(before.index[3])).table
    reasons = ("another scale", "under 80%", "no copy_number", "too few of the covariates")
    assert all(reason in status for reason, status in zip(reasons, after["status"], strict=False))
    assert after["os_risk_3y"][:4].isna().all()
    pd.testing.assert_frame_equal(after[4:], before[4:], check_exact=True)


def test_a_cohort_is_scaled_within_itself_only_on_request(ridge, cohort, new):
    shifted = new | {"expression": new["expression"] * 1.5 + 3}
    with pytest.raises(UserError, match="scaling within their cohort"):
        score_patients(ridge, shifted, cohort.covariates)
    rescaled = score_patients(ridge, shifted, cohort.covariates, rescale=True).table
    assert rescaled["os_score"].corr(score_patients(ridge, new, cohort.covariates).table["os_score"]) > 0.97
    with pytest.raises(UserError, match="10 patients or more"):
        score_patients(ridge, alone(shifted), cohort.covariates, rescale=True)
    with pytest.raises(UserError, match="raw counts"):
        score_patients(
            ridge, new | {"expression": np.exp2(new["expression"])}, cohort.covariates, rescale=True
        )


def test_only_late_fusion_scores_without_a_layer(folder, ridge, cohort, new):
    one = {"copy_number": new["copy_number"]}
    assert (
        score_patients(load_model(folder / "late_fusion.npz"), one, cohort.covariates)
        .table["os_score"]
        .notna()
        .all()
    )
    with pytest.raises(UserError, match="needs the layer expression"):
        score_patients(ridge, one, cohort.covariates)


def test_covariates_must_be_given_and_coded_as_in_training(ridge, cohort, new):
    with pytest.raises(UserError, match="older, amplified, advanced_stage"):
        score_patients(ridge, new)
    with pytest.raises(UserError, match=r"stage is 2 .* was 0 or 1"):
        score_patients(ridge, new, cohort.covariates + 1)


def test_an_age_in_another_unit_is_refused_and_one_stray_age_is_not_scored(cohort, new, tmp_path):
    ages = pd.DataFrame({"age": np.linspace(1, 12, 120)}, cohort.patients())
    training = training_set(cohort := replace(cohort, covariates=ages), QUICK)
    save_model(
        tmp_path / "model.npz", fit_model("ridge", training, QUICK.fit, 0), training.X, cohort, "A test."
    )
    saved = load_model(tmp_path / "model.npz")
    with pytest.raises(UserError, match="Check its unit"):
        score_patients(saved, new, ages * 365)
    ages.loc[new["expression"].index[0]] = 400
    status = score_patients(saved, new, ages).table["status"]
    assert list(status) == ["age = 400 is far outside the training values"] + ["ok"] * 59


@pytest.mark.parametrize("training_patients", [0, 1, 8])
def test_no_risk_is_stated_for_a_covariate_level_without_training_events(
    training_patients, cohort, new, tmp_path
):
    train, test = cohort.patients(part="train"), cohort.patients(part="test")
    survivors = train[~cohort.survival["os"].loc[train, "event"]]
    rare = cohort.patients().isin([*survivors[:training_patients], test[0]])
    cohort = replace(cohort, covariates=cohort.covariates.assign(early_stage=rare.astype(float)))
    training = training_set(cohort, QUICK)
    save_model(
        tmp_path / "model.npz", fit_model("ridge", training, QUICK.fit, 0), training.X, cohort, "A test."
    )
    table = score_patients(load_model(tmp_path / "model.npz"), new, cohort.covariates).table
    assert table["status"].iloc[0] == "too few training patients or events had early_stage = 1"
    assert list(table["os_risk_3y"].isna()) == [True] + [False] * 59


@pytest.mark.parametrize(
    ("spoil", "reason"),
    [
        (lambda x: {"rna": x}, "no layer 'rna'"),
        (lambda x: {"expression": x.assign(GENE001="high")}, "text among"),
        (lambda x: {"expression": x.assign(GENE001=np.inf)}, "infinite.*GENE001"),
        (lambda x: {"expression": pd.concat([x, x])}, "appears twice"),
        (lambda x: {"expression": x[:0]}, "no patients"),
        (lambda x: {"expression": x.T}, "0 of the model's 240"),
    ],
)
def test_a_bad_table_is_refused_with_its_cause(spoil, reason, ridge, cohort, new):
    with pytest.raises(UserError, match=reason):
        score_patients(ridge, new | spoil(new["expression"]), cohort.covariates)


def rewritten(source, target, old, new):
    with np.load(source) as arrays:
        header = np.frombuffer(arrays["header"].tobytes().replace(old, new), np.uint8)
        np.savez(target, **{**arrays, "header": header})
    return target


def test_other_files_newer_formats_and_unlisted_classes_are_refused(folder, tmp_path):
    good = folder / "ridge.npz"
    (tmp_path / "cut.npz").write_bytes(good.read_bytes()[:2000])
    pd.DataFrame().to_pickle(tmp_path / "model.pkl")
    with np.load(good) as arrays:
        np.savez(tmp_path / "pickled.npz", **{**arrays, "array_0": np.array([{}])})
    for path, reason in (
        (tmp_path / "absent.npz", "no model file"),
        (tmp_path / "cut.npz", "damaged"),
        (tmp_path / "model.pkl", "not an nbomics model"),
        (tmp_path / "pickled.npz", "allow_pickle=False"),
        (rewritten(good, tmp_path / "later.npz", b'_format": 1', b'_format": 99'), "format 99"),
        (rewritten(good, tmp_path / "other.npz", b"CoxModel", b"Path"), "unknown part 'Path'"),
    ):
        with pytest.raises(UserError, match=reason):
            load_model(path)


def test_what_the_format_cannot_hold_leaves_the_old_file(tmp_path):
    write_archive(tmp_path / "file.npz", (1, "a"))
    with pytest.raises(TypeError, match="cannot hold this Series"):
        write_archive(tmp_path / "file.npz", pd.Series([1]))
    assert read_archive(tmp_path / "file.npz") == (1, "a")


def test_models_of_format_1_still_open_and_give_their_stored_scores():
    """These files come from simulated patients. Never regenerate them: users have files like them."""
    patients = pd.read_csv(FORMAT_1 / "patients.csv", index_col=0)
    expected = json.loads((FORMAT_1 / "scores.json").read_text())
    layers = {
        name: patients.filter(like=f"{name}:").rename(columns=lambda column: column.partition(":")[2])
        for name in ("expression", "copy_number", "covariate")
    }
    headers = ""
    for name, columns in expected.items():
        saved = load_model(FORMAT_1 / f"{name}.npz")
        table = score_patients(
            saved, {layer: layers[layer] for layer in saved.layers}, layers["covariate"]
        ).table
        for column, values in columns.items():
            assert list(table[column]) == pytest.approx(values)
        with np.load(FORMAT_1 / f"{name}.npz") as arrays:
            headers += arrays["header"].tobytes().decode()
    assert [name for name in CLASSES if f'"class": "{name}"' not in headers] == []
