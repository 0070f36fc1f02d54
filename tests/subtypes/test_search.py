import numpy as np
import pandas as pd
import pytest

from benchmarks.autoencoder import simulated
from nbomics.core.parallel import Workers, use_workers
from nbomics.subtypes import search as module
from nbomics.subtypes.architecture import PUBLISHED
from nbomics.subtypes.network_settings import AutoencoderSettings, SearchSettings
from nbomics.subtypes.search import candidates, schedule, search_architectures

NETWORK = AutoencoderSettings(min_bottleneck=6, precision="float64")
SMALL = SearchSettings(
    depths=(2,), activations=("softsign", "relu"), penalties=(0, 0.1), epochs=90, rounds=3, features=40
)
CHOICES = ["depth", "hidden_activation", "output_activation", "scaling", "penalty"]
X = simulated(30, 70)


@pytest.fixture(scope="module")
def halving():
    return search_architectures(X, SMALL, NETWORK, 0)


def test_the_default_grid_is_the_papers():
    grid = candidates(SearchSettings())
    assert len(grid) == 3 * 3 * 3 * 2 * 7 and PUBLISHED in grid
    assert schedule(SearchSettings()) == [93, 278, 834, 2500]
    assert schedule(SearchSettings(strategy="exhaustive")) == [2500]
    assert schedule(SearchSettings(epochs=2)) == [1, 2]


def test_each_round_keeps_the_best_of_each_scaling_and_the_published_network(halving):
    assert halving[~halving["carried"]].groupby("epochs").size().to_dict() == {10: 16, 30: 6, 90: 2}
    assert halving.groupby("round")["published"].sum().eq(1).all()
    best = halving[halving["round"] == 1].sort_values("mse", kind="stable").groupby("scaling").head(3)
    kept = halving[(halving["round"] == 2) & ~halving["carried"]]
    assert set(map(tuple, best[CHOICES].values)) == set(map(tuple, kept[CHOICES].values))


def test_the_winner_is_the_best_of_the_last_round_and_scores_as_in_the_exhaustive_grid(halving):
    (winner,) = halving[halving["winner"]].itertuples()
    assert winner.mse == halving.loc[halving["epochs"] == 90, "mse"].min()
    grid = search_architectures(X, SMALL.model_copy(update={"strategy": "exhaustive"}), NETWORK, 0)
    assert len(grid) == 16 and grid["epochs"].eq(90).all()
    assert grid.set_index(CHOICES)["mse"][tuple(getattr(winner, name) for name in CHOICES)] == winner.mse


def test_candidates_are_scored_on_patients_they_were_not_trained_on(monkeypatch):
    seen = {}
    fit, score = module.fit_autoencoder, module.network_error
    monkeypatch.setattr(
        module, "fit_autoencoder", lambda data, *rest: fit(seen.setdefault("fit", data), *rest)
    )
    monkeypatch.setattr(module, "network_error", lambda net, data: score(net, seen.setdefault("score", data)))
    search_architectures(X, SMALL.model_copy(update={"epochs": 1}), NETWORK, 0)
    assert (seen["fit"].shape, seen["score"].shape) == ((24, 40), (6, 40))
    assert not np.isin(seen["score"], seen["fit"]).any()


def test_the_table_is_the_same_on_two_workers(halving):
    use_workers(Workers(n_jobs=2))
    pd.testing.assert_frame_equal(search_architectures(X, SMALL, NETWORK, 0), halving, check_exact=True)
