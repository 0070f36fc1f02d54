"""Reading a text layer: a whole `load_cohort` beside the bare parsing of `pyarrow.csv.read_csv`."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa
from pyarrow import csv

from benchmarks.harness import Comparison, Growth, measure_growth, timed
from nbomics.cohort.load import load_cohort

PATIENTS, FEATURES = 500, 60_000
TARGET = 1 / 1.5


def _write(folder: Path, patients: int, features: int, patients_in: str) -> dict:
    """Simulated log expression with four decimals, in no order. Returns the cohort's description."""
    rng = np.random.default_rng(0)
    ids = [f"P{number:04}" for number in rng.permutation(patients)]
    genes = [f"GENE{number}" for number in rng.permutation(features)]
    values = rng.normal(8, 2, (patients, features)).round(4)
    rows, columns, values = (ids, genes, values.T) if patients_in == "rows" else (genes, ids, values)
    table = pa.table([rows, *map(np.ascontiguousarray, values)], ["name", *columns])
    csv.write_csv(table, folder / "layer.csv", csv.WriteOptions(quoting_style="none"))
    return {
        "name": "benchmark",
        "clinical": {"file": pd.DataFrame({"patient": ids})},
        "layers": {"expression": {"file": folder / "layer.csv"}},
    }


def _compare(patients: int, features: int, patients_in: str, repeats: int) -> Comparison:
    with TemporaryDirectory() as folder:
        description = _write(Path(folder), patients, features, patients_in)
        ours, peer = [], []
        for _ in range(repeats):
            cohort, seconds = timed(partial(load_cohort, description))
            ours.append(seconds)
            table, seconds = timed(partial(csv.read_csv, Path(folder) / "layer.csv"))
            peer.append(seconds)
    parsed = table.to_pandas().set_index("name")
    parsed = parsed if patients_in == "rows" else parsed.T
    layer = cohort.layers["expression"]
    agrees = layer.shape == parsed.shape and np.array_equal(layer, parsed.loc[layer.index, layer.columns])
    return Comparison(
        f"Load a text layer, patients in {patients_in} (hashed, checked and sorted)",
        "pyarrow.csv.read_csv (parsing alone)",
        f"{patients:,} x {features:,}, best of {repeats}",
        min(ours),
        min(peer),
        TARGET,
        "every value is equal",
        agrees,
    )


def comparisons(scale: float = 1.0) -> Iterator[Comparison]:
    features = max(100, round(FEATURES * scale))
    yield _compare(PATIENTS, features, "columns", repeats=3)
    # With its default blocks, Arrow's time grows with the square of the width, so both read a tenth of it.
    yield _compare(PATIENTS, max(100, features // 10), "rows", repeats=3)


def growth() -> Iterator[Growth]:
    sizes = [(PATIENTS, FEATURES // share, "columns") for share in (4, 2, 1)] + [(PATIENTS, FEATURES, "rows")]
    for patients, features, patients_in in sizes:
        with TemporaryDirectory() as folder:
            load = partial(load_cohort, _write(Path(folder), patients, features, patients_in))
            yield measure_growth(
                f"Load a text layer, patients in {patients_in}", f"{patients:,} x {features:,}", load
            )
