"""What tells the subtypes apart: genes, gene sets and the frequency of a marker."""

from collections.abc import Iterable, Iterator
from dataclasses import dataclass
from typing import Any

import pandas as pd
from scipy.stats import fisher_exact

from nbomics.cohort.cohort import Cohort
from nbomics.evaluation.transfer_validation import parts
from nbomics.subtypes.enrichment import SET_COLUMNS, over_representation, shared_direction, welch_test
from nbomics.subtypes.transfer import WORST
from nbomics.subtypes.transfer_settings import EnrichmentSettings

DIRECTIONS = ("up", "down")
GENE_COLUMNS = ["difference", "p", "fdr", "fdr_validation", "direction"]
MARKER_COLUMNS = [
    *["cohort", "patients_of", "layer", "part", "marker", "tainted", "status"],
    *["g1_positive", "g1_patients", "g1_share", "other_positive", "other_patients", "other_share", "p"],
]

Called = dict[tuple[str, str], pd.Series]
"""The chosen classifier's subtypes, by validation cohort and layer."""


@dataclass(frozen=True)
class Contrast:
    """G1 against the rest in one layer. Unless the status is `ok`, no gene was tested."""

    cohort: Cohort
    layer: str
    status: str
    genes: pd.DataFrame
    confirmed_in: tuple[str, ...] = ()

    @property
    def keys(self) -> dict[str, Any]:
        tainted = self.status == "ok" and self.cohort.tainted([self.layer], "train")
        return {"cohort": self.cohort.name, "layer": self.layer, "tainted": tainted}

    def differing(self, direction: str) -> pd.Index:
        return self.genes.index[self.genes["direction"] == direction]


def called_subtypes(validation_labels: pd.DataFrame, cohort: Cohort) -> Called:
    own = validation_labels[
        (validation_labels["cohort"] == cohort.name) & validation_labels["chosen"].astype(bool)
    ]
    return {
        key: rows.set_index("patient")["subtype"]
        for key, rows in own.groupby(["validation", "layer"], sort=False)
    }


def contrasts(
    cohort: Cohort, subtypes: pd.Series, called: Called, settings: EnrichmentSettings
) -> list[Contrast]:
    """One for each expression layer or, where none is declared as such, each layer of undeclared kind."""
    layers = [
        [name for name in cohort.layers if cohort.layer_info[name].kind == kind]
        for kind in ("expression", "other")
    ]
    nothing = pd.DataFrame(columns=GENE_COLUMNS)
    if not any(layers):
        return [Contrast(cohort, "none", "the cohort has no expression layer", nothing)]
    reason = _obstacle(subtypes)
    return [
        Contrast(cohort, layer, reason, nothing)
        if reason
        else _contrast(cohort, layer, subtypes, called, settings)
        for layer in layers[0] or layers[1]
    ]


def _obstacle(subtypes: pd.Series) -> str | None:
    if subtypes.empty:
        return "no subtypes were found"
    if subtypes.nunique() < 2:
        return "all patients fall in one subtype"
    return "a subtype has a single patient" if (subtypes == WORST).value_counts().min() < 2 else None


def _contrast(
    cohort: Cohort, layer: str, subtypes: pd.Series, called: Called, settings: EnrichmentSettings
) -> Contrast:
    groups, genes, confirming = [(cohort.layers[layer], subtypes)], cohort.layers[layer].columns, []
    for (name, called_by), labels in called.items():
        if called_by == layer and not _obstacle(labels):
            values = cohort.validation[name].layers[layer]
            if genes.isin(values.columns).any():
                genes = genes[genes.isin(values.columns)]
                groups.append((values, labels))
                confirming.append(name)
    tests = [welch_test(values.loc[labels.index, genes], labels == WORST) for values, labels in groups]
    weakest = (
        pd.concat([test["fdr"] for test in tests[1:]], axis=1).max(axis=1) if confirming else float("nan")
    )
    table = tests[0].assign(fdr_validation=weakest, direction=shared_direction(tests, settings.fdr))
    return Contrast(cohort, layer, "ok", table, tuple(confirming))


def gene_table(found: Iterable[Contrast]) -> pd.DataFrame:
    rows = [(*each.keys.values(), *gene) for each in found for gene in each.genes.itertuples()]
    return pd.DataFrame(rows, columns=["cohort", "layer", "tainted", "gene", *GENE_COLUMNS])


def enrichment_table(found: Iterable[Contrast], settings: EnrichmentSettings) -> pd.DataFrame:
    rows = [
        (*each.keys.values(), direction, *row, row.fdr < settings.fdr)
        for each in found
        for direction in DIRECTIONS
        for row in over_representation(
            each.differing(direction), each.genes.index, each.cohort.gene_sets, settings
        ).itertuples(index=False)
    ]
    return pd.DataFrame(rows, columns=["cohort", "layer", "tainted", "direction", *SET_COLUMNS, "enriched"])


