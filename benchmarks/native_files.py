"""Simulated stand-ins for every download of the `paper` profile, each in its native layout."""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.native_formats import write_rda, write_scan, write_series_matrix, write_tsv
from benchmarks.simulated_tumours import (
    AMPLICON,
    GENE_LENGTH,
    Tumours,
    coordinates,
    random_sites,
    simulate_genes,
    simulate_tumours,
)
from nbomics.cohort.downloads import SIMULATED_MARK, expand
from nbomics.core.files import BUNDLED


@dataclass(frozen=True)
class Sizes:
    """The numbers of patients are always the real ones, since the checks count them."""

    coding_genes: int = 19_349
    rnaseq_rows: int = 60_000
    array_rows: int = 44_708
    target_genes: int = 23_434
    probes_44k: int = 43_000
    probes_105k: int = 99_000


SMALL = Sizes(300, 600, 700, 360, 2_000, 3_000)
_PLATFORM_105K = "GPL4093"


def write_paper_data(folder: Path, sizes: Sizes) -> None:
    folder.mkdir(parents=True, exist_ok=True)
    (folder / SIMULATED_MARK).write_text("Every file in this folder is simulated. No patient is real.\n")
    rng = np.random.default_rng(0)
    genes = simulate_genes(sizes.rnaseq_rows, rng)
    _write_annotation(folder / "annotation", genes, sizes, rng)
    seqc = simulate_tumours([f"NB{number:03}" for number in range(1, 499)], rng)
    sheet = chosen_arrays()
    _write_seqc_clinical(folder / "seqc", seqc.patients, sheet["patient"], rng)
    _write_seqc_expression(folder / "seqc", seqc.expression(genes, rng), sizes, rng)
    _write_seqc_cgh(folder, seqc, sheet, sizes, rng)
    _write_target(folder / "target", genes[: sizes.target_genes], rng)
    _write_depuydt(folder / "depuydt", rng)


def chosen_arrays() -> pd.DataFrame:
    """The rows of the sample sheet whose files are registered for download."""
    sheet = pd.read_csv(BUNDLED / "data" / "cohorts" / "seqc_cgh_arrays.tsv", sep="\t")
    return sheet[sheet["file"].isin(Path(name).name for name in expand(["seqc/acgh/*"]))]


