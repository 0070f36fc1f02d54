import pickle
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest

from nbomics.core.errors import UserError
from nbomics.subtypes import risk_network
from nbomics.subtypes.network_settings import RiskNetworkSettings
from nbomics.subtypes.risk_network import fit_risk_network, starting_kernels

SMALL = RiskNetworkSettings(hidden=30, bottleneck=6, precision="float64")


def patients(features=25, count=50):
    rng = np.random.default_rng(features)
    Z = rng.normal(size=(count, 2)) @ rng.normal(size=(2, features)) + 0.3 * rng.normal(
        size=(count, features)
    )
    return (Z - Z.mean(axis=0)) / Z.std(axis=0)


def by_hand(Z, settings, seed):
    """Backpropagation written out in NumPy, with the weight decay in every update."""
    rng = np.random.default_rng(seed)
    kernels = starting_kernels(Z.shape[1], settings, rng)
    weights = [*kernels, *(np.zeros(kernel.shape[1]) for kernel in kernels)]
    velocities = [np.zeros_like(weight) for weight in weights]
    fitted = rng.permutation(len(Z))[len(Z) // 10 :]
    for _ in range(settings.epochs):
        order = rng.permutation(fitted)
        for start in range(0, len(order), settings.batch_size):
            values = [Z[order[start : start + settings.batch_size]]]
            for layer in range(3):
                values.append(1.725 * np.tanh(2 / 3 * (values[-1] @ weights[layer] + weights[4 + layer])))
            error = values[-1] @ weights[3] + weights[7] - values[0]
            slope, gradients = error / np.sqrt(1 + error**2), {}
            for layer in (3, 2, 1, 0):
                gradients[layer], gradients[4 + layer] = values[layer].T @ slope, slope.sum(axis=0)
                slope = slope @ weights[layer].T * 1.15 * (1 - (values[layer] / 1.725) ** 2)
            for i, gradient in gradients.items():
                velocities[i] = settings.momentum * velocities[i] - settings.learning_rate * gradient
                decay = settings.l1 * np.sign(weights[i]) + settings.l2 * weights[i] if i < 4 else 0
                weights[i] = weights[i] + velocities[i] - settings.learning_rate * decay
    return weights


@pytest.mark.parametrize(
    ("changes", "tolerance"),
    [({}, 1e-9), ({"learning_rate": 1e-3, "l1": 0, "l2": 0}, 1e-12), ({"l1": 1.0, "l2": 5.0}, 5e-6)],
    ids=["published", "large steps", "strong decay"],
)
def test_training_matches_backpropagation_by_hand(changes, tolerance):
    settings, Z = SMALL.model_copy(update=changes), patients()
    network, expected = fit_risk_network(Z, settings, 3), by_hand(Z, settings, 3)
    for found, wanted in zip(
        [*network.kernels, *network.biases], [*expected[:2], *expected[4:6]], strict=True
    ):
        np.testing.assert_allclose(found, wanted, rtol=0, atol=tolerance)
    moved = network.kernels[0] - fit_risk_network(Z, settings, 3, epochs=0).kernels[0]
    assert np.abs(moved).max() > 20 * tolerance


def test_starting_weights_have_variance_one_over_fan_in():
    kernels = starting_kernels(300, RiskNetworkSettings(), np.random.default_rng(0))
    assert [kernel.shape for kernel in kernels] == [(300, 500), (500, 100), (100, 500), (500, 300)]
    assert [kernel.var() * len(kernel) for kernel in kernels] == pytest.approx([1] * 4, abs=0.03)


def test_the_converged_control_learns_and_then_stops():
    settings = SMALL.model_copy(update={"converged_learning_rate": 2e-3, "converged_epochs": 1000})
    published = fit_risk_network(patients(), settings, 0)
    converged = fit_risk_network(patients(), settings, 0, converged=True)
    assert converged.losses[0] == published.losses[0]
    assert converged.losses[-1] < 0.2 * published.losses[-1]
    assert len(converged.losses) < 500


def test_a_fit_owes_nothing_to_earlier_or_simultaneous_fits():
    def encoding(features):
        return fit_risk_network(patients(features), SMALL, 1).encode(patients(features))

    widths = [25, 7, 1, 25]
    serial = [encoding(width) for width in widths]
    np.testing.assert_array_equal(serial[0], serial[-1])
    with ThreadPoolExecutor(2) as pool:
        for threaded, expected in zip(pool.map(encoding, widths), serial, strict=True):
            np.testing.assert_array_equal(threaded, expected)


def test_a_new_width_builds_no_new_graph(monkeypatch):
    fit_risk_network(patients(), SMALL, 0)
    monkeypatch.delattr(risk_network._Trainer, "_loss")
    wider = SMALL.model_copy(update={"bottleneck": 9, "batch_size": 7})
    assert fit_risk_network(patients(41, 33), wider, 0).encode(patients(41, 33)).shape == (33, 9)


def test_the_encoder_survives_pickling_and_treats_patients_separately():
    Z = patients()
    network = fit_risk_network(Z, SMALL, 0)
    np.testing.assert_allclose(pickle.loads(pickle.dumps(network)).encode(Z[4:5]), network.encode(Z)[4:5])


@pytest.mark.parametrize("Z", [np.ones((1, 4)), np.ones((9, 0)), np.full((9, 4), np.nan)])
def test_unusable_input_is_refused(Z):
    with pytest.raises(UserError, match="two or more patients"):
        fit_risk_network(Z, SMALL, 0)
