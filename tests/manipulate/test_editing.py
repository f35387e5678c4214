import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage

from foveal.vision import editing, inpaint
from foveal.vision.increments import find_increment
from tests.manipulate.scenes import SHAPE, depth, frame, mask_of, mse

BLENDS = [editing.blend_plain, editing.blend_feathered, editing.blend_poisson]
NOISE = np.random.default_rng(0).integers(0, 256, (*SHAPE, 3), np.uint8)


@st.composite
def masks(draw):
    """Two rectangles anywhere, which may be empty or touch the image's edge."""
    mask = np.zeros(SHAPE, bool)
    for _ in range(2):
        x, y = draw(st.integers(0, SHAPE[1] - 1)), draw(st.integers(0, SHAPE[0] - 1))
        mask[y : y + draw(st.integers(0, 30)), x : x + draw(st.integers(0, 30))] = True
    return mask


@given(masks(), st.integers(1, 12))
def test_growing_is_repeated_dilation(mask, passes):
    assert (editing.grow(mask, passes) == ndimage.binary_dilation(mask, np.ones((3, 3)), passes)).all()


@given(masks(), st.sampled_from(["telea", "navier-stokes"]), st.integers(1, 6))
def test_removing_around_the_holes_equals_inpainting_the_whole_image(mask, method, radius):
    options = {"method": method, "radius": radius}
    assert (editing.remove(NOISE, mask, **options) == inpaint(NOISE, mask, **options)).all()


def test_a_large_hole_is_filled_at_a_smaller_size_with_no_trace_of_the_object():
    full, empty, ball = frame("ball"), frame(), mask_of("ball")
    result = editing.remove(full, ball, side=10)
    assert (result[~ball] == full[~ball]).all()
    assert abs(result.astype(int) - empty).max() < 12


def test_removed_depth_comes_from_measured_surroundings():
    distances = np.where(mask_of("ball"), 500, 2000).astype(np.uint16)
    distances[editing.grow(mask_of("ball"), 2) & ~mask_of("ball")] = 0
    assert set(editing.remove_from_depth(distances, mask_of("ball"))[mask_of("ball")]) == {2000}
    assert (editing.remove_from_depth(depth("lamp", "ball"), mask_of("ball")) == depth("lamp")).all()


@pytest.mark.parametrize("blend", BLENDS)
@given(mask=masks())
def test_a_blend_puts_the_object_where_it_was_even_at_the_edge(blend, mask):
    target = frame()
    source = np.where(mask[..., None], np.uint8([240, 20, 20]), target)
    result = blend(source, mask, target)
    core = ndimage.binary_erosion(mask, iterations=6)
    assert abs(result.astype(int) - source)[core].max(initial=0) <= 4
    assert abs(result.astype(int) - target)[~editing.grow(mask, 9)].max(initial=0) <= 4


def test_feathering_weighs_by_a_gaussian_of_the_mask():
    mask, target = mask_of("ball"), frame()
    alpha = ndimage.gaussian_filter(mask.astype(float), 3)[..., None]
    assert (
        abs(editing.blend_feathered(NOISE, mask, target, feather=3) - (alpha * NOISE + (1 - alpha) * target)).max() < 1
    )


def test_poisson_blending_takes_out_a_change_of_exposure():
    truth, target = frame("lamp") // 2, frame() // 2
    brighter = cv2.add(truth, (40, 40, 40))
    assert mse(editing.blend_poisson(brighter, mask_of("lamp"), target), truth) < 0.1
    assert mse(editing.blend_plain(brighter, mask_of("lamp"), target), truth) > 30


def test_the_new_object_is_the_most_changed_and_only_the_fuller_frame_has_one():
    full, less, both = frame("lamp", "ball"), frame("lamp", seed=1), [mask_of("lamp"), mask_of("ball")]
    found = find_increment(full, both, less)
    assert (found.newest, found.is_doubtful) == (1, False)
    assert find_increment(less, both[:1], full, both) is None
    assert find_increment(less, both[:1], full) is None
    assert find_increment(full, both, full) is None
    assert find_increment(full, both, less[1:]) is None


def test_a_new_object_without_a_mask_is_doubtful():
    assert find_increment(frame("lamp", "ball"), [mask_of("lamp")], frame("lamp", seed=1)).is_doubtful
