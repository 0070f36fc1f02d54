"""Which of a run's cohorts and layers play which of the papers' data sets."""

from typing import Literal

from pydantic import Field

from nbomics.core.settings import Settings

Likeness = Literal["same", "subset", "stand-in", "simulated"]
"""How our data relates to the paper's, closest first."""
DataSetName = Literal["p1_498", "p1_145", "p1_145_patients", "p2_training", "p2_internal", "p2_external"]


class LayerPart(Settings):
    """The layer that plays one of a paper's layers."""

    name: str
    """The layer's name in this run."""
    data: Likeness
    """`same` for the paper's assay with all its genes, `subset` for part of them, else `stand-in`."""


class DataSetPart(Settings):
    """The cohort that plays one of the papers' data sets."""

    cohort: str
    """The cohort's name in this run."""
    patients: Likeness
    """How its patients relate to the paper's."""
    group: str | None = None
    """A named group of the cohort, where only that group's patients are counted."""
    layers: dict[str, LayerPart] = Field(default_factory=dict)
    """Each of the paper's layers that has a counterpart, by the paper's name for it."""
    endpoints: dict[str, str] = Field(default_factory=dict)
    """The paper's endpoints and survival outcomes that have another name in this run."""


class LedgerSettings(Settings):
    """The reproduction ledger. Claims about a data set that is left out are not testable."""

    data_sets: dict[DataSetName, DataSetPart]
    """For each of the papers' data sets, the cohort that plays it."""
