import numpy as np
import pandas as pd
import pytest

from nbomics.cohort.summary import describe


@pytest.mark.parametrize("transposed", [False, True])
def test_a_repeated_gene_is_averaged(study, transposed):
    expected = study.expression[["G1", "G2"]].mean(axis=1)
    study.expression = study.expression.rename(columns={"G2": "G1"})
    study.expression = study.expression.T if transposed else study.expression
    cohort = study.load()
    assert np.allclose(cohort.layers["expression"]["G1"], expected)
    assert "merged by the mean" in study.reason(cohort, "G1")


def test_the_same_gene_in_two_layers_stays_two_features(study):
    (-study.expression).to_csv(study.folder / "other.csv")
    study.description["layers"]["other"] = {"file": "other.csv"}
    cohort = study.load()
    matrix = cohort.matrix(cohort.layers)
    assert matrix["expression:G1"].equals(-matrix["other:G1"])
    assert "6 feature name(s) in both" in describe(cohort)


@pytest.mark.parametrize("date", ["1-Mar", "02-Sep", "Mar-01", "2020-03-01", "01/03/2020", "1. Mar"])
def test_a_name_that_excel_turned_into_a_date_is_dropped_with_the_cause(study, date):
    study.expression = study.expression.rename(columns={"G1": date, "G2": "MARCH1", "G3": "DEC1"}).T
    cohort = study.load()
    assert list(cohort.layers["expression"]) == ["DEC1", "G4", "G5", "G6", "MARCH1"]
    assert "into a date" in study.reason(cohort, date)


def test_a_date_serial_among_symbols_is_dropped_but_numeric_gene_ids_are_kept(study):
    values = np.random.default_rng(1).normal(size=(40, 30))
    study.expression = pd.DataFrame(values, study.clinical.index, ["43891", *(f"G{n}" for n in range(29))])
    assert "43891" not in study.load().layers["expression"]
    study.expression.columns = range(43891, 43921)
    assert "43891" in study.load().layers["expression"]


@pytest.mark.parametrize("transposed", [False, True])
def test_a_gene_called_na_is_a_gene(study, transposed):
    expected = study.expression["G1"].tolist()
    study.expression = study.expression.rename(columns={"G1": "NA"})
    study.expression = study.expression.T if transposed else study.expression
    assert study.load().layers["expression"]["NA"].tolist() == expected


@pytest.mark.parametrize("cell", ["low", "inf", "-Inf", "1e999", "#DIV/0!"])
@pytest.mark.parametrize("features", [6, 100])
def test_text_or_infinity_in_a_number_cell_is_named(study, cell, features):
    values = np.random.default_rng(1).normal(size=(60, features))
    patients = [f"X{n}" for n in range(20)] + list(study.clinical.index)  # the cell lies past the first lines
    study.expression = pd.DataFrame(values, patients).add_prefix("G").astype(object)
    study.expression.loc["NB-39", "G3"] = cell
    message = study.error()
    assert "expression.csv" in message and "sample 'NB-39', feature 'G3'" in message


def test_a_row_without_a_gene_name_is_dropped_and_reported(study):
    study.expression = study.expression.rename(columns={"G2": ""}).T
    cohort = study.load()
    assert (
        cohort.layers["expression"].shape == (40, 5)
        and study.reason(cohort, "data row 2") == "no feature name"
    )


def test_a_few_missing_values_take_the_training_median(study):
    study.expression.loc[["NB-01", "NB-40"], "G1"] = np.nan
    study.expression.loc["NB-31":"NB-39", "G1"] = 50  # test patients, who must not move the median
    cohort = study.load()
    expected = study.expression["G1"][:30].median()
    assert cohort.layers["expression"].loc[["NB-01", "NB-40"], "G1"].tolist() == [expected, expected]
    assert "imputed" in study.reason(cohort, "G1")


def test_missing_values_can_drop_the_feature(study):
    study.expression.loc["NB-40", "G1"] = np.nan
    study.layer["missing_values"] = "drop"
    cohort = study.load()
    assert "G1" not in cohort.layers["expression"] and "has missing values" in study.reason(cohort, "G1")


def test_a_mostly_missing_feature_or_patient_is_dropped(study):
    study.expression.loc[:"NB-10", "G1"] = np.nan
    study.expression.loc["NB-20", "G2":] = np.nan
    layer = study.load().layers["expression"]
    assert layer.shape == (39, 5) and "G1" not in layer and "NB-20" not in layer.index


def test_a_declared_number_can_stand_for_missing(study):
    study.expression.loc["NB-01", "G1"] = -999
    study.layer["missing"] = [-999]
    assert study.load().layers["expression"].loc["NB-01", "G1"] == study.expression["G1"][1:30].median()


