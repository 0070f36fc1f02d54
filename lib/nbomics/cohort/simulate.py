"""Seeded cohorts with the structure of the papers' data, and a planted truth to recover.

`sim-large` has a continuous risk that two expression platforms both measure. `sim-paired` has two subtypes
that differ in survival, expression and copy number. In both, the covariates carry a part of the risk.
"""

from dataclasses import dataclass, replace

import numpy as np
import pandas as pd
from scipy.special import expit

from nbomics.cohort.cohort import DAYS_PER_YEAR, Cohort, LayerInfo
from nbomics.cohort.simulation_settings import SimulationSettings
from nbomics.core.seeds import derive_seed

CHROMOSOMES = 12
MARKER = "amplified"
PLANTED_SET = "PLANTED_PROGRAMME"


@dataclass(frozen=True)
class PlantedTruth:
    subtypes: pd.Series
    """G1 (worse survival) or G2 for each patient of `sim-paired` and of its validation cohorts."""
    up_genes: list[str]
    """Expressed more in G1. They make up most of the planted gene set."""
    down_genes: list[str]
    copy_number_genes: list[str]
    """The genes of the two chromosome arms whose copy number differs between the subtypes."""
    amplicon_genes: list[str]
    gene_set: str
    risk_genes: list[str]
    """The genes of `sim-large` that follow its risk."""


def simulate_cohorts(settings: SimulationSettings) -> dict[str, Cohort]:
    """`sim-large`, and `sim-paired` with `sim-cn-only` and `sim-shifted` as its validation cohorts."""
    truth = planted_truth(settings)
    paired = _subtyped_cohort("sim-paired", settings, truth)
    copy_number_only = _subtyped_cohort("sim-cn-only", settings, truth).select(
        layers={"copy_number": "copy_number"}
    )
    shifted = _on_other_platform(_subtyped_cohort("sim-shifted", settings, truth), settings)
    paired = replace(
        paired,
        gene_sets=_gene_sets(settings, truth),
        validation={cohort.name: replace(cohort, split=None) for cohort in (copy_number_only, shifted)},
    )
    return {"sim-large": _large_cohort(settings, truth), "sim-paired": paired}


