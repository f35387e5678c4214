import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from benchmarks._peers import py_sod_metrics
from foveal.metrics import SalientMask, grid_f


def blobs(seed, shape=(60, 80), sigma=4):
    field = cv2.GaussianBlur(np.random.default_rng(seed).random(shape), (0, 0), sigma)
    return (field - field.min()) / np.ptp(field)


def assert_as_py_sod_metrics(grey, mask):
    found = SalientMask(mask).score(grey)
    values = found.values | {"curves": np.array(found[1:])}
    for key, expected in py_sod_metrics(grey, mask).items():
        assert values[key] == pytest.approx(expected, abs=1e-5), key


@given(st.integers(0, 1000), st.floats(0.3, 0.9), st.sampled_from([0.3, 3]), st.integers(0, 100), st.integers(3, 155))
def test_the_values_are_those_of_py_sod_metrics(seed, level, sigma, darkest, span):
    mask = blobs(seed) > level
    mask[30, 40] = mask[5, 5] = True
    assert_as_py_sod_metrics((darkest + span * blobs(seed + 1, sigma=sigma)).astype(np.uint8), mask)


@pytest.mark.parametrize("mask", [np.zeros((60, 80), bool), np.ones((60, 80), bool), blobs(0) > 0.6, blobs(0) == 1])
@pytest.mark.parametrize("grey", [np.zeros((60, 80)), np.full((60, 80), 255), 255 * blobs(1)])
def test_empty_full_and_flat_inputs_are_as_in_py_sod_metrics(grey, mask):
    assert_as_py_sod_metrics(grey.astype(np.uint8), mask)


def test_a_small_object_in_a_large_image_is_as_in_py_sod_metrics():
    mask = np.zeros((300, 400), bool)
    mask[20:50, 30:45] = True
    assert_as_py_sod_metrics((255 * blobs(0, mask.shape)).astype(np.uint8), mask)


def test_a_grid_is_scored_by_its_better_half():
    ranks = np.arange(16).reshape(4, 4)
    assert grid_f(ranks, ranks < 8) == pytest.approx({"grid_precision": 1, "grid_recall": 1, "grid_f": 1})
    assert grid_f(ranks, ranks >= 8) == {"grid_precision": 0, "grid_recall": 0, "grid_f": 0}
    assert grid_f(ranks, (ranks >= 6) & (ranks < 10)) == pytest.approx(
        {"grid_precision": 2 / 8, "grid_recall": 2 / 4, "grid_f": 1.3 * 0.25 * 0.5 / (0.3 * 0.25 + 0.5)}
    )
    rng = np.random.default_rng(0)
    chance = np.mean([list(grid_f(rng.permutation(16), np.arange(16) < 4).values()) for _ in range(500)], axis=0)
    assert chance == pytest.approx([0.25, 0.5, 0.28], abs=0.03)
