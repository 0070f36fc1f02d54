"""Parameters of the Data Analysis Protocol and of the checks on it."""

from pydantic import Field, PositiveFloat, PositiveInt

from nbomics.core.settings import Settings


class DapSettings(Settings):
    """The Data Analysis Protocol (DAP) of Francescatto et al."""

    folds: int = Field(5, ge=2)
    """Parts of each stratified cross-validation."""
    repeats: int = Field(10, ge=1)
    """Times that the cross-validation is repeated on a new partition."""
    steps: tuple[PositiveInt, ...] = (5, 10, 25, 50, 75, 100, 500, 1000, 5000, 10000)
    """Numbers of top-ranked features to try; all the features are always tried too."""
    trees: int = Field(500, ge=1)
    """Trees in a random forest."""
    c_grid: tuple[PositiveFloat, ...] = Field((0.01, 0.1, 1.0, 10.0, 100.0), min_length=1)
    """Costs C among which the linear SVM chooses inside each fold."""
    c_splits: int = Field(10, ge=1)
    """Stratified half-and-half splits on which each C is scored."""
    frequency_ratio: float = Field(19.0, ge=1)
    """Near-zero variance: the commonest value outnumbers the next by more than this, and..."""
    distinct_percent: float = Field(10.0, ge=0, le=100)
    """Near-zero variance: distinct values are at most this percentage of the patients."""
    bootstraps: int = Field(1000, ge=20)
    """Draws behind each 95% bootstrap interval of an MCC."""


class NestedSettings(Settings):
    """Nested cross-validation, and the random controls."""

    folds: int = Field(5, ge=2)
    """Outer folds; the whole procedure is rerun without the patients of each."""
    inner_repeats: int = Field(2, ge=1)
    """Repeats of the DAP's cross-validation inside an outer fold (never more than `dap.repeats`)."""
    controls: int | None = Field(None, ge=0)
    """Endpoints of each cohort that get the random-label and random-ranking controls; null for all."""
