"""Gene sets and gene networks."""

import pandas as pd

from nbomics.cohort.delimited import open_lines
from nbomics.cohort.sources import InputFile, Source
from nbomics.cohort.tables import read_table, reading
from nbomics.core.errors import CohortError


def read_gene_sets(files: list[InputFile]) -> dict[str, list[str]]:
    """GMT: on each line a name, a description and the genes, separated by tabs."""
    sets: dict[str, set[str]] = {}
    for file in files:
        with reading(file), open_lines(file.path) as lines:
            for number, line in enumerate(lines, 1):
                name, *rest = (cell.strip() for cell in line.removeprefix("\ufeff").split("\t"))
                genes = set(filter(None, rest[1:]))
                if name and not genes and not name.startswith("#"):
                    raise CohortError(
                        f"{file.name}, line {number}: a GMT line holds a name, a description and genes, "
                        "separated by tabs. Mend or delete this one."
                    )
                if genes and sets.setdefault(name, genes) != genes:
                    raise CohortError(
                        f"{file.name}, line {number}: a second set is named {name!r}. Rename it."
                    )
    return {name: sorted(sets[name]) for name in sorted(sets)}


def read_network(source: Source) -> pd.DataFrame:
    """Each link once, from the columns `gene_a` and `gene_b`, or else from the first two."""
    links: set[tuple[str, str]] = set()
    for file in source.file:
        table = read_table(file, source)
        if len(table.header) < 2:
            raise CohortError(f"{table.name}: a network needs two columns of gene names, under a header.")
        one, other = table.find_usual(["gene_a"]), table.find_usual(["gene_b"])
        ends = (0, 1) if one is None or other is None else (one, other)
        pairs = zip(*map(table.text, ends), strict=True)
        links |= {(min(a, b), max(a, b)) for a, b in pairs if a and b and a != b}
    return pd.DataFrame(sorted(links), columns=["gene_a", "gene_b"])
