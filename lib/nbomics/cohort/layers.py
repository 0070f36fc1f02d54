"""A layer's files as one matrix of patients x features."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from nbomics.cohort import limits
from nbomics.cohort.clinical import USUAL_ID_NAMES
from nbomics.cohort.description import Layer
from nbomics.cohort.findings import Findings, examples
from nbomics.cohort.ids import Roster, extract_ids
from nbomics.cohort.matrix import choose_features, known_samples, read_matrix, without_text
from nbomics.cohort.segments import read_genes, read_segments, segments_over_genes
from nbomics.cohort.sources import InputFile
from nbomics.cohort.tables import read_table
from nbomics.core.errors import CohortError

_COMBINE: dict[str, Callable[..., np.ndarray]] = {"sum": np.nansum, "max": np.nanmax, "mean": np.nanmean}


def read_layer(layer: Layer, roster: Roster, id_name: str, findings: Findings) -> pd.DataFrame:
    """Sorted both ways, with NaN where a value is missing."""
    where = file_names(layer)
    if layer.segments is not None:
        parts = [(where, _from_segments(layer, roster, findings))]
    elif layer.array is not None:
        parts = [(where, _from_arrays(layer, roster, findings))]
    else:
        parts = [(file.name, _from_table(file, layer, roster, id_name, findings)) for file in layer.file]
    frames = []
    for source, frame in parts:
        patients = roster.match(extract_ids(list(frame.index), layer.id_pattern))
        frame = merge_features(frame, layer, source, findings)
        frames.append(frame.set_axis(pd.MultiIndex.from_arrays([patients, frame.index]), copy=False))
    if len(frames) > 1 and all(frame.columns.equals(frames[0].columns) for frame in frames):
        limits.check_layer(where, sum(map(len, frames)), frames[0].shape[1])
        frames = [pd.concat(frames)]
    joined = _joined([merge_samples(frame, layer, where, findings) for frame in frames], where)
    # A sample without a single read was not measured.
    return joined.where((joined.fillna(0) != 0).any(axis=1), axis=0) if layer.kind == "counts" else joined


def file_names(layer: Layer) -> str:
    return layer.file[0].name + (f" and {len(layer.file) - 1} more" if len(layer.file) > 1 else "")


def _from_table(
    file: InputFile, layer: Layer, roster: Roster, id_name: str, findings: Findings
) -> pd.DataFrame:
    named = [name for name in (layer.id, layer.feature, id_name) if name]
    table = read_table(file, layer, [*named, *USUAL_ID_NAMES], limits.check_matrix)
    return read_matrix(table, layer, roster, id_name, findings)


def _from_segments(layer: Layer, roster: Roster, findings: Findings) -> pd.DataFrame:
    assert layer.segments is not None
    where = file_names(layer)
    segments = pd.concat(
        [read_segments(read_table(file, layer), layer, layer.segments) for file in layer.file]
    )
    samples = sorted(set(segments["sample"]))
    known = [samples[at] for at in known_samples(where, samples, layer, roster, findings)]
    if not known:
        raise roster.no_overlap(where, samples)
    genes = read_genes(layer.segments.genes, layer.segments.build)
    kept, names = choose_features(where, list(genes.index), layer, findings)
    return segments_over_genes(segments[segments["sample"].isin(known)], genes.iloc[kept].set_axis(names))


def _from_arrays(layer: Layer, roster: Roster, findings: Findings) -> pd.DataFrame:
    from nbomics.cohort.arrays.read import read_array_layer

    where = file_names(layer)
    frame = read_array_layer(layer, findings)
    samples = list(map(str, frame.index))
    rows = known_samples(where, samples, layer, roster, findings)
    if not rows:
        raise roster.no_overlap(where, samples)
    columns, names = choose_features(where, list(map(str, frame.columns)), layer, findings)
    limits.check_layer(where, len(rows), len(columns))
    values = frame.to_numpy(float)[np.ix_(rows, columns)]
    return without_text(
        pd.DataFrame(values, [samples[row] for row in rows], names), where, lambda *_: "inf", findings
    )


def merge_features(frame: pd.DataFrame, layer: Layer, where: str, findings: Findings) -> pd.DataFrame:
    """One column for each name: counts add up, any mutation counts, and other values are averaged."""
    if frame.columns.is_unique:
        return frame
    rule = {"counts": "sum", "mutation": "max"}.get(layer.kind, "mean")
    repeated = frame.columns.duplicated(keep=False)
    findings.drop(where, "feature", frame.columns[repeated], f"kept: repeated, so merged by the {rule}")
    merged = _combined(frame.loc[:, repeated].T, rule).T
    values = frame.loc[:, ~frame.columns.duplicated()].copy()
    values[merged.columns] = merged.to_numpy()
    return values


def _combined(rows: pd.DataFrame, rule: str) -> pd.DataFrame:
    """One row for each label. Values are sorted first, so that their order cannot change the last digit."""
    combine = _COMBINE[rule]
    values, merged = rows.to_numpy(), {}
    for label, positions in rows.groupby(level=0).indices.items():
        block = np.sort(values[positions], axis=0)
        known = ~np.isnan(block[0])
        merged[label] = np.full(block.shape[1], np.nan)
        merged[label][known] = combine(np.ascontiguousarray(block[:, known]), axis=0)
    return pd.DataFrame(np.array(list(merged.values())), list(merged), rows.columns)


def _joined(frames: list[pd.DataFrame], where: str) -> pd.DataFrame:
    """Files may add patients or features. Where they overlap they must agree."""
    if len(frames) == 1:
        return frames[0]
    rows = pd.Index(sorted({patient for frame in frames for patient in frame.index}))
    features = pd.Index(sorted({name for frame in frames for name in frame.columns}))
    limits.check_layer(where, len(rows), len(features))
    values = np.full((len(rows), len(features)), np.nan)
    for frame in frames:
        block = np.ix_(rows.get_indexer(frame.index), features.get_indexer(frame.columns))
        old, new = values[block], frame.to_numpy()
        if (torn := np.argwhere(np.abs(old - new) > 1e-6 * np.abs(new))).size:
            i, j = torn[0]
            raise CohortError(
                f"{where}: the files disagree on {len(torn):,} value(s), such as feature "
                f"{frame.columns[j]!r} of patient {frame.index[i]!r} ({old[i, j]:g} and {new[i, j]:g}). Keep "
                "each value in one file, or make them separate layers."
            )
        values[block] = np.fmax(old, new)
    return pd.DataFrame(values, rows, features, copy=False)


def merge_samples(frame: pd.DataFrame, layer: Layer, where: str, findings: Findings) -> pd.DataFrame:
    """From rows labelled (patient, sample) to one row for each patient, sorted."""
    if not frame.index.is_monotonic_increasing:
        frame = frame.sort_index()
    samples = frame.index.get_level_values(1)
    frame = frame.set_axis(frame.index.get_level_values(0), copy=False)
    repeated = frame.index.duplicated(keep=False)
    if not repeated.any():
        return frame
    patients = frame.index[repeated].unique()
    if layer.repeats == "drop":
        findings.drop(where, "patient", patients, "several samples (`repeats: drop`)")
        return frame[~repeated]
    single = frame[~frame.index.duplicated()].copy()
    if layer.repeats == "mean":
        findings.drop(where, "patient", patients, "kept: several samples, averaged")
        rule = "max" if layer.kind == "mutation" else "mean"
        single.loc[patients] = _combined(frame[repeated], rule).loc[patients].to_numpy()
        return single
    values = frame.to_numpy()
    for patient in patients:
        rows = np.flatnonzero(frame.index == patient)
        rivals = rows[samples[rows] == samples[rows[0]]] if layer.repeats == "first" else rows
        if not all(np.array_equal(values[rows[0]], values[row], equal_nan=True) for row in rivals):
            choices = (
                "mean or drop" if samples[rivals].has_duplicates else "first (by sample id), mean or drop"
            )
            raise CohortError(
                f"{where}: patient {patient!r} has samples that differ: {examples(samples[rivals])} "
                f"({len(patients)} patient(s) are repeated). Set `repeats` to {choices}, or keep one sample "
                "each."
            )
    reason = (
        "kept: the first of several samples" if layer.repeats == "first" else "kept: identical samples merged"
    )
    findings.drop(where, "patient", patients, reason)
    return single
