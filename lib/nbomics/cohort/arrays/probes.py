"""What is known about probes: their genes from a platform table, and their positions on a genome build."""

import re
from itertools import islice

import pandas as pd

from nbomics.cohort.arrays.feature_extraction import Scan
from nbomics.cohort.arrays.spec import Platform
from nbomics.cohort.delimited import open_lines
from nbomics.cohort.findings import Findings, examples
from nbomics.cohort.genome import check_build
from nbomics.cohort.segments import chromosome_numbers
from nbomics.cohort.sources import InputFile
from nbomics.cohort.tables import is_text_file, read_table, reading
from nbomics.core.errors import CohortError

_SEVERAL_GENES = r"///|[,;|]"
_UNLISTED_SHARE = 0.01
_LOCATION = r"^(?P<chromosome>chr\w+):(?P<start>\d+)-(?P<end>\d+)$"


def read_platform(platform: Platform) -> pd.Series:
    """The gene of each probe; empty where it has none, or several."""
    parts = []
    for file in platform.file:
        table = read_table(file, platform)
        parts.append(pd.Series(table.text(table.find(platform.gene)), table.text(table.find(platform.probe))))
    genes = pd.concat(parts)
    unusable = genes.str.contains(_SEVERAL_GENES) | genes.isin(["---", "NA", *platform.missing])
    ambiguous = genes.groupby(level=0).transform("nunique") > 1
    return genes.mask(unusable | ambiguous, "")[~genes.index.duplicated()]


def platform_accession(file: InputFile) -> str | None:
    """GEO names the platform in the first line of a SOFT file, and not at all in a bare table."""
    if not is_text_file(file):
        return None
    with reading(file), open_lines(file.path) as lines:
        named = re.match(r"\^PLATFORM = (GPL\d+)", "".join(islice(lines, 1)))
    return named[1] if named else None


def probes_to_genes(values: pd.DataFrame, genes: pd.Series, where: str, findings: Findings) -> pd.DataFrame:
    """Samples x probes to samples x genes, by the mean. A missing probe leaves its gene missing."""
    unlisted = values.columns.difference(genes.index)
    if len(unlisted) > _UNLISTED_SHARE * values.shape[1]:
        raise CohortError(
            f"{where}: the platform table lacks {len(unlisted):,} of the probes, such as "
            f"{examples(unlisted, 3)}; it has {examples(genes.index, 3)}. "
            "Check that it is whole and of this array, and its `probe` column."
        )
    values = values.sort_index(axis=1)
    genes = genes.reindex(values.columns, fill_value="")
    findings.drop(where, "feature", genes.index[genes == ""], "a probe of no gene, or of several")
    named = (genes != "").to_numpy()
    if not named.any():
        raise CohortError(f"{where}: no probe has a gene. Check the `gene` column of the platform table.")
    by_gene = values.loc[:, named].T.groupby(genes[named].to_numpy())
    return by_gene.mean().where(by_gene.count().eq(by_gene.size(), axis=0)).T


def read_positions(files: list[InputFile], build: str) -> pd.DataFrame:
    """`chromosome`, `start` and `end` by probe, from UCSC tables (bin, chrom, start, end, name)."""
    parts = []
    for file in files:
        with reading(file):
            types = {"chromosome": "str", "start": "int64", "end": "int64", "probe": "str"}
            table = pd.read_csv(
                file.path, sep="\t", header=None, usecols=range(1, 5), names=list(types), dtype=types
            )
        table["chromosome"] = chromosome_numbers(table["chromosome"].tolist())
        check_build(file.name, table, build)
        parts.append(table[table["chromosome"] > 0])
    # A probe that matches two loci measures neither.
    return pd.concat(parts).drop_duplicates().drop_duplicates("probe", keep=False).set_index("probe")


def own_positions(scan: Scan, build: str, where: str) -> pd.DataFrame:
    """As `read_positions`, from the scan itself."""
    if scan.build != build or "location" not in scan.spots:
        raise CohortError(
            f"{where} has no probe positions on {build} (its build is {scan.build or 'not stated'}). "
            f"Give a table of the probes on {build} as `positions`."
        )
    table = scan.spots.drop_duplicates("probe").set_index("probe")["location"].str.extract(_LOCATION).dropna()
    table["chromosome"] = chromosome_numbers(table["chromosome"].tolist())
    return table.astype("int64")
