"""Do the classifiers' estimates stay at zero on pure noise, and rise with a planted signal?

Run `python -m benchmarks.noise_classification`. Every cohort is simulated.
"""

import sys

import numpy as np
import pandas as pd

from nbomics.classification.settings import DapSettings, NestedSettings
from nbomics.cohort.cohort import Cohort, LayerInfo
from nbomics.core.parallel import parallel_map
from nbomics.evaluation.integration import integrate
from nbomics.evaluation.integration_tables import integration_table
from nbomics.evaluation.single_datasets import performance_table, run_single_datasets
from nbomics.fusion.settings import FusionSettings

PATIENTS, FEATURES, PLANTED = 60, 150, 15
DAP = DapSettings(folds=3, repeats=2, trees=50, c_splits=2, bootstraps=20)
NESTED = NestedSettings(folds=3, inner_repeats=1)
FUSION = FusionSettings(k=(10, 20), alpha=(0.5,), nested_k=(10, 20), nested_alpha=(0.5,), tuning_repeats=1)
TOLERANCE, INFLATED, DETECTED = 0.04, 0.2, 0.4


def small_cohort(seed: int, shift: float = 0.0) -> Cohort:
    """Two layers of noise; in each, the positive patients' first few features are raised by `shift` SDs."""
    rng = np.random.default_rng(seed)
    patients = pd.Index([f"P{number:03}" for number in range(PATIENTS)], name="patient")
    labels = pd.Series(rng.permutation(PATIENTS) % 2, patients)
    signal = shift * np.outer(labels, np.arange(FEATURES) < PLANTED)
    features = [f"f{number:03}" for number in range(FEATURES)]
    layers = {name: pd.DataFrame(rng.normal(size=signal.shape) + signal, patients, features) for name in "ab"}
    nothing, info = pd.DataFrame(index=patients), dict.fromkeys(layers, LayerInfo())
    return Cohort(f"cohort-{seed}", nothing, layers, info, nothing, {"outcome": labels}, simulated=True)


def estimates(seed: int, shift: float) -> pd.DataFrame:
    cohort = small_cohort(seed, shift)
    single = performance_table(run_single_datasets(cohort, DAP, NESTED, seed))
    together = integration_table(integrate(cohort, DAP, NESTED, FUSION, seed))
    return pd.concat([single, together])[
        ["cohort", "method", "classifier", "ranking", "mcc_nested", "mcc_cv"]
    ]


def study(cohorts: int, shift: float, n_jobs: int = 1) -> pd.DataFrame:
    """Each cohort's mean estimates, by method and classifier setting."""
    label = "Planted signal" if shift else "Pure noise"
    rows = pd.concat(parallel_map(estimates, range(cohorts), shift, label=label, n_jobs=n_jobs))
    return rows.groupby(["method", "classifier", "ranking", "cohort"], sort=False).mean()


def by_method(results: pd.DataFrame) -> pd.DataFrame:
    """Means over cohorts. A cohort's four settings share patients, so they count once in the error."""
    cohorts = results.groupby(["method", "cohort"], sort=False).mean().groupby("method", sort=False)
    return cohorts.mean().assign(nested_standard_error=cohorts.mcc_nested.sem())


def main() -> int:
    noise, signal = study(100, 0.0, n_jobs=-1), study(10, 1.0, n_jobs=-1)
    by_setting = noise.groupby(["method", "classifier", "ranking"], sort=False).mean()
    print(f"Simulated cohorts of {PATIENTS} patients and two layers of {FEATURES} features.")
    for title, table in [
        ("100 cohorts of pure noise", by_method(noise)),
        ("The same, by classifier setting", by_setting),
        (f"10 cohorts with {PLANTED} features a layer shifted by 1 SD", by_method(signal)),
    ]:
        print(f"\n{title}\n{table.round(3)}")
    checks = {
        f"every method's mean mcc_nested on noise is within {TOLERANCE} of zero": (
            by_method(noise).mcc_nested.abs().max() <= TOLERANCE
        ),
        f"INF's mean mcc_cv on noise is above {INFLATED}": by_method(noise).mcc_cv["inf"] > INFLATED,
        f"every method's mean mcc_nested with signal is above {DETECTED}": (
            by_method(signal).mcc_nested.min() > DETECTED
        ),
    }
    print("", *(f"{'pass' if passed else 'FAIL'}: {claim}" for claim, passed in checks.items()), sep="\n")
    return int(not all(checks.values()))


if __name__ == "__main__":
    sys.exit(main())
