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
def demo_run(tmp_path_factory):
    if os.environ.get("NBOMICS_DEMO_RUN"):
        return Path(os.environ["NBOMICS_DEMO_RUN"])
    folder = tmp_path_factory.mktemp("demo")
    subprocess.run([sys.executable, "-m", "nbomics", "run", "--out", folder], check=True)
    return folder
