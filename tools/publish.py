"""Copy a real run's aggregate figures into `figures/`, and regenerate the docs pages that are computed."""

import shutil
import sys
from pathlib import Path

from nbomics.core.files import write_text
from nbomics.evaluation.ledger_page import ledger_page
from nbomics.figures.settings import FigureSettings
from nbomics.run.folder import RunFolder
from nbomics.run.gallery import draw_all, gallery_page
from tools.parameter_reference import MARKER, reference

ROOT = Path(__file__).parents[1]


def publish(run: RunFolder) -> None:
    if run.manifest().simulated:
        sys.exit("The committed figures come from real patients, and this run is simulated.")
    settings, ledger = FigureSettings(), run.table("ledger")
    drawn = [figure for figure in draw_all(run, settings) if not figure.plot.patient_level]
    for old in (ROOT / "figures").glob("*.*"):
        old.unlink()
    for figure in drawn:
        for suffix in [*settings.formats, *(f"{table}.csv" for table in figure.plot.tables)]:
            shutil.copy(run.path / "figures" / f"{figure.stem}.{suffix}", ROOT / "figures")
    write_text(ROOT / "figures" / "README.md", gallery_page(drawn, settings, simulated=False))
    write_text(ROOT / "docs" / "ledger.md", ledger_page(ledger))
    page = ROOT / "docs" / "parameters.md"
    write_text(page, page.read_text(encoding="utf-8").partition(MARKER)[0] + reference())


if __name__ == "__main__":
    publish(RunFolder(Path(sys.argv[1])))