def test_raw_counts_where_log_values_are_expected_are_refused(study):
    study.expression = (2**study.expression).round()
    assert "looks like raw counts" in study.error()


def test_unlogged_values_are_refused_until_a_transform_is_declared(study):
    logged = study.expression
    study.expression = 2**logged - 1
    assert "looks unlogged" in study.error()
    study.layer["transform"] = "log2"
    assert np.allclose(study.load().layers["expression"], logged)


def test_counts_become_log_counts_per_million_without_the_aligners_tallies(study):
    counts = (2**study.expression).round()
    study.expression = counts.assign(__no_feature=10**6, N_unmapped=10**6).T
    study.layer["kind"] = "counts"
    cohort = study.load()
    assert np.allclose(cohort.layers["expression"], np.log2(1e6 * counts.div(counts.sum(axis=1), axis=0) + 1))
    assert cohort.layer_info["expression"].kind == "expression"


def test_a_stray_time_column_is_no_part_of_the_library_size_and_an_empty_sample_is_dropped(study):
    study.expression = (2**study.expression).round()
    study.expression.loc["NB-05"] = 0
    study.layer["kind"] = "counts"
    clean = study.load().layers["expression"]
    study.expression["os_days"] = study.clinical["os_days"].drop("NB-05")
    assert study.load().layers["expression"].equals(clean) and "NB-05" not in clean.index


def test_log_values_declared_as_counts_are_refused(study):
    study.expression -= 8
    study.layer["kind"] = "counts"
    assert "logged already" in study.error()


def test_mutations_must_be_binary_and_stay_so_when_imputed(study):
    study.layer["kind"] = "mutation"
    assert "holds 0 and 1 alone" in study.error()
    study.expression = (study.expression > 8).astype(float)
    study.expression["G1"] = [np.nan, np.nan, *[0, 1] * 19]
    assert set(study.load().layers["expression"]["G1"]) == {0, 1}


@pytest.mark.parametrize("column", ["relapse", "os_days", "status", "age", "set"])
def test_an_outcome_column_left_inside_a_layer_is_dropped(study, column):
    study.expression[column.upper()] = study.clinical[column]
    cohort = study.load()
    assert cohort.layers["expression"].shape == (40, 6) and study.reason(cohort, column.upper())


def test_an_outcome_left_inside_a_layer_is_found_under_another_name_and_unit(study):
    study.expression["months"] = (study.clinical["os_days"] / 30.44).round(1)
    study.expression["censored"] = (study.clinical["status"] == "Alive").astype(int)
    cohort = study.load()
    assert study.reason(cohort, "months") == "a copy of the outcome os (time)"
    assert study.reason(cohort, "censored") == "a copy of the outcome os (event)"


def test_a_gene_that_shares_its_name_with_a_clinical_status_is_kept(study):
    study.clinical = study.clinical.rename(columns={"relapse": "G1"})
    study.description["endpoints"]["relapse"]["column"] = "G1"
    assert "G1" in study.load().layers["expression"]


def test_test_outcomes_change_no_layer(study):
    study.expression["copy"] = study.clinical["relapse"]
    study.expression.loc["NB-02", "G1"] = np.nan
    before = study.load().layers["expression"]
    study.clinical.loc["NB-31":, "relapse"] = 1 - study.clinical["relapse"]
    assert study.load().layers["expression"].equals(before) and "copy" not in before


@pytest.mark.parametrize("axis", [0, 1])
def test_several_files_join_by_patients_or_by_features(study, axis):
    whole = study.expression
    for name, part in {"a": slice(0, 4), "b": slice(3, None)}.items():
        (whole.iloc[part] if axis == 0 else whole.iloc[:, part]).to_csv(study.folder / f"part_{name}.csv")
    study.layer["file"] = "part_*.csv"
    assert (study.load().layers["expression"].to_numpy() == whole.to_numpy()).all()


def test_files_that_disagree_on_a_value_are_refused(study):
    (study.expression[["G2"]] + 1).to_csv(study.folder / "more.csv")
    study.layer["file"] = ["expression.csv", "more.csv"]
    assert "disagree on 40 value(s), such as feature 'G2'" in study.error()


def test_one_wide_table_gives_layers_by_suffix(study):
    study.expression.columns = ["A_rna", "B_rna", "C_rna", "A_cnv", "B_cnv", "noise"]
    study.layer.update(select="_cnv$", strip="_cnv$")
    layer = study.load().layers["expression"]
    assert list(layer) == ["A", "B"] and layer["A"].tolist() == study.expression["A_cnv"].tolist()
