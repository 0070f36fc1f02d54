"""`python -m benchmarks [--growth] [TOPIC ...]`: print side-by-side timings as a Markdown table."""

import math
from importlib import import_module
from typing import Annotated

import typer

from benchmarks.harness import Comparison

TOPICS = ("dap", "rsnf", "cox", "autoencoder", "reading", "analysis")


def comparison_row(result: Comparison) -> str:
    if math.isnan(result.peer_s):
        measured = ["skipped: peer not installed", "", "", f"{result.target:.3g}x", ""]
    else:
        ratio = f"{result.ratio:,.0f}x" if result.ratio >= 20 else f"{result.ratio:.2f}x"
        target = f"{result.target:,.4g}x" + (" (missed)" if result.ratio < result.target else "")
        agreement = ("" if result.agrees else "DISAGREE: ") + result.agreement
        measured = [f"{result.peer_s:.3g} s", f"{result.ours_s:.3g} s", f"**{ratio}**", target, agreement]
    return "| " + " | ".join([result.work, result.against, result.size, *measured]) + " |"


def main(
    topics: Annotated[list[str] | None, typer.Argument(help=", ".join(TOPICS))] = None,
    growth: Annotated[bool, typer.Option(help="Measure time and memory as inputs grow tenfold.")] = False,
) -> None:
    modules = [import_module(f"benchmarks.{topic}") for topic in topics or TOPICS]
    if growth:
        print("| Work | Size | Time | Extra memory |\n|---|---|---|---|")
        for row in (row for module in modules if hasattr(module, "growth") for row in module.growth()):
            print(f"| {row.work} | {row.size} | {row.seconds:.3g} s | {row.peak_mib:,.0f} MiB |", flush=True)
        return
    print("| Work | Against | Size | Peer | nbomics | Ratio | Target | Agreement |\n" + "|---" * 8 + "|")
    disagreements = 0
    for result in (result for module in modules for result in module.comparisons()):
        print(comparison_row(result), flush=True)
        disagreements += not (result.agrees or math.isnan(result.peer_s))
    raise typer.Exit(bool(disagreements))


if __name__ == "__main__":
    typer.run(main)
