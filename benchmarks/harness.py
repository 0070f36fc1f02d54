"""What every benchmark reports, and how it is timed."""

import threading
import time
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import psutil

Result = TypeVar("Result")


@dataclass(frozen=True)
class Comparison:
    """Our time beside a peer's for the same work, with the check that their results agree."""

    work: str
    against: str
    size: str
    ours_s: float
    peer_s: float
    """NaN when the peer is not installed."""
    target: float
    agreement: str
    agrees: bool

    @property
    def ratio(self) -> float:
        return self.peer_s / self.ours_s


@dataclass(frozen=True)
class Growth:
    work: str
    size: str
    seconds: float
    peak_mib: float
    """Resident memory beyond what the process held beforehand."""


def timed(work: Callable[[], Result]) -> tuple[Result, float]:
    started = time.perf_counter()
    result = work()
    return result, time.perf_counter() - started


def measure_growth(work: str, size: str, function: Callable[[], object]) -> Growth:
    process, finished = psutil.Process(), threading.Event()
    resident = [process.memory_info().rss]

    def sample() -> None:
        while not finished.wait(0.01):
            resident.append(process.memory_info().rss)

    threading.Thread(target=sample, daemon=True).start()
    try:
        _, seconds = timed(function)
    finally:
        finished.set()
    return Growth(work, size, seconds, (max(resident) - resident[0]) / 2**20)
