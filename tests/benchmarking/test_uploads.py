import json

import cv2
import numpy as np
import pytest
from django.core.files.uploadedfile import SimpleUploadedFile

from benchmarks._peers import py_sod_metrics
from foveal import vision
from foveal.evaluation.kinds import find_kind
from foveal.evaluation.models import Run
from foveal.evaluation.summaries import report
from foveal.platform.errors import FovealError
from foveal.platform.storage import files_under
from foveal.vision.masks import encode_mask
from foveal.vision.ordering import paint_ranks
from tests.benchmarking.boxes import SHAPE, box_dataset, box_masks, box_points, maps_zip, values
from tests.samples import cots_files, encoded, write_files, zipped


@pytest.fixture
def boxes(import_files):
    return box_dataset(import_files)


def ideal(seed):
    field = vision.density(box_points(seed), SHAPE)
    return np.rint(255 * field / field.max()).astype(np.uint8)


def coco_results(seeds, scores=(0.9, 0.5, 0.2)):
    results = [
        {"image_id": seed, "score": score, "segmentation": {"size": SHAPE, "counts": encode_mask(mask)}}
        for seed in seeds
        for mask, score in zip(box_masks(seed), scores, strict=True)
    ]
    return "found.json", json.dumps(results[::-1]).encode()


