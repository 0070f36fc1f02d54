import numpy as np
import pandas as pd
import pytest
import rdata

from nbomics.cohort.arrays import cgh
from nbomics.cohort.arrays.segmentation import _strongest_arc, noise_sd, segment
from nbomics.cohort.arrays.spec import CghSteps

STEPS = CghSteps()


def bounds_of(values, prune_sd=STEPS.prune_sd):
    return segment(values, noise_sd(values), STEPS.alpha, prune_sd)[0]


def noise(count, seed=0):
    return np.random.default_rng(seed).normal(0, 0.1, count)


def test_an_arm_and_a_three_probe_amplicon_are_found_but_not_a_lone_outlier():
    values = noise(3000)
    values[2000:] += 0.6
    values[500:503] += 4
    values[1000] += 4
    bounds, means = segment(values, noise_sd(values), STEPS.alpha, STEPS.prune_sd)
    assert bounds.tolist() == [0, 500, 503, 2000, 3000]
    assert means == pytest.approx([0, 4, 0, 0.6], abs=0.15)


def test_a_significant_step_under_two_noise_sds_is_pruned():
    values = noise(2000) + 0.1 * (np.arange(2000) >= 1000)
    assert len(bounds_of(values, prune_sd=0)) > 2
    assert bounds_of(values).tolist() == [0, 2000]


def test_pure_noise_is_cut_about_as_often_as_alpha_says():
    cut = [len(bounds_of(noise(1000, seed), prune_sd=0)) > 2 for seed in range(400)]
    assert 0.02 < np.mean(cut) < 0.08


@pytest.mark.parametrize("seed", range(5))
def test_the_fast_search_finds_the_arc_that_trying_every_arc_does(seed):
    values = noise(150, seed)
    values[40 : 67 + 7 * seed] += 0.2

    def contrast(left, right):
        inside, outside = values[left:right], np.delete(values, slice(left, right))
        return abs(inside.mean() - outside.mean()) / np.sqrt(1 / len(inside) + 1 / len(outside))

    arcs = [(left, right) for left in range(2, 147) for right in range(left + 2, 149)]
    best = max(arcs, key=lambda arc: contrast(*arc))
    assert _strongest_arc(values) == pytest.approx((contrast(*best), *best))


@pytest.mark.parametrize("values", [[0.3], [0.3, 0.3], [0.3] * 40])
def test_a_short_or_constant_chromosome_is_one_segment(values):
    bounds, means = segment(np.array(values), 0.1, STEPS.alpha, STEPS.prune_sd)
    assert bounds.tolist() == [0, len(values)]
    assert means == pytest.approx([0.3])


@pytest.mark.filterwarnings("ignore::UserWarning")
def test_one_setting_satisfies_nine_of_segannots_eleven_labels(real_data):
    satisfied = []
    for profile in rdata.read_rda(real_data / "formats/SegAnnot_profiles.RData")["profiles"].values():
        position = profile["probes"]["position"].to_numpy()
        cuts = bounds_of(profile["probes"]["logratio"].to_numpy())[1:-1]
        breakpoints = pd.Series((position[cuts - 1] + position[cuts]) / 2)
        for label in profile["annotations"].itertuples():
            satisfied.append(breakpoints.between(label.min, label.max).sum() == int(label.annotation[0]))
    assert len(satisfied) == 11
    assert sum(satisfied) >= 9


def test_trends_in_brightness_and_gc_go_while_an_amplicon_stays():
    rng = np.random.default_rng(0)
    brightness, gc = rng.normal(10, 1, 6000), rng.integers(15, 45, 6000)
    truth = 5.0 * (np.arange(6000) < 10)
    bias = 0.7 + 0.2 * np.tanh(brightness - 10) + 0.02 * gc
    spots = pd.DataFrame(
        {
            "probe": np.arange(6000),
            "red": 2 ** (brightness + truth + bias / 2 + noise(6000, 1)),
            "green": 2 ** (brightness - bias / 2),
            "sequence": ["G" * count + "A" * (60 - count) for count in gc],
        }
    )
    ratios = cgh.log_ratios(spots, "Cy5", STEPS.span)
    assert ratios[10:].mean() == pytest.approx(0, abs=0.01)
    assert ratios[10:].std() < 0.11
    assert ratios[:10].mean() == pytest.approx(5, abs=0.3)
    np.testing.assert_allclose(cgh.log_ratios(spots, "Cy3", STEPS.span), -ratios, atol=1e-9)


@pytest.mark.parametrize(
    ("sizes", "neutral"), [([10, 35, 55], -0.4), ([10, 20, 70], 0.1), ([30, 50, 20], -0.9)]
)
def test_the_centre_is_the_leftmost_peak_at_least_half_as_tall_as_the_tallest(sizes, neutral):
    level = cgh.neutral_level(np.array([-0.9, -0.4, 0.1]), np.array(sizes), 0.1, STEPS.peak_height)
    assert level == pytest.approx(neutral, abs=0.005)


@pytest.mark.parametrize("rescale", [True, False])
def test_segments_are_centred_and_rescaled_whatever_the_order_of_the_probes(rescale):
    start = np.tile(np.arange(500) * 1000, 2)
    value = noise(1000) - 0.2 + 0.8 * (np.arange(1000) >= 800)
    probes = pd.DataFrame(
        {"chromosome": np.repeat([1, 2], 500), "start": start, "end": start + 60, "value": value}
    )
    segments = cgh.segments(probes.sample(frac=1, random_state=0), CghSteps(rescale=rescale))
    assert segments.iloc[:, :3].to_numpy().tolist() == [
        [1, 0, 499_060],
        [2, 0, 299_060],
        [2, 300_000, 499_060],
    ]
    unit = np.sqrt(np.mean(value**2)) if rescale else 1
    assert (segments["value"] * unit).tolist() == pytest.approx([0, 0, 0.8], abs=0.02)
