"""How much a subtyping chain's separation of survival is worth, as tables."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass, fields
from itertools import combinations
from typing import Any

import numpy as np
import pandas as pd

from nbomics.core.cache import cached
from nbomics.core.seeds import derive_seed
from nbomics.evaluation.performance import stack
from nbomics.evaluation.subtype_reruns import (
    HeldOut,
    apparent_p,
    cross_fit,
    fit_chain,
    null_p,
    permutation_p,
    reseeded_labels,
)
from nbomics.subtypes.chain import CRITERIA, NO_SUBTYPE, Chain, Subtypes, subtype_names
from nbomics.subtypes.outcomes import Outcome, Outcomes
from nbomics.subtypes.settings import EvidenceSettings
from nbomics.survival.adjust import HazardRatio, hazard_ratio
from nbomics.survival.concordance import Estimate, concordance

ALPHA = 0.05
_HAZARD_COLUMNS = ["method", "outcome", "labels", "subtype", "patients", "events", *HazardRatio._fields]
_K_COLUMNS = ["method", "k", *CRITERIA, *(f"best_{name}" for name in CRITERIA), "chosen"]


@dataclass(frozen=True)
class Evidence:
    fits: dict[str, Subtypes]
    table: pd.DataFrame
    """One row for each method and outcome."""
    hazards: pd.DataFrame
    """Each subtype against the rest, by `labels` (apparent or held_out)."""
    null: pd.DataFrame
    """The apparent p of each shuffle."""
    labels: pd.DataFrame
    """By patient, for the methods that found subtypes."""
    seeds: pd.DataFrame
    """The k and the apparent p under each seed."""
    choice_of_k: pd.DataFrame

    @classmethod
    def joined(cls, parts: Sequence["Evidence"]) -> "Evidence":
        """The evidence of several chains on the same patients."""
        kinds = [[getattr(part, field.name) for part in parts] for field in fields(cls)[1:]]
        tables = [stack(kind, list(kind[0])) for kind in kinds]
        return cls({method: fit for part in parts for method, fit in part.fits.items()}, *tables)


def subtype_evidence(
    chain: Chain,
    X: pd.DataFrame,
    survival: Mapping[str, pd.DataFrame],
    covariates: pd.DataFrame,
    settings: EvidenceSettings,
    seed: int,
    tainted: bool,
) -> Evidence:
    """Fit `chain` to the patients of `X`, and test it by rerunning it whole. Tables are matched by id."""
    values, outcomes = np.ascontiguousarray(X, dtype=float), Outcomes.from_tables(survival, X.index)
    fits = fit_chain(chain, values, outcomes, seed)
    null = null_p(chain, values, outcomes, settings.permutations, seed)
    held_out = cross_fit(chain, values, outcomes, settings.folds, seed)
    other_seeds = [derive_seed(seed, "reseeded", number) for number in range(1, settings.seeds)]
    reseeded = reseeded_labels(chain, values, outcomes, other_seeds)
    covariates = covariates.reindex(X.index)
    rows, hazards, shuffles, seeds = [], [], [], []
    for method, fit in fits.items():
        by_seed = [fit.labels, *(labels[method] for labels in reseeded)]
        p_by_seed = np.array([apparent_p(labels, outcomes) for labels in by_seed])
        agreement = seed_agreement(by_seed)
        for outcome, p, p_null in zip(outcomes, p_by_seed.T, null[method].T, strict=True):
            key = {"method": method, "outcome": outcome.name}
            ratios = list(_hazard_rows(fit, held_out[method], outcome, covariates[outcome.known]))
            hazards += [key | ratio for ratio in ratios]
            shuffles += [key | {"permutation": i, "p_apparent": value} for i, value in enumerate(p_null)]
            seeds += [
                key | {"seed": i, "k": labels.max(initial=NO_SUBTYPE) + 1, "p_apparent": value}
                for i, (labels, value) in enumerate(zip(by_seed, p, strict=True))
            ]
            rows.append(
                key
                | {"status": fit.status, "patients": len(outcome.time), "events": int(outcome.event.sum())}
                | {"k": fit.k, "sizes": _sizes(fit), "units_kept": len(fit.kept)}
                | _significance(p[0] if fit.found else np.nan, p_null)
                | _concordances(fit, held_out[method], outcome)
                | {"seed_ari": agreement, "seed_p_min": p.min(), "seed_p_max": p.max()}
                | _held_out_hazard(ratios)
            )
    return Evidence(
        fits,
        pd.DataFrame(rows).assign(tainted=tainted),
        pd.DataFrame(hazards, columns=_HAZARD_COLUMNS).assign(tainted=tainted),
        pd.DataFrame(shuffles),
        _label_table(X.index, fits, held_out),
        pd.DataFrame(seeds).assign(tainted=tainted),
        choice_of_k(fits).assign(tainted=tainted),
    )


def seed_agreement(labelings: list[np.ndarray]) -> float:
    """The mean adjusted Rand index over pairs of seeds. A seed without subtypes agrees with none."""
    from sklearn.metrics import adjusted_rand_score

    found = [labels for labels in labelings if (labels != NO_SUBTYPE).any()]
    pairs = len(labelings) * (len(labelings) - 1) / 2
    return sum(adjusted_rand_score(*pair) for pair in combinations(found, 2)) / pairs if found else np.nan


def choice_of_k(fits: Mapping[str, Subtypes]) -> pd.DataFrame:
    """Each k's criteria, the k that each criterion prefers, and the one chosen."""
    rows = [
        {"method": method, "k": k, "chosen": k == fit.k}
        | {name: fit.criteria[name][index] for name in CRITERIA}
        | {f"best_{name}": index == fit.criteria[name].argmax() for name in CRITERIA}
        for method, fit in fits.items()
        for index, k in enumerate(fit.criteria.get("k", ()))
    ]
    return pd.DataFrame(rows, columns=_K_COLUMNS)


