"""`python -m benchmarks.commands REHEARSAL`: time each command on a tiny cohort and on a rehearsal."""

import os
import shutil
import subprocess
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

import pandas as pd
import typer

from benchmarks.harness import timed
from benchmarks.rehearsal import run_arguments
from nbomics.cohort.load import load_cohort
from nbomics.models.store import load_model
from nbomics.run.parameters import load_parameters

Arguments = list[str | Path]


def _seconds(arguments: Arguments, folder: Path) -> float:
    command = [sys.executable, "-m", "nbomics", *arguments]
    return timed(lambda: subprocess.run(command, cwd=folder, check=True, stdout=subprocess.DEVNULL))[1]


def _times(folder: Path, description: Path, run: Arguments, out: Path) -> dict[str, float]:
    """After the run has been made once. The prognostic model scores the whole cohort."""
    cohort, new = load_cohort(description), folder / "new"
    new.mkdir()
    cohort.covariates.to_csv(new / "clinical.csv")
    model = out / "models" / f"{cohort.name}_prognosis.npz"
    predict: Arguments = ["predict", model]
    for name in load_model(model).layers:
        cohort.layers[name].T.round(4).to_csv(new / f"{name}.csv")
        predict += ["--layer", f"{name}={new / name}.csv"]
    shutil.copytree(out / "tables", new / "tables")
    shutil.copy(out / "manifest.json", new)
    commands: dict[str, Arguments] = {
        "--help": ["--help"],
        "check": ["check", description],
        "run, cached": run,
        "figures, uncached": ["figures", new],
        "predict": [*predict, "--clinical", new / "clinical.csv", "--out", new / "scores.csv"],
    }
    return {name: _seconds(arguments, folder) for name, arguments in commands.items()}


def main(rehearsal: Path) -> None:
    with TemporaryDirectory() as name:
        tiny, large = Path(name, "tiny"), Path(name, "large")
        _seconds(["init", tiny], Path(name))
        description = tiny / "example" / "study.yaml"
        run: Arguments = ["run", "demo", "--cohort", description, "--out", tiny / "run"]
        times = {"Tiny": {"run": _seconds(run, tiny)} | _times(tiny, description, run, tiny / "run")}
        # A copy, so that the rehearsal's manifest keeps the times of its first run.
        shutil.copytree(rehearsal / "run", large / "run")
        os.environ["NBOMICS_DATA"] = str(rehearsal.resolve() / "data")
        seqc = Path(load_parameters("paper").cohorts["seqc"])
        times["Paper-sized"] = _times(large, seqc, run_arguments(large / "run"), large / "run")
    print(pd.DataFrame(times).round(1).rename_axis(columns="Seconds").to_string(na_rep="-"))


if __name__ == "__main__":
    typer.run(main)
