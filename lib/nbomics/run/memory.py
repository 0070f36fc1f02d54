"""Peak memory of the processes that this one has started."""

import threading
from contextlib import suppress
from typing import Self

import psutil


class PeakMemory:
    """Samples the summed resident memory of all child processes, twice a second."""

    def __init__(self) -> None:
        self.mib = 0.0
        self._finished = threading.Event()
        self._sampler = threading.Thread(target=self._sample, daemon=True)

    def __enter__(self) -> Self:
        self._sampler.start()
        return self

    def __exit__(self, *_: object) -> None:
        self._finished.set()
        self._sampler.join()

    def _sample(self) -> None:
        while not self._finished.wait(0.5):
            with suppress(psutil.Error):  # a worker may end between the listing and the reading
                resident = sum(child.memory_info().rss for child in psutil.Process().children(recursive=True))
                self.mib = max(self.mib, resident / 2**20)
