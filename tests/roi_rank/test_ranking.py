from itertools import combinations_with_replacement

import numpy as np
import pytest
from scipy.ndimage import center_of_mass

from foveal.annotations.clicks.models import Click
from foveal.evaluation.kinds.roi_rank import recent
from foveal.evaluation.kinds.roi_rank.fitting import Pairs, cross_validated
from foveal.evaluation.kinds.roi_rank.regions import finished_rankings, top_ranked_masks
from foveal.evaluation.launching import delete_run
from foveal.evaluation.models import Run
from foveal.platform.errors import FovealError
from foveal.platform.storage import delete_folder, files_under
from foveal.vision import roi_ranks
from foveal.vision.masks import decode_mask
from tests.roi_rank.scenes import BOXES, PREDICTED, TRUTH, box_mask, details, figure, freeze, outside_scores, ranks_of

AREAS = {
    "photo0": {"bench": 1500, "person": 3200, "traffic_light": 200},
    "photo1": {"dog": 1800, "sofa": 1500},
    "photo2": {"cup": 100, "spoon": 80, "table": 8000},
    "photo3": {"kite": 36},
    "photo4": {},
    "photo5": {"cup": 256, "person": 6000},
}


def by_the_rule(scores, thresholds):
    ranks = {label: 1 + sum(each <= score for each in thresholds) for label, score in scores.items()}
    return ranks | {max(scores, key=scores.get): 4} if scores else {}


def test_area_uses_the_percentiles_of_the_run(truth, rank):
    thresholds = np.percentile([area for areas in AREAS.values() for area in areas.values()], [15, 55, 97])
    expected = {path: by_the_rule(areas, thresholds) for path, areas in AREAS.items()}
    run = rank("area")
    assert ranks_of(run, "area") == expected
    pairs = [(TRUTH[path][label], rank) for path in TRUTH for label, rank in expected[path].items()]
    assert figure(run.summary, "area", "macro_f1") == pytest.approx(outside_scores(pairs)[1][2])


def test_percentiles_can_be_each_images_own(rank):
    assert ranks_of(rank("area", thresholds="image"), "area") == {
        path: by_the_rule(areas, np.percentile(list(areas.values()) or [0], [15, 55, 97]))
        for path, areas in AREAS.items()
    }


def test_a_score_at_a_threshold_reaches_its_rank(rank):
    run = rank("area", area_thresholds=f"{100 / 19200}, {1500 / 19200}, 0.9")
    assert ranks_of(run, "area") == {path: by_the_rule(areas, (100, 1500, 1e9)) for path, areas in AREAS.items()}


def test_unmerged_instances_give_their_label_their_highest_rank(rank):
    detail = details(rank("area", merge_labels=False, area_thresholds="0.01 0.04 0.9"), "area")["photo1"]
    assert (detail["candidate_ranks"], detail["ranks"]) == ([3, 3, 4], {"dog": 3, "sofa": 4})


def test_nearness_to_the_centre_follows_the_centroid():
    mask = box_mask((10, 10, 30, 30)) | box_mask((100, 80, 50, 10))
    offset = np.array(center_of_mass(mask)) + 0.5 - (60, 80)
    assert roi_ranks.centre_nearness(mask) == pytest.approx(1 - np.linalg.norm(offset) / 100)


def test_an_isolated_view_is_the_box_on_grey():
    view = roi_ranks.isolated_view(np.full((120, 160, 3), 7, np.uint8), box_mask((5, 5, 2, 2)) | box_mask((9, 6, 1, 1)))
    assert view[..., 0].tolist() == [[7, 7, 128, 128, 128], [7, 7, 128, 128, 7]]


def test_heat_is_the_mean_of_the_top_tenth():
    heat = np.arange(20, dtype=np.uint8)[None]
    assert roi_ranks.heat_score(heat, heat >= 0) == pytest.approx((18.5 / 255, 9.5 / 255, 0.95))


