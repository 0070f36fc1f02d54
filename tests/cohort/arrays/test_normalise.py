import numpy as np
import pandas as pd
import pytest

from nbomics.cohort.arrays.normalise import floor_and_log, normexp, quantile_normalise


def test_normexp_and_quantile_normalisation_match_limma(reference):
    corrected = np.array([normexp(array) for array in reference("intensities").to_numpy().T])
    ours, limma = np.log2(quantile_normalise(corrected)).T, reference("expected_normexp_quantile").to_numpy()
    assert np.abs(ours - limma).max() < 0.01
    assert np.corrcoef(ours.ravel(), limma.ravel())[0, 1] > 0.9999


def test_normexp_removes_the_background_and_keeps_dim_spots_positive_and_in_order():
    rng = np.random.default_rng(0)
    signal = rng.exponential(400, 5000)
    intensities = signal + rng.normal(-30, 10, 5000)
    corrected = normexp(intensities)
    assert np.median(corrected - signal) == pytest.approx(0, abs=3)
    assert corrected.min() > 0
    assert (np.diff(corrected[np.argsort(intensities)]) >= 0).all()


def test_tied_probes_take_the_target_at_their_average_rank():
    normalised = quantile_normalise(np.array([[1.0, 1.0, 7.0], [9.0, 3.0, 5.0]]))
    assert normalised.tolist() == [[2.5, 2.5, 8.0], [8.0, 2.0, 3.0]]


def test_fpkm_below_the_highest_detection_limit_becomes_the_lowest():
    fpkm = pd.DataFrame([[0, 0.25, 0.5, 8], [0, 1, 2, np.nan]])
    np.testing.assert_array_equal(floor_and_log(fpkm), [[-2, -2, -2, 3], [-2, 0, 1, np.nan]])
