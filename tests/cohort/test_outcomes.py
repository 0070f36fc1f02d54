import numpy as np
import pandas as pd
import pytest

from nbomics.cohort.summary import describe


@pytest.fixture
def os(study):
    return study.description["survival"]["os"]


@pytest.fixture
def dead(study):
    return (study.clinical["status"] == "Dead").tolist()


def test_status_coded_1_and_2_is_never_read_as_0_and_1(study, os, dead):
    study.clinical["status"] = np.where(dead, 2, 1)
    os.update(event_values=[1], censored_values=[0])
    assert "column 'status': '2' not declared" in study.error()
    os.update(event_values=[2], censored_values=[1])
    assert study.load().survival["os"]["event"].tolist() == dead


def test_an_unknown_status_leaves_the_patient_out_of_that_outcome(study, dead):
    study.clinical.loc["NB-01", "status"] = "Unknown"
    cohort = study.load()
    assert cohort.survival["os"]["event"].tolist() == dead[1:]
    assert "status missing" in study.reason(cohort, "NB-01") and "NB-01" in cohort.endpoints["relapse"]


def test_cbioportal_status_labels(study, os, dead):
    study.clinical["status"] = np.where(dead, "1:DECEASED", "0:LIVING")
    assert "'0:LIVING', '1:DECEASED' not declared" in study.error()
    os.update(event_values=["1:DECEASED"], censored_values=["0:LIVING"])
    assert study.load().survival["os"]["event"].tolist() == dead


def test_letter_case_and_spaces_in_names_and_labels_do_not_count(study, dead):
    study.clinical["status"] = np.where(dead, " DEAD", "alive. ")
    study.clinical = study.clinical.rename(columns={"status": " Status ", "os_days": "OS days"})
    assert study.load().survival["os"]["event"].tolist() == dead


def test_a_censoring_flag_in_place_of_an_event_flag_is_refused(study, os, dead):
    study.clinical["censorship"] = np.where(dead, 0, 1)
    os.update(event="censorship", event_values=[1], censored_values=[0])
    assert "1 means censored" in study.error()
    os.update(event_values=[0], censored_values=[1])
    assert study.load().survival["os"]["event"].tolist() == dead
    os.update(event_values=[1], censored_values=[0], coding_confirmed=True)
    assert (~study.load().survival["os"]["event"]).tolist() == dead


def test_a_time_of_zero_is_kept_and_noted(study):
    study.clinical.loc["NB-03", "os_days"] = 0
    cohort = study.load()
    assert cohort.survival["os"].loc["NB-03", "time"] == 0 and "zero" in study.reason(cohort, "NB-03")


def test_a_negative_time_is_refused(study):
    study.clinical.loc["NB-03", "os_days"] = -5
    assert "column 'os_days': patient 'NB-03' has the negative time -5" in study.error()


def test_a_missing_time_leaves_the_patient_out_of_that_outcome(study):
    study.clinical["os_days"] = study.clinical["os_days"].drop("NB-03")
    cohort = study.load()
    assert len(cohort.survival["os"]) == 39 and study.reason(cohort, "NB-03") == "time missing"


@pytest.mark.parametrize(
    ("unit", "days"), [("days", 1), ("weeks", 7), ("months", 30.4375), ("years", 365.25)]
)
def test_days_months_and_years_all_become_days(study, os, unit, days):
    expected = study.clinical["os_days"].tolist()
    study.clinical["os_days"] /= days
    os["unit"] = unit
    assert study.load().survival["os"]["time"].tolist() == pytest.approx(expected)


def test_days_declared_as_years_are_refused(study, os):
    os["unit"] = "years"
    assert "longer than any life" in study.error()


def test_a_categorical_covariate_becomes_indicators(study):
    study.clinical["stage"] = ["1", "4", "4S", None] * 10
    study.description["covariates"] = ["stage"]
    expected = pd.DataFrame({"stage=4": [0, 1, 0, np.nan], "stage=4s": [0, 0, 1, np.nan]})
    assert study.load().covariates.head(4).reset_index(drop=True).equals(expected)


@pytest.mark.parametrize(
    ("codes", "slip", "patients"),
    [("12", "about 1", 1), ("01", "pending", 3), ("12", "#DIV/0!", 3), ("12", "inf", 3)],
)
def test_a_slip_among_number_codes_does_not_become_a_category(study, codes, slip, patients):
    study.clinical["grade"] = [slip] * patients + (list(codes) * 20)[patients:]
    study.description["covariates"] = ["grade"]
    assert f"{slip.lower()!r} (patient {study.clinical.index[0]!r}) stands among numbers" in study.error()


