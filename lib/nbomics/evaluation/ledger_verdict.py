"""The rule that turns a published number and ours into a verdict. It never looks at which claim it is."""

import math
from dataclasses import dataclass
from typing import Literal, get_args

from nbomics.evaluation.ledger_settings import Likeness

Kind = Literal["count", "size", "mcc", "share", "auc", "p", "fact"]
Relation = Literal["=", "<", ">"]
Agreement = Literal["close", "near", "far"]
Value = float | str

REPRODUCED, CONSISTENT = "reproduced", "consistent"
NOT_REPRODUCED, NOT_TESTABLE = "not reproduced", "not testable on this data"
VERDICTS = (REPRODUCED, CONSISTENT, NOT_REPRODUCED, NOT_TESTABLE)

ALPHA = 0.05
# Limits for (close, near). An AUC spans half the range of an MCC or a share, so its limits are halved.
DIFFERENCES = {"mcc": (0.05, 0.10), "share": (0.05, 0.10), "auc": (0.025, 0.05)}
RATIOS = {"count": (1.0, 1.05), "size": (1.25, 2.0)}
P_RATIO = 10.0

RULE = f"""\
First, our number is called close to the published one, near it, or far from it.

| Kind of number | Close | Near |
|---|---|---|
| Count of patients | equal | within a factor of {RATIOS["count"][1]:g} |
| Size of a list of features or genes | within a factor of {RATIOS["size"][0]:g} | within a factor of \
{RATIOS["size"][1]:g} |
| MCC or distance | within {DIFFERENCES["mcc"][0]:g} | within {DIFFERENCES["mcc"][1]:g} |
| Share or accuracy | within {DIFFERENCES["share"][0]:g} | within {DIFFERENCES["share"][1]:g} |
| AUC or C-index | within {DIFFERENCES["auc"][0]:g} | within {DIFFERENCES["auc"][1]:g} |
| p-value or FDR | on the same side of {ALPHA:g}, and within a factor of {P_RATIO:g} | on the same side of \
{ALPHA:g} |
| Name or setting | equal | never |
| Bound or direction ("above", "below") | it holds | only a p-value below {ALPHA:g} |

Then the first line that applies gives the verdict.

1. **{NOT_TESTABLE}**: the run has no such number; or the data is simulated; or our number is tainted, \
because the patients' outcomes helped to choose the features before the data reached us; or it is the size \
of a list and we lack some of the paper's features; or it is a size or a count on stand-in data.
2. **{NOT_REPRODUCED}**: our number is far from the published one.
3. **{REPRODUCED}**: it is close, the data is the same or a subset of it, and, if the number is an apparent \
estimate, the honest estimate beside it is close or near too.
4. **{CONSISTENT}**: anything else.

A claim's data is the least faithful of the patients and layers that it rests on. Where a claim summarises \
several rows and some are untainted, only those are used. "{NOT_REPRODUCED.capitalize()}" on a subset or a \
stand-in says that the finding did not carry over to this data, and not that the paper is wrong.
"""


@dataclass(frozen=True)
class Evidence:
    """Our counterpart of a published number."""

    value: Value | None
    data: Likeness
    same_features: bool = True
    tainted: bool = False
    apparent: bool = False
    honest: float | None = None
    """The nested, permutation or held-out estimate that stands beside an apparent one."""
    absence: str = ""
    """Why there is no value."""


def least_faithful(likenesses: list[Likeness]) -> Likeness:
    return max(likenesses, key=get_args(Likeness).index)


def agreement(kind: Kind, relation: Relation, published: Value, ours: Value) -> Agreement:
    if kind == "fact" or isinstance(published, str) or isinstance(ours, str):
        return "close" if published == ours else "far"
    if relation != "=":
        if ours < published if relation == "<" else ours > published:
            return "close"
        return "near" if kind == "p" and relation == "<" and ours < ALPHA else "far"
    if kind == "p":
        if (ours < ALPHA) != (published < ALPHA):
            return "far"
        return "close" if _ratio(ours, published) <= P_RATIO else "near"
    if kind in RATIOS:
        gap, (close, near) = _ratio(ours, published), RATIOS[kind]
    else:
        # Rounded, so that a gap exactly at a limit does not fall outside it by floating-point error.
        gap, (close, near) = round(abs(ours - published), 9), DIFFERENCES[kind]
    return "close" if gap <= close else "near" if gap <= near else "far"


def _ratio(a: float, b: float) -> float:
    low, high = sorted((a, b))
    return 1.0 if low == high else high / low if low > 0 else math.inf


def verdict(kind: Kind, relation: Relation, published: Value, ours: Evidence) -> tuple[str, str]:
    """The verdict, and the reason for it."""
    if ours.value is None:
        return NOT_TESTABLE, ours.absence
    if ours.data == "simulated":
        return NOT_TESTABLE, "simulated data"
    if ours.tainted:
        return NOT_TESTABLE, "tainted by preselection"
    if kind == "size" and (ours.data == "stand-in" or not ours.same_features):
        return NOT_TESTABLE, "depends on the paper's own features"
    if kind == "count" and ours.data == "stand-in":
        return NOT_TESTABLE, "counts other patients"
    distance = agreement(kind, relation, published, ours.value)
    if distance == "far":
        return NOT_REPRODUCED, "far"
    if distance == "near":
        return CONSISTENT, "near"
    if ours.data == "stand-in":
        return CONSISTENT, "close, on stand-in data"
    if ours.apparent and (ours.honest is None or agreement(kind, relation, published, ours.honest) == "far"):
        return CONSISTENT, "close, but no honest estimate confirms it"
    return REPRODUCED, "close"
