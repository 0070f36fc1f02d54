"""A disk cache keyed on a function's code and arguments. It is off until a folder is chosen."""

import inspect
import pickle
from collections.abc import Callable
from functools import wraps
from pathlib import Path
from typing import Any, ParamSpec, TypeVar

from nbomics.core.files import atomic_path
from nbomics.core.fingerprint import fingerprint

Arguments = ParamSpec("Arguments")
Result = TypeVar("Result")

MISSING: Any = object()
_folder: Path | None = None


def use_cache(folder: Path | None) -> None:
    global _folder
    _folder = folder


def cache_folder() -> Path | None:
    return _folder


def recall(key: str) -> Any:
    """The stored result, or MISSING. An entry that a power cut left short counts as missing."""
    if _folder is None:
        return MISSING
    try:
        return pickle.loads((_folder / key).read_bytes())
    except (FileNotFoundError, EOFError, pickle.UnpicklingError):
        return MISSING


def remember(key: str, result: Any) -> None:
    if _folder is not None:
        with atomic_path(_folder / key) as scratch:
            scratch.write_bytes(pickle.dumps(result, protocol=5))


def cached(function: Callable[Arguments, Result]) -> Callable[Arguments, Result]:
    """Store each result. `n_jobs` is no part of the key, since it never changes a result."""
    signature = inspect.signature(function)

    @wraps(function)
    def lookup(*args: Arguments.args, **kwargs: Arguments.kwargs) -> Result:
        if _folder is None:
            return function(*args, **kwargs)
        call = signature.bind(*args, **kwargs)
        call.apply_defaults()
        key = fingerprint([function, {k: v for k, v in call.arguments.items() if k != "n_jobs"}])
        result = recall(key)
        if result is MISSING:
            result = function(*args, **kwargs)
            remember(key, result)
        return result

    return lookup
