"""One epoch of full-batch Adadelta on Keras layers, as a single TensorFlow graph."""

import threading
from functools import lru_cache
from itertools import pairwise
from typing import Any

import numpy as np

from nbomics.subtypes.architecture import ACTIVATIONS, Architecture
from nbomics.subtypes.backend import load_backend

_STRIP_WEIGHTS, _NARROWEST_STRIP = 2**17, 256
_RHO, _EPSILON = 0.95, 1e-7  # Keras's defaults


class Trainer:
    """A network of fixed widths. Data, activations and penalty are variables, so one trace serves them all.

    Nearly all the weights are in the first and last layers. On a CPU these are cut into strips of
    features: a strip's gradient is applied while it is still in the processor's cache, and strips run
    on different cores with no effect on the result.
    """

    def __init__(self, patients: int, widths: tuple[int, ...], precision: str) -> None:
        self.tf, self.keras = tf, keras = load_backend()
        self.precision = precision
        on_gpu = bool(tf.config.get_visible_devices("GPU"))
        strip = widths[0] if on_gpu else max(_NARROWEST_STRIP, _STRIP_WEIGHTS // widths[1])
        self.cuts = range(strip, widths[0], strip)
        strips = np.diff([0, *self.cuts, widths[0]]).tolist()

        def dense(inputs: int, units: int, use_bias: bool = True) -> Any:
            layer = keras.layers.Dense(units, use_bias=use_bias, kernel_initializer="zeros", dtype=precision)
            layer.build((patients, inputs))
            return layer

        def variable(shape: Any, dtype: str = precision) -> Any:
            return tf.Variable(np.zeros(shape, dtype))

        self.first = [dense(size, widths[1], use_bias=index == 0) for index, size in enumerate(strips)]
        self.inner = [dense(*shape) for shape in pairwise(widths[1:-1])]
        self.last = [dense(widths[-2], size) for size in strips]
        self.weights = _weights([*self.first, *self.inner, *self.last])
        self.averages = {w.ref(): (variable(w.shape), variable(w.shape)) for w in self.weights}
        self.state = [*self.weights, *(average for pair in self.averages.values() for average in pair)]

        self.data = [variable((patients, size)) for size in strips]
        self.hidden_activation, self.output_activation = variable((), "int64"), variable((), "int64")
        self.penalty, self.rate = variable(()), variable(())
        self.cells = patients * widths[0]
        self.epoch = tf.function(self._epoch, autograph=False).get_concrete_function()

    def start(
        self, scaled: np.ndarray, architecture: Architecture, rate: float, kernels: list[np.ndarray]
    ) -> None:
        """Begin a training from `kernels`, with zero biases and no history."""
        self.restore([np.zeros(variable.shape, self.precision) for variable in self.state])
        strips = [*np.split(kernels[0], self.cuts), *kernels[1:-1], *np.split(kernels[-1], self.cuts, axis=1)]
        for layer, kernel in zip([*self.first, *self.inner, *self.last], strips, strict=True):
            layer.kernel.value.assign(kernel)
        for variable, strip in zip(self.data, np.split(scaled, self.cuts, axis=1), strict=True):
            variable.assign(strip.astype(self.precision))
        self.hidden_activation.assign(list(ACTIVATIONS).index(architecture.hidden_activation))
        self.output_activation.assign(list(ACTIVATIONS).index(architecture.output_activation))
        self.penalty.assign(architecture.penalty)
        self.rate.assign(rate)

    def snapshot(self) -> list[np.ndarray]:
        return [variable.numpy() for variable in self.state]

    def restore(self, snapshot: list[np.ndarray]) -> None:
        for variable, value in zip(self.state, snapshot, strict=True):
            variable.assign(value, read_value=False)

    def kernels(self) -> tuple[np.ndarray, ...]:
        first, inner, last = (
            [d.kernel.numpy() for d in part] for part in (self.first, self.inner, self.last)
        )
        return (np.vstack(first), *inner, np.hstack(last))

    def biases(self) -> tuple[np.ndarray, ...]:
        whole = [layer.bias.numpy() for layer in [self.first[0], *self.inner]]
        return (*whole, np.hstack([layer.bias.numpy() for layer in self.last]))

    def _epoch(self) -> Any:
        """Update every weight once; return the loss before the update."""
        tf = self.tf
        strips = [tf.convert_to_tensor(variable) for variable in self.data]
        entering = tf.add_n([layer(strip) for layer, strip in zip(self.first, strips, strict=True)])
        hidden = [self._activate(entering, self.hidden_activation)]
        for layer in self.inner:
            hidden.append(self._activate(layer(hidden[-1]), self.hidden_activation))
        penalty = self.penalty * tf.reduce_sum(tf.abs(hidden[len(hidden) // 2]))

        errors, slopes = [], []
        for layer, strip in zip(self.last, strips, strict=True):
            output = self._activate(layer(hidden[-1]), self.output_activation)
            errors.append(tf.nn.l2_loss(output - strip) * (2 / self.cells))
            weights = _weights([layer])
            slope, *gradients = tf.gradients(errors[-1], [hidden[-1], *weights], stop_gradients=hidden[-1])
            with tf.control_dependencies([slope]):
                self._apply(weights, gradients)
            slopes.append(slope)

        weights = _weights([*self.first, *self.inner])
        slope, *gradients = tf.gradients(
            [hidden[-1], penalty], [entering, *weights], [tf.add_n(slopes), None]
        )
        # TensorFlow copies a kernel that is updated while a slope still reads it.
        with tf.control_dependencies([slope]):
            self._apply(weights, gradients)
        return tf.add_n([*errors, penalty])

    def _activate(self, values: Any, choice: Any) -> Any:
        branches = [lambda name=name: self.keras.activations.get(name)(values) for name in ACTIVATIONS]
        return self.tf.switch_case(self.tf.cast(choice, "int32"), branches)

    def _apply(self, weights: list[Any], gradients: list[Any]) -> None:
        for weight, gradient in zip(weights, gradients, strict=True):
            squared_gradients, squared_steps = self.averages[weight.ref()]
            self.tf.raw_ops.ResourceApplyAdadelta(
                var=weight.handle,
                accum=squared_gradients.handle,
                accum_update=squared_steps.handle,
                lr=self.rate,
                rho=self.tf.constant(_RHO, self.precision),
                epsilon=self.tf.constant(_EPSILON, self.precision),
                grad=gradient,
            )


def _weights(layers: list[Any]) -> list[Any]:
    return [weight.value for layer in layers for weight in layer.weights]


def trainer_for(patients: int, widths: tuple[int, ...], precision: str) -> Trainer:
    """Tracing costs as much as hundreds of small epochs, so each thread keeps its latest trainers."""
    return _trainer(patients, widths, precision, threading.get_ident())


@lru_cache(maxsize=6)
def _trainer(patients: int, widths: tuple[int, ...], precision: str, thread: int) -> Trainer:
    return Trainer(patients, widths, precision)
