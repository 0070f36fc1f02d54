"""Turning a registered plot and its tables into files' bytes, the same on every call."""

import io
from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib import style
from matplotlib.figure import Figure, SubFigure
from matplotlib.transforms import Bbox

from nbomics.figures.registry import Plot
from nbomics.figures.settings import FigureSettings
from nbomics.figures.style import JOURNAL

_MM_PER_INCH = 25.4
_STAMP_MM = 4
_PREVIEW_DPI = 150
_GRID = 2**20
_UNDATED = {"pdf": {"CreationDate": None}, "svg": {"Date": None}}


def render(
    plot: Plot, tables: Sequence[pd.DataFrame], settings: FigureSettings, simulated: bool
) -> dict[str, bytes]:
    """The figure in each format, and a screen-sized PNG under `preview`."""
    width = settings.single_width_mm if plot.width == "single" else settings.double_width_mm
    height = plot.height(*tables) if callable(plot.height) else plot.height
    # The stamp gets a strip of its own above the figure, so that it cannot disturb the layout.
    page = Bbox.from_bounds(0, 0, width / _MM_PER_INCH, (height + _STAMP_MM * simulated) / _MM_PER_INCH)
    with style.context(JOURNAL, after_reset=True):
        fig = Figure((width / _MM_PER_INCH, height / _MM_PER_INCH), dpi=_PREVIEW_DPI, layout="constrained")
        plot.draw(fig, *(table.copy() for table in tables))
        fig.get_layout_engine().execute(fig)  # type: ignore[union-attr]
        fig.set_layout_engine(None)  # laid out once, so every format shows the same figure
        _snap_layout(fig)
        if simulated:
            middle = 1 + _STAMP_MM / height / 2
            fig.text(0.995, middle, "SIMULATED DATA", ha="right", va="center", weight="bold", color="#B34700")
        files = {kind: _encode(fig, page, kind, settings.dpi) for kind in settings.formats}
        return files | {"preview": _encode(fig, page, "png", _PREVIEW_DPI)}


def _snap_layout(fig: Figure | SubFigure) -> None:
    """The layout solver's last digits vary from process to process, and vector files would show them."""

    def snapped(box: Bbox) -> np.ndarray:
        return np.round(box.get_points() * _GRID) / _GRID + 0.0  # adding zero turns -0.0 into 0.0

    for ax in fig.axes:
        ax.set_position(Bbox(snapped(ax.get_position(original=True))))
    for panel in fig.subfigs:
        panel.bbox_relative.set_points(snapped(panel.bbox_relative))
        _snap_layout(panel)


def _encode(fig: Figure, page: Bbox, kind: str, dpi: int) -> bytes:
    stream = io.BytesIO()
    fig.savefig(stream, format=kind, dpi=dpi, bbox_inches=page, metadata=_UNDATED.get(kind))
    return stream.getvalue()