def test_a_missing_covariate_keeps_the_patient(study):
    study.clinical.loc["NB-02", "age"] = np.nan
    cohort = study.load()
    assert np.isnan(cohort.covariates.loc["NB-02", "age"]) and len(cohort.covariates) == 40


def test_a_code_for_missing_is_recognised_however_it_is_spelt(study):
    study.clinical.loc["NB-02", "age"] = -99  # saved as -99.0
    study.description["clinical"]["missing"] = [-99]
    assert study.load().covariates["age"].isna().sum() == 1


def test_a_word_in_a_numeric_covariate_does_not_make_it_categorical(study):
    study.clinical["age"] = study.clinical["age"].astype(object)
    study.clinical.loc["NB-02", "age"] = "sixty"
    assert "'sixty' (patient 'NB-02') is not a finite number" in study.error()


def test_covariate_rules_put_cohorts_on_one_scale(study):
    study.clinical["months"] = [17, 18, 19, 60] * 10
    study.clinical["stage"] = ["Stage 4", "Stage 4s", "Unknown", "stage 4"] * 10
    study.description["covariates"] = {
        "older": {"column": "months", "unit": "months", "above": 1.5},
        "stage_4": {"column": "stage", "values": ["Stage 4"]},
        "rank": {"column": "stage", "recode": {"Stage 4": 4, "Stage 4s": 0.5}},
    }
    cohort = study.load()
    expected = [[0, 1, 4], [0, 0, 0.5], [1, np.nan, np.nan], [1, 1, 4]]
    assert np.array_equal(cohort.covariates.head(4), expected, equal_nan=True)
    assert "counted as 0" in study.reason(cohort, "Stage 4s")


def test_a_covariate_value_that_never_occurs_is_refused(study):
    study.clinical["stage"] = ["Stage 4", "Stage 1"] * 20
    study.description["covariates"] = {"stage_4": {"column": "stage", "values": [4]}}
    assert "no patient has '4'; the values are 'Stage 1', 'Stage 4'" in study.error()


def test_a_survival_column_cannot_be_a_covariate(study):
    study.description["covariates"] = ["OS days"]
    assert "is a survival outcome" in study.error()


def test_four_positives_for_five_folds_are_pointed_out(study):
    study.clinical["relapse"] = [1] * 4 + [0] * 36
    assert "4 positive, 26 negative; too few in one class for 5 folds" in describe(study.load())


def test_an_undeclared_third_class_is_refused_until_it_is_ignored(study):
    study.clinical.loc["NB-05", "relapse"] = 2
    assert "'2' not declared (1 patient(s), such as 'NB-05')" in study.error()
    study.description["endpoints"]["relapse"]["ignore"] = [2]
    assert "NB-05" not in study.load().endpoints["relapse"]


@pytest.mark.parametrize("repeats", ["agree", "first"])
def test_a_patient_in_both_train_and_test_is_refused(study, repeats):
    again = study.clinical.head(1).assign(set="test").rename(lambda patient: patient + "-b")
    study.clinical = pd.concat([study.clinical, again])
    study.description["clinical"].update(id_pattern=r"NB-\d\d", repeats=repeats)
    assert "column 'set': patient 'NB-01' has both 'train', 'test'" in study.error()


def test_a_label_declared_as_both_train_and_test_is_refused(study):
    study.description["split"]["test"] = ["test", "Train"]
    assert "both `train` and `test`" in study.error()


def test_repeated_rows_may_differ_in_columns_that_are_not_used(study):
    study.clinical = pd.concat([study.clinical.assign(slide="a"), study.clinical.head(3).assign(slide="b")])
    cohort = study.load()
    assert len(cohort.clinical) == 40 and cohort.clinical["slide"].isna().sum() == 3


def test_a_seeded_split_depends_on_ids_and_seed_alone(study):
    study.description["groups"] = {"older": {"column": "set", "values": ["train"]}}
    study.description["split"] = {"test_fraction": 0.3, "group": "older"}
    split = study.load().split
    assert split.value_counts().to_dict() == {"train": 21, "test": 9}
    study.clinical = study.clinical.assign(relapse=1 - study.clinical["relapse"], status="Dead")[::-1]
    assert study.load().split.equals(split)
    study.description["split"]["seed"] = 1
    assert not study.load().split.equals(split)
