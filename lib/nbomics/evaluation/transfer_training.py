"""Training the subtype classifiers on each layer of a cohort, and the tables that describe them."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass

import pandas as pd

from nbomics.cohort.cohort import Cohort
from nbomics.core.seeds import derive_seed
from nbomics.subtypes.transfer import (
    FALSE_POSITIVE_GRID,
    Agreement,
    Trained,
    best_by_auc,
    clinical_agreement,
    obstacle,
    train_classifiers,
)
from nbomics.subtypes.transfer_settings import TransferSettings

KEYS = ["cohort", "layer", "genes_of", "classifier"]
AGREEMENT_COLUMNS = [
    *KEYS,
    *["status", "patients", "offered", "n_features", "auc_cv", "accuracy_cv", "auc_apparent"],
    *["chosen", "papers_pick", "tainted"],
]


@dataclass(frozen=True)
class Panel:
    """The features of one layer that a classifier may use."""

    cohort: Cohort
    layer: str
    features: tuple[str, ...]
    genes_of: str
    """The cohort's own name for the whole layer, else the first validation cohort that has just these."""
    serves: tuple[str, ...]
    """The validation cohorts that share exactly these features with the training cohort."""

    @property
    def is_whole_layer(self) -> bool:
        return len(self.features) == self.cohort.layers[self.layer].shape[1]

    @property
    def papers_pick(self) -> str:
        return "xgboost" if self.cohort.layer_info[self.layer].kind == "copy_number" else "svm"

    def matrix(self, cohort: Cohort) -> pd.DataFrame:
        return cohort.matrix([self.layer])[[f"{self.layer}:{name}" for name in self.features]]


@dataclass(frozen=True)
class Transfer:
    """A panel's classifiers. Unless the status is `ok`, there are none."""

    panel: Panel
    subtypes: pd.Series
    status: str
    trained: dict[str, Trained]
    clinical: Agreement | None = None

    @property
    def chosen(self) -> str:
        return best_by_auc(self.trained)

    @property
    def keys(self) -> dict[str, str]:
        return {"cohort": self.panel.cohort.name, "layer": self.panel.layer, "genes_of": self.panel.genes_of}

    @property
    def agreements(self) -> dict[str, Agreement]:
        baseline = {"clinical": self.clinical} if self.clinical else {}
        return {name: trained.agreement for name, trained in self.trained.items()} | baseline


def discovered_subtypes(subtype_labels: pd.DataFrame, cohort: Cohort) -> pd.Series:
    """The autoencoder's subtype of each training patient; empty where it found none."""
    own = (subtype_labels["cohort"] == cohort.name) & (subtype_labels["method"] == "autoencoder")
    return subtype_labels[own].set_index("patient")["subtype"].sort_index()


def feature_panels(cohort: Cohort) -> Iterator[Panel]:
    """For each layer: all of it, and each different part of it that a validation cohort has."""
    for layer, values in cohort.layers.items():
        whole = tuple(values.columns)
        served: dict[tuple[str, ...], list[str]] = {whole: []}
        for name, other in cohort.validation.items():
            if layer in other.layers:
                shared = values.columns[values.columns.isin(other.layers[layer].columns)]
                served.setdefault(tuple(shared), []).append(name)
        for features, names in served.items():
            yield Panel(cohort, layer, features, cohort.name if features == whole else names[0], tuple(names))


def train_panel(panel: Panel, subtypes: pd.Series, settings: TransferSettings, seed: int) -> Transfer:
    reason = obstacle(subtypes, settings) if panel.features else "the cohorts share no feature name"
    if reason:
        return Transfer(panel, subtypes, reason, {})
    seed = derive_seed(seed, "transfer")
    trained = train_classifiers(panel.matrix(panel.cohort).loc[subtypes.index], subtypes, settings, seed)
    covariates = panel.cohort.covariates.loc[subtypes.index]
    covariates = covariates.loc[:, covariates.nunique() > 1]
    clinical = None if covariates.empty else clinical_agreement(covariates, subtypes, settings, seed)
    return Transfer(panel, subtypes, "ok", trained, clinical)


def agreement_table(transfers: Iterable[Transfer]) -> pd.DataFrame:
    rows = []
    for transfer in transfers:
        panel = transfer.panel
        common = transfer.keys | {"status": transfer.status, "patients": len(transfer.subtypes)}
        common |= {"offered": len(panel.features), "chosen": False, "papers_pick": False, "tainted": False}
        if not transfer.trained:
            rows.append(common | {"classifier": "none"})
        for name, agreement in transfer.agreements.items():
            trained = transfer.trained.get(name)
            rows.append(
                common
                | {key: getattr(agreement, key) for key in ("auc_cv", "accuracy_cv", "auc_apparent")}
                | {"classifier": name, "n_features": len(trained.model.features) if trained else 0}
                | {"chosen": name == transfer.chosen, "papers_pick": name == panel.papers_pick}
                | {"tainted": bool(trained) and panel.cohort.tainted([panel.layer], "train")}
            )
    return pd.DataFrame(rows, columns=AGREEMENT_COLUMNS)


def roc_table(transfers: Iterable[Transfer]) -> pd.DataFrame:
    rows = [
        (*transfer.keys.values(), name, *point)
        for transfer in transfers
        for name, agreement in transfer.agreements.items()
        for point in zip(FALSE_POSITIVE_GRID, agreement.roc, strict=True)
    ]
    return pd.DataFrame(rows, columns=[*KEYS, "false_positive_rate", "true_positive_rate"])


def elimination_table(transfers: Iterable[Transfer]) -> pd.DataFrame:
    rows = [
        (*transfer.keys.values(), name, *step)
        for transfer in transfers
        for name, trained in transfer.trained.items()
        for step in trained.accuracy_by_size.items()
    ]
    return pd.DataFrame(rows, columns=[*KEYS, "n_features", "accuracy_cv"])


def feature_table(transfers: Iterable[Transfer]) -> pd.DataFrame:
    """Each final classifier's features, by falling F."""
    rows = [
        (*transfer.keys.values(), name, rank, feature.removeprefix(f"{transfer.panel.layer}:"))
        for transfer in transfers
        for name, trained in transfer.trained.items()
        for rank, feature in enumerate(trained.model.features, 1)
    ]
    return pd.DataFrame(rows, columns=[*KEYS, "rank", "feature"])
