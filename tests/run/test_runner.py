"""The runner, on a project of three toy notebooks."""

import json
import subprocess
import sys
import time

import nbformat
import psutil
import pytest
from typer.testing import CliRunner

from nbomics.cli import app

PARAMETERS = 'profile = "demo"\nrun_dir = None\noverrides = {}'
OPENING = 'import nbomics, pandas as pd\nstudy = nbomics.open_study("{number}", profile, run_dir, overrides)'
SLOW_MAP = """
import pathlib, time
from nbomics.core.parallel import parallel_map

def task(number):
    with open("log", "a") as log:
        log.write(str(number))
    while number == 2 and pathlib.Path("hang").exists():
        time.sleep(0.1)
    return number

study.save("first", pd.DataFrame({"n": parallel_map(task, range(4), cache=True, n_jobs=1)}))
"""


def write_notebook(path, *sources):
    opening = OPENING.format(number=path.name[:2])
    cells = [nbformat.v4.new_code_cell(source) for source in (PARAMETERS, opening, *sources)]
    cells[0].metadata.tags = ["parameters"]
    kernel = {"name": "python3", "display_name": "Python 3", "language": "python"}
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata={"kernelspec": kernel}), path)


@pytest.fixture
def project(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.delenv("NBOMICS_RUN_DIR", raising=False)
    (tmp_path / "parameters").mkdir()
    (tmp_path / "notebooks").mkdir()
    (tmp_path / "parameters" / "demo.yaml").write_text("simulation: {seed: 0}")
    write_notebook(tmp_path / "notebooks" / "01_broken.ipynb", "study.say('so far so good')", "1 / 0")
    write_notebook(tmp_path / "notebooks" / "02_first.ipynb", SLOW_MAP)
    write_notebook(
        tmp_path / "notebooks" / "03_second.ipynb", "study.save('second', study.table('first') * 2)"
    )
    return tmp_path


def run(*arguments):
    return CliRunner().invoke(app, ["run", *arguments])


def test_a_failure_names_notebook_cell_and_cause_and_keeps_the_partial_notebook(project):
    result = run()
    assert result.exit_code == 1
    assert "01_broken failed in cell [5] (`1 / 0`): ZeroDivisionError" in result.stderr
    assert "Traceback" not in result.output
    assert '"so far so good"' in (project / "runs/demo/notebooks/01_broken.ipynb").read_text()
    assert not (project / "runs/demo/notebooks/02_first.ipynb").exists()


def test_bad_parameters_stop_the_run_before_anything_is_written(project):
    result = run("--set", "dap.tres=5")
    assert (result.exit_code, "did you mean dap.trees" in result.stderr) == (1, True)
    assert not (project / "runs").exists()


def test_only_says_what_to_run_first_and_refuses_tables_from_other_parameters(project):
    assert "Run 02_first first" in run("--only", "03").stderr
    assert run("--only", "2").exit_code == 0
    assert "Run 02_first first" in run("--only", "03", "--set", "dap.repeats=3").stderr
    assert run("--only", "03", "--set", "transfer.repeats=3").exit_code == 0
    assert "no notebook 09" in run("--only", "9").stderr


def test_a_notebook_on_its_own_first_runs_what_it_lacks(project):
    command = [
        sys.executable,
        "-m",
        "papermill",
        "notebooks/03_second.ipynb",
        "out.ipynb",
        "-p",
        "run_dir",
        "mine",
    ]
    subprocess.run(command, check=True)
    assert (project / "mine/tables/second.csv").read_text().split() == ['"n"', "0", "2", "4", "6"]


def test_a_killed_run_resumes_and_repeats_only_the_task_in_hand(project):
    (project / "hang").touch()
    (project / "log").touch()
    runner = psutil.Popen([sys.executable, "-m", "nbomics", "run", "--only", "02"])
    while runner.poll() is None and (project / "log").read_text() != "012":
        time.sleep(0.1)
    for process in [runner, *runner.children(recursive=True)]:
        process.kill()
    runner.wait()
    (project / "hang").unlink()
    assert "Run 02_first first" in run("--only", "03").stderr
    assert run("--only", "02").exit_code == 0
    assert (project / "log").read_text() == "01223"


def test_two_runs_into_one_folder_take_turns(project):
    command = [sys.executable, "-m", "nbomics", "run", "--only", "02"]
    runs = [subprocess.Popen(command) for _ in range(2)]
    assert [each.wait() for each in runs] == [0, 0]
    assert (project / "log").read_text() == "0123"
    manifest = json.loads((project / "runs/demo/manifest.json").read_text())
    assert manifest["notebooks"]["02_first"]["status"] == "finished"


def test_a_folder_with_the_users_own_files_is_left_alone(project):
    before = (project / "notebooks" / "02_first.ipynb").read_bytes()
    result = run("--out", ".", "--only", "02")
    assert (result.exit_code, "would overwrite its notebooks" in result.stderr) == (1, True)
    assert (project / "notebooks" / "02_first.ipynb").read_bytes() == before


def test_a_later_format_is_refused_with_the_reason(project):
    (project / "later").mkdir()
    (project / "later" / "manifest.json").write_text('{"format_version": 99}')
    assert "later nbomics" in run("--out", "later").stderr