def test_clicks_rank_by_share_and_an_unclicked_object_is_background(scenes, rank):
    source, images = (
        scenes.click_sources.create(name="made up", simulated=True),
        {each.path: each for each in scenes.images.all()},
    )
    spots = [("photo0", 70, 30)] * 3 + [("photo0", 120, 90), ("photo5", 159.9, 119.9)]
    Click.objects.bulk_create(Click(source=source, image=images[path], x=x, y=y) for path, x, y in spots)
    run = rank("clicks")
    found = details(run, "clicks")
    assert found["photo0"]["scores"] == [0.25, 0.75, 0]
    assert found["photo0"]["ranks"] == {"bench": 3, "person": 4, "traffic_light": 1}
    assert found["photo5"]["ranks"] == {"cup": 1, "person": 1}
    assert found["photo1"] == {"note": "No clicks"}
    assert run.simulated


def test_fitted_thresholds_are_the_best_on_the_other_folds():
    rng = np.random.default_rng(0)
    true = rng.integers(1, 5, 40)
    pairs, grid = Pairs(np.arange(40) // 4, true + rng.normal(0, 0.7, 40), true), np.arange(1.0, 5)
    groups = np.arange(10) // 2

    def f1(thresholds, chosen):
        predicted = 1 + np.searchsorted(thresholds, pairs.scores[chosen], "right")
        return outside_scores(list(zip(true[chosen], predicted, strict=True)))[1][2]

    for image, thresholds in list(enumerate(cross_validated(pairs, grid, groups, 0)))[::3]:
        others = groups[pairs.images] != groups[image]
        assert f1(thresholds, others) == pytest.approx(
            max(f1(each, others) for each in combinations_with_replacement(grid, 3))
        )


def test_an_images_own_truth_does_not_move_its_fitted_thresholds(scenes, truth, rank):
    freeze(scenes, "other", TRUTH | {"photo0": {"person": 1, "traffic_light": 4, "bench": 4}})
    one, other = (details(rank("area", thresholds="fitted", ground_truth=name), "area") for name in ("agreed", "other"))
    assert one["photo0"]["thresholds"] == other["photo0"]["thresholds"]
    assert one["photo5"]["thresholds"] != other["photo5"]["thresholds"]


@pytest.mark.parametrize(
    ("methods", "parameters", "cause"),
    [
        (["area"], {"thresholds": "fitted"}, "needs ground truth"),
        (["area"], {"area_thresholds": "0,1, 0,2, 0,3"}, "three rising numbers"),
        (["area"], {"area_thresholds": "0 1 nan"}, "three rising numbers"),
        (["uploaded"], {}, "needs a file"),
        (["annotators"], {}, "nothing to rank"),
    ],
)
def test_a_run_that_cannot_work_is_refused_at_launch(rank, methods, parameters, cause):
    with pytest.raises(FovealError, match=cause):
        rank(*methods, **parameters)


def test_a_kept_trial_is_a_new_run_and_the_old_one_stays(researcher, scenes, truth, rank, work):
    run = rank("area", predictions=PREDICTED)
    before, settings = details(run, "area"), {"area_thresholds": [0.001, 0.002, 0.003], "ground_truth": "second"}
    freeze(scenes, "second", {"photo0": {"person": 4, "bench": 4}})
    answer = researcher.post(f"/api/runs/{run.pk}/rerank", settings, content_type="application/json")
    work()
    kept = Run.objects.get(pk=answer.json()["id"])
    assert ranks_of(kept, "area")["photo0"] == {"bench": 4, "person": 4, "traffic_light": 4}
    assert ranks_of(kept, "mine") == ranks_of(run, "mine")
    assert (kept.pinned["ranks"]["name"], figure(kept.summary, "area", "micro_f1")) == ("second", 1)
    assert (details(run, "area"), Run.objects.get(pk=run.pk).summary) == (before, run.summary)


def test_a_kept_trial_scores_again_if_its_source_is_deleted_first(researcher, truth, rank, work):
    run, settings = rank("area"), {"thresholds": "image"}
    tried = researcher.get(f"/api/runs/{run.pk}/agreement", settings).json()
    answer = researcher.post(f"/api/runs/{run.pk}/rerank", settings, content_type="application/json")
    delete_run(run)
    work()
    assert Run.objects.get(pk=answer.json()["id"]).summary["estimates"] == tried["estimates"]


def test_a_trial_is_the_same_without_the_runs_stored_arrays(researcher, truth, rank):
    run = rank("area", "centre", "annotators", predictions=PREDICTED)
    address = f"/api/runs/{run.pk}/agreement?area_thresholds=0,0.01,0.1&weights=1,1,1,9"
    with_them = researcher.get(address).json()
    assert list(files_under(f"{run.folder}/sheet"))
    delete_folder(f"{run.folder}/sheet")
    assert researcher.get(address).json() == with_them


def test_a_misspelled_setting_is_refused_by_the_api(researcher, rank):
    answer = researcher.post(
        f"/api/runs/{rank('area').pk}/rerank", {"treshold": "run"}, content_type="application/json"
    )
    assert (answer.status_code, "treshold" in answer.text) == (400, True)


def test_the_curves_pass_through_the_runs_own_figure(researcher, truth, rank):
    run = rank("centre")
    (chart,) = researcher.get(run.get_absolute_url()).context["sweeps"]
    for trace in chart.traces:
        present = trace["y"][trace["marker"]["size"].index(12)]
        assert present == pytest.approx(figure(run.summary, "centre", "macro_f1"))
        for link, value in list(zip(trace["customdata"], trace["y"], strict=True))[::4]:
            tried = researcher.get(f"/api/runs/{run.pk}/agreement{link.partition('#')[0]}").json()
            assert figure(tried, "centre", "macro_f1") == pytest.approx(value)


def test_no_objects_a_single_candidate_and_no_ground_truth_are_all_explained(researcher, scenes, rank):
    run = rank("area", "annotators")
    pages = {image.path: researcher.get(f"/runs/{run.pk}/images/{image.pk}/").text for image in scenes.images.all()}
    assert "has nothing in this image" in pages["photo4"]
    assert "A single candidate is the best of its image" in pages["photo3"]
    dashboard = researcher.get(run.get_absolute_url()).text
    assert "There is no ground truth" in dashboard
    assert "No objects: 1" in dashboard


def test_other_runs_can_take_the_top_ranked_masks(scenes, rank):
    rank("centre", "annotators")
    paths = dict(scenes.images.values_list("pk", "path"))
    masks = {paths[pk]: mask for pk, mask in top_ranked_masks(finished_rankings(scenes).get(), list(paths)).items()}
    assert set(masks) == set(BOXES) - {"photo4"}
    assert (decode_mask(masks["photo2"], (120, 160)) == box_mask(BOXES["photo2"][0][1])).all()


def test_a_trial_gives_the_same_whichever_came_before(scenes, truth, rank, researcher):
    freeze(scenes, "other", TRUTH | {"photo0": {"person": 1, "traffic_light": 4, "bench": 4}})
    run = rank("area", "centre", ground_truth="agreed")
    queries = ["weights=9,1,1,1", "f_beta=2", "area_thresholds=0,0,0", "ground_truth=other", "thresholds=fitted"]
    queries += ["thresholds=fitted&ground_truth=other", "area_thresholds=0,0,0&f_beta=2"]

    def answer(query):
        return researcher.get(f"/api/runs/{run.pk}/agreement?{query}").text

    alone = [recent._shared.cache_clear() or answer(query) for query in queries]
    assert len(set(alone)) == len(queries)
    assert list(map(answer, 2 * queries)) == 2 * alone
