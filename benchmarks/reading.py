"""Reading a layer: a whole `load_cohort` beside `pyarrow.csv.read_csv`, and how each reader grows."""

from collections.abc import Callable, Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import numpy as np
import pandas as pd
import pyarrow as pa
import rdata
from pyarrow import csv, parquet

from benchmarks.harness import Comparison, Growth, measure_growth, timed
from nbomics.cohort.load import load_cohort

PATIENTS, FEATURES = 500, 60_000
TARGET = 1 / 1.5


def _frame(table: pa.Table) -> pd.DataFrame:
    return table.to_pandas().astype({"name": "string"})


WRITERS: dict[str, Callable[[pa.Table, Path], object]] = {
    "csv": lambda table, path: csv.write_csv(table, path, csv.WriteOptions(quoting_style="none")),
    "parquet": parquet.write_table,
    "rds": lambda table, path: rdata.write_rds(path, _frame(table), compression=None),
    "xlsx": lambda table, path: _frame(table).to_excel(path, index=False),
}


def _described(ids: list[str], **layer: object) -> dict:
    clinical = {"file": pd.DataFrame({"patient": ids})}
    return {"name": "benchmark", "clinical": clinical, "layers": {"layer": layer}}


def _write(folder: Path, patients: int, features: int, patients_in: str, kind: str = "csv") -> dict:
    """Simulated log expression with four decimals, in no order. Returns the cohort's description."""
    rng = np.random.default_rng(0)
    ids = [f"P{number:04}" for number in rng.permutation(patients)]
    genes = [f"GENE{number}" for number in rng.permutation(features)]
    values = rng.normal(8, 2, (patients, features)).round(4)
    rows, columns, values = (ids, genes, values.T) if patients_in == "rows" else (genes, ids, values)
    path = folder / f"layer.{kind}"
    WRITERS[kind](pa.table([rows, *map(np.ascontiguousarray, values)], ["name", *columns]), path)
    return _described(ids, file=path, kind="expression")


def _write_segments(folder: Path, patients: int, features: int) -> dict:
    """Simulated: ten segments a chromosome for each patient, and genes spread over the same 45 Mb."""
    rng = np.random.default_rng(0)
    ids = [f"P{number:04}" for number in range(patients)]
    ends = np.cumsum(rng.integers(10**6, 45 * 10**5, (patients * 22, 10)), axis=1)
    segments = {
        "ID": np.repeat(ids, 220),
        "chrom": np.tile(np.repeat(np.arange(1, 23), 10), patients),
        "start": np.column_stack([np.zeros(len(ends), int), ends[:, :-1]]).ravel() + 1,
        "end": ends.ravel(),
        "seg.mean": rng.normal(0, 0.3, ends.size).round(4),
    }
    pd.DataFrame(segments).to_csv(folder / "layer.seg", sep="\t", index=False)
    starts = rng.integers(1, 45 * 10**6, features)
    genes = {"chrom": rng.integers(1, 23, features), "start": starts, "end": starts + 30_000}
    pd.DataFrame(genes).rename(index="GENE{}".format).to_csv(folder / "genes.csv", index_label="symbol")
    over = {"build": "hg19", "genes": {"file": folder / "genes.csv", "build": "hg19"}}
    return _described(ids, file=folder / "layer.seg", id="ID", kind="copy_number", segments=over)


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
    layer = cohort.layers["layer"]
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
    in_columns = partial(_write, patients_in="columns")
    readers = [
        ("text, patients in columns", in_columns, 40_000),
        ("text, patients in rows", partial(_write, patients_in="rows"), 40_000),
        ("Parquet", partial(in_columns, kind="parquet"), 40_000),
        ("RDS", partial(in_columns, kind="rds"), 40_000),
        ("segments over genes", _write_segments, 40_000),
        ("xlsx", partial(in_columns, kind="xlsx"), 2_000),
    ]
    for name, write, usual in readers:
        for patients, features in [(250, usual), (2_500, usual), (250, 10 * usual)]:
            with TemporaryDirectory() as folder:
                load = partial(load_cohort, write(Path(folder), patients, features))
                yield measure_growth(f"Load {name}", f"{patients:,} x {features:,}", load)
