"""The project's own rules: imports, docs and packaging."""

import ast
import re
import subprocess
import sys
from pathlib import Path

import pytest

from nbomics.cohort.example import write_example
from nbomics.run.parameters import load_parameters
from nbomics.run.roles import Cast
from tools.parameter_reference import reference

ROOT = Path(__file__).parents[2]
METHODS = {"classification", "survival", "fusion", "subtypes"}
MAY_IMPORT = {
    "core": set(),
    "cohort": set(),
    "classification": set(),
    "survival": set(),
    "figures": set(),
    "fusion": {"classification"},
    "subtypes": {"classification", "survival"},
    "evaluation": {"cohort", "models", *METHODS},
    "models": {"cohort", *METHODS},
}


def code_blocks(page, language):
    return re.findall(rf"```{language}\n(.*?)```", (ROOT / "docs" / page).read_text(), re.DOTALL)


@pytest.mark.parametrize("folder", MAY_IMPORT)
def test_imports_follow_the_architecture(folder):
    nodes = [
        n
        for path in (ROOT / "lib/nbomics" / folder).rglob("*.py")
        for n in ast.walk(ast.parse(path.read_text()))
    ]
    modules = [node.module for node in nodes if isinstance(node, ast.ImportFrom)]
    imported = {module.split(".")[1] for module in modules if module.startswith("nbomics.")}
    assert imported
    assert imported <= {"core", folder, *MAY_IMPORT[folder]}


def test_links_in_the_docs_lead_somewhere():
    pages = [*ROOT.glob("*.md"), *ROOT.glob("docs/**/*.md"), ROOT / "figures/README.md"]
    links = [(page, link) for page in pages for link in re.findall(r"\]\(([^)#\s]+)", page.read_text())]
    assert [
        (page.name, link) for page, link in links if "://" not in link and not (page.parent / link).exists()
    ] == []


def test_the_table_of_parameters_is_current():
    assert (ROOT / "docs/parameters.md").read_text().endswith(reference())


def test_the_documented_profile_and_python_calls_work(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    write_example(tmp_path / "example")
    (tmp_path / "mine.yaml").write_text("".join(code_blocks("parameters.md", "yaml")))
    [cohort] = Cast(load_parameters("mine.yaml")).playing("classification")
    assert (cohort.name, list(cohort.layers)) == ("mine", ["expression"])
    [calls] = code_blocks("architecture.md", "python")
    exec(f"import nbomics\n{calls}", names := {})
    assert names["X"].shape == cohort.layers["expression"].shape


def test_help_imports_no_scientific_library():
    command = [sys.executable, "-X", "importtime", "-m", "nbomics", "--help"]
    result = subprocess.run(command, capture_output=True, text=True, check=True)
    assert "predict" in result.stdout
    assert "numpy" not in result.stderr
