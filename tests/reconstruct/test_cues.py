import subprocess
import sys

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import array_shapes, arrays
from scipy import signal
from skimage import data
from skimage.filters import rank

from benchmarks._support import plain_encoder
from foveal import vision
from foveal.vision.diagnostics import correlation_length, gini
from foveal.vision.entropy import local_entropy
from tests.reconstruct.coco import images_with_regions

BRACKETED = {
    "entropy": (0.30, 0.142, 0.398, 36.7),
    "edge": (1.43, 0.301, 0.152, 23.8),
    "saliency": (0.38, 0.203, 0.357, 62.5),
    "mix": (0.53, 0.268, 0.306, 29.5),
}


def scikit_entropy(grey):
    return rank.entropy(grey.copy(), np.ones((11, 11), bool))


def test_entropy_agrees_with_scikit_image_on_a_photograph():
    grey = data.camera()[100:260, 150:350]
    np.testing.assert_allclose(local_entropy(grey), scikit_entropy(grey), atol=1e-5)


@given(arrays(np.uint8, array_shapes(min_dims=2, max_dims=2, max_side=24)))
def test_entropy_agrees_with_scikit_image_at_any_size(grey):
    np.testing.assert_allclose(local_entropy(grey), scikit_entropy(grey), atol=1e-5)


@given(st.integers(1, 40), st.integers(1, 40), st.integers(0, 255), st.booleans())
def test_a_flat_image_has_no_cues_and_no_diagnostics(height, width, level, background):
    fields = vision.cues(np.full((height, width, 3), level, np.uint8), np.full((height, width), background))
    assert list(fields) == ["entropy", "edge", "saliency", "mix"]
    assert all(field.shape == (height, width) and not field.any() for field in fields.values())
    assert np.isnan(list(vision.diagnostics(fields["mix"]).values())).all()


@given(st.integers(2, 150), st.integers(2, 150), st.integers(0, 99))
def test_correlation_length_is_where_the_full_autocorrelation_first_halves(height, width, seed):
    field = np.random.default_rng(seed).normal(size=(height, width)).cumsum(axis=0).cumsum(axis=1)
    centred = field - field.mean()
    quadrant = np.pad(signal.correlate(centred, centred)[height - 1 :, width - 1 :], (0, 1))
    down, across = (np.argmax(line < quadrant[0, 0] / 2) for line in (quadrant[:, 0], quadrant[0]))
    assert correlation_length(field) == pytest.approx(np.sqrt(down * across))


@pytest.mark.parametrize("count", [1, 7, 1024, 2500])
def test_gini_is_half_the_relative_mean_difference_of_positive_values(count):
    values = np.random.default_rng(count).exponential(size=count)
    expected = np.abs(values[:, None] - values).mean() / (2 * values.mean())
    assert gini(np.append(values, [0, 0])) == pytest.approx(expected)


def test_an_unknown_cue_or_a_mask_of_another_size_is_refused():
    image = np.zeros((4, 4, 3), np.uint8)
    with pytest.raises(ValueError, match="no cue 'depth'"):
        vision.cues(image, np.ones((4, 4), bool), names=["depth"])
    with pytest.raises(ValueError, match="shape"):
        vision.cues(image, np.ones((4, 5), bool))


def test_importing_the_methods_loads_neither_numba_nor_torch():
    script = "import sys, foveal.metrics, foveal.vision.codec; print({'numba', 'torch'} & set(sys.modules))"
    assert subprocess.check_output([sys.executable, "-c", script], text=True).strip() == "set()"


@pytest.mark.shared
def test_diagnostics_on_coco_are_within_15_percent_of_the_plain_encoders():
    rows = [
        [list(vision.diagnostics(field).values()) for field in vision.cues(image, ~roi).values()]
        for image, roi, _ in images_with_regions()
    ]
    np.testing.assert_allclose(np.mean(rows, axis=0), list(BRACKETED.values()), rtol=0.15)


@pytest.mark.shared
def test_fields_correlate_with_the_plain_encoders():
    image, roi, _ = next(images_with_regions(0.1))
    fields = vision.cues(image, ~roi)
    for name, expected in plain_encoder().cues(image, ~roi).items():
        assert fields[name].max() == pytest.approx(255)
        assert np.corrcoef(fields[name].ravel(), expected.ravel())[0, 1] > 0.999
