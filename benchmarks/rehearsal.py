"""`python -m benchmarks.rehearsal --out DIR [--small]`: the `paper` profile on simulated files.

It shows that the profile runs at full width and what that costs. Its results say nothing about patients.
Run it again with the same folder to resume.
"""

import gzip
import json
import os
import shutil
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Annotated, Any
from unittest.mock import patch

import pandas as pd
import typer

from benchmarks.harness import measure_growth, timed
from benchmarks.native_files import SMALL, Sizes, chosen_arrays, write_paper_data
from nbomics.cohort.load import load_cohort
from nbomics.core.cache import use_cache
from nbomics.core.errors import CohortError
from nbomics.core.files import atomic_path, write_text
from nbomics.core.parallel import Workers, use_workers
from nbomics.run.chapters import notebook_files
from nbomics.run.folder import NotebookRecord, RunFolder
from nbomics.run.memory import PeakMemory
from nbomics.run.parameters import Parameters, load_parameters
from nbomics.run.plan import Plan

MEMORY_LIMIT_MIB = 8 * 1024
REDUCTIONS = {
    "dap.repeats": 1,
    "nested.folds": 2,
    "nested.inner_repeats": 1,
    "nested.controls": 1,
    "fusion.k": [20],
    "fusion.alpha": [0.5],
    "fusion.nested_k": [20],
    "fusion.nested_alpha": [0.5],
    "autoencoder.epochs": 40,
    "search.epochs": 40,
    "risk_network.converged_epochs": 5,
    "evidence.permutations": 20,
    "evidence.converged_permutations": 20,
    "evidence.seeds": 2,
    "transfer.folds": 3,
    "transfer.repeats": 1,
    "transfer.boosting_rounds": 5,
    "prognosis.repeats": 1,
}
"""Every patient, feature, endpoint and layer stays in; only the repetitions shrink."""


def _dap_work(p: Parameters) -> float:
    # The outer training sets together hold each patient `folds - 1` times.
    return p.dap.repeats + p.nested.inner_repeats * (p.nested.folds - 1)


def _transfer_work(p: Parameters) -> float:
    return p.transfer.repeats * (p.transfer.folds - 1) + 1


WORK: dict[str, list[Callable[[Parameters], float]]] = {
    "02": [_dap_work, lambda p: _dap_work(p) * (1 if p.nested.controls else 2)],
    "03": [_dap_work, lambda p: p.nested.folds],
    "06": [_dap_work, lambda p: p.autoencoder.epochs],
    "07": [_dap_work, lambda p: p.evidence.permutations],
    "08": [lambda p: p.evidence.converged_permutations, lambda p: p.evidence.permutations],
    "09": [_transfer_work, lambda p: _transfer_work(p) * p.transfer.boosting_rounds],
    "12": [lambda p: 1, lambda p: p.prognosis.repeats],
}
"""What the main parts of each notebook's time are proportional to. The other notebooks are not reduced."""


def estimate_seconds(number: str, seconds: float, start_up: float) -> tuple[float, float]:
    """For the complete run: as if all the work were of the kind that grows least, and most."""
    complete, reduced = load_parameters("paper"), load_parameters("paper", REDUCTIONS)
    growth = [work(complete) / work(reduced) for work in WORK.get(number, [])] or [1]
    return start_up + (seconds - start_up) * min(growth), start_up + (seconds - start_up) * max(growth)


def load_with_flipped_dyes(data: Path, files: list[str]) -> str | None:
    """The error that stops the load when these arrays have their two channels swapped, if one does."""
    with TemporaryDirectory(dir=data.parent) as folder:
        shutil.copytree(data, folder, copy_function=os.link, dirs_exist_ok=True)
        for name in files:
            path = Path(folder, "seqc", "acgh", name)
            scan = gzip.decompress(path.read_bytes())
            flipped = scan.replace(b"gMedianSignal\trMedianSignal", b"rMedianSignal\tgMedianSignal")
            with atomic_path(path) as scratch:  # a new file, since the link shares the original's bytes
                scratch.write_bytes(gzip.compress(flipped, 1))
        try:
            with patch.dict(os.environ, NBOMICS_DATA=folder):
                load_cohort(load_parameters("paper").cohorts["seqc"])
        except CohortError as error:
            return str(error)
    return None


def arrays_by_status() -> pd.DataFrame:
    """The chosen arrays, with whether each tumour is `amplified`."""
    amplified = load_cohort(load_parameters("paper").cohorts["seqc"]).covariates["mycn_amplified"] == 1
    arrays = chosen_arrays()
    return arrays.assign(amplified=amplified[arrays["patient"].str.removeprefix("NB")].to_numpy())


