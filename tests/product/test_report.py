import html
import json
import re
import shutil
import urllib.parse

import pandas as pd

from nbomics.run.folder import Finding, RunFolder
from nbomics.run.parameters import load_parameters
from nbomics.run.report import write_report


def test_the_report_opens_with_honest_findings_and_says_that_it_is_simulated(demo_run):
    page = html.unescape((demo_run / "report.html").read_text())
    records = RunFolder(demo_run).manifest().notebooks.values()
    findings = [finding for record in records for finding in record.findings]
    honest = [page.index(finding.text) for finding in findings if finding.honest]
    apparent = [page.index(finding.text) for finding in findings if not finding.honest]
    assert page.index("Simulated data") < min(honest)
    assert max(honest) < min(apparent) < page.index('id="patients"')


def test_the_report_loads_nothing_and_its_links_lead_somewhere(demo_run):
    page = (demo_run / "report.html").read_text()
    assert all(source.startswith("data:") for source in re.findall(r'src="([^"]*)"', page))
    links = set(re.findall(r'href="([^"]*)"', page))
    assert len([link for link in links if link.endswith(".ipynb")]) == 13
    for link in links:
        assert (
            f'id="{link[1:]}"' in page if link[0] == "#" else (demo_run / urllib.parse.unquote(link)).exists()
        )


def test_the_methods_paragraph_and_manifest_state_what_was_used(demo_run):
    parameters, manifest = load_parameters("demo"), json.loads((demo_run / "manifest.json").read_text())
    assert f"forests of {parameters.dap.trees} trees" in (demo_run / "report.html").read_text()
    assert manifest["format_version"] == 1
    assert manifest["parameters"] == parameters.model_dump(mode="json")
    assert manifest["versions"]["pandas"] == pd.__version__
    assert {record["status"] for record in manifest["notebooks"].values()} == {"finished"}


def test_users_text_stays_text(demo_run, tmp_path):
    shutil.copytree(demo_run / "tables", tmp_path / "tables")
    shutil.copy(demo_run / "manifest.json", tmp_path)
    folder = RunFolder(tmp_path)
    with folder.editing() as manifest:
        manifest.cohorts = ["<i>mine</i>"]
        for record in manifest.notebooks.values():
            record.figures, record.findings = [], [Finding(text="<i>gene</i>", honest=True)]
    folder.save(
        "02_single_dataset_dap",
        "single_signatures",
        folder.table("single_signatures").assign(feature="<i>001"),
    )
    page = write_report(folder, load_parameters("demo")).read_text()
    assert "<i>" not in page
    assert all(html.escape(text) in page for text in ["<i>mine</i>", "<i>gene</i>", "<i>001"])
