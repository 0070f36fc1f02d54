"""Every way of saving a table must give the cohort that the clean file gives."""

import shutil
import subprocess

import numpy as np
import pandas as pd
import pytest
import rdata
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from nbomics import CohortError, load_cohort
from nbomics.cohort.cohort import Cohort


def assert_same(one: Cohort, other: Cohort):
    pd.testing.assert_frame_equal(one.layers["expression"], other.layers["expression"], check_exact=True)
    pd.testing.assert_frame_equal(one.survival["os"], other.survival["os"], check_exact=True)
    pd.testing.assert_frame_equal(one.covariates, other.covariates, check_exact=True)
    pd.testing.assert_series_equal(one.endpoints["relapse"], other.endpoints["relapse"])
    pd.testing.assert_series_equal(one.split, other.split)


def as_text(edit=lambda text: text, **options):
    return lambda frame, path: path.write_bytes(edit(frame.to_csv(lineterminator="\n", **options)).encode())


def with_title(frame, path):
    with pd.ExcelWriter(path) as writer:
        pd.DataFrame([["Supplementary table 1"]]).to_excel(writer, header=False, index=False)
        frame.to_excel(writer, startrow=2)


WRITERS = {
    "tabs.tsv": as_text(sep="\t"),
    "packed.csv.gz": pd.DataFrame.to_csv,
    "packed.csv.zip": pd.DataFrame.to_csv,
    "book.xlsx": pd.DataFrame.to_excel,
    "titled.xlsx": with_title,
    "columns.parquet": pd.DataFrame.to_parquet,
    "object.rds": lambda frame, path: rdata.write_rds(path, frame.reset_index()),
    "objects.RData": lambda frame, path: rdata.write_rda(path, {"table": frame.reset_index()}),
    "decimal_commas.csv": as_text(sep=";", decimal=","),
    "quoted_decimal_commas.csv": as_text(decimal=","),
    "byte_order_mark.csv": as_text(lambda text: "\ufeff" + text),
    "crlf.csv": as_text(lambda text: text.replace("\n", "\r\n")),
    "quoted.csv": as_text(quoting=1),
    "empty_rows.csv": as_text(lambda text: "\n" + text.replace("\n", "\n\n,,\n  \n", 3)),
    "remarks.tsv": as_text(lambda text: "# made, today\n#1\t1\n" + text + "# end\n", sep="\t"),
    "commented_header.tsv": as_text(lambda text: "#" + text, sep="\t"),
    "title.csv": as_text(lambda text: "Table S1\nExported,2020\n\n" + text),
    "stray_spaces.csv": as_text(lambda text: text.replace(",", " , ")),
    "trailing_separator.csv": as_text(lambda text: text.replace("\n", ",\n")),
    "spaces.txt": as_text(sep=" ", quoting=2),
}


@pytest.fixture(params=["rows", "columns", "wide"])
def layout(request, study):
    """Wide files take another path, on which Arrow parses the numbers."""
    if request.param == "wide":
        values = np.random.default_rng(2).normal(8, 2, (40, 70)).round(4)
        study.expression = pd.DataFrame(values, study.clinical.index).add_prefix("G")
    if request.param == "columns":
        study.expression = study.expression.T.rename_axis("gene")


@pytest.mark.parametrize("name", WRITERS)
def test_a_file_gives_the_same_cohort_however_it_was_saved(study, layout, name):
    clean = study.load()
    WRITERS[name](study.clinical, study.folder / f"clinical_{name}")
    WRITERS[name](study.expression, study.folder / f"layer_{name}")
    study.description["clinical"]["file"] = f"clinical_{name}"
    study.layer["file"] = f"layer_{name}"
    assert_same(study.load(), clean)


def test_rs_header_that_is_one_cell_short(study, layout):
    clean = study.load()
    study.expression.to_csv(study.folder / "r.txt", sep="\t", index_label=False)
    study.layer["file"] = "r.txt"
    assert_same(study.load(), clean)


