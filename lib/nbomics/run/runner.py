"""Executing notebooks in order through papermill."""

import logging
import os
import sys
import time
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import Any
from unittest.mock import patch

import nbformat
import papermill
from filelock import Timeout
from nbclient.exceptions import DeadKernelError

from nbomics.core.errors import UserError
from nbomics.core.files import write_text
from nbomics.run.chapters import notebook_files
from nbomics.run.folder import NotebookRecord
from nbomics.run.memory import PeakMemory
from nbomics.run.plan import Plan
from nbomics.run.report import write_report
from nbomics.run.roles import fetch_data
from nbomics.run.study import BATCH_VARIABLE

# As it shuts down, ipykernel sometimes has asyncio print "Task was destroyed but it is pending!".
_QUIET_KERNEL = [
    "--log-level=CRITICAL",
    "--IPKernelApp.exec_lines=__import__('logging').getLogger('asyncio').setLevel('CRITICAL')",
]


def run_notebooks(plan: Plan, numbers: Sequence[str]) -> None:
    files = notebook_files()
    with _exclusive(plan):
        fetch_data(plan.parameters)
        plan.check_roles()
        if upstream := plan.missing_upstream(numbers):
            raise UserError(
                f"Run {', '.join(files[number].stem for number in upstream)} first, for instance with "
                f"--only {','.join(sorted([*upstream, *numbers]))}: {plan.folder.path} lacks their tables "
                "for this data and these parameters."
            )
        plan.record()
        try:
            for position, number in enumerate(numbers, 1):
                heading = f"[{position}/{len(numbers)}] {files[number].stem}"
                if reason := plan.skip_reason(number):
                    _tell(f"{heading} skipped: {reason}")
                    _update(plan, files[number], status="skipped", reason=reason)
                else:
                    _tell(heading)
                    _run_notebook(plan, files[number])
        except UserError:
            write_report(plan.folder, plan.parameters)  # an earlier run's report must not pass for this one's
            raise
        _tell(f"The report is {write_report(plan.folder, plan.parameters)}")


@contextmanager
def _exclusive(plan: Plan) -> Iterator[None]:
    lock = plan.folder.run_lock()
    try:
        lock.acquire(timeout=0)
    except Timeout:
        _tell(f"Waiting for another run to finish with {plan.folder.path}")
        lock.acquire()
    try:
        yield
    finally:
        lock.release()


def _run_notebook(plan: Plan, source: Path) -> None:
    output = plan.folder.path / "notebooks" / source.name
    _update(plan, source, status="running")
    started = time.perf_counter()
    with PeakMemory() as memory:
        failure = _execute(plan, source, output)
    with plan.folder.editing() as manifest:
        record = manifest.notebooks[source.stem]
        record.status, record.reason = ("failed", failure) if failure else ("finished", None)
        record.seconds, record.peak_mib = round(time.perf_counter() - started, 1), round(memory.mib)
    if failure:
        raise UserError(f"{source.stem} failed {failure}\nThe partial notebook is {output}")
    _tell(f"    done in {record.seconds:.0f} s")


def _execute(plan: Plan, source: Path, output: Path) -> str | None:
    """Run one notebook; return where and why it failed, if it did."""
    output.parent.mkdir(exist_ok=True)
    arguments = {"profile": str(plan.profile), "run_dir": str(plan.folder.path), "overrides": plan.overrides}
    logging.getLogger("papermill").setLevel(logging.CRITICAL)
    try:
        with patch.dict(os.environ, _kernel_environment()):
            papermill.execute_notebook(
                source,
                output,
                arguments,
                kernel_name="python3",
                progress_bar=False,
                stderr_file=sys.stderr,
                request_save_on_cell_execute=False,
                start_timeout=300,
                extra_arguments=_QUIET_KERNEL,
            )
    except papermill.PapermillExecutionError as error:
        first_line = error.source.strip().splitlines()[0]
        return f"in cell [{error.exec_count}] (`{first_line}`): {error.ename}: {error.evalue}"
    except DeadKernelError:
        cells = nbformat.read(output, 4).cells
        count = max(cell.get("execution_count") or 0 for cell in cells)
        return f"in cell [{count}]: its Python process died, most often for lack of memory"
    _drop_progress_bars(output)
    return None


def _kernel_environment() -> dict[str, str]:
    # This environment's kernel goes first, or another "python3" could win.
    search_path = [str(Path(sys.prefix, "share", "jupyter")), os.environ.get("JUPYTER_PATH")]
    return {
        BATCH_VARIABLE: "1",
        "JUPYTER_PATH": os.pathsep.join(filter(None, search_path)),
        "TQDM_MININTERVAL": "0.5" if sys.stderr.isatty() else "30",
    }


def _drop_progress_bars(path: Path) -> None:
    notebook = nbformat.read(path, 4)
    for cell in notebook.cells:
        if cell.cell_type == "code":
            cell.outputs = [
                out for out in cell.outputs if not (out.get("name") == "stderr" and out.text.startswith("\r"))
            ]
    write_text(path, nbformat.writes(notebook))


def _update(plan: Plan, source: Path, **state: Any) -> None:
    with plan.folder.editing() as manifest:
        manifest.notebooks[source.stem] = NotebookRecord(basis=plan.basis(source.name[:2]), **state)


def _tell(line: str) -> None:
    print(line, file=sys.stderr, flush=True)
