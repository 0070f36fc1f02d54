"""nbval compares every stored output with a fresh run."""

import json
import re
from pathlib import Path

import nbformat
import pytest

NOTEBOOKS = sorted((Path(__file__).parents[2] / "notebooks").glob("*.ipynb"))


def code_cells(path):
    return [cell for cell in nbformat.read(path, 4).cells if cell.cell_type == "code"]


def test_every_stored_output_is_reproduced(nbval_run):
    _, result = nbval_run
    assert result.returncode == 0, result.stdout[-8000:]
    assert f"{sum(len(code_cells(path)) for path in NOTEBOOKS)} passed" in result.stdout


def test_altering_a_stored_number_fails(nbval, tmp_path):
    notebook = nbformat.read(NOTEBOOKS[0], 4)
    shown = [out.data for cell in notebook.cells for out in cell.get("outputs", []) if "data" in out]
    table = next(data for data in shown if "<table" in data.get("text/html", ""))
    table["text/plain"], count = re.subn(
        r"\b\d+\b", lambda n: str(int(n[0]) + 1), table["text/plain"], count=1
    )
    nbformat.write(notebook, tmp_path / NOTEBOOKS[0].name)
    result = nbval([tmp_path / NOTEBOOKS[0].name], tmp_path / "run")
    assert (count, result.returncode) == (1, 1)
    assert "1 failed" in result.stdout
    assert "mismatch 'text/plain'" in result.stdout


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_stored_notebooks_are_executed_unexempted_and_quiet(path):
    cells = code_cells(path)
    # nbval compares nothing in a cell that has no execution count, or that opts out.
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    assert "nbval" not in json.dumps([(cell.source, cell.metadata) for cell in cells]).lower()
    assert [cell.metadata.get("tags") for cell in cells].count(["parameters"]) == 1
    assert not [out for cell in cells for out in cell.outputs if out.get("name") == "stderr"]
    assert "SIMULATED DATA" in json.dumps([cell.outputs for cell in cells])


@pytest.mark.parametrize("path", NOTEBOOKS, ids=lambda path: path.stem)
def test_links_lead_somewhere(path):
    prose = "\n".join(cell.source for cell in nbformat.read(path, 4).cells if cell.cell_type == "markdown")
    links = [link for link in re.findall(r"\]\(([^)#\s]+)", prose) if "://" not in link]
    assert links
    assert [link for link in links if not (path.parent / link).exists()] == []
