"""A random forest of two classes, grown on ranks that are computed once for all folds and steps."""

import math
from typing import NamedTuple

import numpy as np
from numba import njit

from nbomics.classification.lanes import LANES
from nbomics.classification.splits import COUNT_MASK, TALLY_BITS, best_split, kernel, random_below


class Trees(NamedTuple):
    """All nodes of a forest. Node t is the root of tree t."""

    feature: np.ndarray
    """The row that a node tests, or -1 at a leaf."""
    value: np.ndarray
    """The largest value that goes left, or a leaf's share of positives."""
    left: np.ndarray
    """The left child; the right child follows it."""


def grow_forest(
    values: np.ndarray,
    ranks: np.ndarray,
    features: np.ndarray,
    patients: np.ndarray,
    labels: np.ndarray,
    trees: int,
    seed: int,
) -> tuple[Trees, np.ndarray]:
    """Full-depth Gini trees on some rows and columns of features x patients; `labels` are those patients'.

    Returns the nodes, and the impurity importance of every row.
    """
    capacity = trees * 2 * len(patients)
    nodes = Trees(np.empty(capacity, np.int32), np.empty(capacity), np.empty(capacity, np.int32))
    importance = np.zeros(len(values))
    by_class = patients[np.argsort(labels, kind="stable")].astype(np.uint32)
    state = np.random.SeedSequence(seed).generate_state(1, np.uint64)
    pool, candidates = features.astype(np.int32), math.isqrt(len(features))
    negatives = int(np.sum(labels == 0))
    used = _grow(
        read_only(values),
        read_only(ranks),
        pool,
        candidates,
        by_class,
        negatives,
        trees,
        state,
        *nodes,
        importance,
    )
    return Trees(*(column[:used] for column in nodes)), importance / (importance.sum() or 1)


def positive_probability(nodes: Trees, trees: int, values: np.ndarray, patients: np.ndarray) -> np.ndarray:
    """The trees' mean vote for some columns of features x patients."""
    tested, value, left = map(read_only, nodes)
    return _vote(tested, value, left, trees, read_only(values), patients.astype(np.uint32))


def read_only(array: np.ndarray) -> np.ndarray:
    """Numba compiles once for each layout and for writable or not; this makes all inputs alike."""
    view = np.ascontiguousarray(array).view()
    view.flags.writeable = False
    return view


@kernel
def _draw_bootstrap(
    by_class: np.ndarray, negatives: int, state: np.ndarray, tallies: np.ndarray, members: np.ndarray
) -> tuple[int, int, int]:
    """Fill in the tallies and list the drawn patients; returns their number, negatives and total."""
    for patient in by_class:
        tallies[patient] = 0
    for _ in range(len(by_class)):
        drawn = random_below(state, len(by_class))
        tallies[by_class[drawn]] += 1 + ((np.intp(drawn) >= negatives) << TALLY_BITS)
    size, drawn_negatives, total = 0, 0, 0
    for patient in by_class:
        tally = tallies[patient]
        members[np.uintp(size)] = patient
        size += tally != 0
        drawn_negatives += (tally != 0) & (tally <= COUNT_MASK)
        total += tally
    return size, drawn_negatives, total


@kernel
def _partition(
    ranks: np.ndarray, cut: int, members: np.ndarray, tallies: np.ndarray, spare: np.ndarray
) -> tuple[int, int, int, int, int]:
    """Move the members below the cut to the front, keeping their order. Free of branches on the data.

    Returns the left side's size, negatives and total, and the two patients next to the cut.
    """
    size, others, negatives, total, below, above = 0, 0, 0, 0, 0, 2**62
    for patient in members:
        rank, tally = np.intp(ranks[patient]), tallies[patient]
        goes_left = int(rank < cut)
        members[np.uintp(size)] = spare[np.uintp(others)] = patient
        size += goes_left
        others += 1 - goes_left
        negatives += goes_left & (tally <= COUNT_MASK)
        total += goes_left * tally
        # Counting round from the cut puts its neighbours at the two extremes.
        place = ((rank - cut) & COUNT_MASK) << TALLY_BITS | patient
        below, above = max(below, place), min(above, place)
    for other in range(others):
        members[np.uintp(size + other)] = spare[other]
    return size, negatives, total, below & COUNT_MASK, above & COUNT_MASK


