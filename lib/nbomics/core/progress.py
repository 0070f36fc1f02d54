"""Progress bars with the time left."""

from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

Item = TypeVar("Item")


def progress_bar(items: Iterable[Item], total: int, label: str | None) -> Iterable[Item]:
    """A text bar on standard error that appears only for slow work and leaves nothing behind."""
    return tqdm(items, label, total, leave=False, disable=label is None, delay=1, mininterval=1, smoothing=0)
