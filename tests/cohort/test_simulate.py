import numpy as np
import pandas as pd
import pytest
from scipy import stats

from nbomics.cohort.simulate import planted_truth, simulate_cohorts
from nbomics.cohort.simulation_settings import SimulationSettings

DEFAULT = SimulationSettings()


def everyone(settings):
    cohorts = simulate_cohorts(settings)
    return {**cohorts, **cohorts["sim-paired"].validation}


def differences(layer, labels):
    """The p-value of each feature between two groups."""
    first = labels[layer.index] == labels.iloc[0]
    return pd.Series(stats.ttest_ind(layer[first], layer[~first]).pvalue, layer.columns)


@pytest.mark.parametrize("settings", [DEFAULT, SimulationSettings(paired_genes=61, large_patients=1001)])
def test_cohorts_keep_the_promises_of_the_cohort_type(settings):
    for cohort in everyone(settings).values():
        assert cohort.simulated
        for layer in cohort.layers.values():
            assert layer.index.is_monotonic_increasing and layer.columns.is_monotonic_increasing
            assert np.isfinite(layer.to_numpy()).all()
        death, event = cohort.survival["os"], cohort.survival["efs"]
        assert (event["time"] > 0).all() and (event["time"] <= death["time"]).all()
        assert (event["event"] >= death["event"]).all()
        assert 0.2 < death["event"].mean() < 0.8


def test_the_seed_alone_decides_the_patients():
    first, again, other = (everyone(SimulationSettings(seed=seed))["sim-shifted"] for seed in (1, 1, 2))
    assert first.layers["expression"].equals(again.layers["expression"])
    assert not first.layers["expression"].equals(other.layers["expression"])


def test_the_expression_platforms_agree_and_copy_number_is_tied():
    cohorts = everyone(DEFAULT)
    assert cohorts["sim-large"].layers["rnaseq"].corrwith(cohorts["sim-large"].layers["array"]).median() > 0.7
    copy_number = cohorts["sim-paired"].layers["copy_number"]
    assert (copy_number.diff(axis=1) == 0).to_numpy().mean() > 0.8
    amplified = cohorts["sim-paired"].covariates["amplified"] == 1
    amplicon = copy_number[planted_truth(DEFAULT).amplicon_genes[0]]
    assert amplicon[amplified].min() > amplicon[~amplified].max()


def test_the_planted_truth_is_in_the_data():
    cohorts, truth = everyone(DEFAULT), planted_truth(DEFAULT)
    paired, large = cohorts["sim-paired"], cohorts["sim-large"]
    planted = truth.up_genes + truth.down_genes
    assert differences(paired.layers["expression"], truth.subtypes)[planted].max() < 1e-6
    copy_number = differences(cohorts["sim-cn-only"].layers["copy_number"], truth.subtypes)
    assert copy_number[truth.copy_number_genes].max() < 1e-6
    died = paired.survival["os"]["event"].groupby(truth.subtypes).mean()
    assert died["G1"] > died["G2"] + 0.3
    assert set(truth.up_genes) < set(paired.gene_sets[truth.gene_set])
    best = differences(large.layers["rnaseq"], large.endpoints["ALL-OS"]).nsmallest(10)
    assert set(best.index) < set(truth.risk_genes)


def test_without_signal_nothing_predicts_the_outcome():
    settings = SimulationSettings(signal=0, large_patients=2000, paired_patients=2000)
    for cohort in simulate_cohorts(settings).values():
        predictors = cohort.matrix(cohort.layers).join(cohort.covariates)
        assert differences(predictors, cohort.endpoints["ALL-OS"]).min() > 0.01 / predictors.shape[1]
