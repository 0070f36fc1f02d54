"""What reading a cohort finds: faults that stop it, and things that were left out or changed."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field

import pandas as pd

from nbomics.core.errors import CohortError


@dataclass
class Findings:
    problems: list[str] = field(default_factory=list)
    dropped: list[tuple[str, str, str, str]] = field(default_factory=list)

    def drop(self, source: str, kind: str, names: Iterable[str], reason: str) -> None:
        """Record that `names` (each a patient, feature or column) were left out of `source`, or changed."""
        self.dropped += [(source, kind, name, reason) for name in names]

    @contextmanager
    def collecting(self) -> Iterator[None]:
        """A fault ends this block alone, so that one attempt reports every fault."""
        try:
            yield
        except CohortError as error:
            self.problems.append(str(error))

    def raise_problems(self, subject: str) -> None:
        problems = list(dict.fromkeys(self.problems))
        if problems:
            count = "1 problem" if len(problems) == 1 else f"{len(problems)} problems"
            raise CohortError(f"{subject} has {count}:\n" + "\n".join(f"- {text}" for text in problems))

    def table(self) -> pd.DataFrame:
        return pd.DataFrame(sorted(set(self.dropped)), columns=["source", "kind", "name", "reason"])


def examples(names: Iterable[object], most: int = 5) -> str:
    """The first few of `names`, quoted, for a message."""
    names = list(names)
    shown = ", ".join(repr(str(name)[:60]) for name in names[:most])
    return shown + (f" and {len(names) - most:,} more" if len(names) > most else "")
