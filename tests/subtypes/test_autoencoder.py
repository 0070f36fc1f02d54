import subprocess
import sys
from dataclasses import replace

import numpy as np
import pytest
from scipy.spatial.distance import cosine

from benchmarks.autoencoder import plain_keras, simulated
from nbomics.core.cache import use_cache
from nbomics.core.errors import UserError
from nbomics.subtypes import adadelta, autoencoder
from nbomics.subtypes.architecture import PUBLISHED, Architecture, MinMax
from nbomics.subtypes.autoencoder import fit_autoencoder, glorot_kernels, train_autoencoder
from nbomics.subtypes.network_settings import AutoencoderSettings
from nbomics.subtypes.reconstruction import mean_profile_error, network_error

SMALL = AutoencoderSettings(epochs=20, min_bottleneck=6, precision="float64")
X = simulated(24, 40)


def test_widths_at_the_papers_size():
    widths = [replace(PUBLISHED, depth=depth).widths(39_115, AutoencoderSettings()) for depth in (1, 2, 3)]
    assert [each[1:-1] for each in widths] == [(391,), (782, 391, 782), (782, 391, 64, 391, 782)]
    assert PUBLISHED.activations == ["softsign", "softsign", "softsign", "relu"]
    assert [PUBLISHED.widths(size, AutoencoderSettings())[2] for size in (50, 10**6)] == [16, 391]


@pytest.mark.parametrize(
    ("architecture", "data", "settings", "strips"),
    [
        (PUBLISHED, simulated(12, 600), AutoencoderSettings(epochs=12, min_bottleneck=256), 3),
        (Architecture(1, "relu", "tanh", "-1..1", 0.0), X, AutoencoderSettings(epochs=12), 1),
        (Architecture(3, "tanh", "softsign", "-1..1", 0.0), X, AutoencoderSettings(epochs=12), 1),
    ],
    ids=["published", "shallow", "deep"],
)
def test_losses_and_outputs_match_plain_keras(architecture, data, settings, strips):
    network = fit_autoencoder(data, architecture, settings, 0)
    widths, floor = architecture.widths(data.shape[1], settings), architecture.floor
    assert len(adadelta.trainer_for(len(data), widths, "float32").last) == strips
    scaled = floor + (1 - floor) * (data - data.min(axis=0)) / np.ptp(data, axis=0)
    model = plain_keras(architecture, glorot_kernels(widths, "float32", 0))
    history = model.fit(scaled, scaled, batch_size=len(data), epochs=12, verbose=0).history["loss"]
    assert history[-1] < 0.97 * history[0]
    np.testing.assert_allclose(network.losses, history, rtol=1e-4)
    np.testing.assert_allclose(network.reconstruct(data), (model(scaled) - floor) / (1 - floor), atol=1e-3)


def test_the_penalty_is_summed_over_patients_and_shrinks_the_bottleneck():
    penalised = replace(PUBLISHED, penalty=0.01)
    network = fit_autoencoder(X, penalised, SMALL, 0)
    next_loss = fit_autoencoder(X, penalised, SMALL.model_copy(update={"epochs": 21}), 0).losses[-1]
    activity = np.abs(network.encode(X)).sum()
    assert next_loss == pytest.approx(network_error(network, X).mse + 0.01 * activity, rel=1e-9)
    assert activity < 0.5 * np.abs(fit_autoencoder(X, PUBLISHED, SMALL, 0).encode(X)).sum()


def test_another_activation_or_penalty_builds_no_new_graph_and_leaves_no_trace(monkeypatch):
    before = fit_autoencoder(X, PUBLISHED, SMALL, 0)
    monkeypatch.delattr(adadelta.Trainer, "_epoch")
    other = fit_autoencoder(X, Architecture(2, "relu", "tanh", "-1..1", 0.1), SMALL, 0)
    assert other.losses[-1] != before.losses[-1]
    np.testing.assert_array_equal(fit_autoencoder(X, PUBLISHED, SMALL, 0).encode(X), before.encode(X))


def test_an_interrupted_training_resumes_to_the_same_weights(tmp_path, monkeypatch):
    expected = fit_autoencoder(X, PUBLISHED, SMALL, 0)
    trainer = adadelta.trainer_for(len(X), PUBLISHED.widths(X.shape[1], SMALL), SMALL.precision)
    epoch, calls = trainer.epoch, []

    def interrupted_once():
        calls.append(None)
        if len(calls) == 9:
            raise KeyboardInterrupt
        return epoch()

    use_cache(tmp_path)
    monkeypatch.setattr(autoencoder, "CHECKPOINT_SECONDS", 0)
    monkeypatch.setattr(trainer, "epoch", interrupted_once)
    with pytest.raises(KeyboardInterrupt):
        train_autoencoder(X, PUBLISHED, SMALL, 0)
    resumed = train_autoencoder(X, PUBLISHED, SMALL, 0)
    assert len(calls) == SMALL.epochs + 1
    np.testing.assert_array_equal(resumed.losses, expected.losses)
    np.testing.assert_array_equal(resumed.reconstruct(X), expected.reconstruct(X))
    assert len(list(tmp_path.iterdir())) == 1


def test_a_cached_training_does_not_import_tensorflow(tmp_path):
    use_cache(tmp_path)
    network = train_autoencoder(X, PUBLISHED, AutoencoderSettings(epochs=2), 0)
    np.save(tmp_path / "X.npy", X)
    script = """
import pathlib, sys, numpy
from nbomics.core.cache import use_cache
from nbomics.subtypes.autoencoder import AutoencoderSettings, train_autoencoder
from nbomics.subtypes.architecture import PUBLISHED
use_cache(pathlib.Path.cwd())
X = numpy.load("X.npy")
network = train_autoencoder(X, PUBLISHED, AutoencoderSettings(epochs=2), 0)
print(network.encode(X).sum(), "tensorflow" in sys.modules)
"""
    total, imported = subprocess.check_output([sys.executable, "-c", script], cwd=tmp_path, text=True).split()
    assert (float(total), imported) == (pytest.approx(network.encode(X).sum()), "False")


def test_scaling_comes_from_training_patients_and_tolerates_a_constant_feature():
    ranges = MinMax.fit(np.array([[1.0, 5.0], [3.0, 5.0]]))
    np.testing.assert_array_equal(ranges.scale([[2, 5], [5, 6]]), [[0.5, 0], [2, 1]])
    np.testing.assert_array_equal(ranges.scale([[1, 5], [3, 5]], floor=-1), [[-1, -1], [1, -1]])


def test_cosine_distance_and_its_yardstick():
    network, new = fit_autoencoder(X, PUBLISHED, SMALL, 0), X[:5] + 0.3
    scaled, mean = network.ranges.scale(new), network.ranges.scale(X).mean(axis=0)
    assert network_error(network, new).cosine == pytest.approx(
        np.mean(list(map(cosine, scaled, network.reconstruct(new))))
    )
    assert mean_profile_error(X, new).cosine == pytest.approx(np.mean([cosine(row, mean) for row in scaled]))
    dead = replace(network, biases=(*network.biases[:-1], np.full(X.shape[1], -99.0)))
    assert network_error(dead, new).cosine == 1


@pytest.mark.parametrize("data", [np.ones((1, 4)), np.ones((9, 0)), np.full((9, 4), np.inf)])
def test_unusable_input_is_refused(data):
    with pytest.raises(UserError, match="two or more patients"):
        fit_autoencoder(data, PUBLISHED, SMALL, 0)
