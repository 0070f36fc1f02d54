"""A run folder and its manifest. Only what the manifest lists belongs to the run."""

import json
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, Literal

import pandas as pd
from filelock import FileLock
from pydantic import BaseModel, ValidationError

from nbomics.core.errors import UserError
from nbomics.core.files import write_text
from nbomics.core.tables import read_table, text_columns, write_table

FORMAT_VERSION = 1
_OUTPUTS = ("notebooks", "tables", "figures", "models", "cache", "report.html")


class Finding(BaseModel):
    text: str
    honest: bool


class NotebookRecord(BaseModel):
    status: Literal["running", "interactive", "finished", "failed", "skipped"] = "running"
    """`interactive` is a notebook that was run on its own, so nothing saw it finish."""
    reason: str | None = None
    basis: str | None = None
    """A digest of the data and parameters behind its tables."""
    outdated: bool = False
    """Its files remain, but come from other data or parameters than the manifest's."""
    seconds: float | None = None
    peak_mib: float | None = None
    tables: dict[str, list[str]] = {}
    """Each table, with the names of its text columns."""
    figures: list[str] = []
    models: list[str] = []
    findings: list[Finding] = []

    @property
    def has_results(self) -> bool:
        return self.status in ("finished", "interactive") and not self.outdated


class Manifest(BaseModel):
    format_version: int
    profile: str = ""
    cohorts: list[str] = []
    simulated: bool = False
    versions: dict[str, str] = {}
    parameters: dict[str, Any] = {}
    inputs: dict[str, str] = {}
    notebooks: dict[str, NotebookRecord] = {}


class RunFolder:
    def __init__(self, path: Path) -> None:
        self.path = path.resolve()
        self._manifest = self.path / "manifest.json"

    def create(self) -> None:
        """Start a run folder or adopt an earlier one, but never a folder with someone else's files."""
        if self.path.exists() and not self.path.is_dir():
            raise UserError(f"{self.path} is a file, so it cannot be a run folder.")
        self.path.mkdir(parents=True, exist_ok=True)
        with self._manifest_lock():
            if self._manifest.exists():
                self.manifest()
            elif taken := [name for name in _OUTPUTS if (self.path / name).exists()]:
                raise UserError(
                    f"{self.path} is no run folder, and a run would overwrite its {', '.join(taken)}. "
                    "Choose a new folder."
                )
            else:
                self._write(Manifest(format_version=FORMAT_VERSION))

    def manifest(self) -> Manifest:
        try:
            stored = json.loads(self._manifest.read_bytes())
            if stored["format_version"] > FORMAT_VERSION:
                raise UserError(f"{self.path} was written by a later nbomics; upgrade to open it.")
            return Manifest.model_validate(stored)
        except (OSError, json.JSONDecodeError, KeyError, TypeError, ValidationError):
            raise UserError(f"{self.path} is no run folder: it has no nbomics manifest.json.") from None

    @contextmanager
    def editing(self) -> Iterator[Manifest]:
        with self._manifest_lock():
            manifest = self.manifest()
            yield manifest
            manifest.notebooks = dict(sorted(manifest.notebooks.items()))
            self._write(manifest)

    def run_lock(self) -> FileLock:
        """Held by whoever is writing results, so that two runs take turns."""
        return FileLock(self.path / ".run.lock")

    def tables(self) -> dict[str, list[str]]:
        records = self.manifest().notebooks.values()
        return {
            name: text for record in records if not record.outdated for name, text in record.tables.items()
        }

    def table_path(self, name: str) -> Path:
        return self.path / "tables" / f"{name}.csv"

    def has(self, name: str) -> bool:
        return name in self.tables() and self.table_path(name).is_file()

    def table(self, name: str) -> pd.DataFrame:
        if not self.has(name):
            raise UserError(f"{self.path} has no table {name!r}; run the notebook that writes it first.")
        return read_table(self.table_path(name), self.tables()[name])

    def save(self, notebook: str, name: str, table: pd.DataFrame) -> None:
        write_table(table, self.table_path(name))
        with self.editing() as manifest:
            manifest.notebooks[notebook].tables[name] = text_columns(table)

    def _manifest_lock(self) -> FileLock:
        return FileLock(self.path / ".manifest.lock")

    def _write(self, manifest: Manifest) -> None:
        write_text(self._manifest, manifest.model_dump_json(indent=1) + "\n")
