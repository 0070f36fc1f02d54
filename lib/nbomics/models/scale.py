"""What the training values looked like, so that new values on another scale are noticed."""

from dataclasses import dataclass

import numpy as np
import pandas as pd

from nbomics.core.errors import UserError

MIN_COHORT = 10
"""Patients needed before a cohort's own means and SDs are used or judged."""
_RESCALE = "If these patients come from another platform, ask for scaling within their cohort"


@dataclass(frozen=True)
class TrainingScale:
    """Statistics of one layer's features in the training patients."""

    features: tuple[str, ...]
    mean: np.ndarray
    sd: np.ndarray
    low: np.ndarray
    high: np.ndarray

    @classmethod
    def of(cls, training: pd.DataFrame) -> "TrainingScale":
        statistics = training.mean(), training.std(ddof=0), training.min(), training.max()
        return cls(tuple(training.columns), *(column.to_numpy(float) for column in statistics))

    def misfits(self, new: pd.DataFrame) -> pd.Series:
        """Why each patient's values cannot be on the training scale; empty text if they can.

        A patient is judged alone, so the answer is the same in any batch.
        """
        return pd.Series([self._misfit(row) for row in self._aligned(new)], new.index, dtype=object)

    def mismatch(self, new: pd.DataFrame) -> str | None:
        """Why these patients, taken together, are not on the training scale."""
        misfits = self.misfits(new)
        if (misfits != "").mean() > 0.5:
            return self._needs_logs(new) or f"{misfits[misfits != ''].iloc[0]}. {_RESCALE}"
        shift, spread = self.drift(new[misfits == ""])
        if shift > 1.5:
            return (
                f"the typical feature's mean lies {shift:.1f} training SDs from the training mean. {_RESCALE}"
            )
        if spread > 3 or spread < 0.2:
            return f"the typical feature varies {spread:.2g} times as much as in training. {_RESCALE}"
        return None

    def drift(self, new: pd.DataFrame) -> tuple[float, float]:
        """Medians over features: distance between the means in training SDs, and ratio of the SDs."""
        values = pd.DataFrame(self._aligned(new))
        usable = (values.count().to_numpy() >= MIN_COHORT) & (self.sd > 0)
        if not usable.any():
            return 0.0, 1.0
        mean, sd = values.mean().to_numpy()[usable], values.std(ddof=0).to_numpy()[usable]
        ratios = (sd / self.sd[usable])[sd > 0]  # a rare mutation is constant in most small batches
        shift = np.median(np.abs(mean - self.mean[usable]) / self.sd[usable])
        return float(shift), float(np.median(ratios)) if len(ratios) else 1.0

    def rescale(self, new: pd.DataFrame) -> pd.DataFrame:
        """Give each feature the training mean and SD. A score then depends on who else is in the cohort."""
        if len(new) < MIN_COHORT:
            raise UserError(f"scaling within a cohort needs {MIN_COHORT} patients or more, not {len(new)}")
        if logs := self._needs_logs(new):
            raise UserError(logs)
        values = pd.DataFrame(self._aligned(new), new.index, list(self.features))
        sd = values.std(ddof=0).where(values.max() > values.min(), np.inf)
        return (values - values.mean()) / sd * self.sd + self.mean

    def _aligned(self, new: pd.DataFrame) -> np.ndarray:
        return new.reindex(columns=list(self.features)).to_numpy(float)

    def _needs_logs(self, new: pd.DataFrame) -> str | None:
        values = self._aligned(new)
        values = values[~np.isnan(values)]
        if not values.size or values.min() < 0 or self.high.max() > 50 or np.mean(values > 100) < 0.05:
            return None
        return (
            f"the values reach {values.max():.0f} and look like raw counts or intensities, but the model was"
            f" trained on values from {self.low.min():.1f} to {self.high.max():.1f}. Normalise them and take"
            " logarithms as for the training patients"
        )

    def _misfit(self, row: np.ndarray) -> str:
        known = ~np.isnan(row) & (self.high > self.low)
        if not known.any():
            return ""
        row, low, high, mean = row[known], self.low[known], self.high[known], self.mean[known]
        # A short list may be one amplicon, on which a real tumour can be extreme throughout.
        margin = (high - low) / np.sqrt(len(row))
        outside = np.mean((row < low - margin) | (row > high + margin))
        span = self.high.max() - self.low.min()
        far_outside = np.mean((row < self.low.min() - span) | (row > self.high.max() + span))
        # Where features differ more from each other than between patients, every patient shows that.
        flattened = len(row) >= 20 and mean.std() > np.median(self.sd[known]) and row.std() < mean.std() / 5
        if outside <= 0.5 and far_outside <= 0.05 and not flattened:
            return ""
        return (
            f"values run from {row.min():.3g} to {row.max():.3g} with median {np.median(row):.3g}, but the"
            f" training values ran from {low.min():.3g} to {high.max():.3g} with median {np.median(mean):.3g}"
        )
