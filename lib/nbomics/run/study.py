"""What a notebook works with: its cohorts, its parameters, and the run folder."""

import html
import os
from collections.abc import Iterator, Mapping
from contextlib import contextmanager, nullcontext
from pathlib import Path
from typing import Any

import pandas as pd
from IPython.display import Image, display

from nbomics.cohort.cohort import Cohort
from nbomics.core.errors import UserError
from nbomics.core.files import file_stem
from nbomics.core.parallel import Workers, use_workers
from nbomics.run.chapters import notebook_files
from nbomics.run.folder import Finding, NotebookRecord
from nbomics.run.plan import Plan

BATCH_VARIABLE = "NBOMICS_BATCH"
"""Set for the kernels of `nbomics run`, which has already checked and locked the folder."""
MODEL_SUFFIX = ".npz"


class Study:
    def __init__(self, plan: Plan, notebook: str) -> None:
        self.parameters = plan.parameters
        self.run_dir = plan.folder.path
        self.simulated = plan.simulated
        self._plan, self._folder, self._notebook = plan, plan.folder, notebook

    def cohorts(self, role: str) -> list[Cohort]:
        return self._plan.cast.playing(role)

    def has(self, name: str) -> bool:
        return self._folder.has(name)

    def table(self, name: str) -> pd.DataFrame:
        return self._folder.table(name)

    def save(self, name: str, table: pd.DataFrame) -> None:
        with self._turn():
            self._folder.save(self._notebook, file_stem(name), table)

    def model_path(self, *names: str) -> Path:
        path = self.run_dir / "models" / f"{file_stem(*names)}{MODEL_SUFFIX}"
        path.parent.mkdir(exist_ok=True)
        with self._record() as record:
            record.models = sorted({*record.models, path.name})
        return path

    def show(self, table: pd.DataFrame | pd.Series, digits: int = 2) -> None:
        """Display a table rounded, its small values (p-values) to one significant figure."""
        table = table.to_frame() if isinstance(table, pd.Series) else table

        def rounded(value: float) -> str:
            return f"{value:.0e}" if 0 < value < 0.5 * 10**-digits else f"{value:z.{digits}f}"

        numbered = table.index.names == [None] and table.index.dtype.kind == "i"
        layout = {"float_format": rounded, "na_rep": "–", "index": not numbered, "max_rows": 60}
        display({"text/plain": table.to_string(**layout), "text/html": table.to_html(**layout)}, raw=True)

    def say(self, text: str) -> None:
        _display_text(text)

    def conclude(self, text: str, honest: bool = True) -> None:
        """Display a finding, and keep it for the report. `honest` is false for an estimate that leaks."""
        finding = Finding(text=text, honest=honest)
        with self._record() as record:
            if finding not in record.findings:
                record.findings.append(finding)
        _display_text("Simulated data. " * self.simulated + text, "#0072B2" if honest else "#999999")

    def draw(self, name: str) -> None:
        from nbomics.run.gallery import draw_figure

        with self._record() as record:
            record.figures = list(dict.fromkeys([*record.figures, name]))
        for drawn in draw_figure(self._folder, name, self.parameters.figures):
            display(
                Image(
                    drawn.preview, width=850 if drawn.plot.width == "double" else 425, alt=drawn.plot.caption
                )
            )

    def _turn(self) -> Any:
        return nullcontext() if BATCH_VARIABLE in os.environ else self._folder.run_lock()

    @contextmanager
    def _record(self) -> Iterator[NotebookRecord]:
        with self._turn(), self._folder.editing() as manifest:
            yield manifest.notebooks[self._notebook]


def open_study(
    number: str,
    profile: str | Path = "demo",
    run_dir: str | Path | None = None,
    overrides: Mapping[str, Any] | None = None,
) -> Study:
    """Start the notebook with this number. On its own, it first runs the notebooks whose tables it lacks."""
    plan = Plan(profile, run_dir, overrides)
    if reason := plan.skip_reason(number):
        raise UserError(f"Notebook {number} does not apply: {reason}.")
    in_batch = BATCH_VARIABLE in os.environ
    if not in_batch:
        if upstream := plan.missing_upstream([number]):
            from nbomics.run.runner import run_notebooks

            run_notebooks(plan, upstream)
        with plan.folder.run_lock():
            plan.record()
    use_workers(Workers(plan.parameters.n_jobs, plan.parameters.scheduler))
    file = notebook_files().get(number)
    notebook = file.stem if file else number
    with plan.folder.editing() as manifest:
        manifest.notebooks[notebook] = NotebookRecord(
            status="running" if in_batch else "interactive", basis=plan.basis(number)
        )
    if plan.simulated:
        _display_text("SIMULATED DATA: nothing below describes real patients.", "#D55E00")
    return Study(plan, notebook)


def _display_text(text: str, rule: str | None = None) -> None:
    style = f' style="border-left: 4px solid {rule}; padding-left: 0.7em"' if rule else ""
    paragraph = f'<p class="tex2jax_ignore"{style}>{html.escape(text)}</p>'
    display({"text/plain": text, "text/html": paragraph}, raw=True)
