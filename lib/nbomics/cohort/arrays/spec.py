"""The `array` block of a layer, and the `checks` block of a cohort description."""

from typing import Annotated, Literal

from pydantic import Field

from nbomics.cohort.sources import Build, Files, GeneTable, Labels, Source
from nbomics.core.settings import Settings


class Platform(Source):
    """A table that names the gene of each probe, such as a GEO platform table."""

    probe: str = "ID"
    gene: str


class SampleSheet(Source):
    """One row an array, with the columns `patient`, `file` and, for CGH, `tumour_dye`."""

    prefer: dict[str, Labels] = Field(default_factory=dict)
    """Columns and their values, best first, which choose among the arrays of one patient."""


class CghSteps(Settings):
    span: float = Field(0.3, gt=0, le=1)
    """The share of the probes in each local fit of a trend."""
    rescale: bool = True
    """Divide each array's log ratios by their root mean square."""
    alpha: float = Field(0.05, gt=0, le=0.2)
    """The significance level of a cut."""
    prune_sd: float = Field(2, ge=0)
    """Steps of fewer noise SDs than this are undone."""
    peak_height: float = Field(0.5, gt=0, le=1)
    """The neutral level is the leftmost peak with at least this share of the tallest one's height."""


class SeriesMatrix(Settings):
    format: Literal["series_matrix"]
    platform: Platform | None = None
    """Without it the features are the probes."""


class OneColour(Settings):
    format: Literal["one_colour"]
    samples: SampleSheet | None = None
    """Without it the file names are the sample ids."""
    platform: Platform | None = None
    """Without it the features are the files' own gene names, or else the probes."""


class Cgh(Settings):
    format: Literal["cgh"]
    samples: SampleSheet
    build: Build
    """The build of `positions` and of `genes`."""
    positions: Files | None = None
    """UCSC probe tables. Without them the scans' own positions serve, if they are on `build`."""
    genes: GeneTable
    steps: CghSteps = CghSteps()


ArraySpec = Annotated[SeriesMatrix | OneColour | Cgh, Field(discriminator="format")]


class Count(Settings):
    """The expected number of patients who have all of `layers` and a label for `endpoint`."""

    layers: Labels
    endpoint: str | None = None
    train: int = Field(ge=0)
    test: int = Field(ge=0)


class Marker(Settings):
    """A feature that must be higher in the patients whose binary covariate is 1."""

    layer: str
    feature: str
    covariate: str
    min_auc: float = Field(0.8, gt=0.5, le=1)


class Agreement(Settings):
    """Two layers that measure the same genes."""

    layers: tuple[str, str]
    min_correlation: float = Field(0.3, gt=0, le=1)
    """For the median gene, across patients."""


class Dosage(Settings):
    """Within a patient, gained genes must not be the ones that are expressed less."""

    copy_number: str
    expression: str
    min_correlation: float = Field(-0.15, ge=-1, le=1)
    """For any one patient, across genes."""


class Checks(Settings):
    counts: list[Count] = Field(default_factory=list)
    markers: list[Marker] = Field(default_factory=list)
    agreement: list[Agreement] = Field(default_factory=list)
    dosage: list[Dosage] = Field(default_factory=list)
