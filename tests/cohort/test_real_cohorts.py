"""The shipped descriptions on the public files, against the counts that their sources publish."""

import pandas as pd
import pytest
from sklearn.metrics import roc_auc_score

from nbomics import CohortError, load_cohort
from nbomics.cohort.annotations import read_network
from nbomics.cohort.sources import Source
from nbomics.cohort.summary import endpoint_counts
from nbomics.core.files import BUNDLED

COHORTS = BUNDLED / "data" / "cohorts"


def test_seqc_gives_the_published_table_1(real_data):
    seqc = load_cohort(COHORTS / "seqc.yaml")
    counts = endpoint_counts(seqc).groupby(["group", "endpoint"])["patients"].agg(list)
    assert counts["all"].to_dict() == {
        "ALL-EFS": [249, 249],
        "ALL-OS": [249, 249],
        "CLASS": [136, 136],
        "HR-EFS": [86, 90],
        "HR-OS": [86, 90],
    }
    assert counts["acgh", "ALL-EFS"] == [71, 74] and counts["acgh", "CLASS"] == [42, 45]
    assert [table["event"].sum() for table in seqc.survival.values()] == [105, 183]


def test_target_and_its_validation_cohorts(real_data):
    target = load_cohort(COHORTS / "target.yaml")
    discovery = target.select(group="discovery")
    assert (len(discovery.patients()), discovery.survival["os"]["event"].sum()) == (188, 120)
    assert len(target.groups["high_risk_expression"]) == 217
    assert [layer.shape[1] for layer in target.layers.values()] == [741, 19_349]
    sizes = {name: len(other.patients()) for name, other in target.validation.items()}
    assert sizes == {"target-cn-only": 328, "seqc": 176, "depuydt": 349}
    for cohort in (discovery, target.validation["target-cn-only"], target.validation["depuydt"]):
        status = cohort.covariates["mycn_amplified"].dropna()
        assert roc_auc_score(status, cohort.layers["copy_number"].loc[status.index, "MYCN"]) > 0.9


def test_glioma_is_three_layers_of_one_table(real_data):
    glioma = load_cohort(COHORTS / "glioma.yaml")
    assert [layer.shape for layer in glioma.layers.values()] == [(569, 1544), (569, 30), (569, 16)]
    deaths = glioma.survival["os"]["event"].groupby(glioma.endpoints["GBM"]).mean()
    assert deaths[1] > 2 * deaths[0]


def test_a_real_workbook_and_a_seg_file_that_is_misnamed_as_hg19(real_data):
    genes = pd.DataFrame({"symbol": ["MYCN"], "chr": [2], "start": [15_998_134], "end": [16_004_580]})
    segments = {"build": "hg19", "genes": {"file": genes}}
    description = {
        "name": "formats",
        "clinical": {"file": real_data / "formats/TARGET_NBL_ClinicalData_Discovery_20170525.xlsx"},
        "covariates": {"amplified": {"column": "MYCN status", "values": ["Amplified"]}},
        "layers": {
            "copy_number": {
                "file": real_data / "formats/nbl_target_2018_pub_data_cna_hg19.seg",
                "id_pattern": "^(.*)-01$",
                "segments": segments,
            }
        },
    }
    with pytest.raises(CohortError, match="look like hg18, not hg19"):
        load_cohort(description)
    segments["build"] = "hg18"
    cohort = load_cohort(description)
    both = cohort.covariates.join(cohort.layers["copy_number"]).dropna()
    assert len(cohort.clinical) == 620 and roc_auc_score(both["amplified"], both["MYCN"]) > 0.9


def test_a_real_network(real_data):
    path = real_data / "annotation" / "string_v12_edges.tsv.gz"
    if not path.exists():
        pytest.skip("this file has no download address")
    assert len(read_network(Source(file=path))) == len(pd.read_csv(path, sep="\t"))
