"""Where notebooks and profiles come from: the user's own project first, then the package."""

from pathlib import Path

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
