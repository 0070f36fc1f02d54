"""An epoch of P1's autoencoder against plain Keras `fit`, and how both networks grow."""

import json
import os
import subprocess
import sys
import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path

import numpy as np

from benchmarks.harness import Comparison, Growth, measure_growth, timed
from nbomics.subtypes.adadelta import Trainer
from nbomics.subtypes.architecture import PUBLISHED, Architecture, MinMax
from nbomics.subtypes.autoencoder import fit_autoencoder, glorot_kernels
from nbomics.subtypes.backend import load_backend
from nbomics.subtypes.network_settings import AutoencoderSettings, RiskNetworkSettings
from nbomics.subtypes.risk_network import fit_risk_network

PATIENTS, FEATURES, EPOCHS = 71, 39_115, 30
WARM_UP = 3
"""Epochs left out of the timing on both sides. The first of them builds the graph."""


def simulated(patients: int, features: int) -> np.ndarray:
    rng = np.random.default_rng(0)
    return rng.normal(size=(patients, 5)) @ rng.normal(size=(5, features)) + rng.normal(
        size=(patients, features)
    )


def plain_keras(architecture: Architecture, kernels: list[np.ndarray]):
    """The same network from the same weights, written the usual way. TensorFlow's set-up is the caller's."""
    import keras

    dtype = kernels[0].dtype.name
    model = keras.Sequential([keras.Input((len(kernels[0]),), dtype=dtype)])
    for kernel, activation in zip(kernels, architecture.activations, strict=True):
        model.add(keras.layers.Dense(kernel.shape[1], activation, dtype=dtype))
        model.layers[-1].kernel.assign(kernel)
    model.compile(keras.optimizers.Adadelta(learning_rate=1.0), "mse")
    return model


def _problem(features: int) -> tuple[np.ndarray, tuple[int, ...], list[np.ndarray]]:
    X, widths = simulated(PATIENTS, features), PUBLISHED.widths(features, AutoencoderSettings())
    return MinMax.fit(X).scale(X).astype("float32"), widths, glorot_kernels(widths, "float32", seed=0)


def _peer(features: int) -> None:
    """Runs in its own process, so that Keras has TensorFlow's default threads and kernels."""
    import keras

    scaled, _, kernels = _problem(features)
    ends = []
    clock = keras.callbacks.LambdaCallback(on_epoch_end=lambda *_: ends.append(time.perf_counter()))
    options = {"batch_size": PATIENTS, "epochs": EPOCHS, "shuffle": False, "verbose": 0, "callbacks": [clock]}
    losses = plain_keras(PUBLISHED, kernels).fit(scaled, scaled, **options).history["loss"]
    print(json.dumps([losses, float(np.median(np.diff(ends)[WARM_UP - 1 :]))]))


def comparisons(scale: float = 1.0) -> Iterator[Comparison]:
    features = max(200, int(FEATURES * scale))
    tuning = ("TF_NUM_", "TF_ENABLE_", "OMP_NUM_")
    defaults = {name: value for name, value in os.environ.items() if not name.startswith(tuning)}
    command = [sys.executable, "-m", "benchmarks.autoencoder", str(features)]
    peer = subprocess.run(
        command, cwd=Path(__file__).parents[1], env=defaults, capture_output=True, check=True
    )
    peer_losses, peer_s = json.loads(peer.stdout.splitlines()[-1])

    scaled, widths, kernels = _problem(features)
    trainer = Trainer(PATIENTS, widths, "float32")
    trainer.start(scaled, PUBLISHED, 1.0, kernels)
    losses, seconds = zip(*(timed(lambda: float(trainer.epoch())) for _ in range(EPOCHS)), strict=True)
    gap = float(np.abs(np.array(losses) / peer_losses - 1).max())
    yield Comparison(
        work="P1 autoencoder epoch",
        against="Keras fit",
        size=f"{PATIENTS} x {features:,}, median of {EPOCHS - WARM_UP} epochs",
        ours_s=float(np.median(seconds[WARM_UP:])),
        peer_s=peer_s,
        target=2,
        agreement=f"losses of {EPOCHS} epochs differ by at most {gap:.0e} of their value",
        agrees=gap < 1e-3,
    )


def growth() -> Iterator[Growth]:
    load_backend()
    # The bottleneck is fixed: if it grew with the features, the weights would grow as their square.
    settings = AutoencoderSettings(epochs=20, min_bottleneck=40, max_bottleneck=40)
    for patients, features in [(250, 4_000), (2_500, 4_000), (250, 40_000)]:
        X = simulated(patients, features)
        fit = partial(fit_autoencoder, X, PUBLISHED, settings, 0)
        yield measure_growth("P1 autoencoder, 40 units, 20 epochs", f"{patients:,} x {features:,}", fit)
    fit_risk_network(simulated(10, 5), RiskNetworkSettings(), 0)
    for patients, features in [(250, 2_000), (2_500, 2_000), (250, 20_000)]:
        fit = partial(fit_risk_network, simulated(patients, features) / 6**0.5, RiskNetworkSettings(), 0)
        yield measure_growth("P2 autoencoder, 10 epochs", f"{patients:,} x {features:,}", fit)


if __name__ == "__main__":
    _peer(int(sys.argv[1]))
