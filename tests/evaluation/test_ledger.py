from itertools import product
from typing import get_args

import pandas as pd
import pytest
import yaml

from nbomics.core.files import BUNDLED
from nbomics.evaluation.ledger import PAPERS_LAYERS, build_ledger
from nbomics.evaluation.ledger_claims import load_claims
from nbomics.evaluation.ledger_page import ledger_page
from nbomics.evaluation.ledger_settings import LedgerSettings, Likeness
from nbomics.evaluation.ledger_verdict import (
    CONSISTENT,
    NOT_REPRODUCED,
    NOT_TESTABLE,
    REPRODUCED,
    Evidence,
    Kind,
    agreement,
    verdict,
)

CLAIMS = load_claims()
SETTINGS = LedgerSettings(
    data_sets={
        "p1_498": {
            "cohort": "big",
            "patients": "same",
            "layers": {
                "MAV-G": {"name": "rna", "data": "subset"},
                "AG1-G": {"name": "chip", "data": "stand-in"},
            },
            "endpoints": {"ALL-OS": "death"},
        },
        "p1_145": {
            "cohort": "small",
            "patients": "same",
            "layers": {"MAV-G": {"name": "rna", "data": "same"}},
        },
    }
)
SCORES = pd.DataFrame(
    [
        ("big", "death", "rna", "rf", "ok", 0.60, 0.30, 0.01, False),
        ("big", "death", "rna", "lsvm", "ok", 0.40, 0.38, 0.01, False),
        ("big", "death", "rna+chip", "rf", "ok", 0.70, 0.70, 0.01, False),
        ("big", "CLASS", "rna", "rf", "too few positives", None, None, None, False),
        ("small", "ALL-OS", "rna", "rf", "ok", 0.90, 0.90, 0.01, True),
        ("unplayed", "death", "rna", "rf", "ok", 0.0, 0.0, 0.01, False),
    ],
    columns=["cohort", "endpoint", "layers", "classifier", "status", "mcc", "nested", "p", "tainted"],
)


@pytest.fixture
def judge(tmp_path):
    """The ledger row of one claim about SCORES."""

    def row(simulated=False, **claim):
        section = {"paper": "P1", "place": "Here", "kind": "mcc", "published": 0.6, "data_sets": ["p1_498"]}
        section |= {"table": "scores", "column": "mcc", "layers": ["MAV-G"], "endpoint": "ALL-OS"}
        section |= {"where": {"classifier": "rf"}, "claims": [{"claim": "A | B", **claim}]}
        (tmp_path / "claims.yaml").write_text(yaml.safe_dump([section]))
        return build_ledger(
            load_claims(tmp_path / "claims.yaml"), {"scores": SCORES}.get, SETTINGS, simulated
        ).iloc[0]

    return row


@pytest.mark.parametrize(
    ("kind", "relation", "published", "ours", "expected"),
    [
        ("count", "=", 190, 190, "close"),
        ("count", "=", 190, 188, "near"),
        ("count", "=", 190, 328, "far"),
        ("size", "=", 100, 80, "close"),
        ("size", "=", 100, 200, "near"),
        ("size", "=", 100, 0, "far"),
        ("mcc", "=", 0.61, 0.56, "close"),
        ("mcc", "=", 0.61, 0.71, "near"),
        ("auc", "=", 0.74, 0.68, "far"),
        ("auc", ">", 0.64, 0.63, "far"),
        ("mcc", ">", 0, 0, "far"),
        ("p", "=", 1e-5, 5e-5, "close"),
        ("p", "=", 1e-5, 0.04, "near"),
        ("p", "=", 0.054, 0.049, "far"),
        ("p", "<", 1e-4, 0.01, "near"),
        ("p", "<", 1e-4, 0.06, "far"),
        ("fact", "=", "svm", "logistic", "far"),
    ],
)
def test_distances(kind, relation, published, ours, expected):
    assert agreement(kind, relation, published, ours) == expected


def test_only_untainted_numbers_from_the_papers_own_data_can_be_reproduced():
    for kind, data, tainted in product(get_args(Kind), get_args(Likeness), (False, True)):
        outcome, _ = verdict(kind, "=", 0.5, Evidence(0.5, data, tainted=tainted))
        assert (outcome == REPRODUCED) == (data in ("same", "subset") and not tainted)


def test_tainted_or_simulated_numbers_cannot_refute_a_claim_either():
    assert verdict("mcc", "=", 0.6, Evidence(0.0, "same"))[0] == NOT_REPRODUCED
    assert verdict("mcc", "=", 0.6, Evidence(0.0, "same", tainted=True))[0] == NOT_TESTABLE
    assert verdict("mcc", "=", 0.6, Evidence(0.0, "simulated"))[0] == NOT_TESTABLE


def test_a_list_size_needs_the_papers_features():
    assert verdict("size", "=", 50, Evidence(50, "subset", same_features=False))[0] == NOT_TESTABLE


