"""The one parallel map: on threads, on local processes or on a Dask cluster, with the same results."""

import threading
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from pathlib import Path
from typing import Any, TypeVar

from joblib import Parallel, delayed, effective_n_jobs
from threadpoolctl import threadpool_limits

from nbomics.core.cache import MISSING, cache_folder, recall, remember, use_cache
from nbomics.core.fingerprint import fingerprint
from nbomics.core.progress import progress_bar

Result = TypeVar("Result")


@dataclass(frozen=True)
class Workers:
    n_jobs: int = 1
    scheduler: str | None = None


_workers = Workers()
_this_thread = threading.local()


def use_workers(workers: Workers) -> None:
    """Choose where maps run. Work between maps gets one BLAS thread too, so no core count changes a sum."""
    global _workers
    _workers = workers
    threadpool_limits(1, "blas")


def parallel_map(
    function: Callable[..., Result],
    items: Iterable[Any],
    *shared: Any,
    label: str | None = None,
    cache: bool = False,
    threads: bool = False,
    n_jobs: int | None = None,
) -> list[Result]:
    """`[function(item, *shared) for item in items]`, in parallel and in order.

    Large inputs belong in `shared`: they are hashed once, memory-mapped read-only into local
    processes and sent once to a cluster. `cache` stores each result as it arrives, `label` shows
    progress, and `threads` suits work that releases the GIL. A map inside a task runs serially.
    """
    items = list(items)
    results = [MISSING] * len(items)
    keys = []
    if cache and cache_folder():
        common = fingerprint([function, shared])
        keys = [fingerprint([common, item]) for item in items]
        results = [recall(key) for key in keys]
    pending = {index: items[index] for index, result in enumerate(results) if result is MISSING}
    if not pending:
        return results
    nested = getattr(_this_thread, "in_task", False)
    if nested:
        finished = ((index, function(item, *shared)) for index, item in pending.items())
    else:
        finished = _dispatch(function, pending, shared, threads, n_jobs)  # type: ignore[assignment]
    for index, result in progress_bar(finished, len(pending), None if nested else label):
        results[index] = result
        if keys:
            remember(keys[index], result)
    return results


def _dispatch(
    function: Callable[..., Any],
    pending: dict[int, Any],
    shared: tuple[Any, ...],
    threads: bool,
    n_jobs: int | None,
) -> Iterator[tuple[int, Any]]:
    calls = [(function, index, item, cache_folder()) for index, item in pending.items()]
    if _workers.scheduler and not threads:
        from nbomics.core.cluster import cluster_map

        yield from cluster_map(_workers.scheduler, _run_task, calls, shared)
        return
    n_jobs = 1 if len(calls) == 1 else effective_n_jobs(_workers.n_jobs if n_jobs is None else n_jobs)
    pool = Parallel(
        n_jobs, backend="threading" if threads else "loky", return_as="generator_unordered", batch_size=1
    )
    # One BLAS thread a task, even serially: the order of a sum must not depend on the worker count.
    with threadpool_limits(1):
        in_this_process = threads or n_jobs == 1
        yield from pool(delayed(_task if in_this_process else _run_task)(call, *shared) for call in calls)


Call = tuple[Callable[..., Any], int, Any, Path | None]


def _run_task(call: Call, *shared: Any) -> tuple[int, Any]:
    """A task in another process, which shares our cache if it can see the folder."""
    folder = call[3]
    use_cache(folder if folder and folder.is_dir() else None)
    with threadpool_limits(1):
        return _task(call, *shared)


def _task(call: Call, *shared: Any) -> tuple[int, Any]:
    function, index, item, _ = call
    _this_thread.in_task = True
    try:
        return index, function(item, *shared)
    finally:
        _this_thread.in_task = False
