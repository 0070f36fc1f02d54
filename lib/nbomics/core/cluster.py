"""The parallel map's Dask backend."""

from collections.abc import Callable, Iterator, Sequence
from concurrent.futures import CancelledError
from functools import cache
from typing import Any

from distributed import Client, KilledWorker, as_completed

from nbomics.core.errors import UserError

_ATTEMPTS = 4


@cache
def _client(address: str) -> Client:
    try:
        return Client(address, timeout=10, set_as_default=False)
    except (OSError, ValueError) as error:
        raise UserError(f"No Dask scheduler answers at {address}: {error}") from error


def _unpack(call: Any, run: Callable[..., Any], shared: tuple[Any, ...]) -> Any:
    return run(call, *shared)


def cluster_map(
    address: str, run: Callable[..., tuple[int, Any]], calls: Sequence[Any], shared: tuple[Any, ...]
) -> Iterator[tuple[int, Any]]:
    """Yield `run(call, *shared)` as each finishes. `shared` travels once, unless a worker dies with it."""
    client = _client(address)
    waiting = dict(enumerate(calls))
    for _ in range(_ATTEMPTS):
        client.wait_for_workers(1)
        [sent] = client.scatter([shared], hash=False)
        futures = {client.submit(_unpack, call, run, sent, pure=False): i for i, call in waiting.items()}
        for future in as_completed(futures, loop=client.loop):
            try:
                result = future.result()
            except (CancelledError, KilledWorker):
                continue
            del waiting[futures[future]]
            yield result
        if not waiting:
            return
    raise UserError(f"Workers at {address} died {_ATTEMPTS} times over; they may be short of memory.")
