"""P1's autoencoder on a cohort: its input, the tables that describe it, and what its bottleneck predicts."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import asdict, dataclass
from typing import Any, Self

import numpy as np
import pandas as pd

from nbomics.classification.metrics import interval, mcc_draws
from nbomics.classification.settings import DapSettings, NestedSettings
from nbomics.classification.variance import near_zero_variance
from nbomics.cohort.cohort import Cohort
from nbomics.core.errors import UserError
from nbomics.core.parallel import parallel_map
from nbomics.core.seeds import derive_seed
from nbomics.evaluation.nesting import OK, Fit, Part, Problem, fit_part, make_problem
from nbomics.evaluation.performance import PERFORMANCE_COLUMNS, performance_row, prediction_rows
from nbomics.subtypes.architecture import Autoencoder
from nbomics.subtypes.network_settings import MIN_PATIENTS
from nbomics.subtypes.reconstruction import Reconstruction, mean_profile_error, network_error

LOSS_POINTS = 200
_CHANGE_COLUMNS = [f"change_{part}{end}" for part in ("test", "nested") for end in ("", "_low", "_high")]


@dataclass(frozen=True)
class NetworkInput:
    """All layers side by side, without the features that hardly vary among the training patients."""

    cohort: Cohort
    train: pd.DataFrame
    test: pd.DataFrame

    @classmethod
    def of(cls, cohort: Cohort, dap: DapSettings) -> Self:
        layers = list(cohort.layers)
        train, test = (cohort.matrix(layers, cohort.patients(layers, part)) for part in ("train", "test"))
        varied = ~near_zero_variance(train, dap)
        if not varied.any():
            raise UserError(f"No feature of {cohort.name} varies among the patients who have every layer.")
        return cls(cohort, train.loc[:, varied], test.loc[:, varied])


def has_enough_patients(cohort: Cohort) -> bool:
    return len(cohort.patients(cohort.layers, "train")) >= MIN_PATIENTS


def layer_table(network: Autoencoder) -> pd.DataFrame:
    sides = ["hidden"] * (network.architecture.depth - 1)
    return pd.DataFrame(
        {
            "layer": ["input", *sides, "bottleneck", *sides, "output"],
            "units": [len(network.kernels[0]), *map(len, network.biases)],
            "activation": ["none", *network.architecture.activations],
        }
    )


def loss_table(network: Autoencoder) -> pd.DataFrame:
    """The loss at the start of epochs that are evenly spaced on a log scale."""
    epochs = np.unique(np.geomspace(1, len(network.losses), LOSS_POINTS).round().astype(int))
    return pd.DataFrame({"epoch": epochs, "loss": network.losses[epochs - 1]})


def summary_table(data: NetworkInput, network: Autoencoder) -> pd.DataFrame:
    """One row: the network, its share of outputs stuck at 0, and its errors beside the mean profile's."""
    row: dict[str, Any] = {
        "layers": "+".join(data.cohort.layers),
        "n_train": len(data.train),
        "n_test": len(data.test),
        "features": data.train.shape[1],
        "bottleneck": len(network.biases[network.architecture.depth - 1]),
        "epochs": len(network.losses),
        **asdict(network.architecture),
        "dead_outputs": float((network.reconstruct(data.train) == 0).all(axis=0).mean()),
    }
    for part, X in {"train": data.train, "test": data.test}.items():
        ours = yardstick = Reconstruction(np.nan, np.nan)
        if len(X):
            ours, yardstick = network_error(network, X), mean_profile_error(data.train, X)
        row |= {f"{name}_{part}": value for name, value in ours._asdict().items()}
        row |= {f"{name}_{part}_mean_profile": value for name, value in yardstick._asdict().items()}
    return pd.DataFrame([row])


def encode_patients(data: NetworkInput, network: Autoencoder) -> pd.DataFrame:
    """Training and test patients x bottleneck units."""
    X = pd.concat([data.train, data.test]).sort_index().rename_axis("patient")
    return pd.DataFrame(network.encode(X), X.index).rename(columns=lambda unit: f"unit_{unit + 1:03}")


def unit_table(encodings: Mapping[str, pd.DataFrame]) -> pd.DataFrame:
    """Every cohort's encoding; a narrower bottleneck leaves its last columns empty."""
    return pd.concat(encodings, names=["cohort"]).reset_index()


def saved_units(table: pd.DataFrame, cohort: Cohort) -> pd.DataFrame:
    """One cohort's patients x units, from `unit_table`."""
    return table[table["cohort"] == cohort.name].set_index("patient").filter(like="unit_").dropna(axis=1)


def fit_svms(parts: Sequence[Part], X: pd.DataFrame) -> list[Fit]:
    """The DAP with a linear SVM, once for each part."""
    fits = parallel_map(fit_part, parts, X, "lsvm", ["native"], label="Linear SVMs", cache=True, threads=True)
    return [fit for (fit,) in fits]


def compare_inputs(
    cohort: Cohort, units: pd.DataFrame, dap: DapSettings, nested: NestedSettings, seed: int
) -> pd.DataFrame:
    """P1's Table 3: each endpoint from the features and from the units, on the same folds."""
    inputs = {"features": cohort.matrix(cohort.layers), "bottleneck": units}
    problems = [make_problem(cohort, endpoint, cohort.layers) for endpoint in cohort.endpoints]
    rows = [row for problem in problems for row in _compare(problem, inputs, dap, nested, seed)]
    return pd.DataFrame(rows, columns=[*PERFORMANCE_COLUMNS, *_CHANGE_COLUMNS]).drop(columns="cohort")


def _compare(
    problem: Problem, inputs: Mapping[str, pd.DataFrame], dap: DapSettings, nested: NestedSettings, seed: int
) -> list[dict[str, Any]]:
    status = problem.status(dap, nested)
    if status != OK:
        return [performance_row(problem, [], [], method, "lsvm", "native", status) for method in inputs]
    parts = problem.parts(dap, nested, seed)
    fits = {method: fit_svms(parts, X) for method, X in inputs.items()}
    before, after = (performance_row(problem, parts, fits[name], name, "lsvm", "native") for name in inputs)
    old, new = (prediction_rows(problem, fits[name], name, "lsvm", "native") for name in inputs)
    for part, low, high in _paired_intervals(old, new, dap.bootstraps, derive_seed(seed, "patients")):
        change = after[f"mcc_{part}"] - before[f"mcc_{part}"]
        after |= {f"change_{part}": change, f"change_{part}_low": low, f"change_{part}_high": high}
    return [before, after]


def _paired_intervals(
    before: pd.DataFrame, after: pd.DataFrame, draws: int, seed: int
) -> Iterator[tuple[str, float, float]]:
    pairs = before.merge(after, on=["part", "patient", "label"], suffixes=("_before", "_after"))
    for part, rows in pairs.groupby("part"):
        old, new = (
            mcc_draws(rows["label"], rows[f"predicted_{s}"], draws, seed) for s in ("before", "after")
        )
        yield (part, *interval(new - old))
