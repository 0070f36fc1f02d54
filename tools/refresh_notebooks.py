"""Store in `notebooks/` the outputs of a fresh demo run."""

import os
import tempfile
from pathlib import Path

import nbformat
from nbclient import NotebookClient

NOTEBOOKS = Path(__file__).parents[1] / "notebooks"


def refresh(path: Path) -> None:
    notebook = nbformat.read(path, 4)
    resources = {"metadata": {"path": NOTEBOOKS}}
    quiet = ["--log-level=CRITICAL"]
    NotebookClient(notebook, record_timing=False, resources=resources, extra_arguments=quiet).execute()
    notebook.metadata.language_info = {"name": "python"}
    nbformat.write(notebook, path)


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder:
        os.environ |= {"NBOMICS_RUN_DIR": folder, "TQDM_DISABLE": "1"}
        for path in sorted(NOTEBOOKS.glob("[0-9][0-9]_*.ipynb")):
            print(path.name, flush=True)
            refresh(path)
