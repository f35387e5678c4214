import json

import numpy as np
import pandas as pd
import pytest

from foveal import metrics
from foveal.annotations.ranks.models import GroundTruth
from foveal.datasets.files import read_pixels
from foveal.datasets.objects import Shape, change_objects
from foveal.evaluation.files import read_artefact
from foveal.evaluation.forms import launch_arguments
from foveal.evaluation.kinds import find_kind
from foveal.evaluation.kinds.reconstruct.regions import frozen_region
from foveal.evaluation.kinds.reconstruct.tables import SHEETS
from foveal.evaluation.launching import run_and_wait
from foveal.evaluation.models import Result
from foveal.platform.errors import FovealError
from foveal.vision import codec
from foveal.vision.masks import encode_mask
from foveal.vision.models import role
from tests.samples import cots_files, csv_rows, downloaded, write_files


def results(run):
    return Result.objects.filter(configuration__run=run).select_related("configuration", "image__dataset")


def test_scores_are_those_of_the_stored_bytes_and_rivals_get_no_more_bytes(reconstruct):
    run = reconstruct(["fps+edge", "dpp-prob+mix", "layered", "webp"], budget=0.5, limit=2)
    assert len(results(run)) == 8
    yardsticks = {each.image_id: each.values["bytes"] for each in results(run).filter(configuration__method="fps+edge")}
    for result in results(run):
        content, method = read_artefact(run, result.detail["bitstream"]), result.configuration.method
        assert result.values["bytes"] == len(content) == pytest.approx(result.values["bpp"] * 320 * 180 / 8)
        assert "+" in method or len(content) <= yardsticks[result.image_id]
        assert ("mcd" in result.values) == ("+" in method)
        if method != "webp":
            copy = codec.decode(content, method="navier-stokes")
            assert result.values["psnr"] == metrics.psnr(read_pixels(result.image), copy)


def test_only_random_selectors_repeat_over_seeds_and_avif_is_always_there(reconstruct):
    run = reconstruct(["fps+edge", "sgc+edge"], seed=[1, 2], limit=1)
    labels = ["fps+edge", "sgc+edge (seed=1)", "sgc+edge (seed=2)", "avif"]
    assert [each.label for each in run.configurations.all()] == labels
    alone = reconstruct(["sgc+edge", "jpeg"], seed=2, limit=1)
    one, two, again = (
        each.detail for each in results(run).union(results(alone)).order_by("pk") if "sgc" in each.configuration.label
    )
    assert one["centres"] != two["centres"]
    assert two == again


@pytest.fixture
def two_objects(dataset):
    """One image also has a small `Traffic Light`."""
    objects, light = dataset.object_sets.get(), np.zeros((180, 320), bool)
    light[5:15, 5:15] = True
    square = objects.current().first()
    [added] = change_objects(object_set=objects, add={square.image_id: [Shape("Traffic Light", encode_mask(light))]})
    return square, objects.members.get(pk=added)


def areas(run):
    return {entry.image_id: frozen_region(entry).sum() for entry in run.entries.all()}


def test_the_region_is_the_largest_object_or_a_label(reconstruct, two_objects):
    square, light = two_objects
    largest = areas(reconstruct(["jpeg"]))
    assert (len(largest), largest[square.image_id]) == (3, square.area)
    assert areas(reconstruct(["jpeg"], roi="label:Traffic Light")) == {light.image_id: 100}


def test_the_region_can_be_the_top_of_a_ground_truth(reconstruct, dataset, two_objects):
    square, light = two_objects
    answers = {
        "order": ([light.pk, square.pk], 100),
        "ranks": ({"traffic_light": 4, square.label: 3}, 100),
        "tie": ({"traffic_light": 3, square.label: 3}, 100 + square.area),
        "background": ({"traffic_light": 1}, 0),
    }
    for name, (answer, area) in answers.items():
        kind = "order" if name == "order" else "categories"
        truth = GroundTruth.objects.create(dataset=dataset, name=name, kind=kind, simulated=True)
        truth.entries.create(image=light.image, answer=answer)
        run = reconstruct(["jpeg"], roi=f"truth:{name}")
        assert (areas(run), run.simulated) == ({light.image_id: area}, True)
        assert ("roi_psnr" in results(run).get().values) == bool(area)


def test_the_region_can_be_the_top_of_a_ranking_run(reconstruct, dataset, two_objects):
    ranking = run_and_wait(launch_arguments(kind=find_kind("roi-rank"), dataset=dataset, methods=["area"]), quiet=True)
    square, _ = two_objects
    assert areas(reconstruct(["jpeg"], roi=f"run:{ranking.pk}:area"))[square.image_id] == square.area


def test_regions_that_simulated_clicks_chose_make_the_run_simulated(reconstruct, dataset, two_objects, import_files):
    import_files({"clicks.csv": f"image,x,y,simulated\n{two_objects[0].image.path},5,5,true"})
    arguments = launch_arguments(kind=find_kind("roi-rank"), dataset=dataset, methods=["area", "clicks"])
    ranking = run_and_wait(arguments, quiet=True)
    runs = [reconstruct(["jpeg"], roi=f"run:{ranking.pk}:{method}") for method in ("area", "clicks")]
    assert [run.simulated for run in runs] == [False, True]


