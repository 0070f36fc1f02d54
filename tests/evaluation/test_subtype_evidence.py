from dataclasses import replace
from functools import partial

import numpy as np
import pandas as pd
import pytest

from benchmarks import noise_subtypes
from nbomics.cohort.cohort import LayerInfo
from nbomics.core.parallel import Workers, use_workers
from nbomics.evaluation.discovery import DiscoverySet, compare_methods
from nbomics.evaluation.discovery_tables import (
    by_cohort,
    design,
    filter_counts,
    findings,
    network_training,
    survival_curves,
)
from nbomics.evaluation.subtype_evidence import seed_agreement, subtype_evidence
from nbomics.evaluation.subtype_reruns import apparent_p, cross_fit, null_p, permutation_p
from nbomics.figures.registry import find_plot
from nbomics.figures.render import render
from nbomics.figures.settings import FigureSettings
from nbomics.subtypes.chain import bottleneck_chain, cox_filter, no_subtypes
from nbomics.subtypes.discovery import discovery_chain
from nbomics.subtypes.network_settings import RiskNetworkSettings
from nbomics.subtypes.settings import EvidenceSettings, SubtypeSettings

SUBTYPES = SubtypeSettings(starts=10, max_k=3)
NETWORK = RiskNetworkSettings(hidden=16, bottleneck=8, epochs=1, converged_epochs=2, batch_size=80)
EFFORT = EvidenceSettings(permutations=24, converged_permutations=20, folds=3, seeds=2)
CHAIN = partial(discovery_chain, methods=("untrained", "pca"), settings=SUBTYPES, network=NETWORK)


def arrays(seed, signal):
    data = DiscoverySet.of(noise_subtypes.small_cohort(seed, signal))
    return np.ascontiguousarray(data.X), data.outcomes


def compare(cohort):
    return compare_methods(DiscoverySet.of(cohort), SUBTYPES, NETWORK, EFFORT, 0)


def test_permutation_p_counts_ties_and_never_reaches_zero():
    null = np.array([[0.5, 1.0], [0.01, 1.0], [0.2, 1.0]])
    assert permutation_p(np.array([0.2, 1.0]), null).tolist() == [3 / 4, 1]
    assert permutation_p(np.array([1e-30, 1e-30]), null).tolist() == [1 / 4, 1 / 4]


def test_a_shuffle_moves_each_patients_outcomes_together():
    X, outcomes = arrays(0, 0)
    seen = []

    def spy(X, shuffled, seed):
        seen.append(np.hstack([shuffled.time, shuffled.event]).tolist())
        return {"spy": no_subtypes("spying", len(X))}

    assert (null_p(spy, X, outcomes, 3, 0)["spy"] == 1).all()
    original = np.hstack([outcomes.time, outcomes.event]).tolist()
    assert all(sorted(rows) == sorted(original) for rows in seen)
    assert len({str(rows) for rows in [original, *seen]}) == 4


def test_on_noise_the_apparent_p_misleads_and_the_permutation_p_does_not():
    apparent, honest = [], []
    for seed in range(20):
        X, outcomes = arrays(seed, 0)
        null = null_p(CHAIN, X, outcomes, 20, seed)
        for method, fit in CHAIN(X, outcomes, seed).items():
            apparent.append(apparent_p(fit.labels, outcomes))
            honest.append(permutation_p(apparent[-1], null[method]))
    assert np.mean(np.less(apparent, 0.05)) > 0.5
    assert np.mean(np.less(honest, 0.05)) <= 0.12
    assert 0.35 < np.mean(honest) < 0.7


def test_the_noise_study_detects_a_planted_signal_with_every_method():
    counts = noise_subtypes.study(1, signal=1, n_jobs=1).xs("os", level="outcome")
    assert len(counts) == 7
    assert (counts["permutation"] == 1).all()


def test_a_held_out_label_ignores_the_patients_own_follow_up():
    X, outcomes = arrays(0, 0)
    before = cross_fit(CHAIN, X, outcomes, 4, 0)["untrained"]
    own = before.folds == 0
    changed = replace(outcomes, time=np.where(own[:, None], outcomes.time[::-1], outcomes.time))
    after = cross_fit(CHAIN, X, changed, 4, 0)["untrained"]
    assert (after.labels[own] == before.labels[own]).all()
    assert (after.labels[~own] != before.labels[~own]).any()


def test_assigning_the_training_patients_gives_back_their_labels():
    X, outcomes = arrays(0, 1)
    methods = ("autoencoder", "untrained", "converged", "pca", "icluster")
    for fit in CHAIN(X, outcomes, 0, methods=methods).values():
        assert fit.found
        assert (fit.assign(X) == fit.labels).all()


def test_test_patients_outcomes_never_reach_discovery(demo_cohorts):
    cohort = demo_cohorts["sim-paired"]
    test = cohort.patients(part="test")
    survival = {name: table.drop(test) for name, table in cohort.survival.items()}
    data, without = DiscoverySet.of(cohort), DiscoverySet.of(replace(cohort, survival=survival))
    assert data.X.index.equals(cohort.patients(part="train"))
    np.testing.assert_array_equal(data.outcomes.time, without.outcomes.time)


