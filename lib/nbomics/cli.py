"""The `nbomics` command. Each subcommand imports only what it needs, so that all start quickly."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Annotated

import typer

from nbomics.core.errors import UserError

app = typer.Typer(
    help="Reproduce two multi-omics studies, test them without leaks, and run them on your own cohort.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    rich_markup_mode=None,
)
Assignments = Annotated[
    list[str] | None, typer.Option("--set", metavar="NAME=VALUE", help="Change a parameter; repeatable.")
]


@contextmanager
def _plain_errors() -> Iterator[None]:
    try:
        yield
    except (UserError, OSError) as error:
        typer.echo(f"Error: {error}", err=True)
        raise typer.Exit(1) from None


@app.command()
@_plain_errors()
def run(
    profile: Annotated[
        str | None, typer.Argument(help="demo (the default), subset, paper, or a .yaml file of parameters.")
    ] = None,
    cohort: Annotated[
        Path | None,
        typer.Option(help="Your cohort's description. Without a profile, the papers' settings apply."),
    ] = None,
    out: Annotated[Path | None, typer.Option(help="The run folder. Default: a folder in runs/.")] = None,
    only: Annotated[str | None, typer.Option(metavar="01,02", help="Run only these notebooks.")] = None,
    assignments: Assignments = None,
) -> None:
    """Execute the notebooks in order, and write tables, figures, models and a report."""
    from nbomics.run.chapters import choose_notebooks
    from nbomics.run.parameters import parse_assignments
    from nbomics.run.plan import Plan
    from nbomics.run.runner import run_notebooks

    numbers = choose_notebooks(only)
    overrides = parse_assignments(assignments or []) | ({"cohort": str(cohort.resolve())} if cohort else {})
    plan = Plan(profile or ("defaults" if cohort else "demo"), out.resolve() if out else None, overrides)
    run_notebooks(plan, numbers)


@app.command()
@_plain_errors()
def check(
    description: Annotated[Path, typer.Argument(help="The cohort's .yaml description.")],
    out: Annotated[
        Path | None, typer.Option(help="Where to save the table of what was dropped. Default: in runs/.")
    ] = None,
) -> None:
    """Read a cohort, and print what was understood and what was dropped."""
    import pandas as pd

    from nbomics.cohort.load import load_cohort
    from nbomics.cohort.summary import describe, dropped_items, with_validation
    from nbomics.core.files import file_stem
    from nbomics.core.tables import write_table

    cohort = load_cohort(description)
    typer.echo(describe(cohort))
    if tables := [dropped_items(each) for each in with_validation([cohort]) if len(each.dropped)]:
        if out:
            _refuse_to_overwrite(out)
        out = out or Path("runs", f"{file_stem(cohort.name, 'dropped')}.csv")
        write_table(pd.concat(tables), out)
        typer.echo(f"Everything dropped is listed in {out}")


@app.command()
@_plain_errors()
def init(folder: Annotated[Path, typer.Argument(help="A new or empty folder.")]) -> None:
    """Write an editable project: notebooks, parameters and a small simulated cohort."""
    from nbomics.run.project import create_project

    example = create_project(folder)
    steps = [f"cd {folder}", f"nbomics check {example}", f"nbomics run demo --cohort {example}"]
    typer.echo("\n  ".join([f"Wrote {folder}. Try:", *steps]))


@app.command()
@_plain_errors()
def fetch(
    profile: Annotated[str, typer.Argument(help="subset, paper, or a .yaml file of parameters.")],
) -> None:
    """Download a profile's data and verify it."""
    from nbomics.run.parameters import load_parameters
    from nbomics.run.roles import fetch_data

    typer.echo(f"{len(fetch_data(load_parameters(profile)))} files are in place.")


@app.command()
@_plain_errors()
def figures(
    run_dir: Annotated[Path, typer.Argument(help="A run folder.")], assignments: Assignments = None
) -> None:
    """Redraw every figure from a run's saved tables, fitting nothing."""
    from nbomics.run.folder import RunFolder
    from nbomics.run.gallery import draw_all, figure_settings
    from nbomics.run.parameters import parse_assignments

    folder = RunFolder(run_dir)
    settings = figure_settings(folder, parse_assignments(assignments or []))
    with folder.run_lock():
        typer.echo(f"Drew {len(draw_all(folder, settings))} figures in {run_dir / 'figures'}")


@app.command()
@_plain_errors()
def predict(
    model: Annotated[Path, typer.Argument(help="A file from a run's models/ folder.")],
    out: Annotated[Path, typer.Option(help="A new .csv file for the scores.")],
    layer: Annotated[
        list[str] | None, typer.Option(metavar="NAME=FILE", help="A layer of the new patients; repeatable.")
    ] = None,
    clinical: Annotated[Path | None, typer.Option(help="Their covariates, if the model uses any.")] = None,
    rescale: Annotated[
        bool, typer.Option("--rescale", help="Scale a cohort from another platform within itself.")
    ] = False,
) -> None:
    """Score new patients with a saved model. For research, not for clinical decisions."""
    from nbomics.core.tables import write_table
    from nbomics.models.predict import predict_files

    _refuse_to_overwrite(out)
    layers: dict[str, Path] = {}
    for name, equals, file in (text.partition("=") for text in layer or []):
        if not equals or name in layers:
            raise UserError(f"--layer takes NAME=FILE, once for each layer; see {name!r}.")
        layers[name] = Path(file).expanduser()
    scores, notes = predict_files(model, layers, clinical, rescale)
    write_table(scores, out)
    typer.echo("\n".join([*notes, f"Scores are in {out}"]))


def _refuse_to_overwrite(out: Path) -> None:
    if out.exists():
        raise UserError(f"{out} exists already. Choose another --out, or remove it.")
    if out.suffix.lower() != ".csv":
        raise UserError(f"--out is written as CSV, so its name must end in .csv, unlike {out.name}.")
