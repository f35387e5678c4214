from dataclasses import replace

import numpy as np
import pytest

from foveal.annotations.clicks.models import Click
from foveal.evaluation.boards import boards_of
from foveal.evaluation.kinds import find_kind
from foveal.evaluation.maps.sources import MAPS
from foveal.evaluation.models import Run
from foveal.evaluation.sweeps import sweep_charts
from foveal.platform.errors import FovealError
from tests.benchmarking.boxes import SHAPE, box_dataset, maps_zip, values
from tests.samples import csv_rows, downloaded


@pytest.fixture
def boxes(import_files):
    return box_dataset(import_files)


@pytest.mark.parametrize(("kind", "preset", "count"), [("object-rank", "threshold", 36), ("saliency", "grid-size", 24)])
def test_a_sweep_computes_each_map_once(boxes, launch, monkeypatch, kind, preset, count):
    calls, itti = [], MAPS["itti"]
    monkeypatch.setitem(MAPS, "itti", replace(itti, function=lambda sight: calls.append(1) or itti.function(sight)))
    assert launch(kind, boxes, preset=preset).configurations.count() == count
    assert len(calls) == 6


def test_each_value_of_a_sweep_scores_as_it_does_alone_and_is_drawn(boxes, launch):
    run = launch("saliency", boxes, ["sara", "centre"], centre_weight=[50, 0], map="itti, spectral-residual")
    alone = launch("saliency", boxes, ["sara"], centre_weight=50)
    assert values(run, "sara (map=itti, centre_weight=50.0)") == values(alone, "sara")
    kind = find_kind("saliency")
    (chart,) = sweep_charts(run, kind, kind.metrics["spearman"])
    assert [trace["name"] for trace in chart.traces] == ["sara (map=itti)", "sara (map=spectral-residual)", "centre"]
    assert chart.traces[0]["x"] == [0, 50]
    assert chart.traces[0]["y"][0] > chart.traces[0]["y"][1] == values(alone, "sara")["spearman"]


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"grid": "4,x"}, "grid: Enter a whole number"),
        ({"grid": [4, 99]}, "less than or equal to 32"),
        ({"map": ["itti", "nope"]}, "nope is not one of the choices"),
        ({"grid": list(range(2, 33)), "seed": list(range(7))}, "217 configurations, and a run can have 200"),
        ({"preset": "nope"}, "Presets: grid-size, centre-bias"),
        ({"predictions": "/etc/hostname"}, "predictions takes a file"),
    ],
)
def test_a_bad_sweep_is_refused(boxes, launch, parameters, message):
    with pytest.raises(FovealError, match=message):
        launch("saliency", boxes, ["sara"], **parameters)


def test_a_preset_fills_in_the_launch_form(boxes, researcher):
    page = researcher.get(f"/datasets/{boxes.pk}/runs/new/saliency/?preset=centre-bias").text
    assert 'name="centre_weight" value="0, 1"' in page
    researcher.post(
        f"/datasets/{boxes.pk}/runs/new/saliency/", {"methods": "sara", "centre_weight": "0, 1", "map": "itti"}
    )
    assert [each.parameters["centre_weight"] for each in Run.objects.get().configurations.all()] == [0, 1]


def test_runs_share_a_board_only_on_the_same_images_truth_and_grid(boxes, launch):
    launch("saliency", boxes, ["itti", "centre", "human"])
    newest = launch("saliency", boxes, ["sara", "centre"], centre_weight=0)
    (board,) = boards_of(boxes)
    assert set(board.configurations) == {"sara (centre_weight=0.0)", "itti", "centre", "human"}
    assert board.configurations["centre"].run == newest
    assert board.estimates["centre"] == newest.summary["estimates"]["centre"]
    launch("saliency", boxes, ["itti"], limit=5)
    launch("saliency", boxes, ["itti"], grid=8)
    Click.objects.filter(pk=Click.objects.first().pk).update(x=1)
    launch("saliency", boxes, ["itti"])
    assert [len(board.configurations) for board in boards_of(boxes)] == [1, 1, 1, 4]


def test_the_board_tests_each_row_against_the_best_and_downloads(boxes, launch, researcher, member, redness):
    launch("saliency", boxes, [redness])
    noise = maps_zip({seed: np.random.default_rng(seed).integers(256, size=SHAPE, dtype=np.uint8) for seed in range(6)})
    launch("saliency", boxes, ["uploaded"], upload=noise, method_name=r"=50%_<b>\x")
    url = f"/datasets/{boxes.pk}/leaderboard"
    rows = {row["method"]: row for row in csv_rows(downloaded(researcher.get(f"{url}.csv"))) if row["metric"] == "nss"}
    mine = rows[r"'=50%_<b>\x"]
    assert (mine["best"], rows[redness]["p"], rows["human"]["p"]) == (redness, "", "")
    assert (float(mine["p"]), float(mine["p_holm"])) == (2 / 2**6, 3 * 2 / 2**6)
    latex = downloaded(researcher.get(f"{url}.tex?by=Maps against clicks:kl")).decode()
    assert r"=50\%\_\textless{}b\textgreater{}\textbackslash{}x & " in latex
    assert r"Method & KL $\downarrow$ & NSS" in latex
    assert "simulated" in latex
    assert r"=50%_&lt;b&gt;\x" in researcher.get(f"{url}/").text
    assert member(None).get(f"{url}/").status_code == member(None).get(f"{url}.csv").status_code == 404


def test_a_dataset_with_masks_and_no_clicks_is_scored_against_its_masks(import_files, launch, researcher):
    run = launch("saliency", box_dataset(import_files, clicks=False))
    assert values(run, "itti")["max_f"] > values(run, "random")["max_f"]
    assert values(run, "itti")["spearman"] is None
    assert "Precision and recall" in researcher.get(run.get_absolute_url()).text
    assert "Max F" in researcher.get(f"/datasets/{run.dataset_id}/leaderboard/").text
    assert researcher.get(f"/runs/{run.pk}/images/{run.entries.first().image_id}/").status_code == 200


def test_a_declared_map_is_a_method_an_input_to_sara_and_a_way_to_order_objects(boxes, launch, redness):
    run = launch("saliency", boxes, ["redness", "sara"], map="redness")
    assert values(run, "redness")["nss"] > 1.5
    assert values(run, "sara")["spearman"] is not None
    assert values(launch("object-rank", boxes, ["map-max"], map="redness"), "map-max")["sor"] == pytest.approx(1)
