"""Every figure, by name, with the tables that it is drawn from."""

import inspect
import pkgutil
from collections.abc import Callable, Sequence
from dataclasses import dataclass
from importlib import import_module
from typing import Literal

Draw = Callable[..., None]


@dataclass(frozen=True)
class Plot:
    name: str
    draw: Draw
    tables: tuple[str, ...]
    height: float | Callable[..., float]
    width: Literal["single", "double"]
    per: str | None
    patient_level: bool

    @property
    def caption(self) -> str:
        return " ".join((inspect.getdoc(self.draw) or "").split())


_plots: dict[str, Plot] = {}


def figure(
    name: str,
    tables: Sequence[str],
    height: float | Callable[..., float],
    width: Literal["single", "double"] = "double",
    per: str | None = None,
    patient_level: bool = False,
) -> Callable[[Draw], Draw]:
    """Register `draw(fig, *tables)`; its docstring is the caption.

    `height` is in millimetres, or a function of the tables. `per` names a column whose values each
    get a figure. A `patient_level` figure's tables are not copied beside it.
    """

    def register(draw: Draw) -> Draw:
        _plots[name] = Plot(name, draw, tuple(tables), height, width, per, patient_level)
        return draw

    return register


def find_plot(name: str) -> Plot:
    """Import the figure modules in turn until one has registered `name`."""
    for module in pkgutil.iter_modules(import_module("nbomics.figures").__path__):
        if name not in _plots:
            import_module(f"nbomics.figures.{module.name}")
    return _plots[name]
