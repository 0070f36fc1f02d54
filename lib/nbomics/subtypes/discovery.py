"""P2's chain: one Cox filter on the features, then each method's way from them to subtypes."""

from collections.abc import Sequence
from dataclasses import dataclass, replace

import numpy as np

from nbomics.subtypes.chain import Encoder, Subtypes, cox_filter, fit_subtypes, name_by_survival, no_subtypes
from nbomics.subtypes.icluster import icluster_projection
from nbomics.subtypes.kmeans import kmeans, squared_distances
from nbomics.subtypes.network_settings import RiskNetworkSettings
from nbomics.subtypes.outcomes import Outcomes
from nbomics.subtypes.pca import principal_axes
from nbomics.subtypes.risk_network import fit_risk_network
from nbomics.subtypes.settings import SubtypeSettings

MIN_PATIENTS = 10
TOO_FEW = f"fewer than {MIN_PATIENTS} patients"
NO_FEATURE = "no feature passed the Cox filter"


@dataclass(frozen=True)
class Projection:
    axes: np.ndarray

    def encode(self, Z: np.ndarray) -> np.ndarray:
        return Z @ self.axes


@dataclass(frozen=True)
class FeatureEncoder:
    """A model of the filtered features, with the training patients' centre and scale."""

    features: np.ndarray
    mean: np.ndarray
    scale: np.ndarray
    model: Encoder

    def encode(self, X: np.ndarray) -> np.ndarray:
        return self.model.encode((X[:, self.features] - self.mean) / self.scale)


def discovery_chain(
    X: np.ndarray,
    outcomes: Outcomes,
    seed: int,
    *,
    methods: Sequence[str],
    settings: SubtypeSettings,
    network: RiskNetworkSettings,
) -> dict[str, Subtypes]:
    """Subtypes by each of `methods`: autoencoder, untrained, converged, pca or icluster."""
    features = cox_filter(X, outcomes, settings.feature_p)
    if len(X) < MIN_PATIENTS or not len(features):
        return dict.fromkeys(methods, no_subtypes(TOO_FEW if len(X) < MIN_PATIENTS else NO_FEATURE, len(X)))
    filtered = X[:, features]
    mean, deviation = filtered.mean(axis=0), filtered.std(axis=0, ddof=1)
    fits = {}
    for method in methods:
        scale = np.ones_like(deviation) if method == "icluster" else deviation
        Z = (filtered - mean) / scale
        model = _fit_model(method, Z, settings, network, seed)
        units = model.encode(Z)
        if method == "icluster":
            clusters = kmeans(squared_distances(units, units), settings.icluster_k, settings.starts, seed)
            fit = name_by_survival(units, clusters, outcomes)
        else:
            fit = fit_subtypes(units, outcomes, settings, seed)
        fits[method] = replace(fit, encoder=FeatureEncoder(features, mean, scale, model))
    return fits


def _fit_model(
    method: str, Z: np.ndarray, settings: SubtypeSettings, network: RiskNetworkSettings, seed: int
) -> Encoder:
    match method:
        case "autoencoder" | "autoencoder_clean":
            return fit_risk_network(Z, network, seed)
        case "untrained":
            return fit_risk_network(Z, network, seed, epochs=0)
        case "converged":
            return fit_risk_network(Z, network, seed, converged=True)
        case "pca":
            return Projection(principal_axes(Z, settings.components)[1])
        case "icluster":
            return Projection(icluster_projection(Z, settings.icluster_k, settings.icluster_lambda))
    raise ValueError(f"unknown subtyping method {method!r}")
