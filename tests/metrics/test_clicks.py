from math import isnan

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from scipy import stats

from foveal.metrics.clicks import object_chi2, spearman, tier_chi2, top_cell
from foveal.metrics.statistics import GroupBootstrap
from foveal.vision.grid import Grid, rank_cells, tiers

seeds = st.integers(0, 10_000)


def random_tiers(rng):
    return tiers(rank_cells(rng.random((9, 9))))


@given(seeds)
def test_spearman_is_scipy_s_with_many_ties(seed):
    rng = np.random.default_rng(seed)
    scores, counts = rng.integers(0, 20, (9, 9)), rng.poisson(0.7, (9, 9))
    assert spearman(scores, counts) == pytest.approx(stats.spearmanr(scores.ravel(), counts.ravel()).statistic)


@given(seeds)
def test_the_image_s_chi2_and_binomial_test_are_scipy_s(seed):
    rng = np.random.default_rng(seed)
    cell_tiers, counts, areas = random_tiers(rng), rng.poisson(2, (9, 9)), Grid((100, 130), 9).areas
    observed = np.array([counts[cell_tiers == tier].sum() for tier in range(4)])
    shares = np.array([areas[cell_tiers == tier].sum() for tier in range(4)]) / 13_000
    found, expected = tier_chi2(cell_tiers, counts, areas), stats.chisquare(observed, shares * counts.sum())
    assert (found.chi2, found.p) == pytest.approx((expected.statistic, expected.pvalue))
    assert found.binomial_p == pytest.approx(stats.binomtest(observed[0], counts.sum(), shares[0], "greater").pvalue)


def test_a_method_that_is_wrong_differs_from_chance_without_beating_it():
    cell_tiers = random_tiers(np.random.default_rng(0))
    found = tier_chi2(cell_tiers, 5 * (cell_tiers == 3), np.ones((9, 9)))
    assert (found.p < 0.001, found.binomial_p, found.top_tier_share) == (True, 1, 0)


@given(seeds)
def test_the_object_s_chi2_is_scipy_s_test_of_homogeneity(seed):
    rng = np.random.default_rng(seed)
    method, clicks, coverage = random_tiers(rng), random_tiers(rng), rng.random((9, 9)) ** 8
    table = np.array([np.bincount(each[coverage >= 0.1], minlength=4) for each in (method, clicks)])
    expected = stats.chi2_contingency(table[:, table.any(axis=0)], correction=False)
    found = object_chi2(method, clicks, coverage)
    assert (found.chi2, found.p) == pytest.approx((expected.statistic, expected.pvalue))


def test_a_tiny_object_takes_its_most_covered_cell():
    coverage, cell_tiers = np.zeros((9, 9)), random_tiers(np.random.default_rng(0))
    coverage[2, 2] = 0.01
    found = object_chi2(cell_tiers, cell_tiers, coverage)
    assert (found.table.sum(), found.p) == (2, 1)


def test_a_tie_for_the_most_clicks_counts_as_a_hit_and_no_clicks_are_undefined():
    ranks = np.array([[1, 0], [2, 3]])
    assert [top_cell(ranks, np.array(counts)) for counts in ([[4, 4], [0, 1]], [[5, 4], [0, 1]])] == [1, 0]
    assert isnan(top_cell(ranks, np.zeros((2, 2))))
    assert isnan(spearman(ranks, np.zeros((2, 2))))


def test_copies_of_a_frame_do_not_narrow_an_interval():
    values = np.random.default_rng(0).normal(size=40)
    once = GroupBootstrap(np.arange(40)).mean(values)
    copied = GroupBootstrap(np.arange(40).repeat(5)).mean(values.repeat(5))
    expected = stats.bootstrap([values], np.mean, method="percentile", rng=np.random.default_rng(1))
    assert copied[:3] == pytest.approx(once[:3])
    assert (once.low, once.high) == pytest.approx(tuple(expected.confidence_interval), abs=0.02)