def test_tables_do_not_depend_on_the_number_of_workers():
    cohort = noise_subtypes.small_cohort(0, 0)
    inputs = (CHAIN, cohort.matrix(cohort.layers), cohort.survival, cohort.covariates, EFFORT, 0, False)
    alone = subtype_evidence(*inputs)
    use_workers(Workers(2))
    shared = subtype_evidence(*inputs)
    for name in ("table", "null", "labels", "seeds", "hazards"):
        pd.testing.assert_frame_equal(getattr(alone, name), getattr(shared, name), check_exact=True)


def test_seed_agreement_ignores_names_and_gives_no_credit_for_finding_nothing():
    halves, nothing = np.array([0, 0, 1, 1]), np.full(4, -1)
    assert seed_agreement([halves, 1 - halves]) == 1
    assert seed_agreement([halves, halves, nothing]) == pytest.approx(1 / 3)
    assert np.isnan(seed_agreement([nothing, nothing]))


def test_a_subtype_without_events_has_a_stated_hazard_ratio():
    rng = np.random.default_rng(0)
    sick = np.arange(60) < 30
    units = pd.DataFrame(rng.normal(size=(60, 3)) + 9 * sick[:, None])
    survival = {"os": pd.DataFrame({"time": rng.uniform(1, 100, 60), "event": sick})}
    chain = partial(bottleneck_chain, settings=SUBTYPES, outcome="os")
    row = subtype_evidence(chain, units, survival, pd.DataFrame(), EFFORT, 0, False).table.iloc[0]
    assert (row["status"], row["p_permutation"], row["hr_status"]) == ("ok", 1 / 25, "a group has no events")


def test_a_preselected_layer_taints_its_rows_and_a_clean_rerun_leads():
    cohort = noise_subtypes.small_cohort(0, 1)
    info = cohort.layer_info | {"expression": LayerInfo("expression", "all")}
    cohort = replace(cohort, layer_info=info, survival={"os": cohort.survival["os"]})
    table = by_cohort({"study": compare(cohort).table})
    assert table.loc[~table["tainted"], "method"].tolist() == ["autoencoder_clean"]
    assert table.set_index("method").loc[["pca", "converged"], "permutations"].tolist() == [24, 20]
    (lead, lead_is_honest), *others = findings(table)
    assert "not preselected" in lead and lead_is_honest
    assert [honest for _, honest in others] == [False, False]


def one_layer_without_events(cohort):
    cohort = cohort.select(layers={"protein": "expression"})
    return replace(cohort, survival={"time to relapse": cohort.survival["os"].assign(event=False)})


def few_patients(cohort, count):
    return replace(cohort, layers=cohort.layers | {"copy_number": cohort.layers["copy_number"][:count]})


@pytest.mark.parametrize(
    ("spoil", "status"),
    [
        (one_layer_without_events, "no feature passed the Cox filter"),
        (partial(few_patients, count=2), "fewer than 10 patients"),
        (partial(few_patients, count=0), "fewer than 10 patients"),
    ],
)
@pytest.mark.filterwarnings("error::RuntimeWarning")
def test_a_cohort_without_subtypes_gives_stated_results(spoil, status):
    cohort = spoil(noise_subtypes.small_cohort(0, 1))
    data, result = DiscoverySet.of(cohort), compare(cohort)
    table = result.table.set_index("method")
    assert set(table["status"].drop("dgscore")) == {status}
    assert (table["status"] != "ok").all() and (table["p_permutation"] == 1).all()
    assert table[["p_apparent", "c_held_out", "c_apparent", "hr_held_out"]].isna().all(axis=None)
    assert result.labels.empty and network_training(data, result.fits).empty
    assert list(findings(by_cohort({"study": result.table}))) == [
        (f"In study, the autoencoder found no subtypes: {status}.", True)
    ]


def test_figures_state_that_no_subtypes_were_found():
    cohort = one_layer_without_events(noise_subtypes.small_cohort(0, 1))
    data, result = DiscoverySet.of(cohort), compare(cohort)
    tables = {
        "discovery_evidence": result.table,
        "discovery_k": result.choice_of_k,
        "discovery_null": result.null,
        "discovery_seeds": result.seeds,
        "discovery_curves": survival_curves(data, result.fits),
        "discovery_design": design(data, SUBTYPES, NETWORK),
        "discovery_filters": filter_counts(data, cox_filter(data.X.to_numpy(), data.outcomes, 0.05)),
    }
    statements = {
        "p2_fig1": "No subtypes",
        "p2_fig2": "No subtypes: no feature",
        "subtype_controls": "No subtypes: needs an expression",
        "subtype_choice_of_k": "No method had units",
        "subtype_permutation_null": "no subtypes",
    }
    for name, statement in statements.items():
        plot = find_plot(name)
        svg = render(plot, [tables[table] for table in plot.tables], FigureSettings(formats=["svg"]), False)[
            "svg"
        ]
        assert statement in svg.decode()
