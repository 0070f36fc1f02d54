"""Array layers and the `checks` block, through `load_cohort`, on small files in their native layouts."""

import numpy as np
import pandas as pd
import pytest
import yaml

from benchmarks.native_formats import write_scan, write_series_matrix, write_tsv
from nbomics.cohort.load import load_cohort
from nbomics.core.errors import CohortError

PATIENTS = [f"P{number:02}" for number in range(12)]
STARTS = np.arange(1, 401) * 100_000


@pytest.fixture
def load(tmp_path):
    def load(layers, **description):
        status = {"patient": PATIENTS, "amplified": [1, 0] * 6, "set": ["train"] * 8 + ["test"] * 4}
        pd.DataFrame(status).to_csv(tmp_path / "clinical.csv", index=False)
        description |= {
            "name": "study",
            "clinical": {"file": "clinical.csv", "id": "patient"},
            "layers": layers,
        }
        description |= {"covariates": ["amplified"], "split": {"column": "set"}}
        (tmp_path / "study.yaml").write_text(yaml.safe_dump(description))
        return load_cohort(tmp_path / "study.yaml")

    return load


@pytest.fixture
def series(tmp_path):
    values = pd.DataFrame(np.add.outer([2.0, 4.0, 6.0, 8.0, 9.0], np.arange(12) / 4), [1, 2, 3, 4, 5])
    write_series_matrix(tmp_path / "matrix.txt.gz", "GPL1", pd.DataFrame({"tissue": "x"}, PATIENTS), values)
    platform = pd.DataFrame({"ID": [1, 2, 3, 4, 5], "Symbol": ["A", "A", "B", "", "A /// B"]})
    write_tsv(
        tmp_path / "gpl.txt", platform, "^PLATFORM = GPL1\n!platform_table_begin\n", "!platform_table_end\n"
    )
    array = {"format": "series_matrix", "platform": {"file": "gpl.txt", "gene": "Symbol"}}
    return {"file": "matrix.txt.gz", "id": "title", "array": array}


def test_a_gene_is_the_mean_of_the_probes_that_measure_it_alone(load, series):
    cohort = load({"array": series})
    assert cohort.layers["array"].loc["P04"].to_dict() == {"A": 4.0, "B": 7.0}
    assert {"4", "5"} <= set(cohort.dropped["name"])


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("GPL1", "GPL2", "is of platform 'GPL1', but gpl.txt is GPL2"),
        ("\n3\t", "\n33\t", "lacks 1 of the probes"),
    ],
)
def test_another_platforms_table_is_refused(load, series, tmp_path, old, new, message):
    (tmp_path / "gpl.txt").write_text((tmp_path / "gpl.txt").read_text().replace(old, new))
    with pytest.raises(CohortError, match=message):
        load({"array": series})


def test_fpkm_is_floored_and_logged(load, tmp_path):
    pd.DataFrame({"patient": PATIENTS, "A": 0.0, "B": [0.5, 1] * 6, "C": 512.0}).to_csv(
        tmp_path / "f.csv", index=False
    )
    layer = load({"expression": {"file": "f.csv", "transform": "fpkm"}}).layers["expression"]
    assert layer.to_numpy()[:2].tolist() == [[-1, -1, 9], [-1, 0, 9]]


@pytest.fixture
def one_colour(tmp_path, reference):
    for patient, (_, signal) in zip(PATIENTS, reference("intensities").items(), strict=False):
        spots = {"ProbeName": signal.index, "gMedianSignal": signal + 20, "gBGMedianSignal": 20.0}
        write_scan(tmp_path / f"scans/{patient}.txt.gz", pd.DataFrame(spots))
    return {"file": "scans/*.gz", "id_pattern": r"P\d+", "array": {"format": "one_colour"}}


def test_one_colour_scans_give_limmas_values(load, one_colour, reference):
    layer = load({"array": one_colour}).layers["array"]
    np.testing.assert_allclose(layer.T, reference("expected_normexp_quantile"), atol=0.01)


