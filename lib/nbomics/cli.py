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
    plan = Plan(profile or ("paper" if cohort else "demo"), out.resolve() if out else None, overrides)
    run_notebooks(plan, numbers)
