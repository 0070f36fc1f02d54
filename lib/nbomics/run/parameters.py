"""A run's parameters: a YAML profile and overrides, validated before anything runs."""

import difflib
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any, Self, get_args

import yaml
from pydantic import BaseModel, Field, ValidationError, model_validator

from nbomics.classification.settings import DapSettings, NestedSettings
from nbomics.cohort.simulation_settings import SimulationSettings
from nbomics.core.errors import UserError
from nbomics.core.settings import Settings
from nbomics.evaluation.ledger_settings import LedgerSettings
from nbomics.figures.settings import FigureSettings
from nbomics.fusion.settings import FusionSettings
from nbomics.run.project import project_root, source_folder
from nbomics.subtypes.network_settings import AutoencoderSettings, RiskNetworkSettings, SearchSettings
from nbomics.subtypes.settings import EvidenceSettings, SubtypeSettings
from nbomics.subtypes.transfer_settings import EnrichmentSettings, TransferSettings
from nbomics.survival.settings import PrognosisSettings

_NO_DATA: dict[str, Any] = {"cohorts": {}, "roles": None, "simulation": None, "ledger": None}


class Role(Settings):
    """The part of a cohort that plays a role."""

    cohort: str
    name: str | None = None
    group: str | None = None
    layers: tuple[str, ...] | None = Field(None, min_length=1)
    endpoints: tuple[str, ...] | None = None
    split: bool = True
    """False treats every patient as a training patient."""


class Roles(Settings):
    classification: tuple[Role, ...] = ()
    autoencoder: tuple[Role, ...] = ()
    discovery: tuple[Role, ...] = ()
    prognosis: tuple[Role, ...] = ()


class Parameters(Settings):
    seed: int = Field(0, ge=0)
    """The root of every random choice that the methods make."""
    n_jobs: int = Field(-1, ge=-1)
    """Local workers; -1 uses every core. It never changes a result."""
    scheduler: str | None = None
    """Address of a Dask scheduler that takes the heavy work, such as `tcp://127.0.0.1:8786`."""
    cohort: Path | None = None
    """Your cohort's description. It replaces the profile's cohorts, roles and ledger."""
    cohorts: dict[str, Path] = Field(default_factory=dict)
    """Cohort descriptions by name, relative to the profile."""
    roles: Roles | None = None
    """Which cohorts play which role. Without it, every cohort plays each role that it can."""
    simulation: SimulationSettings | None = None
    dap: DapSettings = DapSettings()
    nested: NestedSettings = NestedSettings()
    fusion: FusionSettings = FusionSettings()
    autoencoder: AutoencoderSettings = AutoencoderSettings()
    search: SearchSettings = SearchSettings()
    risk_network: RiskNetworkSettings = RiskNetworkSettings()
    subtypes: SubtypeSettings = SubtypeSettings()
    evidence: EvidenceSettings = EvidenceSettings()
    transfer: TransferSettings = TransferSettings()
    enrichment: EnrichmentSettings = EnrichmentSettings()
    prognosis: PrognosisSettings = PrognosisSettings()
    figures: FigureSettings = FigureSettings()
    ledger: LedgerSettings | None = None
    """Which cohorts and layers stand for the papers' own. Without it the ledger is skipped."""

    @model_validator(mode="after")
    def _is_runnable(self) -> Self:
        if self.n_jobs == 0:
            raise ValueError("n_jobs is -1 (every core) or a count of 1 or more")
        if not (self.cohort or self.cohorts or self.simulation):
            raise ValueError("no data: give `cohort`, `cohorts` or `simulation`")
        return self


def load_parameters(profile: str | Path, overrides: Mapping[str, Any] | None = None) -> Parameters:
    """`overrides` has dotted names, as in `{"dap.repeats": 2}`."""
    values = _read_profile(find_profile(profile))
    values = apply_overrides(
        values, _with_absolute_paths(apply_overrides({}, overrides or {}), project_root())
    )
    if values.get("cohort"):
        values |= _NO_DATA
    return validate(Parameters, values)


def find_profile(profile: str | Path, base: Path | None = None) -> Path:
    folder = source_folder("parameters")
    is_file = Path(profile).suffix.lower() in {".yaml", ".yml"}
    path = (base or project_root()) / profile if is_file else folder / f"{profile}.yaml"
    if not path.is_file():
        names = ", ".join(sorted(file.stem for file in folder.glob("*.yaml")))
        raise UserError(f"There is no profile {str(profile)!r}. Give one of {names}, or a .yaml file.")
    return path.resolve()


