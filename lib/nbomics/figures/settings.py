"""How figures are sized and saved."""

from typing import Literal

from pydantic import Field

from nbomics.core.settings import Settings


class FigureSettings(Settings):
    single_width_mm: float = Field(85, ge=70, le=200)
    """The journal's one-column width."""
    double_width_mm: float = Field(170, ge=140, le=400)
    """The journal's full-page width."""
    formats: tuple[Literal["pdf", "png", "svg", "tiff"], ...] = Field(("pdf", "png"), min_length=1)
    """The files written for each figure."""
    dpi: int = Field(300, ge=72, le=1200)
    """Resolution of PNG and TIFF files."""
