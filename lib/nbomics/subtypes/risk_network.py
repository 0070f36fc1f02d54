"""The autoencoder of Zhang et al.: a TensorFlow port of the training in R's ANN2."""

import threading
from dataclasses import dataclass
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from nbomics.core.errors import UserError
from nbomics.subtypes.backend import load_backend
from nbomics.subtypes.network_settings import RiskNetworkSettings

_GAIN, _SLOPE = 1.725, 2 / 3  # ANN2's tanh is 1.725 tanh(2x/3)
_LAYERS = 4
_PATIENCE, _SLOWDOWN = 5, 4


@dataclass(frozen=True)
class RiskNetwork:
    """The trained encoder. It needs only NumPy."""

    kernels: tuple[np.ndarray, ...]
    biases: tuple[np.ndarray, ...]
    losses: np.ndarray
    """Mean pseudo-Huber loss of the monitored patients, at the start and after each epoch."""

    def encode(self, Z: ArrayLike) -> np.ndarray:
        """Z-scored patients x features -> patients x bottleneck units."""
        values = np.asarray(Z, dtype=float)
        for kernel, bias in zip(self.kernels, self.biases, strict=True):
            values = _GAIN * np.tanh(_SLOPE * (values @ kernel + bias))
        return values


def fit_risk_network(
    Z: ArrayLike, settings: RiskNetworkSettings, seed: int, epochs: int | None = None, converged: bool = False
) -> RiskNetwork:
    """Train on z-scored patients x features.

    The two controls start from the same weights as the published recipe with the same seed:
    `epochs=0` stays there, and `converged` takes larger steps until the monitored loss stops falling.
    """
    Z = np.asarray(Z, dtype=settings.precision)
    if len(Z) < 2 or not Z.shape[1] or not np.isfinite(Z).all():
        raise UserError("The autoencoder needs two or more patients, a feature, and no missing values.")
    if epochs is None:
        epochs = settings.converged_epochs if converged else settings.epochs
    rng = np.random.default_rng(seed)
    kernels = starting_kernels(Z.shape[1], settings, rng)
    biases = [np.zeros(kernel.shape[1], Z.dtype) for kernel in kernels]
    if epochs == 0:
        return RiskNetwork(tuple(kernels[:2]), tuple(biases[:2]), np.empty(0))

    monitored, fitted = np.split(rng.permutation(len(Z)), [max(1, int(settings.monitored_share * len(Z)))])
    rate = settings.converged_learning_rate if converged else settings.learning_rate
    trainer = _trainer(settings.precision, threading.get_ident())
    trainer.start([*kernels, *biases])
    losses = [trainer.mean_loss(Z[monitored])]
    slowed_at = 0
    for epoch in range(1, epochs + 1):
        batches = np.split(Z[rng.permutation(fitted)], range(0, len(fitted), settings.batch_size)[1:])
        trainer.epoch(batches, rate, settings)
        losses.append(trainer.mean_loss(Z[monitored]))
        if converged and _has_levelled(losses[slowed_at:], settings.converged_tolerance):
            if slowed_at:
                break
            # A first plateau may only mean that the steps overshoot.
            rate, slowed_at = rate / _SLOWDOWN, epoch
    return RiskNetwork(
        tuple(kernel.numpy() for kernel in trainer.kernels[:2]),
        tuple(bias.numpy() for bias in trainer.biases[:2]),
        np.array(losses),
    )


def starting_kernels(
    features: int, settings: RiskNetworkSettings, rng: np.random.Generator
) -> list[np.ndarray]:
    """Normal weights with variance 1 / inputs, the same at either precision."""
    widths = [features, settings.hidden, settings.bottleneck, settings.hidden, features]
    return [
        (rng.standard_normal(shape, np.float32) * shape[0] ** -0.5).astype(settings.precision, copy=False)
        for shape in pairwise(widths)
    ]


def _has_levelled(losses: list[float], tolerance: float) -> bool:
    return len(losses) > _PATIENCE and min(losses[-_PATIENCE:]) > (1 - tolerance) * min(losses[:-_PATIENCE])


class _Trainer:
    """Graphs over variables of unknown shape: traced once, they serve every width of every permutation."""

    def __init__(self, precision: str) -> None:
        self.tf = tf = load_backend()[0]
        self.precision = precision

        def variable(rank: int) -> Any:
            return tf.Variable(np.zeros([1] * rank, precision), shape=[None] * rank)

        def trace(function: Any, *signature: Any) -> Any:
            return tf.function(function, autograph=False).get_concrete_function(*signature)

        self.kernels = [variable(2) for _ in range(_LAYERS)]
        self.biases = [variable(1) for _ in range(_LAYERS)]
        self.weights = [*self.kernels, *self.biases]
        self.velocities = [variable(weight.shape.rank) for weight in self.weights]
        batch, number = tf.TensorSpec([None, None], precision), tf.TensorSpec([], precision)
        self.loss = trace(self._loss, batch)
        self.update = trace(self._update, batch, number, number)
        self.decay = trace(self._decay, number, number)

    def start(self, weights: list[np.ndarray]) -> None:
        for weight, velocity, value in zip(self.weights, self.velocities, weights, strict=True):
            weight.assign(value, read_value=False)
            velocity.assign(np.zeros_like(value), read_value=False)

    def epoch(self, batches: list[np.ndarray], rate: float, settings: RiskNetworkSettings) -> None:
        step, momentum = self._tensor(rate), self._tensor(settings.momentum)
        for batch in batches:
            self.update(self._tensor(batch), step, momentum)
        # One update's decay is about 1e-10, which single precision would round away, so they are pooled.
        elapsed = rate * len(batches)
        self.decay(self._tensor(elapsed * settings.l1), self._tensor(elapsed * settings.l2))

    def mean_loss(self, Z: np.ndarray) -> float:
        return float(self.loss(self._tensor(Z))) / Z.size

    def _tensor(self, value: Any) -> Any:
        return self.tf.constant(value, self.precision)

    def _loss(self, batch: Any) -> Any:
        tf, values = self.tf, batch
        for layer, (kernel, bias) in enumerate(zip(self.kernels, self.biases, strict=True), start=1):
            values = tf.nn.bias_add(values @ kernel, bias)
            if layer < _LAYERS:
                values = _GAIN * tf.tanh(_SLOPE * values)
        # Summed, as in ANN2. Averaged, as Keras would have it, a rate of 1e-6 moves nothing.
        return tf.reduce_sum(tf.sqrt(1 + tf.square(values - batch)) - 1)

    def _update(self, batch: Any, rate: Any, momentum: Any) -> None:
        tf = self.tf
        gradients = tf.gradients(self._loss(batch), self.weights)
        # TensorFlow copies a kernel that is updated while a gradient still reads it.
        with tf.control_dependencies(gradients):
            for weight, velocity, gradient in zip(self.weights, self.velocities, gradients, strict=True):
                tf.raw_ops.ResourceApplyKerasMomentum(
                    var=weight.handle, accum=velocity.handle, lr=rate, grad=gradient, momentum=momentum
                )

    def _decay(self, l1: Any, l2: Any) -> None:
        for kernel in self.kernels:
            kernel.assign_sub(l1 * self.tf.sign(kernel) + l2 * kernel, read_value=False)


@lru_cache(maxsize=16)
def _trainer(precision: str, thread: int) -> _Trainer:
    """One for each thread, since a trainer holds the weights in hand."""
    return _Trainer(precision)
