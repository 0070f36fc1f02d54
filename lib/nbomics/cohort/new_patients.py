"""New patients' files, read by the rules of the cohort that a model was trained on."""

from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

import pandas as pd

from nbomics.cohort import limits
from nbomics.cohort.cells import label_key, name_key
from nbomics.cohort.clinical import USUAL_ID_NAMES, Clinical, read_clinical, read_clinical_file
from nbomics.cohort.description import Covariate, Layer
from nbomics.cohort.findings import Findings, examples
from nbomics.cohort.ids import Roster, extract_ids
from nbomics.cohort.layers import read_layer
from nbomics.cohort.matrix import USUAL_FEATURE_NAMES, best_column, feature_name
from nbomics.cohort.outcomes import covariate_values
from nbomics.cohort.resolve import REGISTRY, local_files
from nbomics.cohort.scales import transformed
from nbomics.cohort.segments import is_segment_table
from nbomics.cohort.sources import InputFile, PatientSource
from nbomics.cohort.table import Table
from nbomics.cohort.tables import read_table
from nbomics.core.errors import CohortError

_RULES_OF_VALUES = ("kind", "transform", "strip", "missing", "repeats")
_ANNOTATIONS = {
    name_key(name) for name in (*USUAL_FEATURE_NAMES, "entrez_gene_id", "entrez", "start", "end", "length")
}


def read_new_layer(
    path: Path, description: Mapping[str, Any], layer: str, features: Sequence[str]
) -> pd.DataFrame:
    """Patients x every feature of the file, on the training scale, with NaN where a value is missing.

    The file need not be laid out as the training file was: `features` tell which way round it lies.
    """
    trained = description.get("layers", {}).get(layer, {})
    files = local_files(str(path), Path())
    rules: dict[str, Any] = {key: trained[key] for key in _RULES_OF_VALUES if key in trained} | {
        "file": files
    }
    id_names = [name for source in [trained, *description.get("clinical", [])] if (name := source.get("id"))]
    table = read_table(files[0], Layer(**rules), [*id_names, *USUAL_ID_NAMES], limits.check_matrix)
    if trained.get("segments") and is_segment_table(table, trained["segments"]):
        rules |= _segment_rules(table, trained, id_names)
        samples = table.text(table.find(rules["id"]))
    else:
        layout, samples = _layout(table, Layer(**rules), trained, set(features), id_names)
        rules |= layout
    # The training pattern serves if these samples are named alike; otherwise each is a patient.
    samples = [sample for sample in samples if sample]
    pattern = trained.get("id_pattern")
    pattern = pattern if any(extract_ids(samples, pattern)) else None
    roster = Roster({patient for patient in extract_ids(samples, pattern) if patient})
    rule = Layer(**rules, id_pattern=pattern)
    frame = read_layer(rule, roster, "", Findings())
    # Clinical columns beside the features must not count as reads, nor as signs of another scale.
    stray = frame.columns.map(name_key).isin(_clinical_names(description)) & ~frame.columns.isin(features)
    return transformed(frame.loc[:, ~stray], rule, table.name)


def _clinical_names(description: Mapping[str, Any]) -> set[str]:
    rules = [
        rule
        for part in ("endpoints", "survival", "covariates")
        for rule in description.get(part, {}).values()
    ]
    return {name_key(rule[key]) for rule in rules for key in ("column", "time", "event") if key in rule}


def _layout(
    table: Table, layer: Layer, trained: Mapping[str, Any], features: set[str], id_names: list[str]
) -> tuple[dict[str, Any], list[str]]:
    def share(names: Sequence[str]) -> float:
        return len(features.intersection(feature_name(name, layer) for name in names)) / len(features)

    name_at, in_column = best_column(table, None, [trained.get("feature") or "", *USUAL_FEATURE_NAMES], share)
    in_header = share(table.header)
    if not in_header and not in_column:
        raise CohortError(
            f"{table.name} has none of the model's features, such as {examples(sorted(features), 3)}. Its "
            f"header has {examples(table.header, 3)} and its first column {examples(table.text(0), 3)}. Name "
            "the features alike."
        )
    if in_header >= in_column:
        names = table.header
        id_at = table.find_usual([*id_names, *USUAL_ID_NAMES]) or 0
        if feature_name(names[id_at], layer) in features:
            raise CohortError(f"{table.name} has no column of patient ids. Add one, named `patient`.")
        layout, samples = {"patients": "rows", "id": names[id_at]}, table.text(id_at)
    else:
        assert name_at is not None
        names = table.text(name_at)
        layout = {"patients": "columns", "feature": table.header[name_at]}
        samples = [
            name
            for at, name in enumerate(table.header)
            if at != name_at and name_key(name) not in _ANNOTATIONS and table.has_numbers(at)
        ]
    # A wide table may hold several layers again, and then the same features must be picked from it.
    picked = layer.model_copy(update={key: trained.get(key) for key in ("select", "drop")})
    if share([name for name in names if picked.keeps(name)]):
        layout |= {key: trained[key] for key in ("select", "drop") if trained.get(key)}
    return layout, samples


