"""The table of every parameter, from the settings classes and the shipped profiles."""

from collections.abc import Iterator
from typing import Any

import yaml
from pydantic import BaseModel
from pydantic_core import to_jsonable_python

from nbomics.run.parameters import Parameters, block_model, load_parameters

MARKER = "## Every parameter\n"
PROFILES = ("demo", "subset", "paper")
_DESCRIBED_IN_PROSE = ("cohorts", "roles", "ledger")


def _fields(model: type[BaseModel], path: tuple[str, ...] = ()) -> Iterator[tuple[tuple[str, ...], Any]]:
    for name, field in model.model_fields.items():
        if name in _DESCRIBED_IN_PROSE and not path:
            continue
        if block := block_model(field.annotation):
            yield from _fields(block, (*path, name))
        else:
            yield (*path, name), field


def _shown(value: Any) -> str:
    return f"`{yaml.safe_dump([value], default_flow_style=True, width=999).strip()[1:-1]}`"


def reference() -> str:
    profiles = {name: load_parameters(name).model_dump(mode="json") for name in PROFILES}
    lines = [
        MARKER,
        "`make publish` generates this table.\n",
        "| Name | Meaning | Default | Profiles that differ |",
    ]
    lines.append("|---|---|---|---|")
    for path, field in _fields(Parameters):
        default, changes = to_jsonable_python(field.get_default(call_default_factory=True)), []
        for profile, value in profiles.items():
            for name in path[:-1]:
                value = value[name] or {}
            if value.get(path[-1], default) != default:
                changes.append(f"{profile}: {_shown(value[path[-1]])}")
        meaning = " ".join((field.description or "").split())
        lines.append(f"| `{'.'.join(path)}` | {meaning} | {_shown(default)} | {'; '.join(changes)} |")
    return "\n".join(lines) + "\n"
