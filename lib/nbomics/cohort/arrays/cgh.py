"""One two-colour CGH array, from its spots to centred segments, after the steps of R's rCGH."""

import numpy as np
import pandas as pd
from scipy.signal import find_peaks

from nbomics.cohort.arrays.segmentation import noise_sd, segment
from nbomics.cohort.arrays.spec import CghSteps

_LOESS_POINTS = 10_000
_LOESS_ROUNDS = 4


def log_ratios(spots: pd.DataFrame, tumour_dye: str, span: float) -> pd.Series:
    """log2(tumour / reference) by probe, without its trends in brightness and, given sequences, in GC."""
    red, green = np.log2(spots["red"].to_numpy()), np.log2(spots["green"].to_numpy())
    ratios = red - green if tumour_dye == "Cy5" else green - red
    ratios -= loess((red + green) / 2, ratios, span)
    if "sequence" in spots and spots["sequence"].notna().all():
        gc_share = spots["sequence"].str.count("[GCgc]") / spots["sequence"].str.len()
        ratios -= loess(gc_share.to_numpy(), ratios, span)
    return pd.Series(ratios).groupby(spots["probe"].to_numpy(), sort=False).mean()


def loess(x: np.ndarray, y: np.ndarray, span: float) -> np.ndarray:
    """The robust local-linear trend of y in x.

    It is flat beyond the outer percentiles of x: the brightest spots are those of amplified
    genes, and a trend that followed them would erase the amplification.
    """
    sample = np.lexsort((y, x))[:: 1 + len(x) // _LOESS_POINTS]
    known_x, known_y = x[sample], y[sample]
    knots = np.unique(np.quantile(known_x, np.linspace(0.01, 0.99, 30)))
    offsets = known_x - knots[:, None]
    reach = np.quantile(np.abs(offsets), span, axis=1, keepdims=True) + 1e-9
    nearness = np.clip(1 - np.abs(offsets / reach) ** 3, 0, None) ** 3
    trust = np.ones(len(sample))
    for _ in range(_LOESS_ROUNDS):
        weights = nearness * trust
        weights /= weights.sum(axis=1, keepdims=True)
        centre = (weights * offsets).sum(axis=1)
        centred = offsets - centre[:, None]
        slope = (weights * centred) @ known_y / ((weights * centred**2).sum(axis=1) + 1e-12)
        trend = weights @ known_y - slope * centre
        residuals = np.abs(known_y - np.interp(known_x, knots, trend))
        trust = np.clip(1 - (residuals / (6 * np.median(residuals) + 1e-12)) ** 2, 1e-4, None) ** 2
    return np.interp(x, knots, trend)


def segments(probes: pd.DataFrame, steps: CghSteps) -> pd.DataFrame:
    """From probes to segments; both have the columns `chromosome`, `start`, `end` and `value`."""
    probes = probes.sort_values(["chromosome", "start", "end", "value"])
    if steps.rescale:
        probes["value"] /= np.sqrt(np.mean(probes["value"] ** 2))
    noise = noise_sd(probes["value"].to_numpy())
    pieces = []
    for chromosome, along in probes.groupby("chromosome"):
        bounds, means = segment(along["value"].to_numpy(), noise, steps.alpha, steps.prune_sd)
        starts, ends = along["start"].to_numpy()[bounds[:-1]], along["end"].to_numpy()[bounds[1:] - 1]
        pieces += [(chromosome, *piece) for piece in zip(starts, ends, means, np.diff(bounds), strict=True)]
    table = pd.DataFrame(pieces, columns=["chromosome", "start", "end", "value", "probes"])
    sizes = table.pop("probes").to_numpy()
    table["value"] -= neutral_level(table["value"].to_numpy(), sizes, noise, steps.peak_height)
    return table


def neutral_level(means: np.ndarray, sizes: np.ndarray, noise: float, peak_height: float) -> float:
    """The leftmost tall peak of a mixture with a normal component for each segment.

    Tumours gain whole chromosomes more often than they lose them, so the tallest peak may be a gain.
    """
    width = max(noise / 2, 1e-3)
    grid = np.arange(means.min() - 2 * width, means.max() + 2 * width, width / 20)
    density = np.exp(-(((grid[:, None] - means) / width) ** 2) / 2) @ sizes
    return float(grid[find_peaks(density, height=peak_height * density.max())[0][0]])
