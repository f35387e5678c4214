import numpy as np
import pytest
from scipy.stats import norm, permutation_test, spearmanr

from foveal import metrics, vision
from foveal.metrics import GroupBootstrap, holm


def paired(one, other, groups):
    ones = np.ones(len(one))
    return GroupBootstrap(groups, resamples=200).paired(np.divide, [one, ones], [other, ones])


@pytest.mark.parametrize(("count", "tolerance"), [(9, 1e-12), (15, 0.02)])
def test_the_paired_test_is_scipys_on_the_sums_of_groups(count, tolerance):
    rng, groups = np.random.default_rng(0), np.arange(3 * count) // 3
    one, other = rng.normal(0.3, 1, len(groups)), rng.normal(0, 1, len(groups))
    sums = np.bincount(groups, one - other)
    expected = permutation_test([sums], np.sum, permutation_type="samples", n_resamples=np.inf)
    found = paired(one, other, groups)
    assert found.p == pytest.approx(expected.pvalue, abs=tolerance)
    assert found.low < found.value == pytest.approx(np.mean(one - other))


def test_repeating_the_images_of_a_group_does_not_make_a_difference_significant():
    one, other = np.random.default_rng(1).normal(size=(2, 8))
    assert paired(one.repeat(50), other.repeat(50), np.arange(8).repeat(50)).p == paired(one, other, np.arange(8)).p


def test_only_images_that_both_sides_have_are_compared():
    found = paired(np.array([1, 2, np.nan, 100]), np.array([0, 1, 100, np.nan]), np.arange(4))
    assert (found.value, found.items) == (1, 2)


def test_one_group_gives_no_test():
    assert np.isnan(paired(np.ones(5), np.zeros(5), np.zeros(5)).p)


def test_holm_steps_down_and_leaves_out_undefined_tests():
    corrected = holm(np.array([0.01, np.nan, 0.04, 0.03, 0.005, 0.9]))
    assert corrected == pytest.approx([0.04, np.nan, 0.09, 0.09, 0.025, 0.9], nan_ok=True)


def test_perfect_inverted_and_random_grids_score_as_documented():
    rng, areas = np.random.default_rng(0), np.ones((8, 8))
    counts = rng.permutation(64).reshape(8, 8) ** 2 // 40

    def score(scores):
        ranks = vision.rank_cells(scores)
        test = metrics.tier_chi2(vision.tiers(ranks), counts, areas)
        return metrics.spearman(scores, counts), metrics.top_cell(ranks, counts), test.top_tier_share, test.chi2

    perfect, inverted = score(counts), score(-counts)
    assert perfect[:3] == pytest.approx((1, 1, np.sort(counts, None)[-16:].sum() / counts.sum()))
    assert inverted[:3] == pytest.approx((-1, 0, 0), abs=0.02)
    assert inverted[3] == pytest.approx(perfect[3], rel=0.01)
    noise = rng.random((300, 8, 8))
    assert np.mean([score(each)[:3] for each in noise], axis=0) == pytest.approx([0, 1 / 64, 0.25], abs=0.02)
    assert score(noise[0])[0] == pytest.approx(spearmanr(noise[0].ravel(), counts.ravel())[0])


def test_blocks_of_many_groups_give_the_interval_and_the_p_of_the_groups():
    rng, groups = np.random.default_rng(0), np.arange(16_000) // 2
    # Both images of a group share a value, and neighbouring groups a trend that blocks must not follow.
    of_group = rng.normal(0, 1, 8000) + np.linspace(-1, 1, 8000)
    of_group += 0.02 - of_group.mean()
    error, values, ones = of_group.std() / np.sqrt(8000), of_group[groups], np.ones(len(groups))
    found = GroupBootstrap(groups).paired(np.divide, [values, ones], [0 * ones, ones])
    assert (found.value, found.items) == (pytest.approx(0.02), 16_000)
    assert found.high - found.low == pytest.approx(2 * 1.96 * error, rel=0.08)
    assert found.p == pytest.approx(2 * norm.sf(0.02 / error), abs=0.03)