@pytest.mark.skipif(not shutil.which("Rscript"), reason="R is not installed")
def test_a_matrix_saved_by_r_itself(study):
    clean = study.load()
    script = "saveRDS(t(as.matrix(read.csv('expression.csv', row.names=1))), 'matrix.rds')"
    subprocess.run(["Rscript", "--vanilla", "-e", script], cwd=study.folder, check=True)
    study.layer["file"] = "matrix.rds"
    assert_same(study.load(), clean)


def test_gct(study):
    clean = study.load()
    table = study.expression.T.rename_axis("Name")
    table.insert(0, "Description", "na")
    (study.folder / "layer.gct").write_text("#1.2\n6\t40\n" + table.to_csv(sep="\t"))
    study.layer["file"] = "layer.gct"
    assert_same(study.load(), clean)


def test_annotation_columns_beside_the_gene_name(study):
    clean = study.load()
    genes = study.expression.columns
    notes = pd.DataFrame({"Entrez_Gene_Id": range(6), "Cytoband": "2p24", "Hugo_Symbol": genes}, genes)
    study.expression = notes.join(study.expression.T).set_index("Entrez_Gene_Id")
    assert_same(study.load(), clean)


def test_dataframes_from_python_are_read_and_left_unchanged(study, layout):
    clean = study.load()
    clinical, expression = study.clinical.copy(), study.expression.copy()
    study.description["clinical"]["file"] = study.clinical
    study.layer["file"] = study.expression
    assert_same(load_cohort(study.description), clean)
    assert study.clinical.equals(clinical) and study.expression.equals(expression)


def test_a_geo_series_matrix_gives_each_key_its_own_column(study):
    lines = [
        ["!Series_title", "A study"],
        ["!Sample_title", "NB-01 [2]", "NB-02 [2]"],
        ["!Sample_characteristics_ch1", "risk: high", "age: 7"],
        ["!Sample_characteristics_ch1", "age: 3", ""],
    ]
    (study.folder / "series.txt").write_text("".join("\t".join(cells) + "\n" for cells in lines))
    study.description = {
        "name": "geo",
        "clinical": {"file": "series.txt", "id": "title", "id_pattern": r"NB-\d+"},
        "layers": {"expression": study.layer},
    }
    clinical = study.load().clinical
    assert clinical["age"].tolist() == [3, 7] and clinical["risk"].isna().tolist() == [False, True]


@pytest.mark.parametrize(
    ("separator", "thousands", "decimal"), [(",", ",", "."), (";", ".", ","), ("\t", ".", ",")]
)
def test_a_mark_that_may_separate_thousands_is_never_guessed(study, separator, thousands, decimal):
    clean = study.load()
    table = study.clinical.assign(
        os_days=[f"{days:,}".replace(",", thousands) for days in study.clinical["os_days"]]
    )
    table.to_csv(study.folder / "grouped.csv", sep=separator, decimal=decimal)
    study.description["clinical"]["file"] = "grouped.csv"
    assert "may mark decimals or thousands" in study.error()
    study.description["clinical"]["decimal"] = decimal
    assert_same(study.load(), clean)


@pytest.mark.parametrize(
    ("name", "content", "cause"),
    [
        ("empty.csv", b"", "no rows of data"),
        ("header.csv", b"patient,G1\n", "no rows of data"),
        ("latin.csv", "patient,Gé\nNB-01,1\n".encode("latin-1"), "not UTF-8"),
        ("ragged.csv", b"patient,G1,G2\nNB-01,1,2\nNB-02,1\nNB-03,1,2\n", "begins 'NB-02,1' has 2 cells"),
        ("quote.csv", b'patient,G1,note\nNB-01,1,x\nNB-02,1,"open\nNB-03,1,y\n', "never closed"),
        ("headless.csv", b"NB-01,1.5,2.5\nNB-02,1.1,2.1\nNB-03,1.2,2.2\nNB-04,1,2\n", "has no header"),
        ("cut.csv.gz", b"\x1f\x8b\x08\x00", "cannot be read"),
        ("text.xlsx", b"patient,G1\n", "cannot be read"),
        ("text.parquet", b"patient,G1\n", "cannot be read"),
        ("text.rds", b"patient,G1\n", "cannot be read"),
    ],
)
def test_a_broken_file_is_named_with_the_cause(study, name, content, cause):
    (study.folder / name).write_bytes(content)
    study.layer["file"] = name
    message = study.error()
    assert name in message and cause in message


