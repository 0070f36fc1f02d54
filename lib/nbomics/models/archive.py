"""The model file: a NumPy `.npz` archive of plain arrays, one of which is a JSON header.

Reading never unpickles, and builds only the dataclasses that `CLASSES` lists. Their names and field
names are part of the format: to change one, raise `FORMAT` and go on reading the old spelling.
"""

import dataclasses
import json
import zipfile
import zlib
from collections.abc import Mapping
from importlib import import_module
from pathlib import Path
from typing import Any

import numpy as np

from nbomics.core.errors import UserError
from nbomics.core.files import atomic_path

FORMAT = 1
CLASSES = {
    "SavedModel": "models.store",
    "TrainingScale": "models.scale",
    "PrognosticModel": "survival.risk_model",
    "CoxModel": "survival.risk_model",
    "ForestSignature": "classification.signatures",
    "LinearSignature": "classification.signatures",
    "G1Classifier": "subtypes.g1_classifier",
    "SubtypeClassifier": "subtypes.transfer",
    "RadialRule": "subtypes.rules",
    "LinearRule": "subtypes.rules",
    "BayesRule": "subtypes.rules",
    "TreeRule": "subtypes.rules",
}


def write_archive(path: Path, value: Any) -> None:
    arrays: dict[str, Any] = {}
    header = json.dumps({"nbomics_model_format": FORMAT, "content": _encode(value, arrays)})
    with atomic_path(path) as scratch, scratch.open("wb") as stream:
        np.savez_compressed(stream, header=np.frombuffer(header.encode(), np.uint8), **arrays)


def read_archive(path: Path) -> Any:
    if not path.is_file():
        raise UserError(f"There is no model file {path}. A run saves its models in its models/ folder.")
    try:
        with path.open("rb") as stream, np.lib.npyio.NpzFile(stream, allow_pickle=False) as arrays:
            header = json.loads(arrays["header"].tobytes())
            if (version := header["nbomics_model_format"]) > FORMAT:
                raise UserError(
                    f"{path} has model format {version}; this nbomics reads up to {FORMAT}. Upgrade it."
                )
            return _decode(header["content"], arrays)
    except (zipfile.BadZipFile, zlib.error, EOFError, KeyError, TypeError, ValueError) as error:
        raise UserError(f"{path} is not an nbomics model, or is damaged ({error}).") from None


def _encode(value: Any, arrays: dict[str, Any]) -> Any:
    if isinstance(value, np.generic):
        return value.item()
    if value is None or isinstance(value, str | int | float):
        return value
    if isinstance(value, np.ndarray) and not value.dtype.hasobject:
        arrays[name := f"array_{len(arrays)}"] = value
        return {"array": name}
    if isinstance(value, tuple):
        return [_encode(item, arrays) for item in value]
    if isinstance(value, dict) and all(isinstance(key, str) for key in value):
        return {"dict": {key: _encode(item, arrays) for key, item in value.items()}}
    kind = type(value)
    if kind.__module__ != f"nbomics.{CLASSES.get(kind.__name__)}":
        raise TypeError(f"the model format cannot hold this {kind.__name__}")
    fields = {field.name: _encode(getattr(value, field.name), arrays) for field in dataclasses.fields(value)}
    return {"class": kind.__name__, "fields": fields}


def _decode(node: Any, arrays: Mapping[str, np.ndarray]) -> Any:
    match node:
        case list():
            return tuple(_decode(item, arrays) for item in node)
        case {"array": name}:
            return arrays[name]
        case {"dict": dict(items)}:
            return {key: _decode(item, arrays) for key, item in items.items()}
        case {"class": name, "fields": dict(fields)} if name in CLASSES:
            kind = getattr(import_module(f"nbomics.{CLASSES[name]}"), name)
            return kind(**{key: _decode(item, arrays) for key, item in fields.items()})
        case dict():
            raise ValueError(f"unknown part {node.get('class')!r}")
    return node
