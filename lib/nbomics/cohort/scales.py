"""A layer's values on the scale that the methods expect."""

import numpy as np
import pandas as pd

from nbomics.cohort.description import Layer
from nbomics.core.errors import CohortError


def transformed(frame: pd.DataFrame, layer: Layer, where: str) -> pd.DataFrame:
    """Counts become log2(CPM + 1). Values that do not fit the layer's kind are a fault."""
    values = frame.to_numpy()

    def refuse(faulty: np.ndarray, advice: str) -> None:
        if faulty.any():
            i, j = np.argwhere(faulty)[0]
            raise CohortError(
                f"{where}: patient {frame.index[i]!r} has {values[i, j]:g} for {frame.columns[j]!r}. {advice}"
            )

    if layer.kind == "mutation":
        refuse((values != 0) & (values != 1) & ~np.isnan(values), "A mutation layer holds 0 and 1 alone.")
        return frame
    if layer.kind == "counts" or layer.transform in ("log2", "fpkm"):
        refuse(values < 0, "Negative values are logged already: remove `transform` or `kind: counts`.")
    if layer.kind == "counts":
        depth = np.nansum(np.ascontiguousarray(values), axis=1, keepdims=True)
        return np.log2(frame / np.where(depth > 0, depth, np.nan) * 1e6 + 1)
    if layer.transform == "log2":
        return np.log2(frame + 1)
    if layer.transform == "fpkm":
        from nbomics.cohort.arrays.normalise import floor_and_log

        return floor_and_log(frame)
    if layer.transform is None and (largest := np.fmax.reduce(values, axis=None, initial=0)) > 100:
        unlogged = not (values < 0).any()
        if unlogged and np.array_equal(values, np.round(values), equal_nan=True):
            raise CohortError(
                f"{where} looks like raw counts (whole numbers up to {largest:,.0f}) where log values are "
                "expected. Declare `kind: counts`, or `transform: none` to use them as they are."
            )
        if unlogged and layer.kind == "expression":
            raise CohortError(
                f"{where} looks unlogged (no negative value, and up to {largest:,.0f}). "
                "Declare `transform: log2`, `kind: counts`, or `transform: none` to use the values as they "
                "are."
            )
    return frame
