"""Digests of data and of code, which together key the cache."""

import ast
import dataclasses
import hashlib
import inspect
import platform
from collections.abc import Callable, Mapping
from functools import cache, partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from pydantic import BaseModel

_LIBRARY = Path(__file__).resolve().parents[2]
_NUMERICAL_LIBRARIES = ("numpy", "scipy", "pandas", "scikit-learn", "numba", "lifelines", "keras")
# These modules carry results about and cannot change one.
_PLUMBING = {
    f"nbomics.core.{name}" for name in ("cache", "parallel", "cluster", "progress", "files", "errors")
}


def fingerprint(value: Any) -> str:
    """Equal for equal contents, whatever the memory layout or the process that built them."""
    digest = hashlib.sha256()
    _feed(digest, value)
    return digest.hexdigest()


def _feed(digest: Any, value: Any) -> None:
    if isinstance(value, np.generic):
        value = value.item()
    digest.update(f"<{type(value).__name__ if not isinstance(value, np.ndarray) else 'array'}>".encode())
    if value is None or isinstance(value, str | bytes | int | float | Path | range):
        digest.update(repr(value).encode())
    elif isinstance(value, np.ndarray):
        digest.update(f"{value.dtype}{value.shape}".encode())
        plain = value.dtype.kind in "biuf"
        digest.update(np.ascontiguousarray(value).ravel().data if plain else repr(value.tolist()).encode())
    elif isinstance(value, list | tuple) and all(type(item) is str for item in value):
        digest.update(repr(value).encode())
    else:
        parts = _parts(value)
        digest.update(str(len(parts)).encode())
        for part in parts:
            _feed(digest, part)


def _parts(value: Any) -> list[Any]:
    if isinstance(value, pd.DataFrame):
        return [value.index, value.columns, value.to_numpy()]
    if isinstance(value, pd.Series):
        return [value.name, value.index, value.to_numpy()]
    if isinstance(value, pd.Index):
        return [value.to_numpy()]
    if isinstance(value, Mapping):
        return list(value.items())
    if isinstance(value, list | tuple):
        return list(value)
    if isinstance(value, set | frozenset):
        return sorted(value)
    if isinstance(value, BaseModel):
        return list(value)
    if isinstance(value, partial):
        return [value.func, value.args, value.keywords]
    if dataclasses.is_dataclass(value) and not isinstance(value, type):
        fields = [getattr(value, field.name) for field in dataclasses.fields(value) if field.compare]
        return [_module_digest(type(value).__module__), *fields]
    if callable(value) and hasattr(value, "__qualname__"):
        return [_code_identity(value), getattr(value, "__self__", None)]
    raise TypeError(f"the cache cannot key on a {type(value).__name__}")


def _code_identity(function: Callable[..., Any]) -> list[Any]:
    function = inspect.unwrap(function)
    if function.__module__.startswith("nbomics.") and "<" not in function.__qualname__:
        return [function.__module__, function.__qualname__, _module_digest(function.__module__)]
    # Code from a notebook or a closure may call anything, so the whole library counts.
    closure = [cell.cell_contents for cell in getattr(function, "__closure__", None) or ()]
    return [inspect.getsource(function), closure, _library_digest()]


def _source_file(module: str) -> Path:
    return _LIBRARY.joinpath(*module.split(".")).with_suffix(".py")


@cache
def _parse(module: str) -> tuple[str, frozenset[str]]:
    """A module's code without its comments and docstrings, and our modules that it imports."""
    tree = ast.parse(_source_file(module).read_text(encoding="utf-8"))
    imported: set[str] = set()
    for node in ast.walk(tree):
        if isinstance(node, ast.ImportFrom) and node.module:
            imported |= {node.module, *(f"{node.module}.{alias.name}" for alias in node.names)}
        elif isinstance(node, ast.Import):
            imported |= {alias.name for alias in node.names}
        elif isinstance(node, ast.Module | ast.ClassDef | ast.FunctionDef):
            node.body = [
                line
                for line in node.body
                if not (isinstance(line, ast.Expr) and isinstance(line.value, ast.Constant))
            ]
    ours = {name for name in imported - _PLUMBING if _source_file(name).is_file()}
    return ast.dump(tree), frozenset(name for name in ours if name.startswith("nbomics."))


@cache
def _module_digest(module: str) -> str:
    if not module.startswith("nbomics."):
        return module
    reached, frontier = set(), {module}
    while frontier:
        reached |= frontier
        frontier = {name for current in frontier for name in _parse(current)[1]} - reached
    return fingerprint([_environment(), *(_parse(name)[0] for name in sorted(reached))])


@cache
def _library_digest() -> str:
    files = sorted((_LIBRARY / "nbomics").rglob("*.py"))
    return fingerprint([_environment(), *(file.read_bytes() for file in files)])


@cache
def _environment() -> str:
    return " ".join([platform.python_version(), *map(version, _NUMERICAL_LIBRARIES)])
