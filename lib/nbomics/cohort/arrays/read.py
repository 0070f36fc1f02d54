"""A layer with an `array` block, as samples x features."""

from pathlib import PurePath

import numpy as np
import pandas as pd

from nbomics.cohort import limits
from nbomics.cohort.arrays import cgh
from nbomics.cohort.arrays.feature_extraction import read_scan
from nbomics.cohort.arrays.normalise import normexp, quantile_normalise
from nbomics.cohort.arrays.probes import (
    own_positions,
    platform_accession,
    probes_to_genes,
    read_platform,
    read_positions,
)
from nbomics.cohort.arrays.sample_sheet import choose_arrays
from nbomics.cohort.arrays.spec import Cgh, CghSteps, OneColour, SeriesMatrix
from nbomics.cohort.description import Layer
from nbomics.cohort.findings import Findings, examples
from nbomics.cohort.geo import sample_table
from nbomics.cohort.segments import read_genes, segments_over_genes
from nbomics.cohort.sources import InputFile
from nbomics.cohort.table import find_column
from nbomics.cohort.tables import read_table, reading
from nbomics.core.errors import CohortError
from nbomics.core.parallel import parallel_map

_FEWEST_SPOTS = 100
_FEWEST_PLACED = 0.5


def read_array_layer(layer: Layer, findings: Findings) -> pd.DataFrame:
    if isinstance(layer.array, SeriesMatrix):
        return pd.concat([_series_matrix(file, layer, layer.array, findings) for file in layer.file])
    if isinstance(layer.array, OneColour):
        return _one_colour(layer.file, layer.array, findings)
    assert isinstance(layer.array, Cgh)
    return _two_colour(layer.file, layer.array, findings)


def _series_matrix(file: InputFile, layer: Layer, array: SeriesMatrix, findings: Findings) -> pd.DataFrame:
    with reading(file):
        samples = sample_table(file)
    accession, name = (
        samples.iloc[:, find_column(column, list(samples.columns), file.name)]
        for column in ("geo_accession", layer.id or "geo_accession")
    )
    table = read_table(file, layer, ["ID_REF"], limits.check_matrix)
    if table.header[1:] != accession.tolist():
        raise CohortError(
            f"{file.name}: its data columns are not the samples of its header. Download it again."
        )
    values = pd.DataFrame(
        table.numbers(range(1, len(table.header))), name.tolist(), table.text(0), copy=False
    )
    if (worded := np.isinf(values).any()).any():
        raise CohortError(
            f"{file.name}: probe {examples(values.columns[worded])} holds text in place of a number. "
            "List that text under `missing`."
        )
    if array.platform is None:
        return values
    stated = set(samples.get("platform_id", ()))
    for table_file in array.platform.file:
        # Platforms that number their spots all share the ids 1, 2, 3, so a wrong one would fit.
        if stated and (given := platform_accession(table_file)) and stated != {given}:
            raise CohortError(
                f"{file.name} is of platform {examples(stated)}, but {table_file.name} is {given}."
            )
    return probes_to_genes(values, read_platform(array.platform), file.name, findings)


def _one_colour(files: list[InputFile], array: OneColour, findings: Findings) -> pd.DataFrame:
    if array.samples is None:
        samples = [PurePath(file.name).name for file in files]
    else:
        chosen = choose_arrays(array.samples, files, False, findings)
        samples, files = chosen.index.tolist(), chosen["file"].tolist()
    spots = read_scan(files[0]).spots.set_index("feature").sort_index()
    design = (files[0].name, spots["probe"])
    signals = parallel_map(
        _corrected_signal, files, design, label="Expression arrays", cache=True, threads=True
    )
    values = pd.DataFrame(np.log2(quantile_normalise(np.array(signals))), samples, spots.index)
    if array.platform is None:
        genes = spots.get("gene", spots["probe"]).fillna("")
    else:
        genes = read_platform(array.platform)
        if not genes.index.str.isdecimal().all():  # it goes by probe name, not by feature number
            values.columns = spots["probe"]
    return probes_to_genes(values, genes, files[0].name, findings)


def _corrected_signal(file: InputFile, design: tuple[str, pd.Series]) -> np.ndarray:
    """`design` is the name of the first scan, and its probes by feature number."""
    spots = read_scan(file).spots.set_index("feature").sort_index()
    if "red" in spots:
        raise CohortError(f"{file.name} is a two-colour scan, but the layer's format is `one_colour`.")
    if not spots["probe"].equals(design[1]):
        raise CohortError(
            f"{file.name} and {design[0]} do not have the same probes. One is cut short or of another design."
        )
    signal = (spots["green"] - spots.get("green_background", 0)).to_numpy()
    _require_signal(file, signal)
    return normexp(signal)


def _two_colour(files: list[InputFile], array: Cgh, findings: Findings) -> pd.DataFrame:
    chosen = choose_arrays(array.samples, files, True, findings)
    genes = read_genes(array.genes, array.build)
    positions = read_positions(array.positions, array.build) if array.positions else None
    scans = zip(chosen["file"], chosen["tumour_dye"], strict=True)
    shared = (positions, array.build, array.steps)
    profiles = parallel_map(_scan_segments, scans, *shared, label="CGH arrays", cache=True, threads=True)
    segments = [profile.assign(sample=sample) for sample, profile in zip(chosen.index, profiles, strict=True)]
    return segments_over_genes(pd.concat(segments), genes)


def _scan_segments(
    array: tuple[InputFile, str], positions: pd.DataFrame | None, build: str, steps: CghSteps
) -> pd.DataFrame:
    file, tumour_dye = array
    scan = read_scan(file)
    if "red" not in scan.spots:
        raise CohortError(f"{file.name} is a one-colour scan, but the layer's format is `cgh`.")
    positions = own_positions(scan, build, file.name) if positions is None else positions
    # The sex chromosomes follow the sex of the reference DNA, and would bend the trends and the centre.
    positions = positions[positions["chromosome"].between(1, 22)]
    placed = scan.spots["probe"].isin(positions.index)
    if placed.mean() < _FEWEST_PLACED:
        raise CohortError(
            f"{file.name}: only {placed.mean():.0%} of its probes have a position on an autosome of {build}; "
            f"{examples(scan.spots['probe'][~placed], 3)} have none. Add this design's table to `positions`."
        )
    spots = scan.spots[placed & ~scan.spots["flagged"] & (scan.spots[["red", "green"]] > 0).all(axis=1)]
    _require_signal(file, (spots["red"] / spots["green"]).to_numpy())
    ratios = cgh.log_ratios(spots, tumour_dye, steps.span)
    return cgh.segments(positions.loc[ratios.index].assign(value=ratios), steps)


def _require_signal(file: InputFile, values: np.ndarray) -> None:
    if len(np.unique(values)) < _FEWEST_SPOTS:
        raise CohortError(
            f"{file.name} has fewer than {_FEWEST_SPOTS} usable spots of different signal. "
            "Leave this failed array out."
        )
