import re
from math import isnan, nan

import krippendorff
import numpy as np
import pytest
from sklearn.metrics import cohen_kappa_score

from foveal.metrics.agreement import ordinal_alpha, weighted_kappa
from tests.ranks.desk import ranks, settle
from tests.samples import csv_rows, downloaded


def noisy_ratings(seed):
    """Some seeds never use a rank in the middle of the scale, which must not change the distances."""
    rng = np.random.default_rng(seed)
    scale = np.array([0, 1, 1, 4, 4] if seed % 3 == 0 else range(5), float)
    truth = rng.integers(5, size=rng.integers(15, 200))
    ratings = scale[
        (truth + rng.normal(0, rng.uniform(0.3, 3), (rng.integers(2, 7), len(truth)))).round().clip(0, 4).astype(int)
    ]
    return np.where(rng.random(ratings.shape) < rng.uniform(0, 0.4), nan, ratings)


@pytest.mark.parametrize("seed", range(30))
def test_alpha_and_kappa_match_outside_libraries(seed):
    ratings = noisy_ratings(seed)
    assert ordinal_alpha(ratings) == pytest.approx(
        krippendorff.alpha(ratings, level_of_measurement="ordinal"), abs=1e-9
    )
    both = ratings[:2, ~np.isnan(ratings[:2]).any(axis=0)].astype(int)
    for weights in ("quadratic", "linear"):
        expected = cohen_kappa_score(*both, labels=range(5), weights=weights)
        assert weighted_kappa(*ratings[:2], weights=weights) == pytest.approx(expected, abs=1e-9)


@pytest.mark.parametrize("ratings", [[[2, 2], [2, 2]], [[1, nan], [nan, 4]], [[], []]])
def test_agreement_is_undefined_without_variation_or_overlap(ratings):
    assert isnan(ordinal_alpha(np.array(ratings, float)))
    assert isnan(weighted_kappa(*np.array(ratings, float)))


def test_a_task_reports_the_agreement_of_its_finished_answers(start_task, researcher):
    task, *desks = start_task(3)
    table = np.random.default_rng(1).integers(5, size=(3, 5, 3)).astype(float)
    table[2, 3:] = nan
    for desk, answers in zip(desks, table, strict=True):
        for seconds, answer in enumerate(answers[~np.isnan(answers[:, 0])], 1):
            desk.answer(ranks(*map(int, answer)), seconds=seconds**2)
    desks[2].answer({"dog": 1}, state="skipped", flag="Too dark", seconds=2)
    desks[2].answer({"dog": 4}, state="open")
    settle(researcher, task.entries.earliest("pk").pk, ranks())

    report, table = researcher.get(f"/api/tasks/{task.pk}/agreement").json(), table.reshape(3, 15)
    assert report["alpha"] == pytest.approx(krippendorff.alpha(table, level_of_measurement="ordinal"))
    assert [(pair["one"][-1], pair["other"][-1], pair["units"]) for pair in report["pairs"]] == [
        ("1", "2", 15),
        ("1", "3", 9),
        ("2", "3", 9),
    ]
    expected = cohen_kappa_score(*table[1:, :9].astype(int), labels=range(5), weights="quadratic")
    assert report["pairs"][2]["kappa"] == pytest.approx(expected)
    effort = {"annotator": "annotator-3", "done": 3, "skipped": 1, "flagged": 1, "seconds": 16, "median_seconds": 4}
    assert report["annotators"][2] == effort
    assert f"{report['alpha']:.3f}".replace("-", "−") in researcher.get(task.get_absolute_url()).text
    tables = {
        name: csv_rows(downloaded(researcher.get(f"/tasks/{task.pk}/export/{name}.csv")))
        for name in ("answers", "pairs", "annotators")
    }
    assert {name: len(rows) for name, rows in tables.items()} == {"answers": 39, "pairs": 3, "annotators": 3}


def test_the_page_shows_the_agreement_of_the_latest_answers(start_task, researcher):
    task, one, other = start_task(2)

    def shown():
        return re.search(r'id="alpha">(.*?)<', researcher.get(task.get_absolute_url()).text)[1]

    one.answer(ranks(4, 2, 1))
    other.answer(ranks(4, 2, 1), state="open")
    assert shown() == "–"
    other.answer(ranks(4, 2, 1))
    assert shown() == "1.000"
