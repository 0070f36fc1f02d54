import os
import signal
from pathlib import Path

import numpy as np
import pytest
from distributed import LocalCluster

from nbomics.core.parallel import Workers, parallel_map, use_workers


@pytest.fixture(scope="module")
def cluster():
    with LocalCluster(
        n_workers=2, threads_per_worker=1, host="127.0.0.1", dashboard_address="127.0.0.1:0"
    ) as local:
        yield local


def test_results_survive_a_worker_that_is_killed_mid_map(cluster, tmp_path):
    def column_sum(column, matrix, marker):
        if column == 5 and not Path(marker).exists():
            Path(marker).touch()
            os.kill(os.getpid(), signal.SIGKILL)
        return matrix[:, column].sum(), os.getpid()

    matrix = np.arange(1200.0).reshape(100, 12)
    use_workers(Workers(scheduler=cluster.scheduler_address))
    sums, processes = zip(*parallel_map(column_sum, range(12), matrix, str(tmp_path / "killed")), strict=True)
    assert (tmp_path / "killed").exists()
    assert list(sums) == list(matrix.sum(axis=0))
    assert os.getpid() not in processes


def test_a_matrix_is_sent_once_however_many_tasks_use_it(cluster):
    class Counted:
        sent = 0

        def __reduce__(self):
            Counted.sent += 1
            return np.ones, (3,)

    use_workers(Workers(scheduler=cluster.scheduler_address))
    assert parallel_map(lambda scale, ones: scale * ones.sum(), range(20), Counted()) == list(range(0, 60, 3))
    assert Counted.sent == 1