def test_without_the_models_extra_the_rest_runs_and_pages_say_what_is_missing(
    reconstruct, dataset, researcher, monkeypatch
):
    monkeypatch.setattr(role, "find_spec", lambda package: None)
    with pytest.raises(FovealError, match=r"`models` extra\. Or set the decoder to telea"):
        reconstruct(decoder="diffusion")
    with pytest.raises(FovealError, match="No worker can load the perceptual model"):
        reconstruct(scores="required")
    assert '<option value="telea" selected>' in researcher.get(f"/datasets/{dataset.pk}/runs/new/reconstruct/").text
    outlook = researcher.post(
        f"/datasets/{dataset.pk}/reconstruct-outlook/", {"methods": ["layered"], "budget": "0.1,0.2"}
    )
    assert "3 images × 4 configurations" in outlook.text
    assert outlook.text.count("missing</span>") == 4
    run = reconstruct(scores="available", limit=1)
    figures = run.summary["estimates"]["fps+edge"]
    assert (figures["pf"]["value"], figures["pf"]["undefined"], figures["psnr"]["images"]) == (None, 1, 1)
    text = researcher.get(run.get_absolute_url()).text
    assert "PF was not measured" in text
    assert "Install Foveal&#x27;s `models` extra" in text


def test_the_studys_tables_follow_from_the_exported_results(reconstruct, researcher, member):
    methods = ["fps+edge", "fps+saliency", "sgc+edge", "jpeg"]
    run = reconstruct(methods, seed=[42, 43], budget=[0.6, 0.3])

    def sheet(name, query="by=ssim&budget=0.3&rate=8&delay=500&one=jpeg&other=fps%2Bedge"):
        rows = json.loads(downloaded(researcher.get(f"/runs/{run.pk}/study/{name}.json?{query}")))
        return pd.DataFrame(rows).set_index(next(iter(rows[0])))

    rows = pd.DataFrame(json.loads(downloaded(researcher.get(f"/runs/{run.pk}/export/results.json"))))
    rows = rows[rows.set_budget == 0.3].assign(method=lambda rows: rows.method.str.split().str[0])
    scores = rows[rows.set_seed != 43].pivot(index="image", columns="method", values="ssim")
    expected = {
        ("distribution", "sd"): scores.std(),
        ("distribution", "q1"): scores.quantile(0.25),
        ("strata", "roi_from_0.0"): scores.mean(),
        ("ranks", "rank"): scores[methods[:3]].rank(axis=1, ascending=False).mean(),
        ("selector_ranks", "rank"): scores[methods[:2]].rank(axis=1, ascending=False).mean(),
        ("seeds", "sd"): rows[rows.method == "sgc+edge"]
        .groupby(["method", "image"])
        .ssim.std()
        .groupby("method")
        .mean(),
        ("transfer", "link_seconds"): 0.5 + rows[rows.set_seed != 43].groupby("method").bytes.mean() / 1000,
    }
    for (name, column), values in expected.items():
        assert sheet(name)[column].to_dict() == pytest.approx(values.to_dict())
    paired = sheet("pair").loc["SSIM"]
    assert paired.difference == pytest.approx((scores.jpeg - scores["fps+edge"]).mean())
    assert paired.verdict == "no clear difference"  # Three images cannot give p < 0.05.
    best, second = scores[methods[:3]].rank(axis=1, ascending=False).mean().sort_values(kind="stable").index[:2]
    opening = sheet("pair", "by=ssim&budget=0.3").loc["SSIM"]
    assert opening.difference == pytest.approx((scores[best] - scores[second]).mean())
    assert all(len(sheet(name, "by=nonsense&rate=0&budget=nan")) for name in SHEETS)
    assert len(csv_rows(downloaded(researcher.get(f"/runs/{run.pk}/export/rates.csv")))) == 8
    assert len(csv_rows(downloaded(researcher.get(f"/runs/{run.pk}/export/standings.csv")))) == 3

    result, stranger = results(run).first(), member(None)
    paths = [
        "study/ranks.csv",
        f"sent/{result.pk}.jpg",
        f"reconstructions/{result.pk}.jpg",
        f"images/{result.image_id}/region.png",
    ]
    for path in paths:
        assert [client.get(f"/runs/{run.pk}/{path}").status_code for client in (researcher, stranger)] == [200, 404]


def test_the_command_line_runs_it_in_both_deployments(deployment, tmp_path):
    deployment.run("import", write_files(tmp_path / "files", cots_files(size=(160, 90))), "--name", "sample")
    options = "--methods fps+edge,layered --set decoder=telea --set scores=none --set speed=10 --json"
    report = json.loads(deployment.run("run", "reconstruct", "--dataset", "sample", *options.split()).stdout)
    assert (report["images"], report["failed"], list(report["methods"])) == (3, 0, ["fps+edge", "layered", "avif"])
    assert report["methods"]["layered"]["bytes"] <= report["methods"]["fps+edge"]["bytes"]
    assert list(report["missing"]) == ["pf", "sf"]
