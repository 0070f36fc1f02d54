"""A run's self-contained `report.html`."""

import base64
import re
from pathlib import Path
from typing import Any

import jinja2
import nbformat
import pandas as pd

from nbomics.core.files import write_text
from nbomics.run.folder import Manifest, RunFolder
from nbomics.run.gallery import Drawn, draw_all
from nbomics.run.parameters import Parameters

_SIGNATURE_TABLES = ("single_signatures", "integration_signatures")
_SIGNATURE_KEYS = ["cohort", "endpoint", "layers", "method", "classifier", "ranking"]
_SHOWN_FEATURES = 10
# The audit and the prognostic model sum up the others, so their findings come first.
_LEADING_NOTEBOOKS = ("11", "12")


def write_report(folder: RunFolder, parameters: Parameters) -> Path:
    manifest = folder.manifest()
    templates = jinja2.Environment(
        loader=jinja2.PackageLoader("nbomics.run"), autoescape=True, undefined=jinja2.StrictUndefined
    )
    templates.filters |= {"cell": _cell, "listed": lambda values: ", ".join(f"{value:g}" for value in values)}
    drawn = draw_all(folder, parameters.figures)
    chapters = [_chapter(folder, name, manifest, drawn) for name in manifest.notebooks]
    page = templates.get_template("report.html").render(
        manifest=manifest,
        p=parameters,
        chapters=chapters,
        by_importance=sorted(chapters, key=lambda chapter: chapter["number"] not in _LEADING_NOTEBOOKS),
        ran={chapter["number"] for chapter in chapters if chapter["record"].has_results},
        tables=folder.tables(),
        table=folder.table,
        signatures=_signatures(folder),
    )
    write_text(folder.path / "report.html", page)
    return folder.path / "report.html"


def _chapter(folder: RunFolder, name: str, manifest: Manifest, drawn: list[Drawn]) -> dict[str, Any]:
    record, notebook = manifest.notebooks[name], folder.path / "notebooks" / f"{name}.ipynb"
    executed = record.status in ("finished", "failed") and not record.outdated and notebook.is_file()
    figures = [figure for figure in drawn if record.has_results and figure.plot.name in record.figures]
    return {
        "name": name,
        "number": name[:2],
        "record": record,
        "executed": executed,
        "title": (_title(notebook) if executed else None) or name[3:].replace("_", " ").capitalize(),
        "figures": [(figure, base64.b64encode(figure.preview).decode()) for figure in figures],
    }


def _title(notebook: Path) -> str | None:
    prose = [cell.source for cell in nbformat.read(notebook, 4).cells if cell.cell_type == "markdown"]
    heading = re.search(r"^# (.+)", "\n".join(prose), re.MULTILINE)
    return heading[1] if heading else None


def _signatures(folder: RunFolder) -> pd.DataFrame:
    tables = [table for name in _SIGNATURE_TABLES if folder.has(name) and len(table := folder.table(name))]
    if not tables:
        return pd.DataFrame()
    features = pd.concat(tables).groupby(_SIGNATURE_KEYS, sort=False)["feature"]
    return features.agg(first_features=lambda names: ", ".join(names[:_SHOWN_FEATURES])).reset_index()


def _cell(value: Any) -> str:
    if pd.isna(value):
        return "–"
    if isinstance(value, float):
        return f"{value:,.0f}" if value.is_integer() else f"{value:.3g}"
    return str(value)