def parse_assignments(assignments: Iterable[str]) -> dict[str, Any]:
    """`["dap.repeats=2"]` as `{"dap.repeats": 2}`."""
    overrides = {}
    for assignment in assignments:
        name, equals, value = assignment.partition("=")
        if not equals:
            raise UserError(f"--set takes NAME=VALUE, as in dap.repeats=2, not {assignment!r}.")
        overrides[name.strip()] = _parse_yaml(value, f"--set {assignment}")
    return overrides


def apply_overrides(values: Mapping[str, Any], overrides: Mapping[str, Any]) -> dict[str, Any]:
    merged = dict(values)
    for dotted, value in overrides.items():
        name, dot, rest = str(dotted).partition(".")
        value = {rest: value} if dot else value
        if isinstance(value, Mapping):
            current = merged.get(name)
            value = apply_overrides(current if isinstance(current, Mapping) else {}, value)
        merged[name] = value
    return merged


def validate(model: type[BaseModel], values: Mapping[str, Any]) -> Any:
    try:
        result = model.model_validate(values)
    except ValidationError as error:
        lines = [_explain(model, problem) for problem in error.errors()]
        raise UserError("\n".join(["These parameters are not valid:", *lines])) from None
    _refuse_truth_as_number(values, result)
    return result


def _refuse_truth_as_number(given: Mapping[str, Any], block: BaseModel, prefix: str = "") -> None:
    # YAML reads `yes` and `on` as true, which would pass for the number 1.
    for name, value in given.items():
        taken = getattr(block, name, value)
        if isinstance(value, bool) and not isinstance(taken, bool):
            raise UserError(f"{prefix}{name} takes a number, not yes or no.")
        if isinstance(value, Mapping) and isinstance(taken, BaseModel):
            _refuse_truth_as_number(value, taken, f"{prefix}{name}.")


def _explain(model: type[BaseModel], problem: Any) -> str:
    where = ".".join(map(str, problem["loc"]))
    if problem["type"] != "extra_forbidden":
        return f"  {where}: {problem['msg']} (got {problem['input']!r})" if where else f"  {problem['msg']}"
    close = difflib.get_close_matches(where, list(_dotted_names(model)), n=1)
    return f"  {where}: no such parameter" + (f"; did you mean {close[0]}?" if close else "")


def block_model(annotation: Any) -> type[BaseModel] | None:
    """The settings class behind a field's annotation, if it has one."""
    kinds = (annotation, *get_args(annotation))
    return next((kind for kind in kinds if isinstance(kind, type) and issubclass(kind, BaseModel)), None)


def _dotted_names(model: type[BaseModel]) -> Iterable[str]:
    for name, field in model.model_fields.items():
        yield name
        if block := block_model(field.annotation):
            yield from (f"{name}.{inner}" for inner in _dotted_names(block))


def _parse_yaml(text: str | bytes, source: str) -> Any:
    try:
        return yaml.safe_load(text)
    except yaml.YAMLError as error:
        raise UserError(f"{source} is not valid YAML: {error}") from None


def _read_profile(path: Path, extended_by: tuple[Path, ...] = ()) -> dict[str, Any]:
    if path in extended_by:
        raise UserError(f"{path} extends itself.")
    values = _parse_yaml(path.read_bytes(), str(path))
    if not isinstance(values, dict):
        raise UserError(f"{path} must hold `name: value` lines.")
    if "clinical" in values:
        raise UserError(f"{path} describes a cohort. Run it with --cohort {path.name}.")
    values = _with_absolute_paths(values, path.parent)
    if parent := values.pop("extends", None):
        inherited = _read_profile(find_profile(str(parent), path.parent), (*extended_by, path))
        if "cohorts" in values:  # other data: the parent's roles and ledger do not describe it
            inherited |= _NO_DATA
        return apply_overrides(inherited, values)
    return values


def _with_absolute_paths(values: dict[str, Any], base: Path) -> dict[str, Any]:
    def absolute(path: Any) -> Any:
        return (base / Path(path).expanduser()).resolve() if isinstance(path, str | Path) else path

    if "cohort" in values:
        values["cohort"] = absolute(values["cohort"])
    if isinstance(values.get("cohorts"), dict):
        values["cohorts"] = {name: absolute(path) for name, path in values["cohorts"].items()}
    return values
