"""The papers' claims, and for each a declarative look-up of our counterpart in a run's tables."""

from pathlib import Path
from typing import Any, Literal, Self

import yaml
from pydantic import Field, model_validator

from nbomics.core.files import BUNDLED
from nbomics.core.settings import Settings
from nbomics.evaluation.ledger_settings import DataSetName
from nbomics.evaluation.ledger_verdict import Kind, Relation

CLAIMS_FILE = BUNDLED / "data" / "claims.yaml"
Cell = bool | float | str


class Bound(Settings):
    at_least: float


Conditions = dict[str, Cell | list[Cell] | Bound]


class Lookup(Settings):
    """Rows of one table, and how they make one number. Layers and endpoints have the papers' names."""

    data_sets: list[DataSetName]
    table: str
    who: str | None = "cohort"
    """The column that names the cohort; null where `where` picks rows that pool the cohorts."""
    layers: list[str] = Field(default_factory=list)
    """Matches the column `layers`."""
    layer: str | None = None
    """Matches the column `layer`. With neither, the number rests on all of the data set's layers."""
    endpoint: str | None = None
    where: Conditions = Field(default_factory=dict)
    column: str | None = None
    summary: Literal["only", "mean", "sum"] = "only"
    over: str | None = None
    """Makes the number a share: the sum of `column` over the sum of this one."""
    counting: Conditions | None = None
    """Makes the number a share: that of the rows which meet these conditions."""
    direction: tuple[str, float | str] | None = None
    """For a p-value: a column that should exceed a number or another column, as the paper found."""
    tainted: str = "tainted"
    """The column that marks tainted rows, if the table has one."""
    absent: str = "the run has no such result"
    """The reason to give when no row matches."""
    minus: "Lookup | None" = None

    @property
    def named_layers(self) -> list[str]:
        return list(dict.fromkeys(filter(None, [*self.layers, self.layer])))


class Claim(Settings):
    paper: Literal["P1", "P2"]
    place: str
    claim: str
    kind: Kind
    published: float | str
    relation: Relation = "="
    out_of: int | None = None
    """The published denominator of a share, whose numerator is then `published`."""
    interval: str = ""
    note: str = ""
    headline: bool = False
    data_sets: list[DataSetName]
    ours: Lookup | None = None
    honest: Lookup | None = None
    """Given for an apparent estimate: its nested, permutation or held-out counterpart."""
    untestable: str = ""

    @model_validator(mode="after")
    def _has_a_lookup_or_a_reason(self) -> Self:
        if (self.ours is None) != bool(self.untestable):
            raise ValueError(f"{self.claim!r} needs either a table or a reason under `untestable`")
        if isinstance(self.published, str) and self.kind != "fact":
            raise ValueError(f"{self.claim!r} needs a number; YAML reads 1e-6 as text, so write 1.0e-6")
        return self

    @property
    def value(self) -> float | str:
        return float(self.published) / self.out_of if self.out_of else self.published


def load_claims(path: Path = CLAIMS_FILE) -> list[Claim]:
    """Each section's fields are the defaults of its claims."""
    claims = []
    for section in yaml.safe_load(path.read_text(encoding="utf-8")):
        entries = section.pop("claims")
        claims += [_claim(_merged(section, entry)) for entry in entries]
    return claims


def _merged(base: dict[str, Any], changes: dict[str, Any]) -> dict[str, Any]:
    return base | changes | {"where": base.get("where", {}) | changes.get("where", {})}


def _claim(fields: dict[str, Any]) -> Claim:
    lookup = {name: value for name, value in fields.items() if name in Lookup.model_fields}
    own = {name: value for name, value in fields.items() if name == "data_sets" or name not in lookup}
    honest = own.pop("honest", None)
    if own.get("untestable"):
        return Claim(**own)
    return Claim(**own, ours=_lookup(lookup), honest=_lookup(_merged(lookup, honest)) if honest else None)


def _lookup(fields: dict[str, Any]) -> Lookup:
    """`minus`, like `honest`, lists only what differs from the look-up that it belongs to."""
    plain = {name: value for name, value in fields.items() if name != "minus"}
    return Lookup(**plain, minus=Lookup(**_merged(plain, fields["minus"])) if "minus" in fields else None)
