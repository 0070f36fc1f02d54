"""A run's figure files, drawn from its saved tables."""

from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

import pandas as pd

from nbomics.core.cache import cached
from nbomics.core.files import atomic_path, file_stem, write_text
from nbomics.core.settings import Settings
from nbomics.core.tables import write_table
from nbomics.figures.registry import Plot, find_plot
from nbomics.figures.render import render
from nbomics.figures.settings import FigureSettings
from nbomics.run.folder import RunFolder
from nbomics.run.parameters import apply_overrides, validate


@dataclass(frozen=True)
class Drawn:
    stem: str
    plot: Plot
    subject: str | None
    preview: bytes


class _Redrawing(Settings):
    figures: FigureSettings


def figure_settings(folder: RunFolder, overrides: Mapping[str, Any]) -> FigureSettings:
    """The run's own figure settings, with overrides such as `{"figures.dpi": 600}`."""
    stored = {"figures": folder.manifest().parameters.get("figures", {})}
    return validate(_Redrawing, apply_overrides(stored, overrides)).figures


def draw_figure(folder: RunFolder, name: str, settings: FigureSettings) -> list[Drawn]:
    """Write one registered figure in every format, with its source tables beside it."""
    plot, drawn = find_plot(name), []
    simulated = folder.manifest().simulated
    for subject, tables in _subjects(plot, [folder.table(table) for table in plot.tables]):
        stem = name if subject is None else file_stem(name, subject)
        files = dict(cached(render)(plot, tables, settings, simulated))
        drawn.append(Drawn(stem, plot, subject, files.pop("preview")))
        for kind, content in files.items():
            with atomic_path(folder.path / "figures" / f"{stem}.{kind}") as scratch:
                scratch.write_bytes(content)
        if not plot.patient_level:
            for table_name, table in zip(plot.tables, tables, strict=True):
                write_table(table, folder.path / "figures" / f"{stem}.{table_name}.csv")
    return drawn


def draw_all(folder: RunFolder, settings: FigureSettings) -> list[Drawn]:
    """Every figure that the run's notebooks drew, and a README that shows them."""
    records = folder.manifest().notebooks.values()
    names = [name for record in records if record.has_results for name in record.figures]
    drawn = [each for name in dict.fromkeys(names) for each in draw_figure(folder, name, settings)]
    write_text(
        folder.path / "figures" / "README.md", gallery_page(drawn, settings, folder.manifest().simulated)
    )
    return drawn


def gallery_page(drawn: list[Drawn], settings: FigureSettings, simulated: bool) -> str:
    lines = [
        "# Figures" + " (simulated data)" * simulated,
        "Drawn by `nbomics figures` from a run's tables. `p1` is Francescatto et al. 2018 and `p2` is "
        "Zhang et al. 2018; the other figures are this compendium's own.",
    ]
    for figure in drawn:
        files = [f"{figure.stem}.{kind}" for kind in settings.formats]
        files += [f"{figure.stem}.{name}.csv" for name in figure.plot.tables if not figure.plot.patient_level]
        links = " · ".join(f"[{file.removeprefix(figure.stem + '.')}]({file})" for file in files)
        picture = [f"![{figure.stem}]({figure.stem}.png)"] if "png" in settings.formats else []
        lines += [f"## {figure.stem}", *picture, figure.plot.caption, links]
    return "\n\n".join(lines) + "\n"


def _subjects(plot: Plot, tables: list[pd.DataFrame]) -> Iterator[tuple[str | None, list[pd.DataFrame]]]:
    if plot.per is None:
        yield None, tables
        return
    for value in dict.fromkeys(value for table in tables if plot.per in table for value in table[plot.per]):
        yield (
            str(value),
            [
                table[table[plot.per] == value].reset_index(drop=True) if plot.per in table else table
                for table in tables
            ],
        )
