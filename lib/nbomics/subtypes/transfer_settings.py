"""Parameters of the subtype classifiers and of the functional analysis."""

from typing import Self

from pydantic import Field, model_validator

from nbomics.core.settings import Settings


class TransferSettings(Settings):
    """Classifiers that carry the subtypes to patients who have a single layer."""

    folds: int = Field(10, ge=2, le=100)
    """Cross-validation folds; fewer are used when a subtype has fewer patients than this."""
    repeats: int = Field(10, ge=1, le=100)
    """Repeats of the cross-validation."""
    drop: float = Field(0.1, ge=0.01, le=0.9)
    """Share of the features, those with the lowest ANOVA F, that each elimination step drops."""
    min_patients: int = Field(5, ge=4)
    """Patients that each subtype needs before a classifier is trained."""
    svm_c: float = Field(1.0, gt=0)
    """Cost C of the radial-kernel SVM."""
    logistic_c: float = Field(1.0, gt=0)
    """Inverse strength of logistic regression's ridge penalty."""
    boosting_rounds: int = Field(100, ge=1, le=10_000)
    """Trees that XGBoost grows."""
    boosting_depth: int = Field(6, ge=1, le=12)
    """Greatest depth of an XGBoost tree."""
    boosting_rate: float = Field(0.3, gt=0, le=1)
    """XGBoost's learning rate."""
    boosting_features: int | None = Field(None, ge=1)
    """XGBoost chooses among this many features with the highest F in each fold; null offers it all."""


class EnrichmentSettings(Settings):
    """Differential expression between the subtypes, and over-representation of gene sets."""

    fdr: float = Field(0.05, gt=0, lt=1)
    """False discovery rate below which a gene differs, or a gene set is enriched."""
    min_set_size: int = Field(10, ge=1)
    """Fewest measured genes that a gene set needs to be tested."""
    max_set_size: int = Field(500, ge=1)
    """Most measured genes that a tested gene set may have."""

    @model_validator(mode="after")
    def _sizes_in_order(self) -> Self:
        if self.min_set_size > self.max_set_size:
            raise ValueError("min_set_size must not exceed max_set_size")
        return self
