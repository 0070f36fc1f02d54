"""A small simulated cohort, written out as the files that a user would bring."""

from pathlib import Path

import pandas as pd

from nbomics.cohort.cohort import Cohort
from nbomics.cohort.simulate import simulate_cohorts
from nbomics.cohort.simulation_settings import SimulationSettings
from nbomics.core.files import write_text

_OUTCOMES = """\
survival:
  os: {time: os_days, unit: days, event: status, event_values: [Dead], censored_values: [Alive]}
  efs: {time: efs_days, unit: days, event: relapse, event_values: [1], censored_values: [0]}
covariates:
  older: older
  advanced_stage: {column: stage, values: [IV]}
  amplified: amplified
marker: amplified
"""

_STUDY = f"""\
# A simulated cohort to edit into your own. Paths start at this file's folder.
# Only name, clinical and layers are required. `nbomics check` on this file prints what was understood.
name: example
simulated: true  # delete this line for real patients
clinical: {{file: clinical.csv, id: patient}}
layers:  # patients may be in rows or in columns
  expression: {{file: expression.tsv, kind: expression}}  # log values; raw RNA-seq is `kind: counts`
  copy_number: {{file: copy_number.csv, kind: copy_number}}
endpoints:
  relapse: {{column: relapse, positive: [1], negative: [0]}}
{_OUTCOMES}\
split: {{column: set, train: [train], test: [test]}}
batch: batch
gene_sets: {{file: gene_sets.gmt}}
validation:
  example-external: {{description: external/study.yaml}}
"""

_EXTERNAL = f"""\
# Other simulated patients, measured on another platform, on whom the models are validated.
name: example-external
simulated: true
clinical: {{file: clinical.csv, id: patient}}
layers:
  expression: {{file: expression.tsv, kind: expression}}
{_OUTCOMES}"""


def write_example(folder: Path) -> Path:
    """Write the example into `folder`, and return the path of its description."""
    settings = SimulationSettings(paired_patients=100, paired_genes=120, validation_patients=80)
    cohort = simulate_cohorts(settings)["sim-paired"]
    _write_cohort(cohort, folder, _STUDY)
    _write_cohort(cohort.validation["sim-shifted"], folder / "external", _EXTERNAL)
    write_text(
        folder / "copy_number.csv",
        cohort.layers["copy_number"].to_csv(lineterminator="\n", index_label="patient"),
    )
    sets = ("\t".join([name, "simulated", *genes]) + "\n" for name, genes in cohort.gene_sets.items())
    write_text(folder / "gene_sets.gmt", "".join(sets))
    return folder / "study.yaml"


def _write_cohort(cohort: Cohort, folder: Path, description: str) -> None:
    death, relapse = cohort.survival["os"], cohort.survival["efs"]
    columns = {
        "set": cohort.split,
        "batch": cohort.batch,
        "older": cohort.covariates["older"].astype(int),
        "stage": cohort.covariates["advanced_stage"].map({0: "III", 1: "IV"}),
        "amplified": cohort.covariates["amplified"].astype(int),
        "relapse": relapse["event"].astype(int),
        "efs_days": relapse["time"].astype(int),
        "status": death["event"].map({True: "Dead", False: "Alive"}),
        "os_days": death["time"].astype(int),
    }
    clinical = pd.DataFrame({name: values for name, values in columns.items() if values is not None})
    write_text(folder / "clinical.csv", clinical.to_csv(lineterminator="\n", index_label="patient"))
    write_text(
        folder / "expression.tsv",
        cohort.layers["expression"].T.to_csv(sep="\t", lineterminator="\n", index_label="gene"),
    )
    write_text(folder / "study.yaml", description)
