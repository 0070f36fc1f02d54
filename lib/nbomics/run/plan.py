"""What a run is about to do: its parameters, its cohorts, its folder and what is already there."""

import os
import platform
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import cached_property
from importlib.metadata import PackageNotFoundError, version
from pathlib import Path
from typing import Any

from nbomics.core.cache import use_cache
from nbomics.core.files import file_stem
from nbomics.core.fingerprint import fingerprint
from nbomics.run.chapters import ancestors, chapter, notebook_files, skip_reason
from nbomics.run.folder import RunFolder
from nbomics.run.parameters import Roles, find_profile, load_parameters
from nbomics.run.project import project_root
from nbomics.run.roles import Cast

_RECORDED_PACKAGES = (
    "nbomics numpy scipy pandas scikit-learn numba lifelines snfpy keras tensorflow tensorflow-cpu "
    "xgboost xgboost-cpu matplotlib seaborn papermill"
)


class Plan:
    def __init__(
        self, profile: str | Path, run_dir: str | Path | None, overrides: Mapping[str, Any] | None
    ) -> None:
        self.profile = find_profile(profile)
        self.parameters = load_parameters(self.profile, overrides)
        own = self.parameters.cohort
        self.overrides = {**(overrides or {}), **({"cohort": str(own)} if own else {})}
        default = Path("runs", file_stem(own.stem, self.profile.stem) if own else self.profile.stem)
        self.folder = RunFolder(project_root() / (run_dir or os.environ.get("NBOMICS_RUN_DIR") or default))
        self.folder.create()
        use_cache(self.folder.path / "cache")
        self.cast = Cast(self.parameters)

    @property
    def simulated(self) -> bool:
        return any(cohort.simulated for cohort in self.cast.with_validation)

    def check_roles(self) -> None:
        for role in Roles.model_fields:
            self.cast.playing(role)

    def skip_reason(self, number: str) -> str | None:
        return skip_reason(number, self.parameters, self.cast)

    def basis(self, number: str) -> str:
        """Changes whenever this notebook's tables would, the code aside."""
        blocks = sorted({block for each in [number, *ancestors([number])] for block in chapter(each).blocks})
        shaping = self.parameters.model_dump(mode="json", include={"seed", "roles", *blocks})
        return fingerprint([self._data, shaping])[:16]

    def missing_upstream(self, numbers: Iterable[str]) -> list[str]:
        """Notebooks that must run first: their tables are absent, or come from other data or parameters."""
        numbers = list(numbers)
        return [
            number
            for number in ancestors(numbers)
            if number not in numbers and not self.skip_reason(number) and not self._is_current(number)
        ]

    def record(self) -> None:
        """Describe this run in the manifest, and mark the results that it makes out of date."""
        with self.folder.editing() as manifest:
            manifest.profile = self.profile.stem
            manifest.cohorts = list(self.cast.described)
            manifest.simulated = self.simulated
            manifest.parameters = self.parameters.model_dump(mode="json")
            manifest.inputs = {k: v for cohort in self.cast.with_validation for k, v in cohort.inputs.items()}
            manifest.versions = _versions()
            for name, record in manifest.notebooks.items():
                record.outdated = record.basis != self.basis(name[:2])

    def _is_current(self, number: str) -> bool:
        file = notebook_files().get(number)
        record = self.folder.manifest().notebooks.get(file.stem) if file else None
        if (
            not record
            or record.status not in ("finished", "interactive")
            or record.basis != self.basis(number)
        ):
            return False
        return bool(record.tables) and all(self.folder.table_path(name).is_file() for name in record.tables)

    @cached_property
    def _data(self) -> str:
        cohorts = self.cast.with_validation
        sources = [(cohort.name, cohort.description, sorted(cohort.inputs.values())) for cohort in cohorts]
        return fingerprint([self.parameters.simulation, sources])


def _versions() -> dict[str, str]:
    versions = {"python": platform.python_version()}
    for name in _RECORDED_PACKAGES.split():
        with suppress(PackageNotFoundError):  # a platform has either the CPU build or the full one
            versions[name] = version(name)
    return versions
