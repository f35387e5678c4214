import runpy

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats
from skimage import data

from foveal import vision
from foveal.vision.grid import Grid
from tests.harness.programs import SHARED
from tests.samples import picture, square_corner

FLAT = np.zeros((90, 180, 3), np.uint8)


def test_a_cell_scores_the_entropy_of_its_grey_levels_plus_the_centre_bias():
    grey = np.random.default_rng(0).integers(0, 40, (90, 180), np.uint8)
    ranking = vision.sara(FLAT, saliency=grey)
    entropy = stats.entropy(np.bincount(grey[10:20, 60:80].ravel()), base=2)
    assert ranking.scores[1, 3] == pytest.approx(entropy + np.exp(-4 * np.log(2) * (3**2 + 1**2) / 100))
    assert ranking.ranks.flat[ranking.scores.argmax()] == 0
    assert np.bincount(ranking.tiers.ravel()).tolist() == [20, 20, 20, 21]


def test_an_even_grid_is_centred_exactly():
    bias = vision.sara(FLAT, grid=8).centre
    assert np.array_equal(bias, bias[::-1, ::-1])


def test_depth_adds_the_near_share_of_the_measured_pixels():
    millimetres = np.full((90, 180), 3000, np.uint16)
    millimetres[:10, :5] = 500
    millimetres[:10, 10:20] = 0
    term = vision.sara(FLAT, depth=millimetres).depth
    assert term[0, 0] == pytest.approx(4.628 / 2)
    assert np.count_nonzero(term) == 1


@pytest.mark.parametrize("seed", range(3))
def test_a_red_square_on_a_dull_ground_is_most_salient(seed):
    field = vision.itti(picture(seed, (640, 480)))
    x, y = square_corner(seed, (640, 480))
    row, column = np.unravel_index(field.argmax(), field.shape)
    assert x - 8 <= column <= x + 88
    assert y - 8 <= row <= y + 88


@given(st.integers(9, 70), st.integers(9, 70), st.integers(1, 9), st.integers(0, 255))
def test_any_small_image_gets_every_rank_once(height, width, grid, brightest):
    image = np.random.default_rng(0).integers(0, brightest + 1, (height, width, 3), np.uint8)
    ranking = vision.sara(image, grid=grid)
    assert np.isfinite(ranking.scores).all()
    assert sorted(ranking.ranks.ravel()) == list(range(grid**2))


@given(st.integers(9, 40), st.integers(9, 40), st.integers(1, 9))
def test_clicks_and_pixels_agree_on_which_cell_they_are_in(height, width, size):
    grid = Grid((height, width), size)
    rows, columns = np.indices((height, width)).reshape(2, -1)
    assert np.array_equal(grid.count(np.column_stack([columns, rows]) + 0.99), grid.areas)
    painted = grid.paint(np.arange(size**2).reshape(size, size))
    assert np.array_equal(painted.ravel(), rows * size // height * size + columns * size // width)


@pytest.mark.parametrize(
    ("arguments", "cause"),
    [
        ({"image": FLAT.astype(float)}, "uint8"),
        ({"image": FLAT, "depth": np.zeros((5, 5), np.uint8)}, "depth map"),
        ({"image": FLAT, "grid": 91}, "does not fit"),
    ],
)
def test_wrong_arguments_are_named(arguments, cause):
    with pytest.raises(ValueError, match=cause):
        vision.sara(**arguments)


@pytest.mark.shared
@pytest.mark.parametrize("photo", [data.astronaut, data.coffee, data.chelsea])
def test_the_map_is_the_plain_implementation_s(photo):
    plain = runpy.run_path(str(SHARED / "baselines/plain_encoder.py"))["saliency"]
    assert np.corrcoef(plain(photo()).ravel(), vision.itti(photo()).ravel())[0, 1] >= 0.98
