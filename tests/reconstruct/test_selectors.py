from collections import Counter

import cv2
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import ndimage, stats

from benchmarks._support import plain_encoder
from foveal import metrics, vision
from foveal.vision.patches import MAX_PATCHES, RANDOM_SELECTORS, SELECTORS
from tests.reconstruct.coco import images_with_regions

each_selector = pytest.mark.parametrize("selector", SELECTORS)


@st.composite
def problems(draw):
    shape = draw(st.integers(1, 48)), draw(st.integers(1, 48))
    rng = np.random.default_rng(draw(st.integers(0, 999)))
    field = 255 * rng.random(shape) * (rng.random(shape) < draw(st.sampled_from([0, 0.02, 1])))
    if draw(st.booleans()):
        field = np.ceil(field / 255).astype(np.uint8)
    roni = rng.random(shape) < draw(st.sampled_from([0, 0.03, 0.7, 1]))
    options = {
        "budget": draw(st.sampled_from([0, 0.15, 0.6, 1])),
        "patch_ratio": draw(st.sampled_from([0, 0.1, 0.3, 1])),
        "seed": draw(st.integers(0, 99)),
    }
    return field, roni, options


def smooth_field(shape, seed=0):
    return cv2.GaussianBlur(np.random.default_rng(seed).random(shape), (0, 0), 3) ** 8 * 255


@each_selector
@given(problem=problems())
def test_patches_lie_inside_meet_the_budget_or_say_so_and_repeat(selector, problem):
    field, roni, options = problem
    before = field.copy(), roni.copy()
    patches = vision.select_patches(field, roni, selector=selector, **options)
    half, counts = patches.side // 2, patches.counts(field.shape)
    assert patches.side % 2 == 1
    assert len(patches.centres) <= MAX_PATCHES
    assert (patches.centres >= half).all()
    assert (patches.centres < np.array(field.shape) - half).all()
    assert selector == "sgc" or roni[tuple(patches.centres.T)].all()
    covered = (counts[roni] > 0).mean() if roni.any() else 1
    assert patches.coverage == pytest.approx(covered)
    assert patches.shortfall == pytest.approx(max(options["budget"] - covered, 0))
    if len(patches.centres):
        all_but_last = vision.Patches(patches.centres[:-1], patches.side).counts(field.shape)
        assert (all_but_last[roni] > 0).mean() < options["budget"]
    assert np.array_equal(patches.centres, vision.select_patches(field, roni, selector=selector, **options).centres)
    assert np.array_equal(field, before[0])
    assert np.array_equal(roni, before[1])


@each_selector
@pytest.mark.parametrize("shape", [(1, 1), (2, 9), (120, 160)])
def test_a_flat_field_meets_the_budget_and_a_full_region_needs_no_patch(selector, shape):
    patches = vision.select_patches(np.zeros(shape), np.ones(shape, bool), selector=selector)
    assert (patches.shortfall, patches.coverage >= 0.15) == (0, True)
    nothing = vision.select_patches(np.zeros(shape), np.zeros(shape, bool), selector=selector)
    assert (nothing.centres.shape, nothing.shortfall) == ((0, 2), 0)
    assert np.isnan([metrics.overlap(nothing), metrics.mean_centre_distance(nothing)]).all()


@each_selector
def test_selection_stops_at_500_patches_and_reports_the_shortfall(selector):
    shape = (260, 260)  # More candidates than dpp takes.
    patches = vision.select_patches(smooth_field(shape), np.ones(shape, bool), selector=selector, patch_ratio=0)
    assert len(np.unique(patches.centres, axis=0)) == 500
    assert patches.shortfall == pytest.approx(0.15 - 500 / 260**2)


@each_selector
def test_only_random_selectors_depend_on_the_seed(selector):
    field, roni = smooth_field((90, 120)), np.ones((90, 120), bool)
    one, other = (vision.select_patches(field, roni, selector=selector, seed=seed).centres for seed in (1, 2))
    assert np.array_equal(one, other) != (selector in RANDOM_SELECTORS)