def summary_table(found: Iterable[Contrast], enrichment: pd.DataFrame) -> pd.DataFrame:
    """A row a contrast, with what was found or why nothing was."""
    rows = []
    for each in found:
        sets = enrichment[(enrichment["cohort"] == each.cohort.name) & (enrichment["layer"] == each.layer)]
        row = each.keys | {"status": each.status, "confirmed_in": ", ".join(each.confirmed_in) or "none"}
        row |= {"genes_tested": len(each.genes), "sets_tested": sets["gene_set"].nunique()}
        for direction in DIRECTIONS:
            row[f"genes_{direction}"] = len(each.differing(direction))
            row[f"sets_{direction}"] = int(sets.loc[sets["direction"] == direction, "enriched"].sum())
        rows.append(row | {"enrichment_status": _enrichment_status(each, sets)})
    return pd.DataFrame(rows)


def _enrichment_status(contrast: Contrast, sets: pd.DataFrame) -> str:
    if contrast.status != "ok":
        return contrast.status
    if not contrast.cohort.gene_sets:
        return "no gene sets are declared"
    if sets.empty:
        return "no gene set has a testable number of measured genes"
    return "ok" if sets["enriched"].any() else "no gene set is enriched"


def finding(summary: pd.Series, enrichment: pd.DataFrame) -> str:
    """One row of the summary table in words."""
    if summary["status"] != "ok":
        return f"No genes were compared in {summary['cohort']}: {summary['status']}."
    where = "in the training patients alone, with no validation cohort to confirm them"
    if summary["confirmed_in"] != "none":
        where = f"both there and in {summary['confirmed_in']}"
    sets = enrichment[(enrichment["cohort"] == summary["cohort"]) & (enrichment["layer"] == summary["layer"])]
    enriched = sets[sets["enriched"].astype(bool)].sort_values("p", kind="stable")
    names = [f"{row.gene_set} ({row.direction})" for row in enriched.head(3).itertuples()]
    more = f" and {len(enriched) - len(names)} more" if len(enriched) > len(names) else ""
    result = f"Enriched: {', '.join(names)}{more}" if names else summary["enrichment_status"].capitalize()
    caveat = " The genes had been preselected on outcome." if summary["tainted"] else ""
    return (
        f"Of {summary['genes_tested']} genes in {summary['cohort']} ({summary['layer']}), "
        f"{summary['genes_up']} are higher and {summary['genes_down']} lower in G1, {where}. "
        f"{result}.{caveat}"
    )


def marker_rows(cohort: Cohort, subtypes: pd.Series, called: Called) -> Iterator[dict[str, Any]]:
    """The marker's frequency by subtype in the training patients, then in each validation cohort."""
    keys = {"cohort": cohort.name, "marker": cohort.marker or "none"}
    training = {"patients_of": cohort.name, "layer": "all", "part": "training"}
    tainted = cohort.tainted(cohort.layers, "train")
    yield keys | training | {"tainted": tainted} | _frequencies(cohort, cohort.marker, subtypes)
    for (name, layer), labels in called.items() if cohort.marker else ():
        other = cohort.validation[name]
        for part, patients, tainted in parts(other, layer):
            who = {"patients_of": name, "layer": layer, "part": part, "tainted": tainted}
            yield keys | who | _frequencies(other, cohort.marker, labels[labels.index.isin(patients)])


def _frequencies(cohort: Cohort, marker: str | None, subtypes: pd.Series) -> dict[str, Any]:
    if marker is None:
        return {"status": "no marker is declared"}
    if subtypes.empty:
        return {"status": "no subtypes were found"}
    if marker not in cohort.covariates:
        return {"status": "the marker is not recorded"}
    positive = cohort.covariates.loc[subtypes.index, marker].dropna() == 1
    worst = subtypes[positive.index] == WORST
    if worst.nunique() < 2:
        return {"status": "the marker is known in fewer than two subtypes"}
    row, counts = dict[str, Any](status="ok"), []
    for name, members in (("g1", positive[worst]), ("other", positive[~worst])):
        row |= {
            f"{name}_positive": members.sum(),
            f"{name}_patients": len(members),
            f"{name}_share": members.mean(),
        }
        counts.append([members.sum(), (~members).sum()])
    return row | {"p": fisher_exact(counts).pvalue}


def marker_finding(rows: pd.DataFrame) -> str:
    """The marker rows of one cohort in words, leaving out tainted ones where there are others."""
    tested = rows[rows["status"] == "ok"]
    if tested.empty:
        return f"No marker was compared in {rows['cohort'].iloc[0]}: {rows['status'].iloc[0]}."
    clauses = [
        f"{row.g1_share:.0%} against {row.other_share:.0%} in {row.patients_of}"
        f"{' (test patients)' * (row.part == 'test')} (Fisher's p = {row.p:.1g})"
        for row in (tested if tested["tainted"].all() else tested[~tested["tainted"]]).itertuples()
    ]
    return f"Frequency of {rows['marker'].iloc[0]} in G1 against the other patients: {'; '.join(clauses)}."