@njit(cache=True, nogil=True, error_model="numpy")
def _grow(
    values: np.ndarray,
    ranks: np.ndarray,
    pool: np.ndarray,
    candidates: int,
    by_class: np.ndarray,
    all_negatives: int,
    trees: int,
    state: np.ndarray,
    tested: np.ndarray,
    value: np.ndarray,
    left: np.ndarray,
    importance: np.ndarray,
) -> int:
    """Depth first: a left child is split at once, and the right one waits on a stack."""
    columns = ranks.shape[1]
    tallies, bins = np.zeros(columns, np.int32), np.zeros(columns * LANES, np.int32)
    scratch = np.empty(2 * columns * LANES, np.int32)
    members, spare = np.empty(columns, np.uint32), np.empty(columns, np.uint32)
    waiting = np.empty((columns + 1, 5), np.int64)
    split_features, gains = np.empty(columns, np.uint32), np.empty(columns)
    used = trees
    for tree in range(trees):
        size, negatives, total = _draw_bootstrap(by_class, all_negatives, state, tallies, members)
        node, start, depth, splits = tree, 0, 0, 0
        while True:
            feature, cut, gain = -1, 0, 0.0
            here = members[start : start + size]
            if 0 < negatives < size:
                feature, cut, gain = best_split(
                    ranks, pool, candidates, here, negatives, tallies, total, state, bins, scratch
                )
            tested[node] = feature
            if feature >= 0:
                left_size, left_negatives, left_total, below, above = _partition(
                    ranks[feature], cut, here, tallies, spare
                )
                low, high = values[feature, below], values[feature, above]
                middle = low / 2 + high / 2
                value[node], left[node] = middle if middle < high else low, used
                split_features[splits], gains[splits] = feature, gain
                waiting[depth] = (
                    used + 1,
                    start + left_size,
                    size - left_size,
                    negatives - left_negatives,
                    total - left_total,
                )
                node, size, negatives, total = used, left_size, left_negatives, left_total
                used, depth, splits = used + 2, depth + 1, splits + 1
                continue
            value[node], left[node] = (total >> TALLY_BITS) / (total & COUNT_MASK), 0
            if depth == 0:
                break
            depth -= 1
            node, start, size, negatives, total = waiting[depth]
        tree_gain = gains[:splits].sum()
        for split in range(splits if tree_gain > 0 else 0):
            importance[split_features[split]] += gains[split] / tree_gain
    return used


@njit(cache=True, nogil=True)
def _vote(
    tested: np.ndarray,
    value: np.ndarray,
    left: np.ndarray,
    trees: int,
    values: np.ndarray,
    patients: np.ndarray,
) -> np.ndarray:
    """All patients descend a tree level by level, so that their memory reads overlap."""
    votes = np.zeros(len(patients))
    reached, moving = np.empty(len(patients), np.uint32), np.empty(len(patients), np.uint32)
    for tree in range(trees):
        for index in range(len(patients)):
            reached[index], moving[index] = tree, index
        remaining = len(patients) if tested[tree] >= 0 else 0
        while remaining:
            unfinished = 0
            for slot in range(remaining):
                index = moving[slot]
                node = reached[index]
                child = np.uint32(
                    left[node] + (values[np.uint32(tested[node]), patients[index]] > value[node])
                )
                reached[index], moving[np.uintp(unfinished)] = child, index
                unfinished += tested[child] >= 0
            remaining = unfinished
        for index in range(len(patients)):
            votes[index] += value[reached[index]]
    return votes / trees