@pytest.mark.parametrize("by_name", [True, False])
def test_a_platform_names_spots_by_probe_or_by_number(load, one_colour, reference, tmp_path, by_name):
    limma = reference("expected_normexp_quantile")
    ids = limma.index if by_name else np.arange(1, len(limma) + 1)
    write_tsv(tmp_path / "gpl.txt", pd.DataFrame({"ID": ids, "Symbol": ["A"] * 3 + ["B"] * (len(ids) - 3)}))
    one_colour["array"]["platform"] = {"file": "gpl.txt", "gene": "Symbol"}
    np.testing.assert_allclose(load({"array": one_colour}).layers["array"]["A"], limma[:3].mean(), atol=0.01)


def test_a_scan_of_another_design_is_named(load, one_colour, tmp_path):
    write_scan(tmp_path / "scans/P05.txt.gz", pd.DataFrame({"ProbeName": ["x", "y"], "gMedianSignal": 1.0}))
    with pytest.raises(CohortError, match=r"P05\.txt\.gz and .* do not have the same probes"):
        load({"array": one_colour})


@pytest.fixture
def two_colour(tmp_path):
    """Gene GAINED lies in a gain of 1 on the probes' true positions; the scans' own are 10 Mb off."""
    rng = np.random.default_rng(0)
    probes = [f"probe{number}" for number in range(400)]
    for name, tumour, normal in (("a", "r", "g"), ("b", "g", "r"), ("c", "g", "r")):
        reference = 2 ** rng.normal(10, 2, 400)
        ratio = (name != "c") * (STARTS > 35e6) + rng.normal(0, 0.05, 400)
        spots = {
            "ProbeName": probes,
            "SystematicName": [f"chr1:0{s + 10**7}-0{s + 10**7 + 59}" for s in STARTS],
        }
        spots |= {f"{tumour}MedianSignal": reference * 2**ratio, f"{normal}MedianSignal": reference}
        write_scan(tmp_path / f"{name}.txt", pd.DataFrame(spots), "hg18:NCBI36:Mar2006")
    positions = pd.DataFrame({"bin": 1, "chrom": "chr1", "start": STARTS, "end": STARTS + 60, "name": probes})
    write_tsv(tmp_path / "positions.tsv", positions, header=False)
    (tmp_path / "genes.csv").write_text(
        "symbol,chr,start,end\nFLAT,1,5000000,5100000\nGAINED,1,38000000,38100000\n"
    )
    rows = ["patient,file,tumour_dye,lab", "P00,a.txt,cy5,old", "P01,b.txt,Cy3,new", "P01,c.txt,Cy3,old"]
    (tmp_path / "sheet.csv").write_text("\n".join(rows))
    array = {
        "format": "cgh",
        "samples": {"file": "sheet.csv", "prefer": {"lab": ["new"]}},
        "build": "hg19",
        "positions": "positions.tsv",
        "genes": {"file": "genes.csv"},
        "steps": {"rescale": False},
    }
    return {"file": "?.txt", "array": array}


def test_both_dye_orders_give_the_gain_at_its_remapped_position(load, two_colour):
    cohort = load({"cgh": two_colour})
    np.testing.assert_allclose(cohort.layers["cgh"], [[0, 1], [0, 1]], atol=0.05)
    assert cohort.layer_info["cgh"].kind == "copy_number"
    assert "c.txt" in set(cohort.dropped["name"])


def test_the_stated_preference_chooses_the_array(load, two_colour):
    two_colour["array"]["samples"]["prefer"] = {"lab": ["old", "new"]}
    assert load({"cgh": two_colour}).layers["cgh"].loc["P01", "GAINED"] == pytest.approx(0, abs=0.05)
    del two_colour["array"]["samples"]["prefer"]
    with pytest.raises(CohortError, match="'P01' has several arrays"):
        load({"cgh": two_colour})


