"""How well patients are reconstructed."""

from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from nbomics.subtypes.architecture import Autoencoder, MinMax


class Reconstruction(NamedTuple):
    """Both measures are taken on the 0..1 scale of the training patients, and 0 is perfect."""

    mse: float
    cosine: float
    """The mean over patients of 1 - cos(patient, reconstruction)."""


def network_error(network: Autoencoder, X: ArrayLike) -> Reconstruction:
    return _compare(network.ranges.scale(X), network.reconstruct(X))


def mean_profile_error(training: ArrayLike, X: ArrayLike) -> Reconstruction:
    """The yardstick: every patient of `X` is reconstructed as the mean training patient."""
    ranges = MinMax.fit(np.asarray(training, dtype=float))
    return _compare(ranges.scale(X), ranges.scale(training).mean(axis=0, keepdims=True))


def _compare(original: np.ndarray, copy: np.ndarray) -> Reconstruction:
    lengths = np.linalg.norm(original, axis=1) * np.linalg.norm(copy, axis=1)
    # A network whose relu outputs have all died returns zeros, which resemble no patient.
    similarity = (original * copy).sum(axis=1) / np.where(lengths > 0, lengths, np.inf)
    return Reconstruction(float(np.mean((original - copy) ** 2)), float(np.mean(1 - similarity)))
