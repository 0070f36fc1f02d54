"""The reproduction ledger: every published claim beside ours, with a verdict."""

from collections.abc import Iterable
from contextlib import suppress
from dataclasses import replace
from functools import cache
from typing import Any

import pandas as pd

from nbomics.evaluation.ledger_claims import Claim
from nbomics.evaluation.ledger_lookup import Absent, Found, Tables, look_up
from nbomics.evaluation.ledger_settings import DataSetName, LedgerSettings, Likeness
from nbomics.evaluation.ledger_verdict import VERDICTS, Evidence, Kind, Value, least_faithful, verdict

PAPERS_LAYERS: dict[DataSetName, tuple[str, ...]] = {
    "p1_498": ("MAV-G", "AG1-G"),
    "p1_145": ("MAV-G", "AG1-G", "CNV-G"),
    "p1_145_patients": (),
    "p2_training": ("expression", "copy_number"),
    "p2_internal": ("copy_number",),
    "p2_external": ("expression",),
}
VALIDATION_SETS = {"p2_internal", "p2_external"}


def build_ledger(
    claims: Iterable[Claim], tables: Tables, settings: LedgerSettings, simulated: bool
) -> pd.DataFrame:
    """`simulated` overrules whatever the settings say of the data."""
    read_once = cache(tables)
    return pd.DataFrame([_row(claim, read_once, settings, simulated) for claim in claims])


def _row(claim: Claim, tables: Tables, settings: LedgerSettings, simulated: bool) -> dict[str, Any]:
    patients, features = _likeness(claim, settings)
    data = "simulated" if simulated else least_faithful(patients + features)
    ours = Evidence(
        None, data, set(features) <= {"same"}, apparent=bool(claim.honest), absence=claim.untestable
    )
    found = honest = None
    if claim.ours:
        try:
            found = look_up(claim.ours, tables, settings)
            ours = replace(ours, value=found.value, tainted=found.tainted)
        except Absent as absence:
            ours = replace(ours, absence=str(absence))
    if claim.honest and found:
        with suppress(Absent):
            honest = look_up(claim.honest, tables, settings)
            ours = replace(ours, honest=None if honest.tainted else _number(honest.value))
    outcome, reason = verdict(claim.kind, claim.relation, claim.value, ours)
    return {
        "paper": claim.paper,
        "place": claim.place,
        "claim": claim.claim,
        "published": _published(claim),
        "reproduced": _written(found, claim.kind),
        "honest": _written(honest, claim.kind),
        "data": data,
        "tainted": ours.tainted,
        "verdict": outcome,
        "reason": reason,
        "note": claim.note or None,
        "headline": claim.headline,
        "kind": claim.kind,
        "published_value": _number(claim.value),
        "reproduced_value": _number(ours.value),
    }


def _likeness(claim: Claim, settings: LedgerSettings) -> tuple[list[Likeness], list[Likeness]]:
    """Of each set of patients, and of each layer, that the claim rests on."""
    lookups = [lookup for lookup in (claim.ours, claim.ours and claim.ours.minus) if lookup]
    basis = [(name, lookup.named_layers) for lookup in lookups for name in lookup.data_sets]
    basis = basis or [(name, []) for name in claim.data_sets]
    if claim.kind != "count" and VALIDATION_SETS.intersection(claim.data_sets):
        basis.append(("p2_training", []))  # where the subtypes came from
    patients: list[Likeness] = []
    features: list[Likeness] = []
    for name, layers in basis:
        part = settings.data_sets.get(name)
        patients.append(part.patients if part else "stand-in")
        for layer in () if claim.kind == "count" else layers or PAPERS_LAYERS[name]:
            features.append(part.layers[layer].data if part and layer in part.layers else "stand-in")
    return patients, features


def _number(value: Value | None) -> float | None:
    return None if isinstance(value, str) else value


def _published(claim: Claim) -> str:
    if claim.out_of:
        return f"{claim.published:g} of {claim.out_of} ({float(claim.value):.0%})"
    text = claim.published
    if not isinstance(text, str):
        text = f"{100 * text:g}%" if claim.kind == "share" else f"{text:,g}"
    relation = "" if claim.relation == "=" else claim.relation
    return " ".join(filter(None, [relation, text, claim.interval]))


def _written(found: Found | None, kind: Kind) -> str | None:
    if found is None:
        return None
    if isinstance(found.value, str):
        return found.value
    if found.fraction:
        return "{} of {}".format(*found.fraction) + f" ({found.value:.0%})"
    layout = {"p": ".2g", "count": ",.0f", "size": ",.0f", "share": ".0%", "fact": "g"}.get(kind, "z.2f")
    return format(found.value, layout).replace("-", "−", found.value < 0)


def tally(ledger: pd.DataFrame) -> pd.DataFrame:
    """Papers x verdicts."""
    counts = pd.crosstab(ledger["paper"], ledger["verdict"]).reindex(columns=VERDICTS, fill_value=0)
    return counts.rename_axis(columns=None)


def casting(settings: LedgerSettings) -> pd.DataFrame:
    """What plays each of the papers' data sets and layers."""
    rows: list[tuple[str, ...]] = []
    for name, layers in PAPERS_LAYERS.items():
        if part := settings.data_sets.get(name):
            rows.append((name, "patients", ", ".join(filter(None, [part.cohort, part.group])), part.patients))
            for layer in layers:
                ours = part.layers.get(layer)
                rows.append((name, layer, *((ours.name, ours.data) if ours else ("nothing", "absent"))))
    return pd.DataFrame(rows, columns=["data set", "in the paper", "in this run", "data"])