def test_dpp_sees_a_field_that_was_changed_in_place():
    field, roni = smooth_field((90, 120)), np.ones((90, 120), bool)
    vision.select_patches(field, roni, selector="dpp")
    field[:] = np.arange(120)
    again, scaled = (vision.select_patches(each, roni, selector="dpp").centres for each in (field, 2 * field))
    assert np.array_equal(again, scaled)


def first_centres(field, roni, selector, patch_ratio):
    options = {"selector": selector, "budget": 1e-6, "patch_ratio": patch_ratio}
    return Counter(tuple(vision.select_patches(field, roni, seed=seed, **options).centres[0]) for seed in range(2500))


def assert_drawn_in_proportion(counts, weights):
    cells = [tuple(cell) for cell in np.argwhere(weights > 0)]
    assert set(counts) <= set(cells)
    expected = np.array([weights[cell] for cell in cells]) * counts.total() / weights.sum()
    assert stats.chisquare([counts[cell] for cell in cells], expected).pvalue > 0.001


def test_sgc_draws_in_proportion_to_cue_and_density():
    rng = np.random.default_rng(0)
    field, roni = 1 + 4 * rng.random((7, 8)), rng.random((7, 8)) < 0.6
    weights, clamped = field * roni * ndimage.uniform_filter(roni.astype(float), 3), np.zeros((7, 8))
    rows, columns = np.indices((7, 8))
    np.add.at(clamped, (rows.clip(1, 5), columns.clip(1, 6)), weights)
    assert_drawn_in_proportion(first_centres(field, roni, "sgc", 0.4), clamped)


def test_fps_prob_draws_in_proportion_to_tempered_appeal():
    field = np.random.default_rng(0).random((5, 9)) * 9
    quality, points = (field - field.min()) / np.ptp(field), np.argwhere(field > -1)
    appeal = (np.linalg.norm(points[:, None] - points, axis=2) * (1 + quality.ravel())) ** (1 / 0.7)
    weights = field.ravel() @ (appeal / appeal.sum(axis=1, keepdims=True))
    assert_drawn_in_proportion(first_centres(field, field > -1, "fps-prob", 0), weights.reshape(5, 9))


@pytest.mark.parametrize(
    ("field", "options", "message"),
    [
        (np.ones((4, 4)), {"selector": "best"}, "no selector 'best'"),
        (np.ones((4, 4)), {"budget": 15}, "from 0 to 1"),
        (np.full((4, 4), np.nan), {}, "finite"),
        (-np.ones((4, 4)), {}, "negative"),
        (np.ones((4, 5)), {}, "shape"),
    ],
)
def test_bad_input_is_refused(field, options, message):
    with pytest.raises(ValueError, match=message):
        vision.select_patches(field, np.ones((4, 4), bool), **options)


@pytest.mark.shared
@pytest.mark.parametrize("selector", ["fps", "dpp"])
@pytest.mark.parametrize(("shape", "budget"), [((120, 160), 0.15), ((201, 97), 0.5), ((300, 400), 0.3)])
def test_deterministic_selectors_pick_the_plain_encoders_centres(selector, shape, budget):
    baseline, field = plain_encoder(), smooth_field(shape)
    roni = baseline.central_roni(shape)
    patches = vision.select_patches(field, roni, selector=selector, budget=budget)
    assert patches.side == baseline.patch_side(shape)
    assert np.array_equal(patches.centres, getattr(baseline, selector)(field, roni, patches.side, budget))


@pytest.mark.shared
def test_on_coco_fps_hardly_overlaps_and_spreads_furthest():
    overlaps, distances = ({selector: [] for selector in SELECTORS} for _ in range(2))
    for image, roi, _ in images_with_regions():
        for field in vision.cues(image, ~roi).values():
            for selector in SELECTORS:
                patches = vision.select_patches(field, ~roi, selector=selector)
                overlaps[selector].append(metrics.overlap(patches))
                distances[selector].append(metrics.mean_centre_distance(patches))
    assert np.mean(overlaps["fps"]) < 0.001
    assert max(SELECTORS, key=lambda selector: np.mean(distances[selector])) == "fps"
