"""Copy-number segments, summarised over genes."""

import re
from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd

from nbomics.cohort import limits
from nbomics.cohort.cells import label_key
from nbomics.cohort.description import Layer, Segments
from nbomics.cohort.genome import check_build
from nbomics.cohort.sources import Build, GeneTable
from nbomics.cohort.table import Table
from nbomics.cohort.tables import read_table
from nbomics.core.errors import CohortError

_USUAL = {
    "id": ("id", "sample", "sample_id", "patient", "patient_id", "name", "gdc_aliquot"),
    "symbol": ("symbol", "gene_symbol", "hugo_symbol", "gene_name", "gene", "name"),
    "chromosome": ("chromosome", "chrom", "chr", "seqnames", "chromosome_name"),
    "start": ("start", "loc.start", "start_position", "chromStart"),
    "end": ("end", "loc.end", "end_position", "chromEnd", "stop"),
    "value": ("seg.mean", "segment_mean", "log2", "logratio", "log2ratio", "value"),
}
_CHROMOSOME_SPAN = 10**10
"""Laid end to end this far apart, the chromosomes make one line on which none touches the next."""


def chromosome_numbers(names: Sequence[str]) -> np.ndarray:
    """1 to 22, 23 for X and 24 for Y, with or without `chr`; 0 for anything else."""
    numbers = {str(number): number for number in range(1, 25)} | {"x": 23, "y": 24}
    known = {name: numbers.get(re.sub(r"^(chr)?0?", "", label_key(name)), 0) for name in set(names)}
    return np.array([known[name] for name in names], dtype=int)


def _column(table: Table, role: str, declared: str | None) -> int:
    at = table.find_usual(_USUAL[role]) if declared is None else table.find(declared)
    if at is None:
        raise CohortError(
            f"{table.name}: name the column that holds the {role}, as `{role}`; it has {table.header[:12]}."
        )
    return table.find(table.header[at])


def is_segment_table(table: Table, declared: Mapping[str, Any]) -> bool:
    roles = ("chromosome", "start", "end", "value")
    return all(table.find_usual(filter(None, [declared[role], *_USUAL[role]])) is not None for role in roles)


def _intervals(table: Table, columns: GeneTable | Segments) -> pd.DataFrame:
    frame = pd.DataFrame(
        {"chromosome": chromosome_numbers(table.text(_column(table, "chromosome", columns.chromosome)))}
    )
    for role in ("start", "end", "value") if isinstance(columns, Segments) else ("start", "end"):
        at = _column(table, role, getattr(columns, role))
        frame[role] = table.numbers([at])[0]
        if (faulty := np.flatnonzero(np.isinf(frame[role]))).size:
            raise CohortError(
                f"{table.name}, column {table.header[at]!r}, data row {faulty[0] + 1}: "
                f"{table.text(at)[faulty[0]]!r} is not a finite number. Correct it, or list it under "
                "`missing`."
            )
    if (backwards := np.flatnonzero((frame["end"] < frame["start"]) | (frame["start"] < 0))).size:
        raise CohortError(
            f"{table.name}, data row {backwards[0] + 1}: it ends before it starts, or starts below 0. "
            "Correct it, or check the columns named as `start` and `end`."
        )
    return frame


def read_genes(source: GeneTable, build: Build) -> pd.DataFrame:
    """Chromosome, start and end by symbol, sorted. Of several loci with one symbol, the longest counts."""
    parts = []
    for file in source.file:
        table = read_table(file, source)
        if source.build not in (None, build):
            raise CohortError(
                f"{table.name} is of genome build {source.build}, but the segments are of {build}. "
                f"Use a gene table of {build}."
            )
        genes = _intervals(table, source).assign(symbol=table.text(_column(table, "symbol", source.symbol)))
        check_build(table.name, genes, build)
        if (at := table.find_usual(("biotype", "gene_biotype", "gene_type"))) is not None:
            genes = genes[pd.Series(table.text(at)).isin(source.biotypes)]
        parts.append(genes[genes["chromosome"].between(1, 24 if source.sex_chromosomes else 22)].dropna())
    genes = pd.concat(parts).query("symbol != ''")
    if genes.empty:
        raise CohortError(f"{source.file[0].name}: no gene is left. Check its chromosomes and `biotypes`.")
    genes = genes.assign(length=genes["end"] - genes["start"]).sort_values(
        ["symbol", "length", "chromosome", "start"]
    )
    return (
        genes.drop_duplicates("symbol", keep="last")
        .set_index("symbol")
        .drop(columns="length")
        .rename_axis(None)
    )


