"""The cohort description: what a study.yaml may say."""

from typing import Annotated, Any, Literal, Self

from pydantic import Field, field_validator, model_validator

from nbomics.cohort.arrays.spec import ArraySpec, Checks
from nbomics.cohort.sources import Build, Files, GeneTable, Labels, OneOrMore, PatientSource, Pattern, Source
from nbomics.core.settings import Settings

Unit = Literal["days", "weeks", "months", "years"]
Kind = Literal["expression", "counts", "copy_number", "mutation", "other"]
Name = Annotated[str, Field(min_length=1, max_length=100)]


class Segments(Settings):
    build: Build
    genes: GeneTable
    chromosome: str | None = None
    start: str | None = None
    end: str | None = None
    value: str | None = None


class Layer(PatientSource):
    kind: Kind = "other"
    patients: Literal["rows", "columns"] | None = None
    """Where the patients are, if their ids do not tell."""
    feature: str | None = None
    """The column of feature names, when patients are in columns."""
    strip: Pattern | None = None
    """Removed from every feature name."""
    transform: Literal["none", "log2", "fpkm"] | None = None
    """`log2` is log2(x + 1); `fpkm` floors and then logs; `none` accepts values that look unlogged."""
    missing_values: Literal["impute", "drop"] = "impute"
    preselected_on_outcome: Literal["train", "all"] | None = None
    segments: Segments | None = None
    array: ArraySpec | None = None

    @model_validator(mode="after")
    def _one_reading(self) -> Self:
        if self.transform and self.kind in ("counts", "mutation"):
            raise ValueError(f"a layer of kind {self.kind} takes no `transform`")
        if self.segments and self.array:
            raise ValueError("give `segments` or `array`, not both")
        return self


class Group(Settings):
    """The patients who meet every condition given."""

    column: str | None = None
    """Alone, it asks for any value in this column."""
    values: Labels | None = None
    except_values: Labels | None = None
    within: str | None = None
    """A group that is defined above this one."""
    with_layers: Labels = Field(default_factory=list)
    without_layers: Labels = Field(default_factory=list)

    @model_validator(mode="after")
    def _values_need_a_column(self) -> Self:
        if self.column is None and (self.values or self.except_values):
            raise ValueError("name the `column` that holds these values")
        return self


class Endpoint(Settings):
    column: str
    positive: Labels
    negative: Labels
    ignore: Labels = Field(default_factory=list)
    """Other classes, whose patients are left out of this endpoint."""
    group: str | None = None


class Survival(Settings):
    time: str
    unit: Unit
    event: str
    event_values: Labels
    censored_values: Labels
    ignore: Labels = Field(default_factory=list)
    coding_confirmed: bool = False
    """Accepts 1 as the event in a column whose name speaks of censoring."""


class Covariate(Settings):
    column: str
    unit: Unit | None = None
    """The column is a duration in this unit, and becomes years."""
    above: float | None = None
    """1 above this number (of years, if there is a unit), else 0."""
    values: Labels | None = None
    """1 for these labels, else 0."""
    recode: dict[Any, float | None] | None = None
    """A number for each label."""

    @model_validator(mode="after")
    def _one_rule(self) -> Self:
        if self.values is not None and (self.recode or self.unit or self.above is not None):
            raise ValueError("`values` cannot be combined with `recode`, `unit` or `above`")
        return self


class Split(Settings):
    column: str | None = None
    train: Labels = Field(["train"])
    test: Labels = Field(["test"])
    ignore: Labels = Field(default_factory=list)
    test_fraction: float | None = Field(None, gt=0, lt=1)
    """Draws a split from the ids and `seed` alone."""
    seed: int = 0
    group: str | None = None

    @model_validator(mode="after")
    def _read_or_drawn(self) -> Self:
        if (self.column is None) == (self.test_fraction is None):
            raise ValueError("give either `column` or `test_fraction`")
        return self


class GeneSets(Settings):
    file: Files


class Validation(Settings):
    description: str | dict[str, Any] | None = None
    """Another description. Without it, `group` is set aside from this cohort."""
    group: str | None = None
    layers: dict[str, str] | None = None
    """This cohort's layer names, each with the name it has there. Default: the names in common."""

    @model_validator(mode="after")
    def _other_patients(self) -> Self:
        if self.description is None and self.group is None:
            raise ValueError("give another `description`, or a `group` of this cohort")
        return self


def _default_kind(name: str, layer: dict[str, Any]) -> Kind:
    if isinstance(array := layer.get("array"), dict):
        return "copy_number" if array.get("format") == "cgh" else "expression"
    if name == "copy_number" or "segments" in layer:
        return "copy_number"
    return "expression" if name == "expression" else "other"


class Description(Settings):
    name: Name
    simulated: bool = False
    clinical: Annotated[list[PatientSource], OneOrMore] = Field(min_length=1)
    layers: dict[Name, Layer] = Field(min_length=1)
    include: Group | None = None
    groups: dict[Name, Group] = Field(default_factory=dict)
    endpoints: dict[Name, Endpoint] = Field(default_factory=dict)
    survival: dict[Name, Survival] = Field(default_factory=dict)
    covariates: dict[Name, Covariate] = Field(default_factory=dict)
    split: Split | None = None
    batch: str | None = None
    marker: str | None = None
    gene_sets: GeneSets | None = None
    network: Source | None = None
    checks: Checks | None = None
    validation: dict[Name, Validation] = Field(default_factory=dict)

    @field_validator("covariates", mode="before")
    @classmethod
    def _plain_columns(cls, value: Any) -> Any:
        if isinstance(value, list) and all(isinstance(name, str) for name in value):
            value = {name: name for name in value}
        if not isinstance(value, dict):
            return value
        return {name: {"column": rule} if isinstance(rule, str) else rule for name, rule in value.items()}

    @field_validator("layers", mode="before")
    @classmethod
    def _default_kinds(cls, value: Any) -> Any:
        if not isinstance(value, dict):
            return value
        return {
            name: {"kind": _default_kind(name, layer)} | layer if isinstance(layer, dict) else layer
            for name, layer in value.items()
        }

    @model_validator(mode="after")
    def _names_exist(self) -> Self:
        faults = [
            f"layer name {name!r} may not hold ':' or '+'" for name in self.layers if {":", "+"} & set(name)
        ]

        def need(key: str, names: Any, defined: Any, what: str) -> None:
            known = ", ".join(defined) or "none"
            faults.extend(
                f"{key}: no {what} {n!r} (there are: {known})" for n in names if n and n not in defined
            )

        for position, (name, group) in enumerate(self.groups.items()):
            need(f"groups.{name}", [group.within], list(self.groups)[:position], "earlier group")
            need(f"groups.{name}", group.with_layers + group.without_layers, self.layers, "layer")
        if self.include:
            need("include", [self.include.within], self.groups, "group")
            need("include", self.include.with_layers + self.include.without_layers, self.layers, "layer")
        for name, endpoint in self.endpoints.items():
            need(f"endpoints.{name}", [endpoint.group], self.groups, "group")
        need("split", [self.split and self.split.group], self.groups, "group")
        need("marker", [self.marker], self.covariates, "covariate")
        for name, entry in self.validation.items():
            need(f"validation.{name}", entry.layers or (), self.layers, "layer")
            if entry.description is None:
                need(f"validation.{name}", [entry.group], self.groups, "group")
        if faults:
            raise ValueError("; ".join(faults))
        return self
