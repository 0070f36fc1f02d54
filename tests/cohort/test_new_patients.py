import numpy as np
import pandas as pd
import pytest

from nbomics import CohortError
from nbomics.cohort.new_patients import read_new_covariates, read_new_layer


@pytest.mark.parametrize("count", [1, 5])
@pytest.mark.parametrize("transposed", [False, True])
def test_new_counts_get_the_training_transform_whichever_way_they_lie(study, count, transposed):
    study.expression = (2**study.expression).round().add_suffix("_rna")
    study.layer.update(kind="counts", strip="_rna$")
    cohort = study.load()
    new = study.expression.head(count).rename(lambda patient: "0" + patient[3:])
    (new.T.assign(Entrez_Gene_Id=range(6), band="1p") if transposed else new).to_csv(study.folder / "new.csv")
    read = read_new_layer(study.folder / "new.csv", cohort.description, "expression", ["G1", "G2"])
    assert list(read.index) == list(new.index)
    assert np.allclose(read, cohort.layers["expression"].head(count), rtol=1e-12)


def test_a_gap_in_a_new_file_stays_a_gap(study):
    study.expression.iloc[0, 0] = np.nan
    study.load()
    assert read_new_layer(study.folder / "expression.csv", {}, "expression", ["G1"]).isna().sum().sum() == 1


def test_a_file_without_the_models_features_is_refused(study):
    study.load()
    with pytest.raises(CohortError, match="none of the model's features, such as 'ENSG1'"):
        read_new_layer(study.folder / "expression.csv", {}, "expression", ["ENSG1"])


def test_new_segments_are_summarised_over_the_training_genes(study):
    (study.folder / "genes.csv").write_text("symbol,chr,start,end\nA,1,10,20\nB,1,90,110\n")
    rows = [
        (patient, 1, *segment) for patient in study.clinical.index for segment in [(0, 100, 1), (100, 200, 2)]
    ]
    pd.DataFrame(rows, columns=["ID", "chrom", "start", "end", "log2"]).to_csv(
        study.folder / "cn.seg", index=False
    )
    study.layer.update(
        file="cn.seg", segments={"build": "hg19", "genes": {"file": str(study.folder / "genes.csv")}}
    )
    cohort = study.load()
    read = read_new_layer(study.folder / "cn.seg", cohort.description, "expression", ["A"])
    assert read.equals(cohort.layers["expression"])


@pytest.fixture
def trained(study):
    study.clinical["stage"] = ["I", "II", "IV", "IV"] * 10
    study.description["covariates"] = {
        "age": "age",
        "older": {"column": "age", "unit": "years", "above": 40},
        "stage": "stage",
        "late": {"column": "stage", "values": ["IV"]},
    }
    return study.load()


def test_one_new_patients_covariates_follow_the_training_rules(study, trained):
    study.clinical.loc[["NB-02"]].reset_index().iloc[:, ::-1].to_csv(study.folder / "new.csv", index=False)
    patients = pd.Index(["NB.02", "absent"])
    read = read_new_covariates(
        study.folder / "new.csv", trained.description, trained.covariates.columns, patients
    )
    assert read.loc["NB.02"].tolist() == trained.covariates.loc["NB-02"].tolist()
    assert read.loc["absent"].isna().all()


def test_covariates_may_come_ready_made_but_only_on_their_own_scale(study, trained):
    path, patients = study.folder / "new.csv", trained.patients()
    trained.covariates[["older"]].to_csv(path)
    assert read_new_covariates(path, trained.description, ["older"], patients).equals(
        trained.covariates[["older"]]
    )
    study.clinical[["age"]].rename(columns={"age": "older"}).to_csv(path)
    with pytest.raises(CohortError, match="must hold 0 or 1"):
        read_new_covariates(path, trained.description, ["older"], patients)
