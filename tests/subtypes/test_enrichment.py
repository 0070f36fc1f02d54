from math import comb

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from nbomics.subtypes.enrichment import over_representation, shared_direction, welch_test
from nbomics.subtypes.transfer_settings import EnrichmentSettings


def genes(start, stop):
    return [f"g{i}" for i in range(start, stop)]


def test_a_worked_case_matches_the_hypergeometric_tail():
    # Of 120 measured genes, 100 are in a set. Twelve of those are chosen, and 8 of them are in A's 20.
    sets = {"A": [*genes(0, 20), "unmeasured"], "B": genes(20, 95), "too small": genes(95, 100)}
    chosen = [*genes(0, 8), *genes(20, 24), *genes(110, 115)]
    table = over_representation(chosen, genes(0, 120), sets, EnrichmentSettings()).set_index("gene_set")
    assert list(table.index) == ["A", "B"]
    a = table.loc["A"]
    assert (a["size"], a["overlap"], a["expected"]) == (20, 8, pytest.approx(2.4))
    assert a["p"] == pytest.approx(stats.hypergeom(100, 20, 12).sf(7))
    assert a["p"] == pytest.approx(sum(comb(20, k) * comb(80, 12 - k) for k in range(8, 13)) / comb(100, 12))
    assert a["fdr"] == pytest.approx(2 * a["p"])
    assert a["genes"].split() == genes(0, 8)


def test_no_chosen_gene_enriches_nothing_and_no_sets_give_no_rows():
    settings = EnrichmentSettings()
    assert list(over_representation([], genes(0, 50), {"A": genes(0, 20)}, settings)["p"]) == [1]
    assert over_representation(genes(0, 5), genes(0, 50), {}, settings).empty


def test_set_size_limits_must_be_in_order():
    with pytest.raises(ValueError, match="must not exceed"):
        EnrichmentSettings(min_set_size=50, max_set_size=20)


def test_welch_matches_scipy_and_a_constant_gene_does_not_differ():
    rng = np.random.default_rng(0)
    group = np.arange(30) < 7
    X = pd.DataFrame(rng.normal(size=(30, 5)) * np.where(group, 3, 1)[:, None]).assign(constant=0.1)
    result = welch_test(X, group)
    expected = stats.ttest_ind(X.iloc[group, :5], X.iloc[~group, :5], equal_var=False)
    np.testing.assert_allclose(result["p"].iloc[:5], expected.pvalue)
    np.testing.assert_array_equal(np.sign(result["difference"].iloc[:5]), np.sign(expected.statistic))
    assert list(result.loc["constant"]) == [0, 1, 1]


def test_a_gene_must_pass_with_the_same_sign_in_both_cohorts():
    first = pd.DataFrame({"difference": [1, -1, 1, 1], "fdr": [0.01] * 4})
    second = pd.DataFrame({"difference": [2, -2, -1, 1], "fdr": [0.01, 0.01, 0.01, 0.2]})
    assert list(shared_direction([first, second], 0.05)) == ["up", "down", "none", "none"]
