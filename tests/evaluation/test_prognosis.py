from dataclasses import replace

import numpy as np
import pandas as pd
import pytest

from nbomics.cohort.cohort import LayerInfo
from nbomics.cohort.simulate import simulate_cohorts
from nbomics.cohort.simulation_settings import SimulationSettings
from nbomics.core.fingerprint import fingerprint
from nbomics.core.parallel import Workers, use_workers
from nbomics.evaluation.prognosis_endpoints import beside_published, best_threshold, endpoint_table
from nbomics.evaluation.prognosis_selection import fit_model, select_model, training_set
from nbomics.evaluation.prognosis_tables import prognosis_findings, prognosis_tables
from nbomics.evaluation.prognosis_trials import external_trials, internal_trial
from nbomics.survival.settings import PrognosisSettings

QUICK = PrognosisSettings(
    candidates=("ridge", "signature", "late_fusion"),
    folds=3,
    repeats=1,
    fit={"penalties": (10, 0.3), "tuning_folds": 2, "signature_size": 10, "horizons": (3,)},
)


@pytest.fixture(scope="module")
def paired(demo_cohorts):
    return demo_cohorts["sim-paired"]


def analyse(cohort, settings=QUICK, others=()):
    training = training_set(cohort, settings)
    selection = select_model(cohort, training, settings, 0)
    trials = [internal_trial(cohort, training, selection, settings, 0)]
    for other in others:
        trials += external_trials(other, training, selection, settings, 0)
    return selection, trials


def combined_rows(cohort, trials):
    table = prognosis_tables({cohort.name: trials}, {}, QUICK.model_copy(update={"groups": ()}))["prognosis"]
    return table.query("model == 'combined' and outcome != 'efs'")


def scrambled(cohort, patients):
    def scramble(table):
        table = table.copy()
        own = table.index.isin(patients)
        table[own] = table[own].iloc[::-1].set_axis(table.index[own])
        return table

    survival = {name: scramble(table) for name, table in cohort.survival.items()}
    return replace(cohort, survival=survival, endpoints={n: scramble(y) for n, y in cohort.endpoints.items()})


def test_unseen_outcomes_change_no_model_score_or_threshold(paired):
    def everything(cohort, other):
        selection, trials = analyse(cohort, others=[other])
        model = fit_model(selection.chosen, training_set(cohort, QUICK), QUICK.fit, 0)
        cuts = endpoint_table({"c": selection}, {"c": trials[0]}, 0)
        return fingerprint([model, [t.scores for t in trials], cuts[["score", "threshold"]]]), cuts[
            "mcc_test"
        ]

    other = paired.validation["sim-cn-only"]
    before, mcc_before = everything(paired, other)
    after, mcc_after = everything(
        scrambled(paired, paired.patients(part="test")), scrambled(other, other.patients())
    )
    assert before == after and (mcc_before != mcc_after).all()
    assert everything(scrambled(paired, paired.patients(part="train")), other)[0] != before


def test_the_worker_count_changes_nothing(paired):
    serial = analyse(paired)[0]
    use_workers(Workers(2))
    assert fingerprint(analyse(paired)[0]) == fingerprint(serial)


def test_a_committed_choice_overrules_the_comparison(paired):
    best = analyse(paired)[0].best
    other = next(name for name in QUICK.candidates if name != best)
    selection = analyse(paired, QUICK.model_copy(update={"committed": {paired.name: other}}))[0]
    assert (selection.best, selection.chosen) == (best, other)


def test_the_nested_estimate_is_chance_on_noise_and_finds_a_planted_risk():
    settings = QUICK.model_copy(update={"candidates": ("ridge", "signature")})

    def nested_c(seed, signal):
        cohort = simulate_cohorts(SimulationSettings(seed=seed, signal=signal))["sim-large"]
        cohort = replace(
            cohort.select(layers={"rnaseq": "rnaseq"}), split=None, survival={"os": cohort.survival["os"]}
        )
        row = combined_rows(cohort, analyse(cohort, settings)[1]).iloc[0]
        assert row["evaluation"] == "nested"
        return row["c_index"]

    assert abs(np.mean([nested_c(seed, 0) for seed in range(4)]) - 0.5) < 0.05
    assert nested_c(0, 1) > 0.72


def test_another_platform_is_refused_unless_scaling_is_asked_for(paired):
    others = [paired.validation["sim-shifted"]]
    refused = combined_rows(paired, analyse(paired, others=others)[1]).iloc[-1]
    assert "another scale" in refused["status"] and np.isnan(refused["c_index"])
    asked = QUICK.model_copy(update={"rescale": ("sim-shifted",)})
    scaled = combined_rows(paired, analyse(paired, asked, others)[1]).iloc[-1]
    assert scaled["rescaled"] and scaled["c_index"] > 0.62


def test_preselection_marks_what_it_taints_and_the_clean_result_leads(paired):
    cohort = replace(paired, layer_info=paired.layer_info | {"expression": LayerInfo("expression", "all")})
    other = paired.validation["sim-cn-only"]
    halves = pd.Series(["train", "test"] * (len(other.clinical) // 2), other.patients())
    other = replace(other, split=halves, layer_info={"copy_number": LayerInfo("copy_number", "train")})
    rows = combined_rows(cohort, analyse(cohort, others=[other])[1])
    assert rows[["evaluation", "n", "tainted"]].to_numpy().tolist() == [
        ["test", 60, True],
        ["external test", 50, False],
        ["external", 100, True],
    ]
    assert [honest for _, honest in prognosis_findings(rows)] == [True, False, False]


def test_patients_who_never_share_layers_are_served_by_late_fusion(paired):
    halves = {"expression": slice(None, 60), "copy_number": slice(60, None)}
    layers = {name: paired.layers[name].iloc[rows] for name, rows in halves.items()}
    cohort = replace(paired, layers=layers, covariates=paired.covariates.iloc[:, :0])
    selection, trials = analyse(cohort)
    row = combined_rows(cohort, trials).iloc[0]
    assert (selection.chosen, row["n"]) == ("late_fusion", 60)
    assert row["c_index"] - row["gain"] == pytest.approx(0.5) and row["baseline"] == "chance"


def test_too_few_events_is_a_stated_result(paired):
    reason = training_set(paired, QUICK.model_copy(update={"min_events": 500}))
    prognosis = prognosis_tables({}, {paired.name: reason}, QUICK)["prognosis"]
    assert "fewer than 500" in next(prognosis_findings(prognosis))[0]
    assert beside_published(prognosis, endpoint_table({}, {}, 0)).empty


def test_the_threshold_falls_between_the_classes():
    labels = np.arange(400) % 2
    threshold, smoothed_mcc = best_threshold(np.random.default_rng(0).normal(4.0 * labels), labels)
    assert threshold == pytest.approx(2, abs=0.3) and smoothed_mcc > 0.8


def test_published_values_are_placed_against_our_interval(paired):
    selection, trials = analyse(paired)
    prognosis = combined_rows(paired, trials).assign(cohort="seqc", c_low=0.7, c_high=0.8)
    table = beside_published(prognosis, endpoint_table({"c": selection}, {"c": trials[0]}, 0))
    assert table[["predicted", "published", "published_lies"]].to_numpy().tolist() == [
        ["os", 0.863, "above our interval"]
    ]
