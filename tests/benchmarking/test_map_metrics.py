from math import isnan

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy.ndimage import gaussian_filter

from benchmarks._peers import import_pysaliency, pysaliency_scores
from foveal import vision
from foveal.metrics import Fixations
from foveal.metrics.maps import prior_at

SHAPE = (90, 120)


def crowd(seed, count=60):
    """Clicks around a place that depends on the seed, some of them on the same pixel."""
    rng = np.random.default_rng(seed)
    return np.floor(rng.normal(rng.uniform(25, 65, 2), 4, (count, 2)).clip(0, 89)) + 0.5


def scores(maps, points):
    found = [
        Fixations(points[index], SHAPE, others=np.concatenate(points[:index] + points[index + 1 :])).score(field)
        for index, field in enumerate(maps)
    ]
    return {key: np.array([each[key] for each in found]) for key in found[0]}


def smooth_noise(seed):
    return cv2.GaussianBlur(np.random.default_rng(seed).random(SHAPE, np.float32), (0, 0), 5)


@pytest.mark.parametrize("shift", [0, -0.5])
def test_the_values_are_pysaliencys(shift):
    points = [crowd(seed) for seed in range(4)]
    densities = [vision.density(each, SHAPE) for each in points]
    maps = [(smooth_noise(seed) + 5 * densities[seed] + shift).astype(np.float32) for seed in range(4)]
    found = scores(maps, points)
    for key, expected in pysaliency_scores(maps, points, densities).items():
        assert found[key] == pytest.approx(expected, abs=1e-4), key


def test_a_map_with_ties_and_zeros_has_the_auc_that_pysaliencys_jitter_gives_on_average():
    points = [crowd(0)] * 40
    maps = [vision.Grid(SHAPE, 4).paint(np.arange(16, dtype=np.float32).reshape(4, 4) // 5)] * 40
    expected = pysaliency_scores(maps, points, [vision.density(points[0], SHAPE)] * 40, jitter=True)
    found = scores(maps, points)
    assert found["auc"][0] == pytest.approx(expected["auc"].mean(), abs=3 * expected["auc"].std() / 40**0.5)
    for key in ("sauc", "nss", "cc", "sim", "kl"):
        assert found[key] == pytest.approx(expected[key], abs=1e-4), key


def test_information_gain_is_pysaliencys_over_the_other_images_density():
    pysaliency = import_pysaliency()
    points, others, field = crowd(0), np.concatenate([crowd(seed) for seed in range(1, 9)]), smooth_noise(0)
    counts = np.zeros(SHAPE)
    np.add.at(counts, tuple(others.astype(int).T[::-1]), 1)
    blurred = gaussian_filter(counts, 0.025 * 120, mode="constant", truncate=10)
    prior = 0.99 * blurred / blurred.sum() + 0.01 / blurred.size

    class Given(pysaliency.Model):
        def __init__(self, field):
            super().__init__()
            self.field = field.astype(float)

        def _log_density(self, stimulus):
            return np.log(self.field / self.field.sum())

    stimuli = pysaliency.Stimuli([np.zeros(SHAPE)])
    fixations = pysaliency.Fixations.create_without_history(*points.T, np.zeros(len(points), int))
    expected = Given(field).information_gain(stimuli, fixations, Given(prior))
    assert Fixations(points, SHAPE, others=others).score(field)["info_gain"] == pytest.approx(expected, abs=1e-4)


def test_the_coarse_prior_of_a_large_image_is_close_to_the_exact_one():
    points, others = 10 * crowd(0), 10 * np.concatenate([crowd(seed) for seed in range(20)])
    exact = 0.99 * vision.density(others, (900, 1200))[tuple(points.astype(int).T[::-1])] + 0.01 / (900 * 1200)
    assert np.log2(prior_at(points, others, (900, 1200)) / exact).mean() == pytest.approx(0, abs=0.02)


@given(st.integers(0, 1000), st.floats(-50, 50))
def test_no_map_is_worse_than_the_worst_values(seed, pull):
    truth = Fixations(crowd(seed), SHAPE, others=crowd(seed + 1))
    field = np.random.default_rng(seed).random(SHAPE) / 100
    np.add.at(field, tuple(truth.points.astype(int).T[::-1]), pull)
    found, worst = truth.score(field), truth.worst()
    assert found.pop("kl") <= worst["kl"]
    assert all(value >= worst[key] - 1e-3 for key, value in found.items())


def test_a_flat_map_is_at_chance_and_without_other_images_two_metrics_are_undefined():
    found = Fixations(crowd(0), SHAPE).score(np.zeros(SHAPE))
    assert (found["nss"], found["cc"], found["auc"]) == pytest.approx((0, 0, 0.5), abs=0.02)
    assert isnan(found["sauc"])
    assert isnan(found["info_gain"])


@pytest.mark.parametrize(
    ("points", "field", "message"),
    [
        (crowd(0), np.zeros((9, 9)), "shape"),
        (crowd(0), np.full(SHAPE, np.nan), "not finite"),
        (crowd(0) + 100, np.zeros(SHAPE), "outside"),
        (np.empty((0, 2)), np.zeros(SHAPE), "no points"),
    ],
)
def test_bad_input_is_refused(points, field, message):
    with pytest.raises(ValueError, match=message):
        Fixations(points, SHAPE).score(field)


def test_the_values_do_not_depend_on_where_the_map_lies_in_memory():
    truth, field, found = Fixations(crowd(0), SHAPE, others=crowd(1)), smooth_noise(0), []
    for offset in range(16):
        moved = np.empty(field.size + 16, np.float32)[offset : offset + field.size].reshape(SHAPE)
        moved[:] = field
        found.append(truth.score(moved))
    assert found == found[:1] * 16