def test_the_scans_own_positions_serve_only_on_their_own_build(load, two_colour):
    del two_colour["array"]["positions"]
    with pytest.raises(CohortError, match=r"a\.txt has no probe positions on hg19 \(its build is hg18\)"):
        load({"cgh": two_colour})
    two_colour["array"]["build"] = "hg18"
    np.testing.assert_allclose(load({"cgh": two_colour}).layers["cgh"], 0, atol=0.05)


@pytest.mark.parametrize(
    ("file", "spoil", "message"),
    [
        ("sheet.csv", lambda text: text.replace("cy5", "red"), "Cy3 .* or Cy5 .*, not 'Red'"),
        ("sheet.csv", lambda text: text.replace("a.txt", "z.txt"), r"lists 'z\.txt', which"),
        ("sheet.csv", lambda text: text.replace("a.txt", "b.txt"), r"lists 'b\.txt' twice"),
        ("sheet.csv", lambda text: text.replace("P00", ""), "every row needs"),
        ("a.txt", lambda text: text.replace("\tprobe", "\tother"), r"a\.txt: only 0% of its probes"),
        ("a.txt", lambda text: text.replace("rMedianSignal", "Other"), r"a\.txt is a one-colour scan"),
        ("a.txt", lambda text: text.replace("ControlType", "Other"), r"a\.txt has no column ControlType"),
        ("a.txt", lambda text: text[: text.rindex("\t")], r"a\.txt lacks the signals"),
        ("a.txt", lambda text: "\n".join(text.split("\n")[:50]), r"a\.txt has fewer than 100"),
        ("a.txt", lambda text: "gene\tvalue\n" * 30, r"a\.txt is not an Agilent"),
        ("a.txt", lambda text: "", r"a\.txt cannot be read"),
    ],
)
def test_a_faulty_sheet_or_scan_is_named(load, two_colour, tmp_path, file, spoil, message):
    (tmp_path / file).write_text(spoil((tmp_path / file).read_text()))
    with pytest.raises(CohortError, match=message):
        load({"cgh": two_colour})


@pytest.fixture
def layers(tmp_path):
    values = pd.DataFrame(np.random.default_rng(0).normal(size=(12, 40)), pd.Index(PATIENTS, name="patient"))
    values = values.add_prefix("G").assign(MARK=[5.0, 0.0] * 6)
    tables = {
        "right": values,
        "twin": values * 2 + 1,
        "negated": -values,
        "shifted": values.shift(1).dropna(),
    }
    for name, table in tables.items():
        table.to_csv(tmp_path / f"{name}.csv")
    return {name: {"file": f"{name}.csv"} for name in tables}


def checks_of(layer):
    return {
        "counts": [{"layers": [layer], "train": 8, "test": 4}],
        "markers": [{"layer": layer, "feature": "MARK", "covariate": "amplified"}],
        "agreement": [{"layers": ["right", layer]}],
        "dosage": [{"copy_number": layer, "expression": "right"}],
    }


def test_a_rightly_read_cohort_passes_its_checks(load, layers):
    assert load(layers, checks=checks_of("twin")).layers["twin"].shape == (12, 41)


@pytest.mark.parametrize(
    ("kind", "layer", "message"),
    [
        ("counts", "shifted", "7 training and 4 test patients, not 8 and 4"),
        ("markers", "shifted", "MARK tells amplified with an AUC of 0.00"),
        ("agreement", "shifted", "median gene correlates"),
        ("dosage", "negated", "gained genes are expressed less"),
    ],
)
def test_a_failed_check_stops_the_load_and_names_the_file(load, layers, kind, layer, message):
    with pytest.raises(CohortError, match=rf"{layer}\.csv.*{message}"):
        load(layers, checks={kind: checks_of(layer)[kind]})


@pytest.mark.parametrize("key", ["layer", "feature", "covariate"])
def test_a_check_that_cannot_be_made_has_failed(load, layers, key):
    with pytest.raises(CohortError, match=f"{key} 'absent'"):
        load(layers, checks={"markers": [checks_of("twin")["markers"][0] | {key: "absent"}]})
