"""From the ids of samples to the patients of the clinical table."""

import re
from collections import Counter
from collections.abc import Collection, Sequence

from nbomics.cohort.findings import examples
from nbomics.core.errors import CohortError


def extract_ids(samples: Sequence[str], pattern: str | None) -> list[str | None]:
    """None for an empty id, and for one that the pattern does not match."""
    if pattern is None:
        return [sample or None for sample in samples]
    matches = map(re.compile(pattern).search, samples)
    return [(match and match[min(1, match.re.groups)]) or None for match in matches]


def id_key(text: str) -> str:
    """What survives R and spreadsheets: `NB-01` and `nb.01` share a key, and so do `001`, `1` and `X001`."""
    if number := re.fullmatch(r"X?0*(\d+)(\.0)?", text):
        return number[1]
    return re.sub(r"\W", ".", re.sub(r"^X(?=\d)", "", text)).casefold()


class Roster:
    """The known patients. A respelt id is accepted only where it can mean one patient alone."""

    def __init__(self, patients: Collection[str]) -> None:
        self.patients = set(patients)
        keys = {patient: id_key(patient) for patient in patients}
        counts = Counter(keys.values())
        self._by_key = {key: patient for patient, key in keys.items() if counts[key] == 1}

    def match(self, ids: Sequence[str | None]) -> list[str | None]:
        present = {text for text in ids if text}
        keys = {text: id_key(text) for text in present - self.patients}
        counts = Counter(keys.values())
        respelt = {text: self._by_key.get(key) for text, key in keys.items() if counts[key] == 1}
        found = {text: patient for text, patient in respelt.items() if patient not in present}
        return [text if text in self.patients else found.get(text or "") for text in ids]

    def share(self, ids: Sequence[str | None]) -> float:
        """The part of `ids` that are patients."""
        return sum(patient is not None for patient in self.match(ids)) / max(len(ids), 1)

    def no_overlap(self, where: str, *places: Sequence[str]) -> CohortError:
        """The error for a file in which none of the ids in `places` is a patient's."""
        known = sorted(self.patients)
        seen = " and ".join(examples(dict.fromkeys(filter(None, ids)), 3) for ids in places if any(ids))
        return CohortError(
            f"{where} shares no patient id with the clinical table. It has {seen or 'no ids'}; "
            f"the clinical table has {examples(known, 3)}. {_advice(known, places)}"
        )


def _advice(known: list[str], places: Sequence[Sequence[str]]) -> str:
    for sample in (sample for ids in places for sample in ids[:200]):
        for patient in known:
            if len(patient) > 3 and sample.startswith(patient):
                return (
                    f"{sample!r} looks like a sample of patient {patient!r}: add an `id_pattern` that "
                    f"brackets the patient's part, such as '^(.{{{len(patient)}}})', and that matches tumour "
                    "samples alone."
                )
    return "Name the column of ids as `id`, or cut the ids down to their shared part with `id_pattern`."
