import os
import subprocess
import sys
from pathlib import Path

import pandas as pd
import pytest

from nbomics.core.cache import use_cache
from nbomics.core.parallel import Workers, use_workers


@pytest.fixture(autouse=True)
def _no_state_between_tests():
    yield
    use_cache(None)
    use_workers(Workers())


@pytest.fixture(scope="session")
def reference():
    return lambda name: pd.read_csv(Path(__file__).parent / "reference" / f"{name}.csv", index_col=0)


@pytest.fixture(scope="session")
def real_data():
    if not os.environ.get("NBOMICS_DATA"):
        pytest.skip("NBOMICS_DATA is not set")
    return Path(os.environ["NBOMICS_DATA"])


@pytest.fixture(scope="session")
def demo_cohorts():
    from nbomics.cohort.simulate import simulate_cohorts
    from nbomics.run.parameters import load_parameters

    return simulate_cohorts(load_parameters("demo").simulation)


@pytest.fixture(scope="session")
def nbval():
    def check(notebooks, run_dir):
        command = [sys.executable, "-m", "pytest", "-q", "--color=no", "-p", "no:cacheprovider"]
        return subprocess.run(
            [*command, "--nbval", "--nbval-current-env", *notebooks],
            env=os.environ | {"NBOMICS_RUN_DIR": str(run_dir), "TQDM_DISABLE": "1"},
            capture_output=True,
            text=True,
        )

    return check


@pytest.fixture(scope="session")
def nbval_run(nbval, tmp_path_factory):
    """Every notebook in order, in a fresh folder, so that no cached result can stand in for a computation."""
    folder = tmp_path_factory.mktemp("demo")
    return folder, nbval(sorted((Path(__file__).parents[1] / "notebooks").glob("*.ipynb")), folder)


@pytest.fixture(scope="session")
def demo_run(request):
    """A finished `nbomics run`, which reuses the cache that nbval has just filled."""
    if os.environ.get("NBOMICS_DEMO_RUN"):
        return Path(os.environ["NBOMICS_DEMO_RUN"])
    folder, _ = request.getfixturevalue("nbval_run")
    subprocess.run([sys.executable, "-m", "nbomics", "run", "--out", folder], check=True)
    return folder


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    """Tests that share a finished run go to one worker, so that the run is made once."""
    for item in items:
        shares_demo = {"demo_run", "nbval_run"} & set(item.fixturenames)
        item.add_marker(pytest.mark.xdist_group("demo" if shares_demo else item.path.stem))