@st.composite
def matrices(draw):
    names = st.text("abcXYZ019 ,;'é=", min_size=1, max_size=6).map(lambda text: f"g{text}g")
    features = draw(st.lists(names, min_size=3, max_size=6, unique=True))
    features += [f"wide{n}" for n in range(draw(st.sampled_from([0, 70])))]
    patients = draw(st.lists(st.from_regex(r"\A(00|1E|P-)[1-9]{1,3}\Z"), min_size=3, max_size=8, unique=True))
    pool = draw(st.lists(st.floats(-1e12, 1e12), min_size=1, max_size=8))
    values = np.random.default_rng(draw(st.integers(0, 99))).choice(
        [*pool, 0.25], (len(patients), len(features))
    )
    values[0, 0] = -0.25
    return pd.DataFrame(values, patients, features)


@settings(derandomize=True, max_examples=30, deadline=None, suppress_health_check=list(HealthCheck))
@given(
    matrices(),
    st.sampled_from(["tabs.tsv", "quoted.csv", "decimal_commas.csv", "columns.parquet"]),
    st.data(),
)
def test_readers_round_trip_whatever_the_order_of_rows_and_columns(tmp_path, matrix, name, data):
    shuffle = data.draw(st.randoms(use_true_random=True)).sample
    saved = matrix.loc[shuffle(list(matrix.index), len(matrix)), shuffle(list(matrix), matrix.shape[1])]
    WRITERS[name](saved.T if data.draw(st.booleans()) else saved, tmp_path / name)
    description = {
        "name": "drawn",
        "clinical": {"file": pd.DataFrame({"patient": saved.index[::-1]})},
        "layers": {"values": {"file": tmp_path / name}},
    }
    expected = matrix.sort_index().sort_index(axis=1).rename_axis("patient")
    pd.testing.assert_frame_equal(load_cohort(description).layers["values"], expected, check_exact=True)


@settings(derandomize=True, max_examples=15, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.randoms(use_true_random=True))
def test_a_whole_cohort_ignores_order_even_with_repeats_and_gaps(study, random):
    def shuffled(frame):
        rows, columns = (random.sample(range(size), size) for size in frame.shape)
        return frame.iloc[rows, columns]

    def load(arrange):
        study.description["clinical"]["file"] = arrange(study.clinical.reset_index()).reset_index(drop=True)
        study.layer["file"] = arrange(layer)
        return load_cohort(study.description)

    layer = (study.expression / 3).set_axis(["A", "A", "A", "B", "C", "D"], axis=1)
    layer.iloc[4, 4] = np.nan
    assert_same(load(shuffled), load(lambda frame: frame))


@settings(derandomize=True, max_examples=150, deadline=None, suppress_health_check=list(HealthCheck))
@given(st.lists(st.sampled_from([*',;\t"\n\n\r #.', "A", "B", "1", "2,5", "NA", "patient"]), max_size=30))
def test_any_text_gives_a_cohort_or_a_cohort_error(tmp_path, pieces):
    (tmp_path / "noise.csv").write_text("".join(pieces), newline="")
    patients = pd.DataFrame({"patient": ["A", "B"]})
    layer = patients.assign(x=[0.5, 1.5])
    for clinical, values in [(patients, tmp_path / "noise.csv"), (tmp_path / "noise.csv", layer)]:
        try:
            cohort = load_cohort(
                {"name": "noise", "clinical": {"file": clinical}, "layers": {"x": {"file": values}}}
            )
        except CohortError as error:
            assert "problem" in str(error)
        else:
            assert np.isfinite(cohort.layers["x"]).all(axis=None)
