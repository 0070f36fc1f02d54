"""The ledger's verdicts at a glance."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from nbomics.figures.registry import figure
from nbomics.figures.style import GREY, PALETTE

LOOKS: dict[str, dict] = {
    "reproduced": {"color": PALETTE[0], "edgecolor": PALETTE[0]},
    "consistent": {"color": "white", "edgecolor": PALETTE[0], "hatch": "//////"},
    "not reproduced": {"color": PALETTE[1], "edgecolor": "black", "hatch": "xxxx"},
    "not testable on this data": {"color": "#EEEEEE", "edgecolor": GREY},
}


def _height(ledger: pd.DataFrame) -> float:
    return 22 + 4 * len(ledger.drop_duplicates(["paper", "place"]))


@figure("ledger_verdicts", tables=["ledger"], height=_height)
def verdicts_by_place(fig: Figure, ledger: pd.DataFrame) -> None:
    """The number of claims with each verdict, for each part of the two papers. A long bar is often one
    table with many cells, so length does not measure importance."""
    places = ledger["paper"] + " " + ledger["place"]
    counts = pd.crosstab(places, ledger["verdict"]).reindex(
        places.unique(), columns=list(LOOKS), fill_value=0
    )
    ax, rows, left = fig.subplots(), np.arange(len(counts)), np.zeros(len(counts))
    for verdict, look in LOOKS.items():
        ax.barh(rows, counts[verdict], 0.7, left=left, label=f"{verdict} ({counts[verdict].sum()})", **look)
        left = left + counts[verdict].to_numpy()
    ax.set_yticks(rows, counts.index)
    ax.xaxis.set_major_locator(MaxNLocator(integer=True))
    ax.set(xlabel="Claims", xlim=(0, 1.02 * left.max()), ylim=(len(counts) - 0.4, -0.6))
    fig.legend(loc="outside lower center", ncols=len(LOOKS))
