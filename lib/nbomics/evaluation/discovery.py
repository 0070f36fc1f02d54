"""P2's comparison of subtyping methods on a cohort, each with the tests that the paper did not run."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import partial
from typing import Self

import numpy as np
import pandas as pd

from nbomics.cohort.cohort import Cohort
from nbomics.core.cache import cached
from nbomics.evaluation.subtype_evidence import Evidence, subtype_evidence
from nbomics.subtypes.chain import Chain
from nbomics.subtypes.dgscore import DriverScores, dgscore_chain, driver_scores
from nbomics.subtypes.discovery import discovery_chain
from nbomics.subtypes.network_settings import RiskNetworkSettings
from nbomics.subtypes.outcomes import Outcomes
from nbomics.subtypes.settings import DriverSettings, EvidenceSettings, SubtypeSettings

QUICK_METHODS = ("autoencoder", "untrained", "pca", "icluster")


@dataclass(frozen=True)
class DiscoverySet:
    """The training patients who have every layer and some follow-up."""

    cohort: Cohort
    X: pd.DataFrame
    outcomes: Outcomes

    @classmethod
    def of(cls, cohort: Cohort) -> Self:
        patients = cohort.patients(cohort.layers, "train")
        patients = patients[np.any([patients.isin(t.index) for t in cohort.survival.values()], axis=0)]
        X = cohort.matrix(cohort.layers, patients)
        return cls(cohort, X, Outcomes.from_tables(cohort.survival, patients))

    def tainted(self, layers: Iterable[str] | None = None) -> bool:
        return self.cohort.tainted(self.cohort.layers if layers is None else layers, "train")


def compare_methods(
    data: DiscoverySet,
    settings: SubtypeSettings,
    network: RiskNetworkSettings,
    evidence: EvidenceSettings,
    seed: int,
) -> Evidence:
    """Every method and control. If some layers are tainted, the autoencoder is also run on the others."""
    cohort = data.cohort

    def test(chain: Chain, X: pd.DataFrame, layers: Iterable[str], slow: bool = False) -> Evidence:
        effort = evidence.model_copy(update={"permutations": evidence.converged_permutations} if slow else {})
        return subtype_evidence(
            chain, X, cohort.survival, cohort.covariates, effort, seed, data.tainted(layers)
        )

    def chain(*methods: str) -> Chain:
        return partial(discovery_chain, methods=methods, settings=settings, network=network)

    drivers, driver_layers = _drivers(data, settings.drivers)
    scores = pd.DataFrame(drivers.scores, data.X.index)
    parts = [
        test(chain(*QUICK_METHODS), data.X, cohort.layers),
        test(chain("converged"), data.X, cohort.layers, slow=True),
        test(partial(dgscore_chain, status=drivers.status), scores, driver_layers),
    ]
    clean = [layer for layer in cohort.layers if not data.tainted([layer])]
    if clean and data.tainted():
        parts.append(test(chain("autoencoder_clean"), cohort.matrix(clean, data.X.index), clean))
    return Evidence.joined(parts)


def _drivers(data: DiscoverySet, settings: DriverSettings) -> tuple[DriverScores, list[str]]:
    """DGscore from the first expression layer and the first copy-number layer, and their names."""
    cohort = data.cohort
    first = {cohort.layer_info[layer].kind: layer for layer in reversed(cohort.layers)}
    if "expression" not in first or "copy_number" not in first:
        return DriverScores("needs an expression and a copy-number layer", np.zeros(len(data.X))), []
    layers = [first["expression"], first["copy_number"]]
    expression, copy_number = (cohort.layers[layer].loc[data.X.index] for layer in layers)
    return cached(driver_scores)(expression, copy_number, cohort.network, settings), layers
