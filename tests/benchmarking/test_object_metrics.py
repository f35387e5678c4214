from math import isnan

import numpy as np
import pytest
from scipy.stats import pearsonr, spearmanr

from foveal.metrics import object_rank_scores
from foveal.metrics.objects import match_objects, sor, sor_by
from foveal.vision.ordering import cell_ranks_of, clicks_per_object, object_values, paint_ranks


def strip(start, end):
    return (np.arange(100) >= start)[None] & (np.arange(100) < end)


A, B, C, D, E, F = (strip(start, start + 10) for start in range(0, 60, 10))


def test_a_rank_map_paints_the_first_five_and_lets_small_objects_show():
    assert paint_ranks([A, B, C, D, E, F], (1, 100))[0, :60:10].tolist() == [255, 229, 204, 178, 153, 0]
    assert paint_ranks([strip(0, 50), B], (1, 100))[0, :30:10].tolist() == [255, 229, 255]


def test_sor_is_spearmans_over_the_matched_objects_only():
    assert object_rank_scores([A, B, C, D], [B, A, D])["sor"] == pytest.approx(0.75)  # ρ = 1 − 6·2/(3·8)
    assert object_rank_scores([A, B, C, D], [A, D])["sor"] == 1


def test_sor_gives_tied_objects_their_mean_rank():
    merged = paint_ranks([A | B, C, D], (1, 100))
    assert sor([A, B, C, D], merged) == pytest.approx((spearmanr([4, 3, 2, 1], [255, 255, 229, 204])[0] + 1) / 2)
    assert isnan(sor([A, B], merged))


def test_sor_matches_on_more_than_half_and_takes_the_most_common_value():
    assert isnan(sor([A], paint_ranks([strip(0, 5)], (1, 100))))
    assert sor([A], paint_ranks([strip(0, 6)], (1, 100))) == 1
    assert sor([A, B], paint_ranks([strip(0, 2), B, strip(2, 6)], (1, 100))) == 0


def test_the_variants_of_sor_can_disagree():
    large, small = strip(0, 60), strip(60, 65)
    painted = paint_ranks([strip(0, 1), small, strip(1, 60)], (1, 100))
    assert [sor_by(rule, [large, small], painted) for rule in ("mean", "max", "pow")] == [0, 1, 1]
    assert object_values(painted, [small], rule="pow")[0] == pytest.approx(5 * 229 / 5**0.3)


def test_sa_sor_numbers_all_predictions_and_gives_a_missed_object_zero():
    assert object_rank_scores([A, B, C], [B, F, A])["sa_sor"] == pytest.approx(pearsonr([3, 2, 1], [1, 3, 0])[0])
    assert object_rank_scores([A, B, C], [B, F, A])["sa_sor"] == pytest.approx(1 / (2 * 14 / 3) ** 0.5)


def test_matching_is_one_to_one_from_an_iou_of_a_half():
    assert match_objects([A, B], [A | B]).tolist() == [0, -1]
    assert match_objects([A], [strip(0, 21)]).tolist() == [-1]
    assert match_objects([strip(0, 14), A], [A, strip(0, 20)]).tolist() == [1, 0]


def test_ras_counts_objects_that_are_found_and_in_place():
    assert object_rank_scores([A, B, C, D], [A, C, B])["ras"] == 0.25


def test_one_true_object_defines_only_some_metrics():
    found = object_rank_scores([A], [B, A])
    assert (found["sor"], found["ras"]) == (1, 0)
    assert all(isnan(found[key]) for key in ("sa_sor", "sor_avg", "sor_max", "sor_pow"))


@pytest.mark.parametrize(("predicted", "wrong_pixels"), [([], 20), ([E, F], 40)])
def test_an_empty_prediction_and_one_without_a_match(predicted, wrong_pixels):
    found = object_rank_scores([A, B], predicted)
    assert all(isnan(found[key]) for key in ("sor", "sor_avg", "sor_max", "sor_pow"))
    assert (found["sa_sor"], found["ras"], found["mae_binary"]) == (0, 0, wrong_pixels / 100)
    assert found["mae"] == pytest.approx((255 + 229) / 2 / 255 * wrong_pixels / 100)


def test_a_perfect_order_of_overlapping_objects_is_perfect():
    true = [strip(0, 12), strip(12, 14), A]
    found = object_rank_scores(true, true)
    assert [found[key] for key in ("sor", "sor_avg", "sor_max", "sa_sor", "ras")] == pytest.approx([1] * 5)


@pytest.mark.parametrize(
    ("threshold", "reduction", "expected"),
    [(0.9, "best", [1, 3]), (0.9, "worst", [2, 3]), (0.9, "mean", [1.5, 3]), (0, "best", [0, 2]), (1, "best", [2, 3])],
)
def test_an_object_takes_the_ranks_of_cells_that_it_covers_or_else_its_most_covered(threshold, reduction, expected):
    coverages = [np.array([[0.5, 0.9], [1, 0]]), np.array([[0, 0], [0.1, 0.3]])]
    found = cell_ranks_of(np.array([[0, 1], [2, 3]]), coverages, threshold=threshold, reduction=reduction)
    assert found.tolist() == expected


def test_the_smallest_mask_takes_a_click():
    points = np.array([[5.5, 0], [15.5, 0], [16, 0], [99, 0]])
    assert clicks_per_object(points, [strip(0, 50), B]).tolist() == [1, 2]
