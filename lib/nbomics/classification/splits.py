"""The best Gini split of a tree node, searched over eight features at a time without sorting.

A patient's *tally* packs two counts into one integer: the low 16 bits hold how often the bootstrap
drew the patient, and the high bits hold the same count if the patient is positive. One addition
then accumulates both. A *cut* sends the ranks below it to the left.
"""

from typing import Any

import numpy as np
from numba import njit

from nbomics.classification.lanes import LANES, as_real, every_lane, gather, load, store, where

TALLY_BITS = 16
COUNT_MASK = 2**TALLY_BITS - 1
MAX_PATIENTS = 2 ** (TALLY_BITS - 1) - 1

# Without numba's reference counting, which would cost two atomic operations an array on every call.
kernel = njit(cache=True, nogil=True, error_model="numpy", forceinline=True, _nrt=False)  # type: ignore[call-overload]


@kernel
def random_below(state: np.ndarray, bound: int) -> Any:
    """The next draw of a 64-bit linear congruential generator, from its high bits."""
    state[0] = state[0] * np.uint64(6364136223846793005) + np.uint64(1442695040888963407)
    return ((state[0] >> np.uint64(32)) * np.uint64(bound)) >> np.uint64(32)


@kernel
def _separation(left: Any, count: Any, positives: Any) -> Any:
    """The fall in weighted Gini impurity, times count / 2. NaN, which never wins, if a side is empty."""
    left_count = as_real(left & every_lane(COUNT_MASK))
    excess = as_real(left >> every_lane(TALLY_BITS)) * count - left_count * positives
    return excess * excess / (left_count * (count - left_count))


@kernel
def _sweep_ranks(
    ranks: np.ndarray, features: Any, members: np.ndarray, tallies: np.ndarray, total: int, bins: np.ndarray
) -> Any:
    """For a large node: add the tallies into one bin a rank, then try every cut. Leaves the bins empty."""
    for patient in members:
        tally = tallies[patient]
        for lane in range(LANES):
            bins[np.uintp(ranks[np.uint32(features[lane]), patient] * LANES + lane)] += tally
    count, positives = as_real(every_lane(total & COUNT_MASK)), as_real(every_lane(total >> TALLY_BITS))
    best, best_cut, cut, left = every_lane(-1.0), every_lane(0), every_lane(0), every_lane(0)
    for rank in range(ranks.shape[1]):
        left, cut = left + load(bins, rank), cut + every_lane(1)
        store(bins, rank, every_lane(0))
        score = _separation(left, count, positives)
        best, best_cut = where(score > best, score, best), where(score > best, cut, best_cut)
    return best, best_cut


@kernel
def _cut_beside_minority(
    ranks: np.ndarray,
    features: Any,
    members: np.ndarray,
    tallies: np.ndarray,
    total: int,
    minority: range,
    scratch: np.ndarray,
) -> Any:
    """For a small or nearly pure node: a best cut borders a patient of the rarer class, so try those."""
    for member in range(len(members)):
        patient = members[member]
        store(scratch, 2 * member, gather(ranks, features, patient))
        store(scratch, 2 * member + 1, every_lane(tallies[patient]))
    count, positives = as_real(every_lane(total & COUNT_MASK)), as_real(every_lane(total >> TALLY_BITS))
    zero = every_lane(0)
    best, best_cut = every_lane(-1.0), zero
    for pivot in minority:
        before = load(scratch, 2 * pivot)
        after = before + every_lane(1)
        left_before, left_after = zero, zero
        for member in range(len(members)):
            rank, tally = load(scratch, 2 * member), load(scratch, 2 * member + 1)
            left_before = left_before + where(before > rank, tally, zero)
            left_after = left_after + where(after > rank, tally, zero)
        score = _separation(left_before, count, positives)
        best, best_cut = where(score > best, score, best), where(score > best, before, best_cut)
        score = _separation(left_after, count, positives)
        best, best_cut = where(score > best, score, best), where(score > best, after, best_cut)
    return best, best_cut


@kernel
def best_split(
    ranks: np.ndarray,
    pool: np.ndarray,
    candidates: int,
    members: np.ndarray,
    negatives: int,
    tallies: np.ndarray,
    total: int,
    state: np.ndarray,
    bins: np.ndarray,
    scratch: np.ndarray,
) -> tuple[int, int, float]:
    """The feature, cut and Gini gain of the best of `candidates` features drawn from `pool`.

    `members` lists the node's `negatives` first. As in scikit-learn, the draw goes on past
    `candidates` until some feature can split the node; the feature is -1 if none can.
    """
    size = len(members)
    minority = range(negatives) if 2 * negatives < size else range(negatives, size)
    sweep = len(minority) * (2 * size + 25) > 4 * size + 8 * ranks.shape[1]  # each one's measured cost
    count, positives = total & COUNT_MASK, total >> TALLY_BITS
    perfect = positives * (count - positives) * (1 - 1e-6)
    best, best_feature, best_cut, drawn = -1.0, -1, 0, 0
    # No later feature can beat a perfect split, and the first of equals wins.
    while drawn < len(pool) and (drawn < candidates or best < 0) and best < perfect:
        width = min(LANES, (candidates if drawn < candidates else len(pool)) - drawn)
        for lane in range(width):
            here = np.uintp(drawn + lane)
            there = here + random_below(state, len(pool) - drawn - lane)
            pool[here], pool[there] = pool[there], pool[here]
            scratch[lane] = pool[here]
        for lane in range(width, LANES):
            scratch[lane] = scratch[0]
        features = load(scratch, 0)
        if sweep:
            scores, cuts = _sweep_ranks(ranks, features, members, tallies, total, bins)
        else:
            scores, cuts = _cut_beside_minority(ranks, features, members, tallies, total, minority, scratch)
        for lane in range(LANES):
            if scores[lane] > best and (drawn < candidates or best < 0):
                best, best_feature, best_cut = scores[lane], features[lane], cuts[lane]
        drawn += width
    return best_feature, best_cut, 2 * best / count
