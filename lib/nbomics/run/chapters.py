"""The numbered notebooks: what each needs, and when it cannot apply."""

from collections.abc import Callable, Iterable
from dataclasses import dataclass
from pathlib import Path

from nbomics.cohort.cohort import Cohort
from nbomics.core.errors import UserError
from nbomics.run.parameters import Parameters
from nbomics.run.project import source_folder
from nbomics.run.roles import Cast
from nbomics.subtypes.network_settings import MIN_PATIENTS


@dataclass(frozen=True)
class Chapter:
    role: str = "all"
    blocks: tuple[str, ...] = ()
    """The blocks of parameters that shape its tables."""
    after: tuple[str, ...] = ()
    """The notebooks whose tables it reads, where they apply."""
    requirements: tuple[tuple[Callable[[Cohort], bool], str], ...] = ()
    """Tests that some cohort must pass, each with the reason to give when none does."""


def _can_train_network(cohort: Cohort) -> bool:
    return len(cohort.patients(cohort.layers, "train")) >= MIN_PATIENTS


_TWO_LAYERS = (lambda cohort: len(cohort.layers) > 1, "integration needs two layers or more")
_NETWORK = (_can_train_network, f"fewer than {MIN_PATIENTS} training patients have every layer")
_SURVIVAL = (lambda cohort: bool(cohort.survival), "no survival outcome is declared")
_OUTCOME = (lambda cohort: bool(cohort.survival or cohort.endpoints), "no outcome is declared")
_EMPTY_ROLE = {
    "classification": "no cohort with a binary endpoint plays the classification role",
    "autoencoder": "no cohort with an outcome plays the autoencoder role",
    "discovery": "no cohort with a survival outcome plays the discovery role",
    "prognosis": "no cohort with a survival outcome plays the prognosis role",
}

CHAPTERS = {
    "01": Chapter(),
    "02": Chapter("classification", ("dap", "nested")),
    "03": Chapter("classification", ("fusion",), ("02",), (_TWO_LAYERS,)),
    "04": Chapter("classification", (), ("02", "03"), (_TWO_LAYERS,)),
    "05": Chapter("classification", (), ("03",), (_TWO_LAYERS,)),
    "06": Chapter("autoencoder", ("autoencoder", "search", "dap", "nested"), (), (_NETWORK,)),
    "07": Chapter("autoencoder", ("subtypes", "evidence"), ("06",), (_SURVIVAL, _NETWORK)),
    "08": Chapter("discovery", ("risk_network", "subtypes", "evidence")),
    "09": Chapter("discovery", ("transfer",), ("08",)),
    "10": Chapter("discovery", ("enrichment",), ("08", "09")),
    "11": Chapter("all", (), ("02", "03", "07", "08", "09"), (_OUTCOME,)),
    "12": Chapter("prognosis", ("prognosis",), ("09",)),
    "13": Chapter("all", ("ledger",), tuple(f"{number:02}" for number in range(1, 13))),
}


def chapter(number: str) -> Chapter:
    """A notebook that the user added needs nothing and always applies."""
    return CHAPTERS.get(number, Chapter())


def notebook_files() -> dict[str, Path]:
    files: dict[str, Path] = {}
    # Shortest name first, so that JupyterLab's "-Copy1" never takes the original's place.
    for file in sorted(
        source_folder("notebooks").glob("[0-9][0-9]_*.ipynb"), key=lambda path: len(path.name)
    ):
        files.setdefault(file.name[:2], file)
    return dict(sorted(files.items()))


def choose_notebooks(only: str | None) -> list[str]:
    """The numbers that `--only 1,02` names, in running order."""
    known = notebook_files()
    if only is None:
        return list(known)
    numbers = {word.strip().split("_")[0].zfill(2) for word in only.split(",")}
    if unknown := sorted(numbers - set(known)):
        raise UserError(f"There is no notebook {', '.join(unknown)}; the notebooks are {', '.join(known)}.")
    return sorted(numbers)


def skip_reason(number: str, parameters: Parameters, cast: Cast) -> str | None:
    entry = chapter(number)
    if "ledger" in entry.blocks and parameters.ledger is None:
        return "the papers' claims are about their own patients"
    cohorts = cast.playing(entry.role)
    if not cohorts:
        return _EMPTY_ROLE[entry.role]
    for passes, reason in entry.requirements:
        if not (cohorts := list(filter(passes, cohorts))):
            return reason
    return None


def ancestors(numbers: Iterable[str]) -> list[str]:
    """Every notebook upstream of these, in running order."""
    direct = {earlier for number in numbers for earlier in chapter(number).after}
    return sorted(direct.union(ancestors(direct))) if direct else []
