import numpy as np
import pandas as pd
import pytest

NUMBERS = range(1, 41)


def test_001_in_the_clinical_table_matches_1_in_a_layer(study):
    study.rename([f"{n:03}" for n in NUMBERS], NUMBERS)
    cohort = study.load()
    assert cohort.layers["expression"].loc["007", "G1"] == study.expression.loc[7, "G1"]
    assert "spelt differently" in study.reason(cohort, "7")


def test_001_and_1_stay_two_patients_when_both_exist(study):
    ids = ["001", "1", *(f"{n}" for n in range(3, 41))]
    study.rename(ids, ids)
    assert (
        study.load().layers["expression"].loc[["001", "1"], "G1"].tolist()
        == study.expression["G1"][:2].tolist()
    )


def test_an_id_that_could_mean_two_patients_is_matched_to_neither(study):
    rest = [f"{n}" for n in range(3, 41)]
    study.rename(["001", "01", *rest], ["1", "x", *rest])
    cohort = study.load()
    assert len(cohort.layers["expression"]) == 38
    assert study.reason(cohort, "1") == "not in the clinical table"


@pytest.mark.parametrize("features", [6, 100])
def test_1e5_stays_text(study, features):
    ids = [f"1E{n}" for n in NUMBERS]
    study.expression = pd.DataFrame(np.arange(40 * features).reshape(40, -1) / 1000).add_prefix("G")
    study.rename(ids, ids)
    assert list(study.load().layers["expression"].index) == sorted(ids)


def test_a_hyphen_matches_the_dot_that_r_made_of_it(study):
    expected = study.expression.to_numpy()
    study.expression = study.expression.rename(lambda patient: patient.replace("-", ".")).T
    layer = study.load().layers["expression"]
    assert layer.index[0] == "NB-01" and (layer.to_numpy() == expected).all()


def test_the_x_that_r_puts_before_a_number_is_ignored(study):
    study.rename(NUMBERS, [f"X{n}" for n in NUMBERS])
    study.expression = study.expression.T
    assert len(study.load().layers["expression"]) == 40


def test_sample_barcodes_against_patient_barcodes_suggest_a_pattern(study):
    study.expression.index += "-01A"
    assert "'NB-01-01A' looks like a sample of patient 'NB-01'" in study.error()


def test_an_id_pattern_turns_barcodes_into_patients_and_leaves_normal_tissue_out(study):
    tumours = study.expression.rename(lambda patient: patient + "-01A")
    study.expression = pd.concat([tumours.head(1).rename(lambda _: "NB-01-11A") + 1, tumours])
    study.layer["id_pattern"] = r"^(NB-\d\d)-01"
    cohort = study.load()
    assert (cohort.layers["expression"].to_numpy() == tumours.to_numpy()).all()
    assert "id_pattern" in study.reason(cohort, "NB-01-11A")


@pytest.fixture
def two_samples(study):
    first = study.expression.rename(lambda patient: patient + "-01")
    study.expression = pd.concat([first.head(1).rename(lambda _: "NB-01-02") + 2, first])
    study.layer["id_pattern"] = r"^NB-\d\d"
    return first.iloc[0, 0]


def test_two_samples_of_one_patient_are_refused_by_default(study, two_samples):
    assert "patient 'NB-01' has samples that differ: 'NB-01-01', 'NB-01-02'" in study.error()


@pytest.mark.parametrize(("rule", "shift"), [("first", 0), ("mean", 1), ("drop", np.nan)])
def test_two_samples_of_one_patient_follow_the_declared_rule(study, two_samples, rule, shift):
    study.layer["repeats"] = rule
    value = study.load().layers["expression"]["G1"].get("NB-01", np.nan)
    assert value == pytest.approx(two_samples + shift, nan_ok=True)


def test_a_repeated_patient_in_the_header_is_refused(study):
    study.expression = study.expression.rename({"NB-02": "NB-01"}).T
    assert "patient 'NB-01' has samples that differ" in study.error()


def test_a_repeated_header_in_the_clinical_table_is_refused(study):
    study.clinical = pd.concat([study.clinical, 1 - study.clinical["relapse"]], axis=1)
    assert "column 'relapse': this header is repeated" in study.error()


def test_a_header_line_repeated_among_the_rows_is_no_patient(study):
    header = pd.DataFrame([study.expression.columns], ["patient"], study.expression.columns)
    study.expression = pd.concat([study.expression[:20], header, study.expression[20:]])
    assert study.load().layers["expression"].shape == (40, 6)


def test_no_overlap_shows_ids_from_both_sides(study):
    study.expression.index = [f"GSM{n}" for n in NUMBERS]
    message = study.error()
    assert "expression.csv" in message and "'GSM1'" in message and "'NB-01'" in message


def test_row_numbers_are_not_mistaken_for_numeric_ids(study):
    study.rename(NUMBERS, NUMBERS[::-1])
    expected = study.expression.loc[1, "G1"]
    study.expression = study.expression.reset_index().set_axis(NUMBERS)
    assert study.load().layers["expression"].loc["1", "G1"] == expected
    study.expression = study.expression.rename(columns={"patient": "tumour number"})
    assert "may hold row numbers or ids" in study.error()


def test_numeric_ids_on_both_axes_ask_for_the_orientation(study):
    study.rename(NUMBERS, NUMBERS)
    study.expression.columns = range(1, 7)
    assert "patients: rows" in study.error()
    study.layer["patients"] = "rows"
    assert study.load().layers["expression"].shape == (40, 6)
