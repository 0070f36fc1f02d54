import numpy as np
import pandas as pd
import pytest

from nbomics.cohort.genome import AUTOSOME_KILOBASES
from nbomics.cohort.segments import segments_over_genes

GENES = """symbol,chr,start,end,biotype
INSIDE,1,100,200,protein_coding
CUT,1,900,1300,protein_coding
GAP,1,2100,2200,protein_coding
TWICE,2,10,20,protein_coding
TWICE,1,3000,3500,protein_coding
PSEUDO,1,100,200,pseudogene
SEX,X,100,200,protein_coding
PATCH,HG1_PATCH,100,200,protein_coding
"""


@pytest.fixture
def write_segments(study):
    (study.folder / "genes.csv").write_text(GENES)
    study.layer.update(file="cn.seg", segments={"build": "hg19", "genes": {"file": "genes.csv"}})

    def write(extra=(), chromosome="1"):
        own = [
            (chromosome, 0, 1000, 0.1),
            (chromosome, 1000, 2000, 0.5),
            (chromosome, 2900, 4000, -1),
            *extra,
        ]
        rows = [(patient, *segment) for patient in study.clinical.index for segment in own]
        table = pd.DataFrame(rows, columns=["ID", "chrom", "loc.start", "loc.end", "seg.mean"])
        table.to_csv(study.folder / "cn.seg", sep="\t", index=False)

    return write


@pytest.mark.parametrize("chromosome", ["1", "chr1", "Chr01"])
def test_genes_take_the_weighted_mean_or_else_the_nearest_segment(study, write_segments, chromosome):
    write_segments(chromosome=chromosome)
    cohort = study.load()
    values = cohort.layers["expression"].loc["NB-07"].to_dict()
    assert values == {"INSIDE": 0.1, "CUT": pytest.approx(0.4), "GAP": 0.5, "TWICE": -1}
    assert cohort.layer_info["expression"].kind == "copy_number"


def test_a_declared_build_that_disagrees_with_the_gene_table_is_refused(study, write_segments):
    write_segments()
    study.layer["segments"]["genes"]["build"] = "hg38"
    assert "genes.csv is of genome build hg38, but the segments are of hg19" in study.error()


def test_a_segment_beyond_its_chromosomes_end_shows_the_wrong_build(study, write_segments):
    write_segments([("17", 0, 83_000_000, 0)])
    assert "beyond the end of chromosome 17 in hg19; the coordinates fit hg38" in study.error()


def test_a_gene_beyond_its_chromosomes_end_shows_the_wrong_gene_table(study, write_segments):
    write_segments()
    (study.folder / "genes.csv").write_text(GENES + "FAR,18,80000000,80100000,protein_coding\n")
    assert "genes.csv: position 80,100,000 lies beyond the end of chromosome 18" in study.error()


def test_segments_that_end_where_another_builds_chromosomes_do_are_refused(study, write_segments):
    shortest = np.minimum(AUTOSOME_KILOBASES["hg18"], AUTOSOME_KILOBASES["hg19"])
    write_segments([(number, 5000, 1000 * (end - 20), 0) for number, end in enumerate(shortest, 1)])
    assert "look like hg18, not hg19" in study.error()


def test_a_segment_that_ends_before_it_starts_is_refused(study, write_segments):
    write_segments([("2", 50, 10, 0)])
    assert "cn.seg, data row 4: it ends before it starts" in study.error()


@pytest.mark.parametrize("seed", range(5))
def test_the_summary_matches_a_gene_by_gene_count_on_overlapping_segments(seed):
    rng = np.random.default_rng(seed)

    def intervals(count, chromosomes, longest):
        start = rng.integers(0, 10**6, count)
        end = start + rng.integers(1, longest, count)
        return pd.DataFrame({"chromosome": rng.choice(chromosomes, count), "start": start, "end": end})

    genes = intervals(80, [1, 2, 3, 4], 80_000)
    segments = intervals(30, [2, 3], 100_000).assign(sample="A", value=rng.normal(size=30))
    expected = []
    for gene in genes.itertuples():
        own = segments[segments["chromosome"] == gene.chromosome]
        overlap = np.minimum(own["end"], gene.end) - np.maximum(own["start"], gene.start)
        if (overlap > 0).any():
            expected.append(np.average(own["value"], weights=overlap.clip(lower=0)))
        else:
            expected.append(own["value"][overlap.idxmax()] if len(own) else np.nan)
    assert np.allclose(segments_over_genes(segments, genes).loc["A"], expected, equal_nan=True)
