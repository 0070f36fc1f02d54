"""Sizes and strength of the demo's simulated cohorts."""

from pydantic import Field

from nbomics.core.settings import Settings


class SimulationSettings(Settings):
    seed: int = Field(0, ge=0)
    """Seed of the simulated patients, apart from the seed of the analysis."""
    signal: float = Field(1.0, ge=0, le=3)
    """Multiplies every planted effect. At 0 the outcomes depend on no feature and no covariate."""
    large_patients: int = Field(160, ge=20)
    """Patients in `sim-large`, half of whom are held out for testing."""
    large_genes: int = Field(200, ge=60)
    """Genes in each expression layer of `sim-large`."""
    paired_patients: int = Field(120, ge=20)
    """Patients in `sim-paired`, half of whom are held out for testing."""
    paired_genes: int = Field(240, ge=60)
    """Genes in the expression layer and in the copy-number layer of `sim-paired`."""
    validation_patients: int = Field(100, ge=20)
    """Patients in each of the validation cohorts, `sim-cn-only` and `sim-shifted`."""
