"""Does each subtyping method's permutation p keep its promise on noise, and notice a planted signal?

Run `python -m benchmarks.noise_subtypes`. Every cohort is simulated.
"""

import sys
from collections.abc import Iterator
from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd

from nbomics.cohort.cohort import Cohort
from nbomics.cohort.simulate import simulate_cohorts, simulate_survival
from nbomics.cohort.simulation_settings import SimulationSettings
from nbomics.core.parallel import parallel_map
from nbomics.evaluation.discovery import QUICK_METHODS, DiscoverySet
from nbomics.evaluation.subtype_evidence import ALPHA
from nbomics.evaluation.subtype_reruns import apparent_p, cross_fit, null_p, permutation_p
from nbomics.subtypes.architecture import PUBLISHED
from nbomics.subtypes.autoencoder import fit_autoencoder
from nbomics.subtypes.chain import Chain, bottleneck_chain
from nbomics.subtypes.dgscore import dgscore_chain, driver_scores
from nbomics.subtypes.discovery import discovery_chain
from nbomics.subtypes.network_settings import AutoencoderSettings, RiskNetworkSettings
from nbomics.subtypes.outcomes import Outcomes
from nbomics.subtypes.settings import DriverSettings, SubtypeSettings
from nbomics.survival.concordance import concordance

NOISE_COHORTS, MOST_FALSE = 100, 12
PLANTED_COHORTS, FEWEST_DETECTED = 10, 7
PATIENTS, GENES, PERMUTATIONS, FOLDS = 80, 100, 20, 5
SUBTYPES = SubtypeSettings(drivers=DriverSettings(extreme_genes=20))
NETWORK = RiskNetworkSettings(
    hidden=32, bottleneck=16, batch_size=80, converged_learning_rate=1e-3, converged_epochs=30
)
P1_NETWORK = AutoencoderSettings(epochs=1000)


def small_cohort(seed: int, signal: float) -> Cohort:
    sizes = {"large_patients": 20, "large_genes": 60, "validation_patients": 20}
    settings = SimulationSettings(
        seed=seed, signal=signal, paired_patients=PATIENTS, paired_genes=GENES, **sizes
    )
    return replace(simulate_cohorts(settings)["sim-paired"], split=None)


def with_drivers(cohort: Cohort, seed: int) -> Cohort:
    """The signal that DGscore looks for: of 20 recurrent gains, two raise ten genes each, and the hazard."""
    rng = np.random.default_rng(seed)
    gained = (rng.random((PATIENTS, GENES)) < 0.2) & (np.arange(GENES) < 20)
    expression = rng.normal(size=gained.shape) + 3 * gained
    expression[:, -20:] += 5 * np.repeat(gained[:, :2], 10, axis=1)
    like = cohort.layers["expression"]
    layers = {"expression": expression, "copy_number": 0.6 * gained}
    return replace(
        cohort,
        layers={name: pd.DataFrame(values, like.index, like.columns) for name, values in layers.items()},
        survival=simulate_survival(2.0 * gained[:, :2].sum(axis=1), like.index, rng),
    )


def chains(seed: int, signal: float) -> Iterator[tuple[Chain, np.ndarray, Outcomes]]:
    cohort = small_cohort(seed, signal)
    data = DiscoverySet.of(cohort)
    X = np.ascontiguousarray(data.X)
    methods = (*QUICK_METHODS, "converged")
    yield partial(discovery_chain, methods=methods, settings=SUBTYPES, network=NETWORK), X, data.outcomes
    units = fit_autoencoder(X, PUBLISHED, P1_NETWORK, seed).encode(X)
    yield partial(bottleneck_chain, settings=SUBTYPES, outcome="os"), units, data.outcomes
    if signal:
        cohort = with_drivers(cohort, seed)
    drivers = driver_scores(cohort.layers["expression"], cohort.layers["copy_number"], None, SUBTYPES.drivers)
    yield (
        partial(dgscore_chain, status=drivers.status),
        drivers.scores[:, None],
        DiscoverySet.of(cohort).outcomes,
    )


def one_cohort(seed: int, signal: float, permutations: int) -> list[dict]:
    rows = []
    for chain, X, outcomes in chains(seed, signal):
        null, held_out = (
            null_p(chain, X, outcomes, permutations, seed),
            cross_fit(chain, X, outcomes, FOLDS, seed),
        )
        for method, fit in chain(X, outcomes, seed).items():
            apparent = apparent_p(fit.labels, outcomes)
            tested = zip(outcomes, apparent, permutation_p(apparent, null[method]), strict=True)
            for (outcome, _, time, event), p, p_shuffled in tested:
                c = concordance(time, event, -held_out[method].labels, strata=held_out[method].folds)
                row = {"found": fit.found, "apparent": p < ALPHA, "permutation": p_shuffled < ALPHA}
                rows.append(
                    {
                        "method": method,
                        "outcome": outcome,
                        **row,
                        "c_above_half": c.low > 0.5,
                        "mean_c": c.value,
                    }
                )
    return rows


def study(cohorts: int, signal: float, permutations: int = PERMUTATIONS, n_jobs: int = -1) -> pd.DataFrame:
    """By method and outcome: how many cohorts gave subtypes or passed each test, and the mean held-out C."""
    results = parallel_map(one_cohort, range(cohorts), signal, permutations, label="Cohorts", n_jobs=n_jobs)
    rows = pd.DataFrame([row for result in results for row in result]).groupby(
        ["method", "outcome"], sort=False
    )
    return rows.sum().assign(mean_c=rows["mean_c"].mean())


def main() -> int:
    noise, planted = study(NOISE_COHORTS, 0), study(PLANTED_COHORTS, 1)
    print(
        f"Simulated cohorts of {PATIENTS} patients x {2 * GENES} features, {PERMUTATIONS} permutations each."
    )
    print(f"Cohorts with subtypes, with each p below {ALPHA}, and with the held-out C's interval above 0.5.")
    print(f"\n{NOISE_COHORTS} cohorts of pure noise (at most {MOST_FALSE} may pass the permutation test)")
    print(noise.round(2).to_string())
    print(f"\n{PLANTED_COHORTS} cohorts with a planted signal (at least {FEWEST_DETECTED} must pass it)")
    print(planted.round(2).to_string())
    holds = noise["permutation"].max() <= MOST_FALSE and planted["permutation"].min() >= FEWEST_DETECTED
    print("\nBoth limits hold." if holds else "\nA limit is broken.")
    return 0 if holds else 1


if __name__ == "__main__":
    sys.exit(main())
