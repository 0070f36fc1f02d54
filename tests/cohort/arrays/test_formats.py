"""Genuine files of each format. The expected values are read off the files' own text."""

import gzip

import numpy as np
import pandas as pd
import pytest
import yaml

from nbomics.cohort.arrays.cgh import log_ratios
from nbomics.cohort.arrays.feature_extraction import read_scan
from nbomics.cohort.arrays.probes import own_positions, platform_accession, read_platform, read_positions
from nbomics.cohort.arrays.spec import Platform
from nbomics.cohort.load import load_cohort
from nbomics.cohort.sources import InputFile, Source
from nbomics.cohort.tables import read_table
from nbomics.core.errors import CohortError


@pytest.fixture
def formats(real_data):
    return real_data.resolve() / "formats"


@pytest.fixture
def load(tmp_path):
    def load(patients, **layers):
        pd.DataFrame({"patient": patients, "site": "A"}).to_csv(tmp_path / "clinical.csv", index=False)
        description = {
            "name": "study",
            "clinical": {"file": "clinical.csv", "id": "patient"},
            "layers": layers,
        }
        (tmp_path / "study.yaml").write_text(yaml.safe_dump(description))
        return load_cohort(tmp_path / "study.yaml").layers

    return load


def file(path):
    return InputFile(path.name, "", path)


def test_an_intact_series_matrix_by_sample_title(formats, load):
    path = formats / "GSE285754_series_matrix.txt.gz"
    layer = {"file": str(path), "id": "title", "transform": "none", "array": {"format": "series_matrix"}}
    values = load(["AD-Veh-rep1", "AD-Veh-rep2", "AD-hNSC-rep1"], array=layer)["array"]
    assert values.loc["AD-Veh-rep2", ["1", "2"]].tolist() == [30.3, 32.26]
    assert values.loc["AD-hNSC-rep1", "2"] == 29.79
    assert values.shape[1] == sum(
        line[:1].isdigit() for line in gzip.decompress(path.read_bytes()).splitlines()
    )


def test_one_colour_scans_agree_with_their_submitters_table(formats, load):
    layers = load(
        ["GSM3354773", "GSM3354774", "GSM3354776"],
        raw={
            "file": str(formats / "GSM33547*.txt"),
            "id_pattern": r"GSM\d+",
            "array": {"format": "one_colour"},
        },
        submitted={"file": str(formats / "GSE118959_series_matrix.txt")},
    )
    raw, submitted = layers["raw"], layers["submitted"]
    assert submitted.loc["GSM3354776", "ASCRP3000002"] == 7.937212336
    assert "GE_BrightCorner" not in raw
    ours = raw[submitted.columns]
    assert ours.corrwith(submitted, axis=1).min() > 0.95
    # Arrays resemble each other, so the differences between them are the sharper test.
    assert ours.diff().corrwith(submitted.diff(), axis=1).iloc[1:].min() > 0.8


def test_a_two_colour_scan_agrees_with_its_own_log10_ratios(formats):
    scan = read_scan(file(formats / "test_agilent.txt"))
    first = scan.spots.iloc[0]
    assert (scan.build, first["probe"], first["green"], first["red"]) == ("hg18", "A_14_P103951", 356.5, 775)
    assert own_positions(scan, "hg18", "scan").loc["A_14_P103951"].tolist() == [22, 28966424, 28966483]

    text = pd.read_csv(formats / "test_agilent.txt", sep="\t", skiprows=9).query("ControlType == 0")
    assert len(scan.spots) == len(text)
    theirs = text.groupby("ProbeName")["LogRatio"].mean() * np.log2(10)
    ours = log_ratios(scan.spots, "Cy5", 0.3)[theirs.index]
    assert ours.corr(theirs) > 0.9
    assert np.polyfit(theirs, ours, 1)[0] == pytest.approx(1, abs=0.2)


def test_an_hg18_scan_is_remapped_by_name_and_segmented(formats, real_data, load, tmp_path):
    table = formats / "agilentCgh4x44k_hg19.txt.gz"
    positions = read_positions([file(table)], "hg19")
    assert positions.loc["A_14_P112718"].tolist() == [1, 564404, 564464]
    assert read_scan(file(formats / "test_agilent.txt")).spots["probe"].isin(positions.index).mean() > 0.97
    with pytest.raises(CohortError, match="fit hg19"):
        read_positions([file(table)], "hg18")

    (tmp_path / "sheet.csv").write_text("patient,file,tumour_dye\nP1,test_agilent.txt,Cy3\n")
    genes = {"file": str(real_data.resolve() / "annotation/grch37.rda")}
    array = {
        "format": "cgh",
        "samples": {"file": "sheet.csv"},
        "build": "hg19",
        "positions": str(table),
        "genes": genes,
    }
    values = load(["P1", "P2"], cgh={"file": str(formats / "test_agilent.txt"), "array": array})["cgh"]
    assert values.shape == (1, 19_349)
    assert abs(values.iloc[0].median()) < 0.5


@pytest.mark.parametrize(
    ("name", "accession", "probe", "gene"),
    [("test_geogpl.txt", None, "3", "NLGN1"), ("GPL4133.txt", "GPL4133", "12", "APOBEC3B")],
)
def test_geo_platform_tables(formats, name, accession, probe, gene):
    genes = read_platform(Platform(file=formats / name, gene="GENE_SYMBOL"))
    assert (genes["1"], genes[probe]) == ("", gene)
    assert len(genes) == sum(line[:1].isdigit() for line in (formats / name).read_text().splitlines())
    assert platform_accession(file(formats / name)) == accession


def test_a_seg_file_that_is_named_hg19_is_found_to_be_hg18(formats, load, tmp_path):
    (tmp_path / "genes.csv").write_text(
        "symbol,chr,start,end\nFIRST,1,800000,900000\nSECOND,1,1200000,1300000\n"
    )
    segments = {"build": "hg19", "genes": {"file": "genes.csv"}}
    layer = {"file": str(formats / "nbl_target_2018_pub_data_cna_hg19.seg"), "segments": segments}
    patients = ["TARGET-30-PAAPFA-01", "other"]
    with pytest.raises(CohortError, match="hg18"):
        load(patients, copy_number=layer)
    segments["build"] = "hg18"
    assert load(patients, copy_number=layer)["copy_number"].iloc[0].tolist() == [0.109, 0.4455]


def test_a_clinical_workbook_agrees_with_the_cbioportal_table(formats, real_data):
    def frame(path):
        return read_table(file(path), Source(file=path)).frame()

    workbook = frame(formats / "TARGET_NBL_ClinicalData_Discovery_20170525.xlsx").set_index("TARGET USI")
    portal = frame(real_data / "target/data_clinical_patient.txt").set_index("PATIENT_ID")
    shared = workbook.index.intersection(portal.index)
    assert len(shared) > 400
    assert workbook.loc[shared, "Age at Diagnosis in Days"].equals(portal.loc[shared, "AGE_IN_DAYS"])