def _write_annotation(folder: Path, genes: pd.DataFrame, sizes: Sizes, rng: np.random.Generator) -> None:
    chromosome, start = coordinates(genes["site"].to_numpy())
    table = pd.DataFrame(
        {
            "symbol": genes.index,
            "chr": chromosome.astype(str),
            "start": start.astype("int32"),
            "end": (start + GENE_LENGTH).astype("int32"),
            "biotype": np.where(np.arange(len(genes)) < sizes.coding_genes, "protein_coding", "lincRNA"),
        }
    )
    write_rda(folder / "grch37.rda", "grch37", table)
    coding, size = genes[: sizes.coding_genes], min(150, sizes.coding_genes // 20)
    gene_sets = {f"SIMULATED_{number}": rng.choice(coding.index, size, False) for number in range(49)}
    gene_sets["SIMULATED_RISK"] = coding["effect"].nlargest(size).index
    lines = ["\t".join([name, "simulated", *members]) + "\n" for name, members in gene_sets.items()]
    (folder / "h.all.v6.2.symbols.gmt").write_text("".join(lines))


def _write_seqc_clinical(
    folder: Path, patients: pd.DataFrame, with_cgh: pd.Series, rng: np.random.Generator
) -> None:
    """The split, the classes and the high-risk group have the counts of the paper's Table 1."""
    shuffled = patients.sample(frac=1, random_state=rng)
    cgh, others = shuffled[shuffled.index.isin(with_cgh)], shuffled[~shuffled.index.isin(with_cgh)]
    dataset, label = pd.Series(0, patients.index), pd.Series("N/A", patients.index)
    for part, members, labelled in (
        (1, cgh[:71], 42),
        (2, cgh[71:], 45),
        (1, others[:178], 94),
        (2, others[178:], 91),
    ):
        dataset[members.index] = part
        ranked = members.sort_values(["os_event", "risk"]).index
        label[ranked[: labelled - labelled // 3]], label[ranked[-(labelled // 3) :]] = "0", "1"
    assessed = patients["risk"] + rng.normal(0, 1.5, len(patients))
    high_risk = assessed.groupby(dataset).rank(ascending=False) <= dataset.map({1: 86, 2: 90})
    traits = {
        "dataset": dataset,
        "age at diagnosis": patients["age_days"],
        "mycn status": patients["amplified"].astype(int),
        "high risk": high_risk.astype(int),
        "inss stage": np.where(patients["stage_4"], "4", rng.choice(["1", "2", "3", "4S"], len(patients))),
        "class label": label,
        "progression": patients["efs_event"].astype(int),
        "death from disease": patients["os_event"].astype(int),
    }
    titled = pd.DataFrame(traits).rename("SEQC_{}".format)
    write_series_matrix(folder / "GSE49711_series_matrix.txt.gz", "GPL17553", titled)
    follow_up = {
        "efs day": patients["efs_days"],
        "os day": patients["os_days"],
        "high risk": high_risk.map({True: "HR"}),
    }
    titled = pd.DataFrame(follow_up).rename("SEQC_{} [2]".format)
    write_series_matrix(folder / "GSE62564_series_matrix.txt", "GPL11154", titled)


def _measured(expression: pd.DataFrame, noise: float, rng: np.random.Generator) -> pd.DataFrame:
    return (expression + noise * rng.standard_normal(expression.shape, np.float32)).round(2)


def _write_seqc_expression(
    folder: Path, expression: pd.DataFrame, sizes: Sizes, rng: np.random.Generator
) -> None:
    rnaseq = _measured(expression, 0.3, rng).add_prefix("SEQC_")
    first_unexpressed = 2 * len(rnaseq) // 3
    rnaseq.iloc[first_unexpressed:, 0] = np.nan
    rnaseq.isetitem(0, rnaseq.iloc[:, 0].astype("string").fillna("N/A"))
    names = np.concatenate([rnaseq.index[:-20], rnaseq.index[-40:-20]])
    annotation = {"#Gene": names, "#NCBI GeneId": np.arange(len(names))}
    annotation |= {f"#Annotation {number}": "simulated" for number in range(7)}
    table = pd.concat([pd.DataFrame(annotation), rnaseq.reset_index(drop=True)], axis=1)
    write_tsv(folder / "GSE49711_SEQC_NB_MAV_G_log2.20121127.txt.gz", table)

    coding = expression.index[: sizes.coding_genes]
    probed = np.concatenate([coding, rng.choice(coding, sizes.array_rows - len(coding))])
    feature_numbers = rng.permutation(sizes.array_rows) + 1
    values = _measured(expression.loc[probed], 0.5, rng).set_axis(feature_numbers).sort_index()
    traits = pd.DataFrame({"tissue": "simulated"}, "SEQC NB patient " + values.columns.str[2:])
    write_series_matrix(folder / "GSE49710_series_matrix.txt.gz", "GPL16876", traits, values)
    probed[-len(probed) // 10 :] = ""
    platform = pd.DataFrame({"ID": feature_numbers, "CONTROL_TYPE": "FALSE", "GeneSymbol": probed})
    above = "^PLATFORM = GPL16876\n#ID = Agilent feature number\n!platform_table_begin\n"
    write_tsv(folder / "GPL16876.txt", platform.sort_values("ID"), above, "!platform_table_end\n")


def _write_seqc_cgh(
    folder: Path, tumours: Tumours, sheet: pd.DataFrame, sizes: Sizes, rng: np.random.Generator
) -> None:
    designs = {}
    for number, (name, count) in enumerate((("4x44k", sizes.probes_44k), ("2x105k", sizes.probes_105k))):
        sites = np.concatenate([np.linspace(*AMPLICON, 10, dtype=int)[1:-1], random_sites(count - 8, rng)])
        chromosome, start = coordinates(sites)
        probes = pd.DataFrame(
            {"bin": 585, "chrom": "chr" + pd.Series(chromosome).astype(str), "start": start}
        )
        probes = probes.assign(end=start + 60, name=[f"A_1{number}_P{row:06}" for row in range(count)])
        write_tsv(folder / expand([f"*/agilentCgh{name}_hg19.txt.gz"])[0], probes, header=False)
        # The scans' own positions are on another build, so that using them would miss the amplicon.
        old = (
            probes["chrom"]
            + ":"
            + (probes["start"] + 900_000).astype(str)
            + "-"
            + (probes["end"] + 900_000).astype(str)
        )
        designs[name] = pd.DataFrame({"ProbeName": probes["name"], "SystematicName": old, "site": sites})
    for array in sheet.itertuples():
        design = designs["2x105k" if array.platform == _PLATFORM_105K else "4x44k"]
        brightness = rng.normal(9.5, 0.7, len(design))
        ratio = tumours.profiles[array.patient].at(design["site"].to_numpy()) + rng.normal(
            0, 0.13, len(design)
        )
        red, green = (
            (brightness + ratio, brightness)
            if array.tumour_dye == "Cy5"
            else (brightness, brightness + ratio)
        )
        red = red + 0.8 + 0.15 * (brightness - 9.5)  # the red dye is brighter, and more so on bright spots
        spots = design.drop(columns="site").assign(
            gMedianSignal=np.exp2(green).round(),
            rMedianSignal=np.exp2(red).round(),
            gIsFeatNonUnifOL=(rng.random(len(design)) < 0.001).astype(int),
        )
        write_scan(folder / "seqc/acgh" / array.file, spots)


def _write_target(folder: Path, genes: pd.DataFrame, rng: np.random.Generator) -> None:
    codes = ["PS" + "".join(chr(65 + int(digit)) for digit in f"{number:04}") for number in range(1076)]
    tumours = simulate_tumours(codes, rng)
    patients, row = tumours.patients, np.arange(len(codes))
    ids = "TARGET-30-" + patients.index
    # Rows 0-187 have both layers and a high risk; 188-216 lack copy number; 247-574 lack expression.
    high_risk = (row < 217) | ((row >= 247) & (row < 575)) | (row >= 829)
    clinical = {
        "PATIENT_ID": ids,
        "AGE_IN_DAYS": patients["age_days"],
        "INSS_STAGE": np.where(patients["stage_4"], "Stage 4", "Stage 3"),
        "RISK_GROUP": np.where(high_risk, "High Risk", "Low Risk"),
        "FIRST_EVENT": np.where(patients["efs_event"], "Relapse", "Censored"),
        "EFS_TIME": patients["efs_days"],
        "OS_STATUS": np.where(patients["os_event"], "1:DECEASED", "0:LIVING"),
        "OS_DAYS": patients["os_days"],
    }
    samples = {
        "PATIENT_ID": ids,
        "SAMPLE_ID": ids + "-01",
        "MYCN": np.where(patients["amplified"], "Amplified", "Not Amplified"),
    }
    for name, columns in (("patient", clinical), ("sample", samples)):
        above = ("#" + "\t".join(["simulated"] * len(columns)) + "\n") * 4
        write_tsv(folder / f"data_clinical_{name}.txt", pd.DataFrame(columns), above)

    expression = tumours.expression(genes, rng).iloc[:, [*range(247), 0, 1]]
    matrix = _measured(expression, 0.3, rng).set_axis([*(ids[:247] + "-01"), *(ids[:2] + "-02")], axis=1)
    matrix.insert(0, "Entrez_Gene_Id", np.arange(1, len(matrix) + 1))
    write_tsv(folder / "data_mrna_agilent_microarray.txt", matrix.reset_index(names="Hugo_Symbol"))

    segments = tumours.segments(rng).astype({"chromosome": str, "start": "int32", "end": "int32"})
    segments = segments[segments["patient"].isin(codes[:188] + codes[247:829])]
    write_rda(
        folder / "segments.rda",
        "segment_snp",
        segments.set_axis(["Sample", "Chromosome", "Start", "End", "Seg_CN"], axis=1),
    )


def _write_depuydt(folder: Path, rng: np.random.Generator) -> None:
    tumours = simulate_tumours([str(number) for number in range(1, 557)], rng)
    patients = tumours.patients
    samples = {
        "Name": patients.index,
        "Age": patients["age_days"],
        "Stage": np.where(patients["stage_4"], 4, 3),
        "MYCN": patients["amplified"].astype(int),
        "OStime": patients["os_days"],
        "OS": patients["os_event"].astype(int),
        "EFStime": patients["efs_days"],
        "EFS": patients["efs_event"].astype(int),
        "Platform": rng.choice(["Agilent", "Affymetrix"], len(patients)),
        "Cohort": np.where(np.arange(len(patients)) < 349, "SIOPEN", "COG"),
    }
    write_tsv(folder / "samples.txt", pd.DataFrame(samples))
    write_tsv(
        folder / "segments.txt",
        tumours.segments(rng).set_axis(["Name", "chromosome", "min", "max", "logratio"], axis=1),
    )
