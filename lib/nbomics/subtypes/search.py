"""The search for the autoencoder that best reconstructs training patients whom it has not seen."""

import math
from dataclasses import asdict
from itertools import product

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike

from nbomics.core.folds import stratified_folds
from nbomics.core.parallel import parallel_map
from nbomics.core.seeds import derive_seed
from nbomics.subtypes.architecture import PUBLISHED, Architecture
from nbomics.subtypes.autoencoder import fit_autoencoder
from nbomics.subtypes.network_settings import AutoencoderSettings, SearchSettings
from nbomics.subtypes.reconstruction import Reconstruction, mean_profile_error, network_error


def candidates(search: SearchSettings) -> list[Architecture]:
    grid = product(search.depths, search.activations, search.activations, search.scalings, search.penalties)
    return list(dict.fromkeys(Architecture(*choices) for choices in grid))


def schedule(search: SearchSettings) -> list[int]:
    """The epochs of each round."""
    rounds = search.rounds if search.strategy == "halving" else 1
    return sorted({math.ceil(search.epochs / search.reduction**step) for step in range(rounds)})


def search_architectures(
    X: ArrayLike, search: SearchSettings, settings: AutoencoderSettings, seed: int
) -> pd.DataFrame:
    """One row for each candidate in each round that it reached, best first within a round.

    `X` holds the unscaled training patients. The published architecture, if it is in the grid, runs
    in every round, so that it can be compared with the winner; `carried` says that it needed the favour.
    """
    fitted, held_out = _search_data(np.asarray(X, dtype=float), search, seed)
    yardstick = mean_profile_error(fitted, held_out)
    grid = contenders = candidates(search)
    rounds = []
    for number, epochs in enumerate(schedule(search), start=1):
        carried = [PUBLISHED] if PUBLISHED in grid and PUBLISHED not in contenders else []
        field = [*contenders, *carried]
        budget = settings.model_copy(update={"epochs": epochs})
        label = f"Architecture search, round {number}"
        errors = parallel_map(_held_out_error, field, fitted, held_out, budget, seed, label=label, cache=True)
        table = pd.DataFrame(
            {
                "round": number,
                "epochs": epochs,
                **asdict(architecture),
                "bottleneck": architecture.widths(fitted.shape[1], settings)[architecture.depth],
                "published": architecture == PUBLISHED,
                "carried": architecture in carried,
                **error._asdict(),
            }
            for architecture, error in zip(field, errors, strict=True)
        ).sort_values("mse", kind="stable")
        rounds.append(table.assign(rank=range(1, len(table) + 1)))
        contenders = _survivors([field[row] for row in table.index], contenders, search)
    result = pd.concat(rounds, ignore_index=True)
    return result.assign(
        winner=(result["round"] == len(rounds)) & (result["rank"] == 1),
        mse_mean_profile=yardstick.mse,
        cosine_mean_profile=yardstick.cosine,
        features=fitted.shape[1],
        held_out_patients=len(held_out),
    )


def _survivors(
    ranked: list[Architecture], contenders: list[Architecture], search: SearchSettings
) -> list[Architecture]:
    """The best of each scaling. An untrained network's output is near 0, which gives -1..1 a head start."""
    survivors = []
    for scaling in dict.fromkeys(search.scalings):
        places = math.ceil(sum(each.scaling == scaling for each in contenders) / search.reduction)
        survivors += [each for each in ranked if each.scaling == scaling][:places]
    return survivors


def _search_data(X: np.ndarray, search: SearchSettings, seed: int) -> tuple[np.ndarray, np.ndarray]:
    sample = np.random.default_rng(derive_seed(seed, "search features")).permutation(X.shape[1])
    X = X[:, np.sort(sample[: search.features])]
    fold = stratified_folds(np.zeros(len(X)), search.held_out_folds, 1, derive_seed(seed, "search patients"))[
        0
    ]
    return X[fold.train], X[fold.test]


def _held_out_error(
    architecture: Architecture,
    fitted: np.ndarray,
    held_out: np.ndarray,
    settings: AutoencoderSettings,
    seed: int,
) -> Reconstruction:
    return network_error(fit_autoencoder(fitted, architecture, settings, seed), held_out)
