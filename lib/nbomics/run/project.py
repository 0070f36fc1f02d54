"""Where notebooks and profiles come from: the user's own project first, then the package."""

import shutil
from pathlib import Path

from nbomics.core.errors import UserError
from nbomics.core.files import BUNDLED


def project_root() -> Path:
    """The current folder, or its parent when a notebook runs from `notebooks/`."""
    here = Path.cwd()
    return here.parent if here.name == "notebooks" else here


def source_folder(name: str) -> Path:
    """The `notebooks` or `parameters` folder in force."""
    root = project_root()
    is_project = (root / "parameters" / "demo.yaml").is_file() and any(root.glob("notebooks/01_*.ipynb"))
    return (root if is_project else BUNDLED) / name


def create_project(folder: Path) -> Path:
    """Copy the editable files into `folder`; return the example description's path within it."""
    from nbomics.cohort.example import write_example

    if folder.exists() and (not folder.is_dir() or any(folder.iterdir())):
        raise UserError(f"{folder} is not empty. Choose a new folder, so that nothing is overwritten.")
    for name in ("notebooks", "parameters", "data/cohorts"):
        shutil.copytree(BUNDLED / name, folder / name, ignore=shutil.ignore_patterns(".*"))
    return write_example(folder / "example").relative_to(folder)