def test_uploaded_maps_are_scored_beside_the_baselines_and_pool_as_in_py_sod_metrics(boxes, launch):
    maps = {seed: ideal(seed) // (seed + 1) + 9 for seed in range(6)}
    run = launch("saliency", boxes, ["itti"], upload=maps_zip(maps))
    assert run.summary["estimates"].keys() == {"mine", "itti", "centre", "random", "human"}
    found = values(run, "mine")
    assert found["cc"] > 0.99
    expected = [py_sod_metrics(grey, box_masks(seed).any(axis=0)) for seed, grey in maps.items()]
    precision, _, f, e = np.mean([each["curves"] for each in expected], axis=0)
    assert (found["max_f"], found["max_e"]) == pytest.approx((f.max(), e.max()), abs=1e-4)
    assert found["weighted_f"] == pytest.approx(np.mean([each["weighted_f"] for each in expected]), abs=1e-4)
    assert run.summary["curves"]["mine"]["precision"] == pytest.approx(precision, abs=1e-4)


@pytest.mark.parametrize("kind", ["saliency", "object-rank"])
@pytest.mark.parametrize("instead", [None, b"not a picture"])
def test_leaving_out_the_worst_image_improves_no_metric(boxes, launch, researcher, kind, instead):
    good = ideal if kind == "saliency" else lambda seed: paint_ranks(box_masks(seed), SHAPE)
    bad = 255 - ideal(0) if kind == "saliency" else paint_ranks(box_masks(0)[::-1], SHAPE)
    others = {f"{seed}.png": encoded(good(seed)) for seed in range(1, 6)}
    whole = launch(kind, boxes, ["uploaded"], upload=("a.zip", zipped(others | {"0.png": encoded(bad)})))
    partial = launch(
        kind, boxes, ["uploaded"], upload=("a.zip", zipped(others | {"0.png" if instead else "x.png": instead or b""}))
    )
    for key, metric in find_kind(kind).metrics.items():
        before, after = (run.summary["estimates"]["a"][key] for run in (whole, partial))
        if metric.better:
            assert after["images"] == before["images"] == 6, key
            assert (after["value"] - before["value"]) * (1 if metric.better == "higher" else -1) <= 1e-9, key
    assert (report(whole)["missing"], report(partial)["missing"]) == (0, 1)
    page = researcher.get(partial.get_absolute_url()).text
    assert "no usable prediction for 1 of the 6 images" in page
    assert ("corrupt" if instead else "x.png") in page
    assert "1 missing" in researcher.get(f"/datasets/{boxes.pk}/leaderboard/").text
    assert "worst possible" in researcher.get(f"/runs/{partial.pk}/images/{boxes.images.get(path='0').pk}/").text


def test_a_blank_map_does_not_drop_its_image_from_a_correlation(boxes, launch):
    run = launch(
        "saliency", boxes, ["uploaded"], upload=maps_zip({seed: ideal(seed) * (seed > 0) for seed in range(6)})
    )
    assert run.summary["estimates"]["mine"]["spearman"]["images"] == 6


def test_maps_as_people_save_them_score_alike(boxes, launch):
    forms = {
        "png": lambda grey: encoded(grey),
        "PNG": lambda grey: encoded(np.dstack([grey] * 3)),
        "webp": lambda grey: encoded(np.dstack([np.full_like(grey, 255)] * 3 + [grey]), "WEBP", lossless=True),
        "tif": lambda grey: encoded(grey.astype(np.float32) / 255, "TIFF"),
        "tiff": lambda grey: encoded(grey.astype(np.uint16) * 257, "TIFF"),
        "jpg": lambda grey: encoded(cv2.resize(grey, (256, 256)), "JPEG", quality=95),
    }
    found = [
        values(
            launch("saliency", boxes, ["uploaded"], limit=1, upload=("a.zip", zipped({f"0.{end}": save(ideal(0))}))),
            "a",
        )
        for end, save in forms.items()
    ]
    assert [each["nss"] for each in found] == pytest.approx([found[0]["nss"]] * len(forms), rel=0.02)


def test_an_uploaded_map_feeds_sara_and_orders_objects(boxes, launch):
    upload = maps_zip({seed: ideal(seed) for seed in range(6)})
    run = launch("saliency", boxes, ["sara"], upload=upload, map="uploaded,random")
    assert values(run, "sara (map=uploaded)")["spearman"] > values(run, "sara (map=random)")["spearman"] + 0.3
    assert values(launch("object-rank", boxes, ["map-mean"], upload=upload, map="uploaded"), "map-mean")["ras"] == 1


def test_rank_maps_and_coco_results_are_scored_as_orders(boxes, launch):
    ranks = maps_zip({seed: paint_ranks(box_masks(seed), SHAPE).repeat(2, axis=0) for seed in range(6)})
    for upload in (ranks, coco_results(range(6))):
        found = values(launch("object-rank", boxes, ["uploaded"], upload=upload, method_name="Ours"), "Ours")
        assert [found[key] for key in ("sor", "sa_sor", "ras", "mae")] == pytest.approx([1, 1, 1, 0])
    inverted = values(launch("object-rank", boxes, upload=coco_results(range(6), (-3, -2, -1))), "found")
    assert (inverted["sor"], inverted["sa_sor"]) == pytest.approx((0, -1))
    assert values(launch("saliency", boxes, ["uploaded"], upload=coco_results(range(6))), "found")["max_f"] > 0.999


@pytest.mark.parametrize(
    ("kind", "upload", "message"),
    [
        ("saliency", None, "needs a file of predictions"),
        ("saliency", ("a.png", encoded(ideal(0))), "must be a ZIP of maps"),
        ("saliency", ("a.zip", b"text"), "not a ZIP"),
        ("saliency", maps_zip({"0_sal": ideal(0)}), "fits no image. It names “0_sal.png”"),
        ("saliency", ("a.zip", zipped({"a/0.png": b"", "b/0.png": b""})), "one method at a time"),
        ("saliency", maps_zip({0: cv2.applyColorMap(ideal(0), cv2.COLORMAP_JET)}), "in colour"),
        ("object-rank", maps_zip({0: ideal(0)}), "a rank map has one per object"),
        ("object-rank", ("a.json", b"{}"), "list of COCO results"),
        ("object-rank", ("a.json", b'[{"image_id": 0, "score": 1, "bbox": []}]'), "result 1: It has no segmentation"),
        ("object-rank", ("a.json", b'[{"image_id": 0, "score": NaN, "segmentation": []}]'), "not a number"),
    ],
)
def test_a_bad_upload_is_refused_at_launch_and_leaves_nothing(boxes, launch, kind, upload, message):
    with pytest.raises(FovealError, match=message):
        launch(kind, boxes, ["uploaded"], upload=upload)
    assert not Run.objects.exists()
    assert not list(files_under(f"projects/{boxes.project_id}/runs"))


def test_the_page_and_the_api_take_a_file_and_deleting_the_run_deletes_it(boxes, researcher, member, work):
    name, content = maps_zip({seed: ideal(seed) for seed in range(6)})
    form = {"methods": "uploaded", "predictions": SimpleUploadedFile(name, content)}
    assert researcher.post(f"/datasets/{boxes.pk}/runs/new/saliency/", form).status_code == 302
    call = {"dataset": boxes.pk, "kind": "saliency", "methods": ["itti"], "parameters": '{"method_name": "itti"}'}
    assert researcher.post("/api/runs", call | {"predictions": SimpleUploadedFile(name, content)}).status_code == 202
    work()
    first, second = Run.objects.order_by("pk")
    assert values(first, "mine") == values(second, "itti (uploaded)")
    picture = f"/runs/{first.pk}/artefacts/{first.configurations.first().results.filter(object=None)[0].detail['map']}"
    assert researcher.get(picture)["Content-Type"] == "image/png"
    assert member(None).get(picture).status_code == member(None).delete(f"/api/runs/{second.pk}").status_code == 404
    assert researcher.post(f"/runs/{first.pk}/delete/").status_code == 302
    assert researcher.delete(f"/api/runs/{second.pk}").status_code == 204
    assert not list(files_under(f"projects/{boxes.project_id}/runs"))
    assert not boxes.project.jobs.filter(kind="run").exists()


def test_the_command_line_scores_an_upload_and_exports_the_leaderboard(deployment, tmp_path):
    files = cots_files()
    maps = {
        name.partition("/")[2].replace("depth8", "colour"): each for name, each in files.items() if "depth8" in name
    }
    write_files(tmp_path, {"squares.zip": zipped(maps)})
    deployment.run("import", write_files(tmp_path / "cots", files), "--name", "cots")
    for kind in ("saliency", "object-rank"):
        asked = ("run", kind, "--dataset", "cots", "--set", f"predictions={tmp_path}/squares.zip", "--json")
        assert json.loads(deployment.run(*asked).stdout)["missing"] == 0
    rows = json.loads(deployment.run("export", "leaderboard", "--dataset", "cots", "--format", "json").stdout)
    found = {row["metric"]: row["value"] for row in rows if row["method"] == "squares"}
    assert (found["max_f"], found["ras"]) == pytest.approx((1, 1))
