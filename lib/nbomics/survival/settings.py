"""Parameters of the prognostic model."""

from typing import Literal

from pydantic import Field, PositiveFloat

from nbomics.core.settings import Settings

Candidate = Literal["ridge", "screened", "signature", "late_fusion"]


class RiskFitSettings(Settings):
    """How one model is fitted."""

    penalties: tuple[PositiveFloat, ...] = Field((100, 30, 10, 3, 1, 0.3, 0.1, 0.03), min_length=1)
    """Ridge penalties to try. Each layer is scaled to a total variance of 1, so they suit any size."""
    tuning_folds: int = Field(5, ge=2, le=20)
    """Folds that choose the penalty, by cross-validated partial likelihood."""
    screened_size: int = Field(200, ge=1)
    """Features that the `screened` candidate keeps."""
    signature_size: int = Field(25, ge=1, le=25)
    """Features that the `signature` candidate keeps."""
    max_correlation: float = Field(0.9, gt=0, le=1)
    """Those two candidates skip a feature that correlates more than this with a stronger one."""
    clip: float = Field(4.0, gt=0)
    """Omics values are capped at this many training standard deviations from the mean."""
    min_level_patients: int = Field(5, ge=0)
    """A two-valued covariate is left out unless each level has this many training patients, and an event.
    0 keeps every covariate."""
    horizons: tuple[PositiveFloat, ...] = Field((1, 3, 5), min_length=1)
    """Years at which absolute risk is given. The middle one is used for calibration and decision curves."""


class PrognosisSettings(Settings):
    fit: RiskFitSettings = RiskFitSettings()
    candidates: tuple[Candidate, ...] = Field(("ridge", "screened", "signature", "late_fusion"), min_length=1)
    """The models compared on training patients. A tie goes to the earlier one."""
    folds: int = Field(5, ge=2, le=20)
    """Folds of that comparison, and of the nested estimate for a cohort without test patients."""
    repeats: int = Field(3, ge=1, le=100)
    """Repeats of that comparison."""
    committed: dict[str, Candidate] = Field(default_factory=dict)
    """By cohort, a choice fixed before its test patients were scored; otherwise the best one is taken."""
    min_events: int = Field(10, ge=5)
    """Training events needed to model an outcome, or to use a layer."""
    groups: tuple[str, ...] | None = None
    """Patient groups that are also evaluated by themselves; every group if unset."""
    rescale: tuple[str, ...] = ()
    """Validation cohorts from another platform, whose layers are to be scaled within that cohort."""

    @property
    def horizon(self) -> float:
        return sorted(self.fit.horizons)[(len(self.fit.horizons) - 1) // 2]
