"""A cohort in memory: what every notebook starts from."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

import pandas as pd

DAYS_PER_YEAR = 365.25


@dataclass(frozen=True)
class LayerInfo:
    kind: Literal["expression", "copy_number", "mutation", "other"] = "other"
    preselected_on_outcome: Literal["train", "all"] | None = None


@dataclass(frozen=True)
class Cohort:
    """Every table is indexed by patient id (text), sorted, and holds only the patients it has values for."""

    name: str
    clinical: pd.DataFrame
    layers: dict[str, pd.DataFrame]
    """Patients x features, float64, finite, features sorted by name."""
    layer_info: dict[str, LayerInfo]
    covariates: pd.DataFrame
    """All patients x numeric known risk factors; NaN where unknown. It may have no columns."""
    endpoints: dict[str, pd.Series] = field(default_factory=dict)
    """Labels 0 and 1."""
    survival: dict[str, pd.DataFrame] = field(default_factory=dict)
    """Columns `time` (days) and `event` (bool)."""
    split: pd.Series | None = None
    """Values `train` and `test`."""
    groups: dict[str, pd.Index] = field(default_factory=dict)
    batch: pd.Series | None = None
    marker: str | None = None
    """A binary covariate whose frequency is compared between subtypes."""
    gene_sets: dict[str, list[str]] = field(default_factory=dict)
    network: pd.DataFrame | None = None
    """Gene links, as columns `gene_a` and `gene_b`."""
    validation: dict[str, "Cohort"] = field(default_factory=dict)
    """Other patients, their layers renamed to this cohort's."""
    simulated: bool = False
    dropped: pd.DataFrame = field(
        default_factory=lambda: pd.DataFrame(columns=["source", "kind", "name", "reason"]), compare=False
    )
    inputs: dict[str, str] = field(default_factory=dict, compare=False)
    """The sha256 of each file that was read."""
    description: dict[str, Any] = field(default_factory=dict, compare=False)
    """The description that it was loaded from, as plain values; saved models read new files by it."""

    def patients(self, layers: Iterable[str] = (), part: Literal["train", "test"] | None = None) -> pd.Index:
        """Those who have all of `layers`. Without a split, everyone is a training patient."""
        patients = self.clinical.index
        for layer in layers:
            patients = patients[patients.isin(self.layers[layer].index)]
        if part is None:
            return patients
        if self.split is None:
            return patients if part == "train" else patients[:0]
        return patients[patients.isin(self.split.index[self.split == part])]

    def matrix(self, layers: Iterable[str], patients: pd.Index | None = None) -> pd.DataFrame:
        """The layers side by side, with columns named `layer:feature`."""
        layers = list(layers)
        patients = self.patients(layers) if patients is None else patients
        return pd.concat([self.layers[name].loc[patients].add_prefix(f"{name}:") for name in layers], axis=1)

    def tainted(self, layers: Iterable[str], part: Literal["train", "test"]) -> bool:
        """Did the outcomes of these patients help to choose the features of any of `layers`?"""
        seen = ("train", "all") if part == "train" else ("all",)
        return any(self.layer_info[layer].preselected_on_outcome in seen for layer in layers)

    def select(
        self, name: str | None = None, group: str | None = None, layers: Mapping[str, str] | None = None
    ) -> "Cohort":
        """A group of the patients, with `layers` mapping each new layer name to the one it has here."""
        layers = {layer: layer for layer in self.layers} if layers is None else layers
        members = self.clinical.index if group is None else self.groups[group]

        def within(table: pd.DataFrame | pd.Series | None) -> pd.DataFrame | pd.Series | None:
            return table if table is None or group is None else table[table.index.isin(members)]

        return replace(
            self,
            name=name or self.name,
            clinical=within(self.clinical),
            layers={new: within(self.layers[old]) for new, old in layers.items()},
            layer_info={new: self.layer_info[old] for new, old in layers.items()},
            covariates=within(self.covariates),
            endpoints={key: within(labels) for key, labels in self.endpoints.items()},
            survival={key: within(table) for key, table in self.survival.items()},
            split=within(self.split),
            groups={key: ids[ids.isin(members)] for key, ids in self.groups.items()},
            batch=within(self.batch),
        )
