"""Rerunning a whole subtyping chain: with survival shuffled, without some patients, with other seeds."""

from collections.abc import Iterable
from typing import NamedTuple

import numpy as np

from nbomics.core.folds import Fold, stratified_folds
from nbomics.core.parallel import parallel_map
from nbomics.core.seeds import derive_seed
from nbomics.subtypes.chain import Chain, Subtypes
from nbomics.subtypes.outcomes import Outcomes
from nbomics.survival.curves import logrank_p


class HeldOut(NamedTuple):
    """Each patient's label from a chain that never saw the patient's outcomes."""

    labels: np.ndarray
    folds: np.ndarray
    """Folds may differ in their number of subtypes, so labels are compared within a fold."""
    folds_without_subtypes: int


def apparent_p(labels: np.ndarray, outcomes: Outcomes) -> np.ndarray:
    """The log-rank p for each outcome; 1 where there are no subtypes."""
    return np.array([logrank_p(time, event, labels[known]) for _, known, time, event in outcomes])


def null_p(
    chain: Chain, X: np.ndarray, outcomes: Outcomes, permutations: int, seed: int
) -> dict[str, np.ndarray]:
    """By method, permutations x outcomes: the apparent p that the chain finds in shuffled survival."""
    shuffles = parallel_map(
        _shuffled, range(permutations), chain, X, outcomes, seed, label="Shuffling survival", cache=True
    )
    return {method: np.array([shuffle[method] for shuffle in shuffles]) for method in shuffles[0]}


def permutation_p(apparent: np.ndarray, null: np.ndarray) -> np.ndarray:
    """(1 + b) / (1 + B), where b counts the shuffles that did as well, to within rounding."""
    return (1 + (null <= apparent * (1 + 1e-9)).sum(axis=0)) / (1 + len(null))


def cross_fit(chain: Chain, X: np.ndarray, outcomes: Outcomes, folds: int, seed: int) -> dict[str, HeldOut]:
    parts = stratified_folds(outcomes.event.sum(axis=1), folds, 1, derive_seed(seed, "cross-fit"))
    results = parallel_map(_held_out, parts, chain, X, outcomes, seed, label="Cross-fitting", cache=True)
    back = np.argsort(np.concatenate([part.test for part in parts]))
    fold_of = np.repeat(np.arange(folds), [len(part.test) for part in parts])[back]
    held_out = {}
    for method in results[0]:
        found, labels = zip(*(result[method] for result in results), strict=True)
        held_out[method] = HeldOut(np.concatenate(labels)[back], fold_of, found.count(False))
    return held_out


def fit_chain(chain: Chain, X: np.ndarray, outcomes: Outcomes, seed: int) -> dict[str, Subtypes]:
    return parallel_map(_fitted, [seed], chain, X, outcomes, cache=True)[0]


def reseeded_labels(
    chain: Chain, X: np.ndarray, outcomes: Outcomes, seeds: Iterable[int]
) -> list[dict[str, np.ndarray]]:
    return parallel_map(_labels, seeds, chain, X, outcomes, label="Changing the seed", cache=True)


def _fitted(seed: int, chain: Chain, X: np.ndarray, outcomes: Outcomes) -> dict[str, Subtypes]:
    return chain(X, outcomes, seed)


def _labels(seed: int, chain: Chain, X: np.ndarray, outcomes: Outcomes) -> dict[str, np.ndarray]:
    return {method: fit.labels for method, fit in chain(X, outcomes, seed).items()}


def _shuffled(
    number: int, chain: Chain, X: np.ndarray, outcomes: Outcomes, seed: int
) -> dict[str, np.ndarray]:
    order = np.random.default_rng(derive_seed(seed, "permutation", number)).permutation(len(X))
    shuffled = outcomes.take(order)
    return {method: apparent_p(fit.labels, shuffled) for method, fit in chain(X, shuffled, seed).items()}


def _held_out(
    part: Fold, chain: Chain, X: np.ndarray, outcomes: Outcomes, seed: int
) -> dict[str, tuple[bool, np.ndarray]]:
    fits = chain(X[part.train], outcomes.take(part.train), seed)
    return {method: (fit.found, fit.assign(X[part.test])) for method, fit in fits.items()}
