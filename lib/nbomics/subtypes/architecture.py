"""The family of autoencoders that Francescatto et al. tried, and a trained one in plain NumPy."""

from collections.abc import Callable
from dataclasses import dataclass

import numpy as np
from numpy.typing import ArrayLike

from nbomics.subtypes.network_settings import Activation, AutoencoderSettings, Scaling

ACTIVATIONS: dict[str, Callable[[np.ndarray], np.ndarray]] = {
    "tanh": np.tanh,
    "softsign": lambda z: z / (1 + np.abs(z)),
    "relu": lambda z: np.maximum(z, 0),
}


@dataclass(frozen=True)
class Architecture:
    depth: int
    """Layers in the encoder, the last of which is the bottleneck."""
    hidden_activation: Activation
    output_activation: Activation
    scaling: Scaling
    penalty: float
    """Multiplies the bottleneck's absolute activity, summed over units and patients as in Keras 2.1.3."""

    @property
    def floor(self) -> float:
        """Where the scaling puts a feature's smallest training value."""
        return 0.0 if self.scaling == "0..1" else -1.0

    @property
    def activations(self) -> list[Activation]:
        return [self.hidden_activation] * (2 * self.depth - 1) + [self.output_activation]

    def widths(self, features: int, settings: AutoencoderSettings) -> tuple[int, ...]:
        """Units of every layer, from the input to the output."""
        share = round(features * settings.bottleneck_share)
        units = min(max(share, settings.min_bottleneck), settings.max_bottleneck)
        wide, deep = units * settings.hidden_ratio, max(2, round(units * settings.deep_share))
        encoder = {1: [units], 2: [wide, units], 3: [wide, units, deep]}[self.depth]
        return (features, *encoder, *encoder[-2::-1], features)


PUBLISHED = Architecture(2, "softsign", "relu", "0..1", 0.0)


@dataclass(frozen=True)
class MinMax:
    """Each feature's training range. New patients may fall outside it."""

    low: np.ndarray
    span: np.ndarray

    @classmethod
    def fit(cls, X: np.ndarray) -> "MinMax":
        span = np.ptp(X, axis=0)
        return cls(X.min(axis=0), np.where(span > 0, span, 1.0))

    def scale(self, X: ArrayLike, floor: float = 0.0) -> np.ndarray:
        return floor + (1 - floor) * (np.asarray(X, dtype=float) - self.low) / self.span


@dataclass(frozen=True)
class Autoencoder:
    """A trained network with its scaling. Its methods take unscaled patients x features."""

    architecture: Architecture
    ranges: MinMax
    kernels: tuple[np.ndarray, ...]
    biases: tuple[np.ndarray, ...]
    losses: np.ndarray
    """The training loss, penalty included, at the start of each epoch."""

    def encode(self, X: ArrayLike) -> np.ndarray:
        """Patients x bottleneck units."""
        return self._forward(X, self.architecture.depth)

    def reconstruct(self, X: ArrayLike) -> np.ndarray:
        """Patients x features on the 0..1 scale, so that networks with either scaling can be compared."""
        floor = self.architecture.floor
        return (self._forward(X, len(self.kernels)) - floor) / (1 - floor)

    def _forward(self, X: ArrayLike, layers: int) -> np.ndarray:
        values = self.ranges.scale(X, self.architecture.floor)
        for layer, activation in enumerate(self.architecture.activations[:layers]):
            values = ACTIVATIONS[activation](values @ self.kernels[layer] + self.biases[layer])
        return values