def planted_truth(settings: SimulationSettings) -> PlantedTruth:
    rng = _generator(settings, "truth")
    genes = _numbered("GENE", settings.paired_genes)
    chromosomes = np.array_split(genes.to_numpy(), CHROMOSOMES)
    arms = [*chromosomes[0][: len(chromosomes[0]) // 2], *chromosomes[-1][len(chromosomes[-1]) // 2 :]]
    amplicon = list(chromosomes[1][1:4])
    shuffled = rng.permutation(genes.difference([*arms, *amplicon]))
    up, down = settings.paired_genes // 10, settings.paired_genes // 15
    subtypes = [
        pd.Series(np.where(rng.permutation(len(ids)) < 0.45 * len(ids), "G1", "G2"), ids)
        for ids in _subtyped_patients(settings).values()
    ]
    risk_genes = rng.choice(_numbered("GENE", settings.large_genes), settings.large_genes // 10, False)
    return PlantedTruth(
        subtypes=pd.concat(subtypes),
        up_genes=sorted(shuffled[:up]),
        down_genes=sorted(shuffled[up : up + down]),
        copy_number_genes=arms,
        amplicon_genes=amplicon,
        gene_set=PLANTED_SET,
        risk_genes=sorted(risk_genes),
    )


def _generator(settings: SimulationSettings, *names: str) -> np.random.Generator:
    return np.random.default_rng(derive_seed(settings.seed, *names))


def _numbered(prefix: str, count: int) -> pd.Index:
    width = max(3, len(str(count)))
    return pd.Index([f"{prefix}{number:0{width}d}" for number in range(1, count + 1)])


def _subtyped_patients(settings: SimulationSettings) -> dict[str, pd.Index]:
    return {
        "sim-paired": _numbered("SIMP", settings.paired_patients).rename("patient"),
        "sim-cn-only": _numbered("SIMC", settings.validation_patients).rename("patient"),
        "sim-shifted": _numbered("SIMS", settings.validation_patients).rename("patient"),
    }


def _covariates(risk: np.ndarray, patients: pd.Index, rng: np.random.Generator) -> pd.DataFrame:
    log_odds = {"older": 0.2 + 0.8 * risk, MARKER: -1.0 + 0.9 * risk, "advanced_stage": 0.1 + 0.8 * risk}
    drawn = {name: rng.random(len(risk)) < expit(odds) for name, odds in log_odds.items()}
    return pd.DataFrame(drawn, patients, dtype=float)


def simulate_survival(
    log_hazard: np.ndarray, patients: pd.Index, rng: np.random.Generator
) -> dict[str, pd.DataFrame]:
    """Proportional hazards for death, an earlier or lone relapse, and 3 to 10 years of follow-up."""
    count = len(patients)
    death = 9 * rng.weibull(1.3, count) * np.exp(-log_hazard / 1.3)
    lone_relapse = 40 * rng.weibull(1.3, count) * np.exp(-log_hazard / 1.3)
    first_event = np.minimum(death * rng.uniform(0.5, 1, count), lone_relapse)
    follow_up = rng.uniform(3, 10, count)
    return {
        outcome: pd.DataFrame(
            {"time": np.ceil(np.minimum(years, follow_up) * DAYS_PER_YEAR), "event": years <= follow_up},
            patients,
        )
        for outcome, years in (("os", death), ("efs", first_event))
    }


def _background(
    patients: int, genes: int, structure: np.random.Generator, rng: np.random.Generator
) -> np.ndarray:
    """Unit-variance expression with a few co-expressed modules that say nothing of the outcome."""
    modules = structure.integers(8, size=genes)
    return 0.45 * rng.normal(size=(patients, 8))[:, modules] + 0.89 * rng.normal(size=(patients, genes))


def _cohort(
    name: str,
    layers: dict[str, pd.DataFrame],
    covariates: pd.DataFrame,
    survival: dict[str, pd.DataFrame],
    rng: np.random.Generator,
) -> Cohort:
    patients = covariates.index
    outcome = survival["os"]["event"].to_numpy(int) + survival["efs"]["event"].to_numpy(int)
    place = np.argsort(np.lexsort((rng.random(len(patients)), outcome)))
    split = pd.Series(np.where(place % 2 == 0, "train", "test"), patients, dtype=object)
    batch = pd.Series(rng.choice(["A", "B"], len(patients)), patients, dtype=object)
    return Cohort(
        name=name,
        clinical=covariates.assign(set=split, batch=batch),
        layers={layer: values.round(3) for layer, values in layers.items()},
        layer_info={
            layer: LayerInfo("copy_number" if layer == "copy_number" else "expression") for layer in layers
        },
        covariates=covariates,
        endpoints={f"ALL-{key.upper()}": survival[key]["event"].astype(int) for key in ("efs", "os")},
        survival=survival,
        split=split,
        batch=batch,
        marker=MARKER,
        simulated=True,
    )


def _large_cohort(settings: SimulationSettings, truth: PlantedTruth) -> Cohort:
    rng = _generator(settings, "sim-large")
    patients = _numbered("SIML", settings.large_patients).rename("patient")
    genes = _numbered("GENE", settings.large_genes)
    risk = rng.normal(size=len(patients))
    covariates = _covariates(settings.signal * risk, patients, rng)
    known_risk = 0.3 * (covariates.sum(axis=1).to_numpy() - 1.4)
    survival = simulate_survival(settings.signal * (1.5 * risk + known_risk), patients, rng)

    effects = (
        genes.isin(truth.risk_genes) * rng.uniform(0.6, 1.3, len(genes)) * rng.choice([-1, 1], len(genes))
    )
    biology = _background(len(patients), len(genes), rng, rng) + settings.signal * np.outer(risk, effects)
    level = rng.normal(8, 1.5, len(genes))
    layers = {
        name: pd.DataFrame(level + gain * (biology + rng.normal(0, noise, biology.shape)), patients, genes)
        for name, gain, noise in (("rnaseq", 1.0, 0.4), ("array", 0.7, 0.6))
    }
    cohort = _cohort("sim-large", layers, covariates, survival, rng)

    high_risk = patients[covariates.sum(axis=1) >= 2]
    died, relapsed = survival["os"]["event"], survival["efs"]["event"]
    early_death = died & (survival["os"]["time"] < 3 * DAYS_PER_YEAR)
    long_remission = ~relapsed & (survival["efs"]["time"] > 4 * DAYS_PER_YEAR)
    endpoints = {
        **cohort.endpoints,
        "CLASS": died[early_death | long_remission].astype(int),
        "HR-EFS": relapsed[high_risk].astype(int),
    }
    return replace(cohort, endpoints=endpoints, groups={"high_risk": high_risk})


def _segments(patients: int, genes: int, rng: np.random.Generator) -> np.ndarray:
    """Log ratios that are constant between breakpoints, and exactly 0 on many neutral segments."""
    blocks = []
    for chromosome in np.array_split(np.arange(genes), CHROMOSOMES):
        breaks = rng.random((patients, len(chromosome))) < 0.1 * (np.arange(len(chromosome)) % 2 == 0)
        levels = rng.choice([-0.5, 0, 0.4], breaks.shape, p=[0.1, 0.78, 0.12]) + rng.normal(
            0, 0.08, breaks.shape
        )
        blocks.append(
            np.take_along_axis(np.where(abs(levels) < 0.04, 0, levels), breaks.cumsum(axis=1), axis=1)
        )
    return np.hstack(blocks).round(2)


def _subtyped_cohort(name: str, settings: SimulationSettings, truth: PlantedTruth) -> Cohort:
    rng, shared = _generator(settings, name), _generator(settings, "genes")
    patients = _subtyped_patients(settings)[name]
    genes = _numbered("GENE", settings.paired_genes)
    side = settings.signal * np.where(truth.subtypes[patients] == "G1", 1.0, -1.0)
    covariates = _covariates(0.8 * side, patients, rng)
    known_risk = 0.25 * settings.signal * (covariates.sum(axis=1).to_numpy() - 1.4)
    survival = simulate_survival(0.4 + 0.9 * side + known_risk, patients, rng)

    copy_number = pd.DataFrame(_segments(len(patients), len(genes), rng), patients, genes)
    lost = [gene for gene in truth.copy_number_genes if gene < truth.amplicon_genes[0]]
    gained = [gene for gene in truth.copy_number_genes if gene not in lost]
    for arm, change in ((lost, -0.7), (gained, 0.6)):
        copy_number.loc[rng.random(len(patients)) < expit(2.5 * side), arm] += change
    amplification = covariates[MARKER].to_numpy() * rng.uniform(2, 4, len(patients)).round(2)
    copy_number[truth.amplicon_genes] += amplification[:, None]

    direction = genes.isin(truth.up_genes).astype(float) - genes.isin(truth.down_genes)
    expression = (
        shared.normal(8, 1.5, len(genes))
        + _background(len(patients), len(genes), shared, rng)
        + np.outer(side, direction * shared.uniform(0.7, 1.1, len(genes)))
        + 1.2 * copy_number
    )
    cohort = _cohort(name, {"expression": expression, "copy_number": copy_number}, covariates, survival, rng)
    return replace(cohort, groups={"high_risk": patients[covariates.sum(axis=1) >= 2]})


def _on_other_platform(cohort: Cohort, settings: SimulationSettings) -> Cohort:
    """Expression alone: a tenth of the genes are absent, and the rest have another gain and offset."""
    rng = _generator(settings, "platform")
    expression = cohort.layers["expression"]
    expression = expression.loc[:, rng.permutation(expression.shape[1]) >= expression.shape[1] // 10]
    gain, offset = rng.uniform(0.6, 1.6, expression.shape[1]), rng.normal(3, 1, expression.shape[1])
    measured = (expression + rng.normal(0, 0.3, expression.shape)) * gain + offset
    return replace(
        cohort.select(layers={"expression": "expression"}), layers={"expression": measured.round(3)}
    )


def _gene_sets(settings: SimulationSettings, truth: PlantedTruth) -> dict[str, list[str]]:
    rng = _generator(settings, "gene sets")
    genes = _numbered("GENE", settings.paired_genes)
    bystanders = rng.choice(genes.difference([*truth.up_genes, *truth.down_genes]), 6, replace=False)
    random_sets = {
        name: sorted(rng.choice(genes, rng.integers(15, 31), replace=False))
        for name in _numbered("RANDOM_SET_", 19)
    }
    return {PLANTED_SET: sorted([*truth.up_genes, *bystanders]), **random_sets}
