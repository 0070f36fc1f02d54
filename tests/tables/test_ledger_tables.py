import pytest

from nbomics.evaluation.ledger_claims import load_claims
from nbomics.evaluation.ledger_page import ledger_page
from nbomics.evaluation.ledger_verdict import NOT_TESTABLE
from nbomics.run.folder import RunFolder

CLAIMS = load_claims()


@pytest.fixture(scope="module")
def table(demo_run):
    return RunFolder(demo_run).table


def test_simulated_data_decides_no_claim(table):
    ledger = table("ledger")
    assert list(ledger["claim"]) == [claim.claim for claim in CLAIMS]
    assert set(ledger["data"]) == {"simulated"} and set(ledger["verdict"]) == {NOT_TESTABLE}


def test_a_value_is_missing_only_for_a_reason_that_the_demo_explains(table):
    ledger = table("ledger")
    foreseen = {claim.untestable or claim.ours.absent for claim in CLAIMS} - {"the run has no such result"}
    reasons = ledger.loc[ledger["reproduced"].isna(), "reason"]
    lacking = reasons.str.contains("no CLASS result|no HR-OS result|plays MAV-G|intersection too small")
    assert set(reasons[~lacking]) <= foreseen
    assert ledger["reproduced"].notna().mean() > 0.7


def test_every_look_up_names_real_columns_and_heeds_its_tables_taint(table):
    lookups = [each for claim in CLAIMS for each in (claim.ours, claim.honest) if each]
    lookups += [lookup.minus for lookup in lookups if lookup.minus]
    columns = {name: set(table(name).columns) for name in {lookup.table for lookup in lookups}}
    for lookup in lookups:
        named = {lookup.who, lookup.column, lookup.over, *lookup.where, *(lookup.counting or ())} - {None}
        assert named <= columns[lookup.table], lookup
        marks = {name for name in columns[lookup.table] if name.startswith("tainted")}
        assert lookup.tainted in marks or not marks, lookup


def test_values_are_those_of_the_runs_tables(table):
    ours = table("ledger").set_index("claim")["reproduced_value"]
    single = table("single_dataset").query(
        "cohort == 'sim-large' and layers == 'rnaseq' and endpoint == 'ALL-OS'"
    )
    (expected,) = single.query("classifier == 'lsvm' and ranking == 'native'")["mcc_test"]
    assert ours["SEQC's best ALL-OS model, LSVM on MAV-G: test MCC"] == expected
    (expected,) = table("transfer_validation").query(
        "papers_pick and validation == 'sim-shifted' and outcome == 'os'"
    )["c_untied"]
    assert ours["SEQC, OS: C-index"] == expected
    assert ours["498 cohort, ALL-OS: training patients"] == 80


def test_the_page_lists_every_claim_and_says_that_it_is_simulated(table):
    page = ledger_page(table("ledger"))
    assert page.startswith("# Reproduction ledger (simulated data)")
    assert all(f"| {claim.claim} |" in page for claim in CLAIMS)
