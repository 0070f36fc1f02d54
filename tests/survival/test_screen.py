import numpy as np
import pandas as pd
import pytest

from nbomics.core.errors import UserError
from nbomics.survival.screen import cox_p, cox_screen, cox_z


@pytest.fixture
def data(reference):
    outcome = reference("survival")
    return reference("layer_a").join(reference("layer_b")), outcome["time"], outcome["event"]


def test_matches_the_score_test_of_r_on_tied_times(data, reference):
    ours, expected = cox_screen(*data), reference("expected_cox")
    assert list(ours.index) == list(expected.index)
    np.testing.assert_allclose(ours["chi2"], expected["score_chi2"], rtol=1e-7)
    np.testing.assert_allclose(ours["p"], expected["score_p"], rtol=1e-7)
    assert (np.sign(ours["z"]) == np.sign(expected["coef"])).all()


def test_memory_layout_blocks_and_a_large_offset_change_nothing(data):
    X, time, event = data
    wide, expected = np.tile(X.to_numpy(), 40), np.tile(cox_z(X.to_numpy(), time, event), 40)
    np.testing.assert_array_equal(cox_z(np.ascontiguousarray(wide), time, event), expected)
    np.testing.assert_array_equal(cox_z(np.asfortranarray(wide), time, event), expected)
    np.testing.assert_allclose(cox_z(wide + 1e7, time, event), expected, atol=1e-6)


def test_outcomes_are_matched_by_patient_id(data):
    X, time, event = data
    pd.testing.assert_frame_equal(cox_screen(X, time[::-1], event[::-1]), cox_screen(X, time, event))


def test_a_constant_feature_or_no_events_gives_p_of_one(data):
    X, time, event = data
    assert cox_p(np.full((len(X), 1), 0.1), time, event) == [1]
    assert (cox_screen(X, time, event * 0)["p"] == 1).all()


def test_status_coded_one_and_two_is_refused(data):
    X, time, event = data
    with pytest.raises(UserError, match="1/2"):
        cox_screen(X, time, event + 1)


def test_missing_values_negative_times_and_unequal_lengths_are_refused(data):
    X, time, event = data
    with pytest.raises(UserError, match="missing or infinite"):
        cox_screen(X.mask(X > 4), time, event)
    with pytest.raises(UserError, match="negative"):
        cox_screen(X, time - 10, event)
    with pytest.raises(UserError, match="79 times"):
        cox_screen(X, time[1:], event)