def _sizes(fit: Subtypes) -> str:
    names, counts = np.unique(fit.labels[fit.labels != NO_SUBTYPE], return_counts=True)
    return ", ".join(f"{name}: {count}" for name, count in zip(subtype_names(names), counts, strict=True))


def _significance(p: float, null: np.ndarray) -> dict[str, Any]:
    return {
        "p_apparent": p,
        "p_permutation": float(permutation_p(np.nan_to_num(p, nan=1.0), null)),
        "permutations": len(null),
        "null_share_significant": float((null < ALPHA).mean()),
    }


def _concordances(fit: Subtypes, held_out: HeldOut, outcome: Outcome) -> dict[str, Any]:
    columns: dict[str, Any] = {}
    _, known, time, event = outcome
    for name, labels, folds in (
        ("apparent", fit.labels, None),
        ("held_out", held_out.labels, held_out.folds[known]),
    ):
        for kind in ("c", "c_untied"):
            estimate = Estimate(np.nan, np.nan, np.nan)
            if (labels != NO_SUBTYPE).any():
                # A fold without subtypes ties all its pairs, which pulls Harrell's C towards 0.5.
                estimate = concordance(time, event, -labels[known], untied=kind == "c_untied", strata=folds)
            columns |= zip((f"{kind}_{name}{end}" for end in ("", "_low", "_high")), estimate, strict=True)
    return columns | {"folds_without_subtypes": held_out.folds_without_subtypes}


def _hazard_rows(
    fit: Subtypes, held_out: HeldOut, outcome: Outcome, covariates: pd.DataFrame
) -> Iterator[dict[str, Any]]:
    """Of two subtypes, the second's ratio is the first's inverse. Across folds, only G1 keeps its meaning."""
    contrasts = [("apparent", fit.labels, label) for label in range(1 if fit.k == 2 else fit.k)]
    if (held_out.labels != NO_SUBTYPE).any():
        contrasts.append(("held_out", held_out.labels, 0))
    for kind, labels, label in contrasts:
        labels = labels[outcome.known]
        rows = labels != NO_SUBTYPE
        event, member = outcome.event[rows], labels[rows] == label
        yield {
            "labels": kind,
            "subtype": subtype_names(np.array([label]))[0],
            "patients": int(member.sum()),
            "events": int(event[member].sum()),
            **_cached_hazard_ratio(outcome.time[rows], event, member, covariates[rows])._asdict(),
        }


_cached_hazard_ratio = cached(hazard_ratio)


def _held_out_hazard(ratios: list[dict[str, Any]]) -> dict[str, Any]:
    row = next((ratio for ratio in ratios if ratio["labels"] == "held_out"), {})
    names = {f"hr_held_out{end}": f"hr_adjusted{end}" for end in ("", "_low", "_high")} | {"ph_p": "ph_p"}
    numbers = {ours: row.get(theirs, np.nan) for ours, theirs in names.items()}
    return numbers | {"hr_status": row.get("hr_status", "no fold found subtypes")}


def _label_table(
    patients: pd.Index, fits: Mapping[str, Subtypes], held_out: Mapping[str, HeldOut]
) -> pd.DataFrame:
    rows = [
        (method, *row)
        for method, fit in fits.items()
        if fit.found
        for row in zip(
            patients, subtype_names(fit.labels), subtype_names(held_out[method].labels), strict=True
        )
    ]
    return pd.DataFrame(rows, columns=["method", "patient", "subtype", "subtype_held_out"])
