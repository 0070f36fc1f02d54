import shutil
import subprocess
import sys

import pandas as pd
import pypdf
import pytest

POINTS_PER_MM = 72 / 25.4


@pytest.fixture(scope="module")
def pdfs(demo_run):
    return {path.stem: pypdf.PdfReader(path) for path in (demo_run / "figures").glob("*.pdf")}


def test_both_papers_figures_are_there(pdfs):
    expected = [f"p1_fig{number}" for number in range(1, 6)] + [f"p2_fig{number}" for number in range(1, 5)]
    assert [name for name in expected if not any(stem.startswith(name) for stem in pdfs)] == []


def test_figures_have_a_journal_width_embedded_fonts_a_stamp_and_no_date(pdfs):
    for name, pdf in pdfs.items():
        page = pdf.pages[0]
        assert round(page.mediabox.width / POINTS_PER_MM, 1) in (85, 170), name
        fonts = [font.get_object() for font in page["/Resources"]["/Font"].values()]
        assert fonts, name
        for font in fonts:
            assert "/FontFile2" in font["/DescendantFonts"][0].get_object()["/FontDescriptor"], name
        sizes = [operands[1] for operands, operator in page.get_contents().operations if operator == b"Tf"]
        assert min(sizes) >= 5, name
        assert "SIMULATED" in page.extract_text().replace(" ", ""), name
        assert "/CreationDate" not in pdf.metadata, name


def test_source_tables_hold_no_patient(demo_run, demo_cohorts):
    patients = {patient for cohort in demo_cohorts.values() for patient in cohort.clinical.index}
    sources = list((demo_run / "figures").glob("*.csv"))
    assert len(sources) > 20
    for path in sources:
        assert not pd.read_csv(path, dtype=str).isin(patients).any(axis=None), path.name


def test_at_risk_censored_and_events_add_up_to_the_group_at_every_tick(demo_run):
    tables = [
        table for path in (demo_run / "tables").glob("*.csv") if "at_risk" in (table := pd.read_csv(path))
    ]
    assert len(tables) >= 4
    for table in tables:
        ticks = table[table["tick"]]
        curve = (ticks["years"] == 0).cumsum()
        group_size = ticks.groupby(curve)["at_risk"].transform("first")
        assert len(ticks) > curve.nunique() > 1
        assert (ticks["at_risk"] + ticks["censored"] + ticks["events"] == group_size).all()


def test_redrawing_from_tables_alone_gives_the_same_bytes(demo_run, tmp_path):
    shutil.copytree(demo_run / "tables", tmp_path / "tables")
    shutil.copy(demo_run / "manifest.json", tmp_path)
    command = [sys.executable, "-X", "importtime", "-m", "nbomics", "figures", tmp_path]
    imports = subprocess.run(command, check=True, capture_output=True, text=True).stderr
    assert "matplotlib" in imports
    assert not [name for name in ("tensorflow", "numba", "xgboost") if f" {name}\n" in imports]
    originals = sorted((demo_run / "figures").iterdir())
    assert [path.name for path in sorted((tmp_path / "figures").iterdir())] == [
        path.name for path in originals
    ]
    changed = [p.name for p in originals if p.read_bytes() != (tmp_path / "figures" / p.name).read_bytes()]
    assert changed == []
