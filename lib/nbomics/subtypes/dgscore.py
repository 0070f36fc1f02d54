"""An approximation of the driver-gene score (DGscore) of Suo et al. 2018, built from its abstract.

The score counts the altered genes of a patient that are linked to extremely expressed genes more
often than chance. It uses no outcomes.
"""

from dataclasses import dataclass, replace
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import sparse
from scipy.special import stdtr

from nbomics.subtypes.chain import Subtypes, name_by_survival, no_subtypes
from nbomics.subtypes.outcomes import Outcomes
from nbomics.subtypes.settings import DriverSettings

_BLOCK = 500


class DriverScores(NamedTuple):
    status: str
    scores: np.ndarray
    """One count a patient."""
    candidates: int = 0


def driver_scores(
    expression: pd.DataFrame, copy_number: pd.DataFrame, links: pd.DataFrame | None, settings: DriverSettings
) -> DriverScores:
    """Both layers hold the same patients in the same order. Without `links`, co-expression serves."""
    nothing = np.zeros(len(expression))
    expression = expression.loc[:, expression.max() > expression.min()]
    shared = expression.columns.intersection(copy_number.columns, sort=False)
    if shared.empty:
        return DriverScores("no gene varies in expression and has a copy number", nothing)
    Z = _standardised(expression.to_numpy())
    copies, positions = copy_number[shared].to_numpy(), expression.columns.get_indexer(shared)
    altered = np.abs(copies) > settings.altered_log_ratio
    is_candidate = (altered.mean(axis=0) >= settings.altered_share) & (
        _dosage_p(Z[:, positions], _standardised(copies)) < settings.dosage_p
    )
    if not is_candidate.any():
        return DriverScores("no candidate driver gene", nothing)
    network = _coexpression(Z, settings.neighbours) if links is None else _known(links, expression.columns)
    if not network.nnz:
        return DriverScores("no link joins two measured genes", nothing, int(is_candidate.sum()))
    count = min(settings.extreme_genes, Z.shape[1] // 2)
    own_extremes = _largest(np.abs(Z), count)
    common_extremes = _largest(own_extremes.sum(axis=0, keepdims=True), count)
    for_patient, for_cohort = (
        link_enrichment(network, positions[is_candidate], extremes) > settings.enrichment_z
        for extremes in (own_extremes, common_extremes)
    )
    drivers = altered[:, is_candidate] & (for_patient | for_cohort)
    return DriverScores("ok", drivers.sum(axis=1).astype(float), int(is_candidate.sum()))


def link_enrichment(network: sparse.csr_array, genes: np.ndarray, sets: np.ndarray) -> np.ndarray:
    """Sets x genes: z for a gene's links into a set (a row of 0 and 1), given the degrees of both."""
    degrees = network.sum(axis=1)
    edges = degrees.sum() / 2
    observed = (network[genes] @ sets.T).T
    expected = np.outer(sets @ degrees, degrees[genes]) / (2 * edges)
    variance = expected * (edges - expected) / edges
    return np.divide(observed - expected, np.sqrt(variance), out=np.zeros_like(expected), where=variance > 0)


def dgscore_chain(
    scores: np.ndarray, outcomes: Outcomes, seed: int, *, status: str = "ok"
) -> dict[str, Subtypes]:
    """Split patients x 1 scores at the median. `status` is that of `driver_scores`."""
    if status != "ok":
        return {"dgscore": no_subtypes(status, len(scores))}
    median = np.median(scores)
    # Where most patients share the top score nobody is above the median, so the cut goes below it.
    side = _Above(median if (scores > median).any() else np.nextafter(median, -np.inf))
    high = side.encode(scores)
    fit = name_by_survival(high, high[:, 0].astype(int), outcomes)
    return {"dgscore": replace(fit, encoder=side)}


@dataclass(frozen=True)
class _Above:
    cut: float

    def encode(self, scores: np.ndarray) -> np.ndarray:
        return (scores > self.cut).astype(float)


def _standardised(values: np.ndarray) -> np.ndarray:
    deviation = np.where(np.ptp(values, axis=0) > 0, values.std(axis=0), np.inf)
    return (values - values.mean(axis=0)) / deviation


def _dosage_p(expression: np.ndarray, copies: np.ndarray) -> np.ndarray:
    """One-sided p of a positive Pearson correlation between matching standardised columns."""
    r, freedom = (expression * copies).mean(axis=0), len(copies) - 2
    return stdtr(freedom, -r * np.sqrt(freedom / np.maximum(1 - r**2, 1e-15)))


def _largest(values: np.ndarray, count: int) -> np.ndarray:
    """1 at each row's `count` largest values, the first of equals; else 0."""
    chosen = np.zeros(values.shape)
    np.put_along_axis(chosen, np.argsort(-values, axis=1, kind="stable")[:, :count], 1, axis=1)
    return chosen


def _known(links: pd.DataFrame, genes: pd.Index) -> sparse.csr_array:
    a, b = genes.get_indexer(links["gene_a"]), genes.get_indexer(links["gene_b"])
    measured = (a >= 0) & (b >= 0)
    return _undirected(a[measured], b[measured], len(genes))


def _coexpression(Z: np.ndarray, neighbours: int) -> sparse.csr_array:
    genes = Z.shape[1]
    reach = min(neighbours + 1, genes)  # a gene's nearest neighbour is itself
    nearest = [
        np.argpartition(-np.abs(Z[:, start : start + _BLOCK].T @ Z), reach - 1)[:, :reach].copy()
        for start in range(0, genes, _BLOCK)
    ]
    return _undirected(np.repeat(np.arange(genes), reach), np.concatenate(nearest).ravel(), genes)


def _undirected(a: np.ndarray, b: np.ndarray, genes: int) -> sparse.csr_array:
    """Each link once in both directions, and none from a gene to itself."""
    a, b = a[a != b], b[a != b]
    directed = sparse.csr_array((np.ones(len(a)), (a, b)), shape=(genes, genes))
    return ((directed + directed.T) > 0).astype(float)