def _segment_rules(table: Table, trained: Mapping[str, Any], id_names: list[str]) -> dict[str, Any]:
    def find(name: str) -> list[InputFile]:
        if not name.startswith(REGISTRY):
            return local_files(name, Path())
        from nbomics.cohort.downloads import locate

        return local_files(str(locate([name.removeprefix(REGISTRY)])[0]), Path())

    segments = dict(trained["segments"])
    for role in ("chromosome", "start", "end", "value"):
        segments[role] = segments[role] if segments[role] in table.header else None
    segments["genes"] = segments["genes"] | {
        "file": [f for name in segments["genes"]["file"] for f in find(name)]
    }
    return {"segments": segments, "id": table.header[table.find_usual([*id_names, *USUAL_ID_NAMES]) or 0]}


def read_new_covariates(
    path: Path, description: Mapping[str, Any], names: Sequence[str], patients: pd.Index
) -> pd.DataFrame:
    """`patients` x `names`, NaN where unknown. The training rules apply to the columns that they name."""
    findings = Findings()
    clinical = _read_clinical_of(path, description, Roster(patients))
    rules = {name: Covariate(**rule) for name, rule in description.get("covariates", {}).items()}
    columns = {}
    for name in names:
        with findings.collecting():
            columns[name] = _covariate(clinical, name, rules)
    findings.raise_problems(str(path))
    table = pd.DataFrame(columns, clinical.patients, dtype=float)
    table.index = pd.Index(Roster(patients).match(list(table.index)))
    return table[table.index.notna()].reindex(patients)


def _read_clinical_of(path: Path, description: Mapping[str, Any], roster: Roster) -> Clinical:
    trained = description.get("clinical", [])
    missing = [token for source in trained for token in source["missing"]]
    source = PatientSource(file=local_files(str(path), Path()), missing=missing)
    table = read_clinical_file(source.file[0], source)
    usual = [*(other["id"] or "" for other in trained), *USUAL_ID_NAMES]
    for pattern in dict.fromkeys([None, *(other["id_pattern"] for other in trained)]):
        at, share = best_column(table, None, usual, lambda ids, p=pattern: roster.share(extract_ids(ids, p)))  # type: ignore[misc]
        if at is not None and share:
            return read_clinical(
                [source.model_copy(update={"id": table.header[at], "id_pattern": pattern})], Findings()
            )
    raise CohortError(
        f"{path} shares no patient id with the layers. It has {examples(table.text(0), 3)}; "
        f"they have {examples(sorted(roster.patients), 3)}. Spell the ids alike, in a column named `patient`."
    )


def _covariate(clinical: Clinical, name: str, rules: Mapping[str, Covariate]) -> pd.Series:
    present = {name_key(column.name) for column in clinical.columns}
    base, _, category = (name, "", "") if name in rules else name.partition("=")
    rule = rules.get(base)
    if rule is None or (name_key(rule.column) not in present and name_key(name) in present):
        return _ready_made(clinical, name, rule)
    if category or rule.values is not None:
        wanted = [label_key(label) for label in rule.values or [category]]
        return clinical.text(rule.column, wanted).map(label_key).isin(wanted).astype(float)
    if rule == Covariate(column=rule.column):
        return _ready_made(clinical, rule.column, rule)
    return covariate_values(clinical, rule)


def _ready_made(clinical: Clinical, column: str, rule: Covariate | None) -> pd.Series:
    labels = clinical.text(column).map(label_key)
    if labels.isin(["0", "1"]).all():
        return labels.astype(float)
    if rule and (rule.values is not None or rule.above is not None):
        raise CohortError(
            f"{clinical.where(column)} must hold 0 or 1. Or give the column {rule.column!r} instead."
        )
    return clinical.numbers(column)
