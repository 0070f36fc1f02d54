"""A simulated genome, and tumours whose copy number, expression and survival follow one latent risk."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from nbomics.cohort.simulate import simulate_survival

_CHROMOSOME_MB = (
    249,
    243,
    198,
    191,
    180,
    171,
    159,
    146,
    141,
    135,
    135,
    133,
    115,
    107,
    102,
    90,
    81,
    78,
    59,
    63,
    48,
    51,
)
BOUNDS = np.concatenate([[0], np.cumsum(_CHROMOSOME_MB)]) * 1_000_000
"""A site is a position on the autosomes laid end to end; chromosome c spans BOUNDS[c - 1]:BOUNDS[c]."""
AMPLICON = BOUNDS[1] + np.array([15_700_000, 16_400_000])
AMPLIFIED_GENE = "MYCN"
GENE_LENGTH = 20_000
_RISK_ARMS = {(BOUNDS[0], 40_000_000): -0.5, (BOUNDS[16] + 35_000_000, BOUNDS[17]): 0.45}


def coordinates(sites: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Chromosome numbers and positions."""
    chromosomes = np.searchsorted(BOUNDS, sites, side="right")
    return chromosomes, sites - BOUNDS[chromosomes - 1]


def random_sites(count: int, rng: np.random.Generator) -> np.ndarray:
    """Sites that leave room for a gene before the end of their chromosome."""
    chromosomes = rng.choice(len(_CHROMOSOME_MB), count, p=np.diff(BOUNDS) / BOUNDS[-1])
    return rng.integers(BOUNDS[chromosomes] + 1, BOUNDS[chromosomes + 1] - GENE_LENGTH)


def simulate_genes(count: int, rng: np.random.Generator) -> pd.DataFrame:
    """By name: `site`, mean `level`, `effect` of the risk, and co-expression `module`."""
    genes = pd.DataFrame(
        {
            "site": random_sites(count, rng),
            "level": rng.normal(9, 1.5, count),
            "effect": (rng.random(count) < 0.25) * rng.normal(0, 0.6, count),
            "module": rng.integers(20, size=count),
        },
        [AMPLIFIED_GENE, *(f"SIM{number:05}" for number in range(1, count))],
    )
    genes.loc[AMPLIFIED_GENE, ["site", "effect"]] = [int(AMPLICON.mean()), 0]
    return genes


@dataclass(frozen=True)
class Profile:
    """Segment i spans the sites `bounds[i]:bounds[i + 1]`."""

    bounds: np.ndarray
    values: np.ndarray

    def at(self, sites: np.ndarray) -> np.ndarray:
        return self.values[np.searchsorted(self.bounds, sites, side="right") - 1]


@dataclass(frozen=True)
class Tumours:
    patients: pd.DataFrame
    """By id: `risk`, `age_days`, `amplified`, `stage_4`, and `_days` and `_event` for `os` and `efs`."""
    profiles: dict[str, Profile]

    def expression(self, genes: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
        """Genes x patients, log2, before any platform's noise."""
        values = rng.standard_normal((len(genes), len(self.patients)), np.float32) * 0.7
        values += rng.normal(0, 0.4, (20, len(self.patients)))[genes["module"]]
        values += np.outer(genes["effect"], self.patients["risk"]) + genes[["level"]].to_numpy()
        values += np.array([profile.at(genes["site"].to_numpy()) for profile in self.profiles.values()]).T
        return pd.DataFrame(values, genes.index, self.patients.index)

    def segments(self, rng: np.random.Generator) -> pd.DataFrame:
        """As a laboratory would report them: about 95 a tumour, each with a little noise."""
        tables = []
        for patient, profile in self.profiles.items():
            bounds = np.union1d(profile.bounds, random_sites(60, rng))
            chromosome, start = coordinates(bounds[:-1])
            value = profile.at(bounds[:-1]) + rng.normal(0, 0.04, len(start))
            columns = {"chromosome": chromosome, "start": start, "end": start + np.diff(bounds)}
            tables.append(pd.DataFrame({"patient": patient, **columns, "value": value.round(4)}))
        return pd.concat(tables, ignore_index=True)


def simulate_tumours(ids: list[str], rng: np.random.Generator) -> Tumours:
    risk = rng.normal(size=len(ids))
    patients = pd.DataFrame(
        {
            "risk": risk,
            "age_days": np.exp(rng.normal(6.3 + 0.4 * risk, 0.8)).astype(int),
            "amplified": rng.random(len(ids)) < expit(risk - 1.5),
            "stage_4": rng.random(len(ids)) < expit(risk),
        },
        ids,
    )
    for outcome, table in simulate_survival(1.1 * risk - 0.4, patients.index, rng).items():
        patients[f"{outcome}_days"], patients[f"{outcome}_event"] = table["time"].astype(int), table["event"]
    return Tumours(
        patients, {row.Index: _profile(row.risk, row.amplified, rng) for row in patients.itertuples()}
    )


def _profile(risk: float, amplified: bool, rng: np.random.Generator) -> Profile:
    bounds = np.union1d(BOUNDS, random_sites(8, rng))
    background = Profile(bounds, rng.choice([-0.5, 0, 0.45], len(bounds) - 1, p=[0.1, 0.7, 0.2]))
    changes = {arm: change for arm, change in _RISK_ARMS.items() if rng.random() < expit(1.5 * risk)}
    if amplified:
        changes[tuple(AMPLICON)] = rng.uniform(3, 5)
    bounds = np.union1d(bounds, np.array(list(changes), int))
    values = background.at(bounds[:-1])
    for (start, end), change in changes.items():
        values[(bounds[:-1] >= start) & (bounds[:-1] < end)] = change
    return Profile(bounds, values)