def read_segments(table: Table, layer: Layer, columns: Segments) -> pd.DataFrame:
    """Columns sample, chromosome, start, end and value, for the rows that have them all."""
    segments = _intervals(table, columns).assign(sample=table.text(_column(table, "id", layer.id))).dropna()
    segments = segments[(segments["chromosome"] > 0) & (segments["sample"] != "")]
    if segments.empty:
        raise CohortError(f"{table.name} has no complete segment on a human chromosome. Check its columns.")
    check_build(table.name, segments, columns.build)
    return segments


def segments_over_genes(segments: pd.DataFrame, genes: pd.DataFrame) -> pd.DataFrame:
    """Samples x genes: the length-weighted mean over a gene, else its chromosome's nearest segment."""
    by_sample = segments.sort_values(["chromosome", "start", "end", "value"]).groupby("sample")
    limits.check_layer("The segment table", by_sample.ngroups, len(genes))
    gene_start, gene_end = _on_one_line(genes)
    along = np.argsort(gene_start)  # searches are several times faster in this order
    gene_start, gene_end = gene_start[along], gene_end[along]
    values = np.empty((by_sample.ngroups, len(genes)))
    samples = []
    for row, (sample, own) in enumerate(by_sample):
        values[row, along] = _one_sample(*_on_one_line(own), own["value"].to_numpy(), gene_start, gene_end)
        samples.append(sample)
    return pd.DataFrame(values, samples, genes.index, copy=False)


def _on_one_line(intervals: pd.DataFrame) -> tuple[np.ndarray, np.ndarray]:
    origin = intervals["chromosome"].to_numpy(np.int64) * _CHROMOSOME_SPAN
    start, end = (origin + intervals[side].to_numpy(np.int64) for side in ("start", "end"))
    return start, np.maximum(end, start + 1)


def _one_sample(
    start: np.ndarray, end: np.ndarray, value: np.ndarray, gene_start: np.ndarray, gene_end: np.ndarray
) -> np.ndarray:
    reach = np.maximum.accumulate(end)  # segments may overlap
    first = np.searchsorted(reach, gene_start, side="right")
    count = np.searchsorted(start, gene_end, side="left") - first
    # A gene inside one segment takes its value exactly, so that neighbouring genes stay identical.
    result = value[np.minimum(first, len(value) - 1)]

    cut = np.flatnonzero(count > 1)
    gene = np.repeat(np.arange(cut.size), count[cut])
    segment = np.arange(gene.size) - (np.cumsum(count[cut]) - count[cut])[gene] + first[cut][gene]
    overlap = np.minimum(end[segment], gene_end[cut][gene]) - np.maximum(
        start[segment], gene_start[cut][gene]
    )
    weight = np.maximum(overlap, 0)
    result[cut] = np.bincount(gene, weight * value[segment]) / np.bincount(gene, weight)

    bare = np.flatnonzero(count <= 0)
    after = first[bare]
    gap_before = gene_start[bare] - np.append(-_CHROMOSOME_SPAN, reach)[after]
    gap_after = np.append(start, 99 * _CHROMOSOME_SPAN)[after] - gene_end[bare]
    before = np.searchsorted(reach, reach[after - 1])
    nearest = np.where(gap_before <= gap_after, before, np.minimum(after, len(value) - 1))
    result[bare] = np.where(np.minimum(gap_before, gap_after) < _CHROMOSOME_SPAN // 2, value[nearest], np.nan)
    return result
