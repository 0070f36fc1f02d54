"""Writers for the file formats of GEO, Agilent and R."""

import gzip
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow
import pyarrow.csv
import rdata

from nbomics.core.files import atomic_path


def write_tsv(path: Path, table: pd.DataFrame, above: str = "", below: str = "", header: bool = True) -> None:
    """Through pyarrow, since pandas is slow to write tens of millions of numbers."""
    options = pyarrow.csv.WriteOptions(include_header=False, delimiter="\t", quoting_style="none")
    text = pyarrow.BufferOutputStream()
    text.write((above + ("\t".join(table.columns) + "\n") * header).encode())
    pyarrow.csv.write_csv(pyarrow.Table.from_pandas(table, preserve_index=False), text, options)
    text.write(below.encode())
    content = text.getvalue().to_pybytes()
    with atomic_path(path) as scratch:
        scratch.write_bytes(gzip.compress(content, 1, mtime=0) if path.suffix == ".gz" else content)


def write_scan(path: Path, spots: pd.DataFrame, build: str = "hg17") -> None:
    """A Feature Extraction file. `spots` has the format's own column names."""
    rows = pd.DataFrame({"FEATURES": "DATA", "FeatureNum": np.arange(1, len(spots) + 1), "ControlType": 0})
    rows = rows.assign(**{name: column.to_numpy() for name, column in spots.items()})
    types = [{"i": "integer", "f": "float"}.get(dtype.kind, "text") for dtype in rows.dtypes.iloc[1:]]
    above = [
        *("TYPE\ttext\ttext", "FEPARAMS\tProtocol_Name\tGrid_GenomicBuild", f"DATA\tSIMULATED\t{build}", "*"),
        *("TYPE\tinteger", "STATS\tTotalNumFeatures", f"DATA\t{len(rows)}", "*"),
        "\t".join(["TYPE", *types]),
    ]
    write_tsv(path, rows, "\n".join(above) + "\n")


def write_series_matrix(
    path: Path, platform: str, traits: pd.DataFrame, values: pd.DataFrame | None = None
) -> None:
    """`traits` is indexed by sample title; `values` is probes x samples. A missing trait is left out."""
    accessions = [f"GSM{number:07}" for number in range(len(traits))]
    lines = [("title", traits.index), ("geo_accession", accessions)]
    for key, column in traits.items():
        lines.append(("characteristics_ch1", (f"{key}: " + column.astype("string")).fillna("")))
    lines.append(("platform_id", [platform] * len(traits)))
    above = f'!Series_title\t"SIMULATED"\n!Series_platform_id\t"{platform}"\n\n'
    above += "".join(f"!Sample_{key}" + "".join(f'\t"{cell}"' for cell in row) + "\n" for key, row in lines)
    table = pd.DataFrame(columns=accessions) if values is None else values.set_axis(accessions, axis=1)
    table = table.reset_index(names="ID_REF").rename(columns='"{}"'.format)
    write_tsv(path, table, above + "!series_matrix_table_begin\n", "!series_matrix_table_end\n")


def write_rda(path: Path, name: str, table: pd.DataFrame) -> None:
    """Text becomes factors, which rdata writes ten times faster."""
    table = table.astype(dict.fromkeys(table.select_dtypes(object), "category"))
    with atomic_path(path) as scratch:
        rdata.write_rda(scratch, {name: table.set_axis(pd.RangeIndex(1, len(table) + 1))})
