import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from foveal import vision
from foveal.annotations.clicks.crowd.votes import Regions
from foveal.metrics.reliability import split_half, split_t_test
from foveal.metrics.stopping import StoppingRule
from foveal.vision.masks import encode_mask


@given(st.integers(0, 120), st.integers(0, 120))
def test_the_rule_is_the_beta_posterior_of_the_two_leaders(one, other):
    posterior = stats.beta(max(one, other) + 1, min(one, other) + 1).sf(0.5)
    assert StoppingRule(15, 0.98).is_settled([one, 0, other], clicks=one + other) == (
        one + other >= 15 and posterior >= 0.98
    )


@given(st.integers(0, 29), st.integers(0, 19))
def test_a_click_goes_to_the_smallest_mask_under_it(x, y):
    small, large = np.zeros((2, 20, 30), bool)
    small[:6, :9], large[3:, 5:] = True, True
    regions = Regions([encode_mask(small), encode_mask(large)], (20, 30))
    assert regions.votes([(x + 0.9, y + 0.9)]) == [small[y, x], large[y, x] and not small[y, x]]
    assert regions.votes([(x, y), (0, 0), (29, 19)], [5, 0]) == [6 + small[y, x], 1 + (large & ~small)[y, x]]
    assert Regions([], (20, 30)).votes([(x, y)]) == list(vision.Grid((20, 30), 3).count(np.array([[x, y]])).ravel())


def test_the_split_t_test_agrees_with_scipy():
    points = np.random.default_rng(1).uniform(0, 100, (50, 2))
    shuffled = np.random.default_rng(2).permutation(points)
    assert split_t_test(points, np.random.default_rng(2)) == pytest.approx(
        stats.ttest_ind(shuffled[:15], shuffled[15:]).pvalue.min()
    )


def test_halves_agree_more_as_clicks_grow():
    rng = np.random.default_rng(0)
    points = rng.normal(100, 15, (400, 2))
    few, many = (
        np.mean([split_half(points, (200, 200), clicks=n, sigma=0.025, rng=rng) for _ in range(5)]) for n in (6, 400)
    )
    assert few < 0.5 < 0.85 < many
