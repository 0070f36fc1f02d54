"""Cross-validation folds."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from nbomics.core.seeds import derive_seed


class Fold(NamedTuple):
    """Sorted row positions of a training part and its held-out part."""

    train: np.ndarray
    test: np.ndarray


def stratified_folds(labels: ArrayLike, folds: int, repeats: int, seed: int) -> list[Fold]:
    """`repeats` partitions into `folds` parts, repeat by repeat. More repeats extend the same list."""
    labels = np.asarray(labels)
    result = []
    for repeat in range(repeats):
        shuffled = np.random.default_rng(derive_seed(seed, "folds", repeat)).permutation(len(labels))
        # Dealing the patients round the folds, class after class, balances both sizes and classes.
        part = np.empty(len(labels), dtype=int)
        part[shuffled[np.argsort(labels[shuffled], kind="stable")]] = np.arange(len(labels)) % folds
        result += [Fold(np.flatnonzero(part != k), np.flatnonzero(part == k)) for k in range(folds)]
    return result