def _flip_one_array(data: Path) -> dict[str, Any]:
    name = arrays_by_status().query("amplified")["file"].iloc[0]
    error = load_with_flipped_dyes(data, [name])
    return {"file": name, "caught": name in (error or ""), "error": error}


def _load(run: Path) -> dict[str, float]:
    plan = Plan("paper", run, REDUCTIONS)
    measured = measure_growth("load", "paper", plan.check_roles)
    return {"seconds": measured.seconds, "peak_mib": measured.peak_mib}


def run_arguments(run: Path) -> list[str]:
    return ["run", "paper", f"--out={run}", *(f"--set={k}={json.dumps(v)}" for k, v in REDUCTIONS.items())]


def _run_notebooks(run: Path, numbers: list[str]) -> tuple[int, float]:
    """The exit status, and the peak memory of the command with all its kernels and workers."""
    command = [sys.executable, "-m", "nbomics", *run_arguments(run), "--only", ",".join(numbers)]
    with PeakMemory() as memory:
        status = subprocess.run(command, check=False).returncode
    return status, memory.mib


def _duration(seconds: float) -> str:
    return (
        f"{seconds / 3600:.1f} h"
        if seconds >= 3600
        else f"{seconds / 60:.0f} min"
        if seconds >= 120
        else f"{seconds:.0f} s"
    )


def report(stages: dict[str, Any], notebooks: dict[str, NotebookRecord]) -> Iterator[str]:
    start_up = min(record.seconds for record in notebooks.values())
    loading = stages["loading"]
    rows = [
        ("Reading the files", loading["seconds"], loading["peak_mib"], loading["seconds"], loading["seconds"])
    ]
    for name, record in notebooks.items():
        rows.append(
            (name, record.seconds, record.peak_mib, *estimate_seconds(name[:2], record.seconds, start_up))
        )
    seconds, low, high = (sum(row[column] for row in rows) for column in (1, 3, 4))
    rows.append(("**Whole run**", seconds, max(stages["peak_mib"], *(row[2] for row in rows)), low, high))
    yield f"SIMULATED DATA, {stages['size']} width, {os.cpu_count()} cores.\n"
    yield "| Step | Time | Peak memory | Complete run (estimate) |\n|---|---|---|---|"
    for name, seconds, mib, low, high in rows:
        estimate = " to ".join(dict.fromkeys(map(_duration, (low, high))))
        yield f"| {name} | {seconds:.0f} s | {mib / 1024:.1f} GiB | {estimate} |"
    flip = stages["flipped_dye"]
    verdict = f"caught.\n\n{flip['error']}" if flip["caught"] else "NOT CAUGHT."
    yield f"\nFlipped dyes in {flip['file']}: {verdict}"


def main(
    out: Annotated[Path, typer.Option(help="A new folder, or that of an earlier rehearsal.")],
    small: Annotated[
        bool, typer.Option(help="The same patients and files, with few genes and probes.")
    ] = False,
) -> None:
    out, size = out.resolve(), "small" if small else "full"
    data, run, log = out / "data", out / "run", out / "rehearsal.json"
    if not log.exists() and out.exists() and any(out.iterdir()):
        raise typer.BadParameter(f"{out} holds other files, which a rehearsal could overwrite.")
    stages = json.loads(log.read_text()) if log.exists() else {"size": size, "peak_mib": 0}
    if stages["size"] != size:
        raise typer.BadParameter(f"{out} holds a rehearsal at {stages['size']} width.")

    def record(**results: Any) -> None:
        stages.update(results)
        write_text(log, json.dumps(stages, indent=1) + "\n")

    record()
    if "writing_seconds" not in stages:
        record(writing_seconds=timed(lambda: write_paper_data(data, SMALL if small else Sizes()))[1])
    os.environ["NBOMICS_DATA"] = str(data)
    use_workers(Workers(-1))
    if "flipped_dye" not in stages:
        record(loading=stages.get("loading") or _load(run))
        use_cache(run / "cache")
        record(flipped_dye=_flip_one_array(data))

    folder = RunFolder(run)
    done = {name[:2] for name, entry in folder.manifest().notebooks.items() if entry.status == "finished"}
    if remaining := [number for number in notebook_files() if number not in done]:
        status, mib = _run_notebooks(run, remaining)
        record(peak_mib=max(stages["peak_mib"], mib))
        if status:
            raise typer.Exit(status)
    text = "\n".join(report(stages, folder.manifest().notebooks)) + "\n"
    write_text(out / "rehearsal.md", text)
    typer.echo(text)
    raise typer.Exit(not stages["flipped_dye"]["caught"] or stages["peak_mib"] > MEMORY_LIMIT_MIB)


if __name__ == "__main__":
    typer.run(main)
