"""Progress bars with the time left."""

import warnings
from collections.abc import Iterable
from typing import TypeVar

from tqdm import tqdm

# pooch and papermill look for notebook widgets, which our text bars do not need.
warnings.filterwarnings("ignore", "IProgress not found")

Item = TypeVar("Item")


def progress_bar(items: Iterable[Item], total: int, label: str | None) -> Iterable[Item]:
    """A text bar on standard error that appears only for slow work and leaves nothing behind."""
    return items if label is None else tqdm(items, label, total, leave=False, delay=1, smoothing=0)
