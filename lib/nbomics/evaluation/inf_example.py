"""One INF run, picked to be retraced step by step, and the tables that its two figures are drawn from."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from nbomics.classification.settings import DapSettings
from nbomics.cohort.cohort import Cohort
from nbomics.evaluation.delta_mcc import RUN_COLUMNS
from nbomics.evaluation.integration import layer_pairs
from nbomics.evaluation.nesting import Problem, make_problem
from nbomics.evaluation.performance import stack
from nbomics.fusion.inf import varying_layers
from nbomics.fusion.settings import FusionSettings

_BINS = 60
_RANKS = 200


@dataclass(frozen=True)
class Example:
    key: dict[str, str]
    problem: Problem
    layers: dict[str, pd.DataFrame]
    """Training patients x the features that vary among them."""
    k: int
    alpha: float

    def rows(self, table: pd.DataFrame) -> pd.DataFrame:
        """The rows of a saved table that belong to this run."""
        key = {name: value for name, value in self.key.items() if name in table}
        return table[(table[list(key)] == list(key.values())).all(axis=1)]


class Fusion(NamedTuple):
    """Each layer's network and the fused one, patients x patients, and the fused network's clusters."""

    networks: list[np.ndarray]
    fused: np.ndarray
    clusters: np.ndarray


def worked_examples(cohorts: Sequence[Cohort], integration: pd.DataFrame, dap: DapSettings) -> list[Example]:
    """The first run in which INF gave a model, else the first that rSNF did, else none. No score is read."""
    fitted = integration[integration.n_features.notna()]
    candidates = [row for method in ("inf", "rsnf") for _, row in fitted[fitted.method == method].iterrows()]
    if not candidates:
        return []
    row = candidates[0]
    cohort = next(cohort for cohort in cohorts if cohort.name == row.cohort)
    pair = next(pair for pair in layer_pairs(cohort) if "+".join(pair) == row.layers)
    problem = make_problem(cohort, row.endpoint, pair)
    layers = {
        name: layer
        for name in pair
        for layer in varying_layers([cohort.matrix([name])], problem.train.index, dap)
    }
    return [Example(row[RUN_COLUMNS].to_dict(), problem, layers, int(row.k), float(row.alpha))]


def network_table(examples: Sequence[Example], fusions: Sequence[Fusion]) -> pd.DataFrame:
    """The networks as small images: mean similarity between bins of patients sorted by fused cluster."""
    tables = []
    for example, (networks, fused, clusters) in zip(examples, fusions, strict=True):
        bins = np.array_split(np.argsort(clusters, kind="stable"), min(_BINS, len(clusters)))
        members = np.array([np.isin(np.arange(len(clusters)), patients) for patients in bins], dtype=float)
        row, column = np.indices((len(bins), len(bins))).reshape(2, -1)
        cluster = np.array([clusters[patients[0]] + 1 for patients in bins])[row]
        others = 1 - np.eye(len(clusters))
        pairs = np.maximum(members @ others @ members.T, 1)
        for panel, (name, network) in enumerate(
            zip([*example.layers, "fused"], [*networks, fused], strict=True)
        ):
            similarity = (members @ (network * others) @ members.T / pairs).ravel()
            cells = {"row": row, "column": column, "cluster": cluster, "similarity": similarity}
            tables.append(
                pd.DataFrame({"cohort": example.problem.cohort, "panel": panel, "network": name, **cells})
            )
    return stack(tables, ["cohort", "panel", "network", "row", "column", "cluster", "similarity"])


def score_table(examples: Sequence[Example], rankings: Sequence[pd.Series]) -> pd.DataFrame:
    """Each layer's rSNF scores, from its best feature to its worst, at evenly spaced percentiles."""
    percent = np.linspace(0, 100, _RANKS + 1)
    tables = [
        pd.DataFrame(
            {"cohort": example.problem.cohort, "layer": name, "percent": percent}
            | {"nmi": np.percentile(ranking[layer.columns], 100 - percent)}
        )
        for example, ranking in zip(examples, rankings, strict=True)
        for name, layer in example.layers.items()
    ]
    return stack(tables, ["cohort", "layer", "percent", "nmi"])


def tuning_surface(examples: Sequence[Example], tuning: pd.DataFrame) -> pd.DataFrame:
    return stack([example.rows(tuning) for example in examples], list(tuning.columns))


def workflow_table(
    examples: Sequence[Example],
    fusions: Sequence[Fusion],
    shared: Sequence[pd.Index],
    integration: pd.DataFrame,
    dap: DapSettings,
    fusion: FusionSettings,
) -> pd.DataFrame:
    """The example's rows of `integration`, with the counts and parameters that the diagram prints."""
    tables = []
    for example, (_, _, clusters), features in zip(examples, fusions, shared, strict=True):
        facts: dict[str, object] = {
            "clusters": len(set(clusters)),
            "folds": dap.folds,
            "repeats": dap.repeats,
        }
        facts |= {"rounds": fusion.rounds, "shared": len(features)}
        for side, name in zip("ab", example.problem.layers, strict=True):
            facts[f"layer_{side}"] = name
            facts[f"features_{side}"] = example.layers[name].shape[1] if name in example.layers else 0
        tables.append(example.rows(integration).assign(**facts))
    return pd.concat(tables) if tables else integration.iloc[:0]
