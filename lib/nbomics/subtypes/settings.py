"""Parameters of subtype discovery and of the tests that judge it."""

from typing import Self

from pydantic import Field, model_validator

from nbomics.core.settings import Settings


class DriverSettings(Settings):
    altered_log_ratio: float = Field(0.3, gt=0)
    """A gene is gained or lost in a patient whose copy-number value is further than this from zero."""
    altered_share: float = Field(0.1, gt=0, le=1)
    """A candidate driver is altered in at least this share of patients."""
    dosage_p: float = Field(0.05, gt=0, le=1)
    """A candidate's expression follows its copy number with a one-sided p below this."""
    extreme_genes: int = Field(100, ge=1)
    """The size of a patient's, or the cohort's, set of most extreme genes; at most half of the genes."""
    enrichment_z: float = Field(2.0, ge=0)
    """A candidate is a driver when its links to the extreme genes exceed chance by this z-score."""
    neighbours: int = Field(10, ge=1)
    """Without a supplied network, each gene is linked to this many of its most correlated genes."""


class SubtypeSettings(Settings):
    feature_p: float = Field(0.05, gt=0, le=1)
    """P2's first Cox filter keeps a feature whose raw p is below this for any outcome."""
    unit_p: float = Field(0.05, gt=0, le=1)
    """P2's second Cox filter keeps a unit or component whose raw p is below this for any outcome."""
    unit_fdr: float = Field(0.05, gt=0, le=1)
    """P1's Cox filter keeps a bottleneck unit whose false discovery rate is below this."""
    min_k: int = Field(2, ge=2, le=20)
    """The smallest number of subtypes tried."""
    max_k: int = Field(6, ge=2, le=20)
    """The largest number of subtypes tried."""
    starts: int = Field(100, ge=1, le=10_000)
    """Random starts of k-means for each number of subtypes."""
    components: int = Field(100, ge=1)
    """Principal components; at most one fewer than the patients."""
    icluster_k: int = Field(2, ge=2, le=20)
    """The number of subtypes that iCluster looks for."""
    icluster_lambda: float = Field(0.2, ge=0)
    """iCluster's soft threshold on its loadings, the same for every layer."""
    drivers: DriverSettings = DriverSettings()
    """The thresholds of the DGscore approximation."""

    @model_validator(mode="after")
    def _range_of_k_is_not_empty(self) -> Self:
        if self.min_k > self.max_k:
            raise ValueError("min_k must not exceed max_k")
        return self


class EvidenceSettings(Settings):
    permutations: int = Field(199, ge=20, le=100_000)
    """Reruns of a whole chain with survival shuffled. With fewer than 20, p could not fall below 0.05."""
    converged_permutations: int = Field(39, ge=20, le=100_000)
    """The same for the converged-network control, whose every rerun is slow."""
    folds: int = Field(5, ge=2, le=50)
    """Parts for cross-fitting: each is labelled by a chain fitted on the others."""
    seeds: int = Field(10, ge=2, le=1000)
    """Seeds whose subtypes are compared with each other."""
