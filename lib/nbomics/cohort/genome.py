"""Telling human genome builds apart by where their chromosomes end."""

import numpy as np
import pandas as pd

from nbomics.core.errors import CohortError

# fmt: off
AUTOSOME_KILOBASES = {
    "hg18": (247250, 242952, 199502, 191274, 180858, 170900, 158822, 146275, 140274, 135375, 134453,
             132350, 114143, 106369, 100339, 88828, 78775, 76118, 63812, 62436, 46945, 49692),
    "hg19": (249251, 243200, 198023, 191155, 180916, 171116, 159139, 146365, 141214, 135535, 135007,
             133852, 115170, 107350, 102532, 90355, 81196, 78078, 59129, 63026, 48130, 51305),
    "hg38": (248957, 242194, 198296, 190215, 181539, 170806, 159346, 145139, 138395, 133798, 135087,
             133276, 114365, 107044, 101992, 90339, 83258, 80374, 58618, 64445, 46710, 50819),
}
# fmt: on
"""The lengths of chromosomes 1 to 22, rounded up."""
_NEAR_KILOBASES = 250
_OVERHANG_KILOBASES = 100
"""Tools that work in bins round the last one up."""


def check_build(where: str, intervals: pd.DataFrame, build: str) -> None:
    """Refuse coordinates that pass the ends of `build`'s chromosomes, or that stop at another build's."""
    last = intervals.groupby("chromosome")["end"].max().reindex(range(1, 23)).to_numpy() / 1000
    room = {name: np.array(lengths) - last for name, lengths in AUTOSOME_KILOBASES.items()}
    beyond = {name: np.flatnonzero(left < -_OVERHANG_KILOBASES) for name, left in room.items()}
    near = {name: np.count_nonzero(np.abs(left) < _NEAR_KILOBASES) for name, left in room.items()}
    best = max((name for name in room if not beyond[name].size), key=near.__getitem__, default=None)
    fix = "The segments, the gene table and `build` must all be of one genome build."
    if beyond[build].size:
        at = beyond[build][0]
        raise CohortError(
            f"{where}: position {last[at] * 1000:,.0f} lies beyond the end of chromosome {at + 1} in {build}"
            + (f"; the coordinates fit {best}. " if best else ". ")
            + fix
        )
    if best and near[best] >= 11 and near[best] > 1.5 * near[build]:
        raise CohortError(
            f"{where}: the coordinates look like {best}, not {build}: {near[best]} chromosomes end where "
            f"they do in {best}, and {near[build]} where they do in {build}. {fix}"
        )
