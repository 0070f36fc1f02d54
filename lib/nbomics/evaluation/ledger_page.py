"""The ledger as a Markdown page."""

import re

import pandas as pd

from nbomics.evaluation.ledger import tally
from nbomics.evaluation.ledger_verdict import NOT_TESTABLE, RULE

PAPERS = {"P1": "Francescatto et al. 2018 (P1)", "P2": "Zhang et al. 2018 (P2)"}
INTRODUCTION = """\
Every quantitative claim of both papers, beside ours. This page is generated from a run's `ledger.csv`; \
the claims are in `data/claims.yaml`. The papers' method settings are not claims: they are the defaults in \
[parameters.md](parameters.md).

*Ours* is the same quantity as the paper's, computed the paper's way. Where that is an apparent estimate, \
*Honest* gives its nested, permutation or held-out counterpart. † marks a number that is tainted, because \
the patients' outcomes helped to choose the features; the honest estimate beside it is then tainted too."""


def ledger_page(ledger: pd.DataFrame) -> str:
    simulated = (ledger["data"] == "simulated").any()
    blocks = ["# Reproduction ledger" + " (simulated data)" * bool(simulated), INTRODUCTION]
    blocks += [_table(tally(ledger).reset_index().rename(columns=str.capitalize))]
    blocks += ["## Main claims", _claims(ledger[ledger["headline"]], with_paper=True)]
    blocks += ["## The verdict rule", RULE.strip()]
    for paper, claims in ledger.groupby("paper", sort=False):
        blocks.append(f"## {PAPERS[paper]}")
        for place, rows in claims.groupby("place", sort=False):
            blocks += [f"### {place}", _claims(rows)]
            if notes := [f"- {note}" for note in rows["note"].dropna().unique()]:
                blocks.append("\n".join(notes))
    return "\n\n".join(blocks) + "\n"


def _claims(rows: pd.DataFrame, with_paper: bool = False) -> str:
    columns = {
        "Claim": (rows["paper"] + ": ") * with_paper + rows["claim"],
        "Published": rows["published"],
        "Ours": rows["reproduced"].astype("string") + rows["tainted"].map({True: " †", False: ""}),
        "Honest": rows["honest"],
        "Data": rows["data"].where(rows["reproduced"].notna()),
        "Verdict": rows["verdict"].where(rows["verdict"] != NOT_TESTABLE, "not testable: " + rows["reason"]),
    }
    return _table(pd.DataFrame(columns).dropna(axis=1, how="all"))


def _table(table: pd.DataFrame) -> str:
    def line(cells: pd.Index | tuple) -> str:
        texts = ("–" if pd.isna(cell) else re.sub(r"([|*`\[]|<(?! ))", r"\\\1", str(cell)) for cell in cells)
        return f"| {' | '.join(texts)} |"

    return "\n".join(
        [line(table.columns), "|---" * table.shape[1] + "|", *map(line, table.itertuples(index=False))]
    )
