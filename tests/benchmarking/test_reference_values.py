"""What perfect, inverted and random predictions score: the tables of docs/saliency.md, against the code."""

import re
from functools import cache
from itertools import permutations

import numpy as np
import pytest

from foveal import metrics, vision
from foveal.evaluation.kinds import find_kind
from foveal.evaluation.kinds.saliency.case import CellScores, click_scores
from foveal.evaluation.kinds.saliency.measures import agreement, object_agreement
from tests.harness.programs import ROOT

SHAPE, IMAGES, CLICKS = (90, 120), 100, 200
ROWS = re.findall(r"^\| `(\w+)` \|.*\|(.*)\|(.*)\|(.*)\|$", (ROOT / "docs/saliency.md").read_text(), re.MULTILINE)
DOCUMENTED = {key: [cell.strip(" *").replace("−", "-") for cell in cells] for key, *cells in ROWS}


def image_values(points, others, mask, rng):
    """For a perfect, an inverted and a random prediction of each form: cells, a density and a mask."""
    grid, density = vision.Grid(SHAPE, 9), vision.density(points, SHAPE)
    clicks, *halves = (click_scores(each, grid, 0.025) for each in (points, points[::2], points[1::2]))
    noise, coverage = rng.integers(256, size=SHAPE), grid.coverage(mask)
    for cells, field, grey, covering in zip(
        (clicks, CellScores(-clicks.scores, ties=-clicks.ties), random := CellScores(rng.random((9, 9)))),
        (density, density.max() - density, noise),
        (255 * mask, 255 * ~mask, noise),
        (CellScores(coverage), CellScores(-coverage), random),
        strict=True,
    ):
        yield (
            agreement(grid, cells, clicks, halves)
            | object_agreement([metrics.object_chi2(cells.tiers, clicks.tiers, coverage).p])
            | metrics.Fixations(points, SHAPE, others=others).score(field)
            | metrics.SalientMask(mask).score(grey.astype(np.uint8)).values
            | metrics.grid_f(covering.ranks, coverage > 0)
        )


@cache
def measured():
    rng, rows = np.random.default_rng(0), []
    centres = rng.integers((30, 23), (90, 67), (IMAGES, 2))
    points = [rng.normal(centre, 8, (CLICKS, 2)).clip(0, (119, 89)) for centre in centres]
    for index, (x, y) in enumerate(centres):
        mask = np.zeros(SHAPE, bool)
        mask[y - 22 : y + 23, x - 30 : x + 30] = True
        rows.append(list(image_values(points[index], np.concatenate(np.delete(points, index, 0)), mask, rng)))
    true = list(np.arange(100)[None, None] // 10 == np.arange(4)[:, None, None])
    orders = [metrics.object_rank_scores(true, order) for order in permutations(true)]
    return {key: [np.mean([row[column][key] for row in rows]) for column in range(3)] for key in rows[0][0]} | {
        key: [orders[0][key], orders[-1][key], np.mean([each[key] for each in orders])] for key in orders[0]
    }


@pytest.mark.parametrize("key", [*find_kind("saliency").metrics, *find_kind("object-rank").metrics])
def test_a_perfect_an_inverted_and_a_random_prediction_score_as_documented(key):
    for documented, value in zip(DOCUMENTED[key], measured()[key], strict=True):
        assert value == pytest.approx(float(documented), abs=0.03, rel=0.03)
