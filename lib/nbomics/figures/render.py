"""Turning a registered plot and its tables into files' bytes, the same on every call."""

import io
from collections.abc import Sequence

import pandas as pd
from matplotlib import style
from matplotlib.figure import Figure
from matplotlib.layout_engine import ConstrainedLayoutEngine

from nbomics.figures.registry import Plot
from nbomics.figures.settings import FigureSettings
from nbomics.figures.style import JOURNAL

_MM_PER_INCH = 25.4
_STAMP_MM = 4
_PREVIEW_DPI = 150
_UNDATED = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}


def render(
    plot: Plot, tables: Sequence[pd.DataFrame], settings: FigureSettings, simulated: bool
) -> dict[str, bytes]:
    """The figure in each format, and a screen-sized PNG under `preview`."""
    width = settings.single_width_mm if plot.width == "single" else settings.double_width_mm
    height = (plot.height(*tables) if callable(plot.height) else plot.height) + _STAMP_MM * simulated
    with style.context(JOURNAL, after_reset=True):
        layout = ConstrainedLayoutEngine()
        fig = Figure((width / _MM_PER_INCH, height / _MM_PER_INCH), dpi=_PREVIEW_DPI, layout=layout)
        plot.draw(fig, *(table.copy() for table in tables))
        if simulated:
            _stamp(fig, _STAMP_MM / height)
        files = {"preview": _encode(fig, "png", _PREVIEW_DPI)}
        fig.set_layout_engine("none")  # laid out once, so every format shows the same figure
        return files | {kind: _encode(fig, kind, settings.dpi) for kind in settings.formats}


def _stamp(fig: Figure, share: float) -> None:
    fig.get_layout_engine().set(rect=(0, 0, 1, 1 - share))  # type: ignore[union-attr, call-arg]
    for legend in fig.legends:  # these hang from the figure's edge, whatever the layout reserves
        legend.set_bbox_to_anchor((0, 0, 1, 1 - share), fig.transFigure)
    fig.text(0.995, 1 - share / 2, "SIMULATED DATA", ha="right", va="center", weight="bold", color="#B34700")


def _encode(fig: Figure, kind: str, dpi: int) -> bytes:
    stream = io.BytesIO()
    fig.savefig(stream, format=kind, dpi=dpi, metadata=_UNDATED.get(kind))
    return stream.getvalue()