def test_cohorts_layers_and_endpoints_are_translated(judge):
    assert list(judge()[["reproduced", "data", "verdict"]]) == ["0.60", "subset", REPRODUCED]
    pair = judge(layers=["AG1-G", "MAV-G"], published=0.7)
    assert list(pair[["reproduced", "data", "verdict"]]) == ["0.70", "stand-in", CONSISTENT]


def test_simulation_overrules_what_the_profile_declares(judge):
    assert list(judge(simulated=True)[["data", "verdict"]]) == ["simulated", NOT_TESTABLE]


def test_an_apparent_estimate_needs_its_honest_one_to_be_reproduced(judge):
    inflated = judge(honest={"column": "nested"})
    assert list(inflated[["reproduced", "honest", "verdict"]]) == ["0.60", "0.30", CONSISTENT]
    assert (
        judge(published=0.4, where={"classifier": "lsvm"}, honest={"column": "nested"})["verdict"]
        == REPRODUCED
    )


def test_a_summary_leaves_out_tainted_rows_unless_there_are_no_others(judge):
    pooled = judge(data_sets=["p1_498", "p1_145"], summary="mean")
    assert (pooled["reproduced_value"], pooled["tainted"]) == (0.6, False)
    alone = judge(data_sets=["p1_145"], published=0.9)
    assert list(alone[["reproduced", "tainted", "verdict"]]) == ["0.90", True, NOT_TESTABLE]


def test_a_difference_is_tainted_by_either_side(judge):
    assert judge(minus={"where": {"classifier": "lsvm"}})["reproduced_value"] == pytest.approx(0.2)
    assert list(judge(minus={"data_sets": ["p1_145"]})[["reproduced", "tainted"]]) == ["−0.30", True]


def test_counts_of_runs_are_compared_as_shares(judge):
    claim = {"kind": "share", "published": 20, "out_of": 41, "counting": {"mcc": {"at_least": 0.5}}}
    row = judge(**claim, where={"classifier": ["rf", "lsvm"]})
    assert list(row[["published", "reproduced", "verdict"]]) == ["20 of 41 (49%)", "1 of 2 (50%)", REPRODUCED]


def test_a_significant_difference_the_wrong_way_round_is_not_reproduced(judge):
    claim = {"kind": "p", "relation": "<", "published": 0.05, "column": "p", "direction": ["mcc", 0.5]}
    assert judge(**claim)["verdict"] == REPRODUCED
    assert judge(**claim, where={"classifier": "lsvm"})["verdict"] == NOT_REPRODUCED


@pytest.mark.parametrize(
    ("claim", "reason"),
    [
        ({"table": "other"}, "no table other"),
        ({"data_sets": ["p2_training"]}, "no cohort of this run plays"),
        ({"layers": ["CNV-G"]}, "no layer of this run plays CNV-G"),
        ({"endpoint": "HR-OS"}, "no HR-OS result"),
        ({"endpoint": "CLASS"}, "too few positives"),
        ({"where": {"classifier": ["rf", "lsvm"]}}, "several results"),
        ({"untestable": "quoted from elsewhere"}, "quoted from elsewhere"),
    ],
)
def test_a_claim_without_a_value_states_why(judge, claim, reason):
    row = judge(**claim)
    assert row["reproduced"] is None and row["verdict"] == NOT_TESTABLE and reason in row["reason"]


@pytest.mark.parametrize("claim", [{"published": "1e-6"}, {"colum": "mcc"}])
def test_a_mistyped_claim_is_refused(judge, claim):
    with pytest.raises(ValueError, match=r"needs a number|colum"):
        judge(**claim)


def test_the_page_escapes_cells_and_marks_taint(judge):
    page = ledger_page(pd.DataFrame([judge(data_sets=["p1_145"], note="A note.")]))
    assert "| A \\| B | 0.6 | 0.90 † | same | not testable: tainted by preselection |" in page
    assert "- A note." in page and "## The verdict rule" in page


def test_the_claims_are_distinct_and_cover_every_table_cell():
    assert len({(claim.paper, claim.claim) for claim in CLAIMS}) == len(CLAIMS)
    places = pd.Series([f"{claim.paper} {claim.place}" for claim in CLAIMS]).value_counts()
    assert (places["P1 Table 1"], places["P1 Table 2"]) == (5 * 2 + 3 * 2, 8 * 8)
    assert places["P1 Table 3"] >= 2 * 6 and places["P2 Table 1 and Fig. 3"] >= 8 * 4


def test_every_apparent_estimate_has_an_honest_one_beside_it():
    apparent = [
        c for c in CLAIMS if c.ours and (c.ours.column == "mcc_cv" or "apparent" in str(c.ours.column))
    ]
    assert apparent and all(claim.honest for claim in apparent)


@pytest.mark.parametrize("profile", ["demo", "subset", "paper"])
def test_each_profile_casts_every_data_set_with_the_papers_layer_names(profile):
    block = yaml.safe_load((BUNDLED / "parameters" / f"{profile}.yaml").read_text())["ledger"]
    data_sets = LedgerSettings(**block).data_sets
    assert set(data_sets) == set(PAPERS_LAYERS)
    assert all(set(part.layers) <= set(PAPERS_LAYERS[name]) for name, part in data_sets.items())
