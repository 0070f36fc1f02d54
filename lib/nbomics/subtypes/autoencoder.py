"""Training the autoencoder of Francescatto et al."""

import time
from itertools import pairwise
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from nbomics.core.cache import MISSING, recall, remember
from nbomics.core.errors import UserError
from nbomics.core.fingerprint import fingerprint
from nbomics.core.progress import progress_bar
from nbomics.subtypes.adadelta import trainer_for
from nbomics.subtypes.architecture import Architecture, Autoencoder, MinMax
from nbomics.subtypes.network_settings import AutoencoderSettings

CHECKPOINT_SECONDS = 30.0


class Checkpoint(NamedTuple):
    losses: list[float]
    state: list[np.ndarray]


def train_autoencoder(
    X: ArrayLike, architecture: Architecture, settings: AutoencoderSettings, seed: int
) -> Autoencoder:
    """`fit_autoencoder` through the cache, with progress. A killed training resumes to the same weights."""
    X = np.asarray(X, dtype=float)
    key = fingerprint([fit_autoencoder, X, architecture, settings, seed])
    stored = recall(key)
    if isinstance(stored, Autoencoder):
        return stored
    network = fit_autoencoder(X, architecture, settings, seed, key, None if stored is MISSING else stored)
    remember(key, network)  # in place of the last checkpoint
    return network


def fit_autoencoder(
    X: ArrayLike,
    architecture: Architecture,
    settings: AutoencoderSettings,
    seed: int,
    checkpoint_key: str | None = None,
    resume: Checkpoint | None = None,
) -> Autoencoder:
    """Scale unscaled patients x features and minimise the mean squared error of their reconstruction."""
    X = np.asarray(X, dtype=float)
    if len(X) < 2 or not X.shape[1] or not np.isfinite(X).all():
        raise UserError("The autoencoder needs two or more patients, a feature, and no missing values.")
    ranges = MinMax.fit(X)
    widths = architecture.widths(X.shape[1], settings)
    trainer = trainer_for(len(X), widths, settings.precision)
    kernels = glorot_kernels(widths, settings.precision, seed)
    trainer.start(ranges.scale(X, architecture.floor), architecture, settings.learning_rate, kernels)
    losses = []
    if resume:
        trainer.restore(resume.state)
        losses = list(resume.losses)

    remaining = range(len(losses), settings.epochs)
    saved_at = time.monotonic()
    for _ in progress_bar(remaining, len(remaining), "Autoencoder epochs" if checkpoint_key else None):
        losses.append(float(trainer.epoch()))
        if checkpoint_key and time.monotonic() - saved_at >= CHECKPOINT_SECONDS:
            remember(checkpoint_key, Checkpoint(losses, trainer.snapshot()))
            saved_at = time.monotonic()
    return Autoencoder(architecture, ranges, trainer.kernels(), trainer.biases(), np.array(losses))


def glorot_kernels(widths: tuple[int, ...], precision: str, seed: int) -> list[np.ndarray]:
    """Glorot-uniform weights for whole layers, the same at either precision and on any device."""
    rng = np.random.default_rng(seed)
    return [
        ((2 * rng.random(shape, np.float32) - 1) * (6 / sum(shape)) ** 0.5).astype(precision, copy=False)
        for shape in pairwise(widths)
    ]
