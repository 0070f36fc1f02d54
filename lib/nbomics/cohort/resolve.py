"""From a YAML file or a dict to a validated description whose files have been found and hashed."""

import re
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass
from difflib import get_close_matches
from glob import glob
from pathlib import Path
from typing import Any, ClassVar

import yaml
from pydantic import BaseModel, ValidationError

from nbomics.cohort import description as schema
from nbomics.cohort import limits
from nbomics.cohort.description import Description
from nbomics.cohort.findings import Findings
from nbomics.cohort.sources import InputFile
from nbomics.core.errors import CohortError
from nbomics.core.files import sha256

REGISTRY = "registry:"


class _TextLoader(yaml.SafeLoader):
    """Keeps `yes`, `001` and `1:2` as they were typed, and refuses a key that is given twice."""

    yaml_implicit_resolvers: ClassVar[dict] = {  # type: ignore[misc]
        first: [(tag, pattern) for tag, pattern in resolvers if tag.endswith((":null", ":merge"))]
        for first, resolvers in yaml.SafeLoader.yaml_implicit_resolvers.items()
    }

    def construct_mapping(self, node: yaml.MappingNode, deep: bool = False) -> dict:
        keys = [key.value for key, _ in node.value]
        for position, (key, _) in enumerate(node.value):
            if key.value in keys[:position]:
                raise yaml.MarkedYAMLError(
                    problem=f"{key.value!r} is given twice", problem_mark=key.start_mark
                )
        return super().construct_mapping(node, deep)


@dataclass(frozen=True)
class Draft:
    """A description that is valid, but whose files have not been looked for."""

    label: str
    values: Mapping[str, Any]
    folder: Path

    def validated(self, find: Callable[[str], list[InputFile]] = lambda name: []) -> Description:
        try:
            return Description.model_validate(self.values, context={"find": find})
        except ValidationError as error:
            Findings([_explain(fault) for fault in error.errors()]).raise_problems(self.label)
            raise

    def file_names(self) -> list[str]:
        names: list[str] = []

        def record(name: str) -> list[InputFile]:
            names.append(name)
            return []

        self.validated(record)
        return list(dict.fromkeys(names))

    def validation_drafts(self) -> dict[str, "Draft"]:
        entries = self.validated().validation
        return {name: read_draft(e.description, self.folder) for name, e in entries.items() if e.description}


def read_draft(source: str | Path | Mapping[str, Any], folder: Path = Path()) -> Draft:
    if isinstance(source, Mapping):
        return Draft("The cohort description", source, folder)
    path = folder / Path(source).expanduser()
    try:
        values = yaml.load(path.read_text(encoding="utf-8-sig"), _TextLoader)
    except (OSError, UnicodeError) as error:
        reason = error.strerror if isinstance(error, OSError) else "it is not UTF-8 text"
        raise CohortError(f"The cohort description {path} cannot be read: {reason}.") from error
    except yaml.YAMLError as error:
        raise CohortError(f"{path.name} is not valid YAML: {error}") from error
    if not isinstance(values, dict):
        raise CohortError(f"{path.name} is not a cohort description. `nbomics init DIR` writes an example.")
    return Draft(path.name, values, path.parent)


def _explain(fault: Any) -> str:
    place = ".".join(str(step) for step in fault["loc"] if step != 0)
    if fault["type"] == "missing":
        return f"{place}: this key is required."
    if fault["type"] == "extra_forbidden":
        models = [
            item for item in vars(schema).values() if isinstance(item, type) and issubclass(item, BaseModel)
        ]
        keys = {key for model in models for key in model.model_fields} - {fault["loc"][-1]}
        nearest = get_close_matches(str(fault["loc"][-1]), sorted(keys), 1)
        return f"{place}: no such key here." + (f" Did you mean `{nearest[0]}`?" if nearest else "")
    message = re.sub(r"^Value error, | or instance of \w+", "", fault["msg"])
    return f"{place}: {message}." if place else f"{message}."


def registry_names(drafts: Iterable[Draft]) -> list[str]:
    names = (name for draft in drafts for name in draft.file_names() if name.startswith(REGISTRY))
    return list(dict.fromkeys(name.removeprefix(REGISTRY) for name in names))


def resolve(drafts: list[Draft]) -> list[Description]:
    """All files are looked for together, so that every missing one is listed at once."""
    findings = Findings()
    public: dict[str, list[InputFile]] = {}
    simulated = False
    if wanted := registry_names(drafts):
        from nbomics.cohort.downloads import expand, is_simulated, locate

        with findings.collecting():
            paths = dict(zip(expand(wanted), locate(wanted), strict=True))
            files = {name: _hashed(REGISTRY + name, path) for name, path in paths.items()}
            public = {REGISTRY + pattern: [files[name] for name in expand([pattern])] for pattern in wanted}
            simulated = any(map(is_simulated, paths.values()))
    found = [dict(public) for _ in drafts]
    for draft, own in zip(drafts, found, strict=True):
        for name in draft.file_names():
            if not name.startswith(REGISTRY):
                with findings.collecting():
                    own[name] = local_files(name, draft.folder)
    findings.raise_problems(drafts[0].label)
    descriptions = [draft.validated(own.__getitem__) for draft, own in zip(drafts, found, strict=True)]
    return [item.model_copy(update={"simulated": item.simulated or simulated}) for item in descriptions]


def local_files(name: str, folder: Path) -> list[InputFile]:
    pattern = Path(name).expanduser()
    matches = [name] if (folder / pattern).is_file() else sorted(glob(str(pattern), root_dir=folder))  # noqa: PTH207
    paths = {match: folder / Path(match).expanduser() for match in matches}
    files = [_hashed(match, path) for match, path in paths.items() if path.is_file()]
    if not files:
        raise CohortError(
            f"There is no file {name} in {folder.resolve()}. Paths start at the description's folder."
        )
    return files


def _hashed(name: str, path: Path) -> InputFile:
    limits.check_bytes(name, path.stat().st_size, limits.TEXT_BYTES)
    try:
        return InputFile(name, sha256(path), path)
    except OSError as error:
        raise CohortError(f"{name} cannot be read: {error.strerror}.") from error
