import json
import re

import pytest
from django.core.files.uploadedfile import SimpleUploadedFile
from django.urls import reverse

from foveal.evaluation.models import Run
from tests.roi_rank.scenes import PAIRS, PREDICTED, TRUTH, figure, freeze, outside_scores
from tests.samples import csv_rows, downloaded


def upload(client, dataset, ranks, name="mine.json"):
    file = SimpleUploadedFile(name, json.dumps(ranks).encode())
    return client.post(reverse("predictions", args=[dataset.pk]), {"predictions": file, "ground_truth": "agreed"})


@pytest.fixture
def run(researcher, scenes, truth, work):
    assert upload(researcher, scenes, PREDICTED).status_code == 302
    work()
    return Run.objects.get()


def test_an_upload_is_scored_beside_the_baselines_and_the_ceiling(run):
    assert run.summary["estimates"].keys() == {"mine", "area", "centre", "annotators"}
    estimate = run.summary["estimates"]["mine"]["macro_f1"]
    assert estimate["value"] == pytest.approx(outside_scores(PAIRS)[1][2])
    assert estimate["low"] < estimate["value"] <= estimate["high"]
    assert [figure(run.summary, "mine", key) for key in ("pairs", "left_out")] == [7, 4]
    assert (run.summary["images"], run.pinned["unknown_images"]) == (len(TRUTH), 1)


def test_the_ceiling_scores_each_annotator_against_the_other(run):
    one_way = [(4, 4), (1, 2), (2, 2), (4, 3), (1, 1)]
    both_ways = one_way + [pair[::-1] for pair in one_way]
    estimate = run.summary["estimates"]["annotators"]["macro_f1"]
    assert estimate["value"] == pytest.approx(outside_scores(both_ways)[1][2])
    assert (estimate["images"], estimate["undefined"]) == (2, 3)


def test_other_weights_and_beta_change_the_page_the_api_and_the_download_but_not_the_run(researcher, run):
    query, expected = {"weights": "5, 1, 0, 2", "f_beta": "2"}, outside_scores(PAIRS, (5, 1, 0, 2), 2)[1][2]
    assert f">{expected:.3f}</a>" in researcher.get(run.get_absolute_url(), query).text
    answer = researcher.get(f"/api/runs/{run.pk}/agreement", query).json()
    assert figure(answer, "mine", "macro_f1") == pytest.approx(expected)
    assert answer["transitions"]["mine"] == [[0, 1, 0, 1], [0, 2, 0, 0], [0, 0, 0, 0], [0, 0, 1, 2]]
    row = csv_rows(downloaded(researcher.get(f"/runs/{run.pk}/trial/summary.csv", query)))[0]
    assert (float(row["value"]), row["weights"]) == (pytest.approx(expected), "5 1 0 2")
    assert Run.objects.get().summary == run.summary


def test_proportional_weights_give_the_stored_figures_and_intervals(researcher, run):
    answer = researcher.get(f"/api/runs/{run.pk}/agreement", {"weights": "2,4,6,8"}).json()
    for label, estimates in run.summary["estimates"].items():
        for key, estimate in estimates.items():
            assert answer["estimates"][label][key] == pytest.approx(estimate)


@pytest.mark.parametrize(
    ("true", "predicted", "images"),
    [(2, 2, {"photo0", "photo1"}), (1, 4, {"photo2"}), (3, 0, {"photo2", "photo3"}), (3, 3, set())],
)
def test_a_cell_lists_its_images(researcher, run, true, predicted, images):
    page = researcher.get(run.get_absolute_url(), {"method": "mine", "true": true, "predicted": predicted})
    assert set(re.findall(r'title="(photo\d)"', page.text)) == images


def test_another_ground_truth_can_be_chosen_afterwards(researcher, scenes, run):
    freeze(scenes, "second", {"photo1": {"dog": 3, "sofa": 2}})
    answer = researcher.get(f"/api/runs/{run.pk}/agreement", {"ground_truth": "second"}).json()
    assert [figure(answer, "mine", key) for key in ("micro_f1", "pairs")] == [1, 2]


def test_deleting_the_ground_truth_leaves_the_run_whole(researcher, truth, run):
    truth.delete()
    answer = researcher.get(f"/api/runs/{run.pk}/agreement", {"f_beta": 2}).json()
    assert figure(answer, "mine", "macro_f1") == pytest.approx(outside_scores(PAIRS, beta=2)[1][2])


@pytest.mark.parametrize(
    "query",
    [{"weights": "1,2"}, {"weights": "a,b,c,d"}, {"f_beta": "-1"}, {"area_thresholds": "3,2,1"}, {"ground_truth": "x"}],
)
def test_bad_settings_are_explained_beside_the_stored_result(researcher, run, query):
    page = researcher.get(run.get_absolute_url(), query)
    assert page.context["form"].errors
    assert page.context["run"].summary == run.summary
    assert researcher.get(f"/api/runs/{run.pk}/agreement", query).status_code == 400


def test_a_bad_file_is_explained_on_the_form_and_starts_nothing(researcher, scenes, truth):
    assert "must be a whole number from 0 to 4" in upload(researcher, scenes, {"photo0": {"person": 9}}).text
    assert "names none of the images" in upload(researcher, scenes, {"other": {"person": 4}}).text
    assert not Run.objects.exists()


def test_a_file_named_like_a_method_keeps_apart_from_it(researcher, scenes, truth):
    upload(researcher, scenes, PREDICTED, "area.json")
    assert [each.label for each in Run.objects.get().configurations.all()][:2] == ["area (uploaded)", "area"]


def test_strangers_reach_nothing(member, scenes, run):
    image, stranger = scenes.images.get(path="photo0"), member(None)
    paths = [
        f"/datasets/{scenes.pk}/predictions/",
        f"/api/runs/{run.pk}/agreement",
        f"/runs/{run.pk}/trial/candidates.csv",
        f"/runs/{run.pk}/images/{image.pk}/ranks.png?ranks=123",
        f"/runs/{run.pk}/images/{image.pk}/candidates/0.png",
    ]
    assert [member("researcher").get(path).status_code for path in paths] == [200] * len(paths)
    assert [stranger.get(path).status_code for path in paths] == [404] * len(paths)
    assert [stranger.post(path).status_code for path in (f"/runs/{run.pk}/rerank/", f"/api/runs/{run.pk}/rerank")] == [
        404,
        404,
    ]
