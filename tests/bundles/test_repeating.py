import json
import zipfile
from pathlib import Path

import pytest
from django.db.models import Value
from django.db.models.functions import Concat

from foveal.annotations.clicks.models import Click
from foveal.datasets.objects import change_objects
from foveal.evaluation.kinds import run_kinds
from foveal.evaluation.models import Result, Run
from foveal.platform.errors import FovealError
from tests.benchmarking.boxes import box_dataset, box_pixels, maps_zip
from tests.benchmarking.test_learned import tiny_dinov2  # noqa: F401
from tests.models.conftest import tiny_models, tiny_variables  # noqa: F401
from tests.samples import cots_files, csv_rows, downloaded, encoded, write_files, zipped

STORED = Path(__file__).parent / "stored"
PICTURES = {f"{seed}.png": encoded(box_pixels(seed)) for seed in range(6)}
QUICK = {"decoder": "telea", "scores": "none", "speed": 10}


@pytest.fixture
def boxes(import_files):
    """It also has category ranks, among them one for a label called “order”, and an order of the objects."""
    dataset = box_dataset(import_files)
    objects = dataset.object_sets.get()
    ranks = dataset.ground_truths.create(name="ranks", kind="categories")
    order = dataset.ground_truths.create(name="order", kind="order", object_set=objects, object_version=1)
    for image in dataset.images.all():
        answer = {"red": 4, "blue": 1 + int(image.path) % 3, "grey": 1, "order": 2}
        ranks.entries.create(image=image, answer=answer, answers={"Ann": answer, "Bo": answer | {"grey": 2}})
        ids = list(objects.current().filter(image=image).values_list("pk", flat=True))
        order.entries.create(image=image, answer=ids[::-1], answers={"Ann": ids[::-1], "Bo": [ids[2], ids[0]]})
    return dataset


def per_image(run):
    rows = Result.objects.filter(configuration__run=run).order_by("configuration", "image__path", "object")
    return [
        {key: value for key, value in values.items() if not key.endswith("seconds")}
        for values in rows.values_list("values", flat=True)
    ]


def assert_same(run, again):
    verdict = again.summary["report"]["repeat"]
    assert (verdict["same"], verdict["different"], again.simulated) == (True, [], run.simulated)
    assert verdict["compared"] > 0
    assert again.pinned.get("clicks") == run.pinned.get("clicks")
    assert per_image(again) == [pytest.approx(row) for row in per_image(run)]


CASES = {
    "saliency": (["sara", "random", "centre"], {"grid": [4, 6], "upload": maps_zip({1: box_pixels(1)[..., 0]})}),
    "object-rank": (None, {}),
    "roi-rank": (["area", "centre", "clicks"], {"upload": ("mine.json", b'{"2": {"red": 4, "blue": 2}}')}),
    "predict": (["itti"], {}),
    "reconstruct": (["sgc+edge", "jpeg"], QUICK | {"roi": "truth:ranks", "limit": 2}),
}


def test_every_kind_of_run_is_repeated_here():
    assert run_kinds().keys() <= {*CASES, "segment", "manipulate"}


@pytest.mark.parametrize("kind", CASES)
def test_a_project_with_only_the_pictures_gets_the_same_numbers(
    kind, boxes, launch, bundle_of, elsewhere, repeat, researcher
):
    methods, parameters = CASES[kind]
    run = launch(kind, boxes, methods, **parameters)
    path = bundle_of(run)
    again = repeat(path, elsewhere({f"moved/{name}": content for name, content in PICTURES.items()}))
    assert_same(run, again)
    with zipfile.ZipFile(path) as archive:
        assert archive.read("results.csv") == downloaded(researcher.get(f"/runs/{run.pk}/export/results.csv"))
        assert not any(b"Ann" in archive.read(name).replace(b"Annot", b"") for name in archive.namelist())
    again.dataset.project.memberships.create(user=researcher.user, role="researcher")
    for page in (again.get_absolute_url(), f"/runs/{again.pk}/images/{again.entries.first().image_id}/"):
        assert researcher.get(page).status_code == 200
    assert_same(again, repeat(bundle_of(again), boxes))
    assert boxes.object_sets.count() == 1


def test_later_clicks_and_edits_change_nothing_and_no_set_is_added_twice(boxes, launch, bundle_of, repeat):
    run, objects = launch("saliency", boxes, ["sara"]), boxes.object_sets.get()
    path = bundle_of(run)
    Click.objects.update(x=1)
    change_objects(object_set=objects, remove=[objects.current().first().pk])
    assert_same(run, repeat(path, boxes))
    assert boxes.object_sets.count() == 1
    expected = [pytest.approx(row) for row in per_image(run)]
    objects.delete()
    for _ in range(2):
        assert per_image(repeat(path, boxes)) == expected
        assert [each.name for each in boxes.object_sets.all()] == ["boxes (from a bundle)"]


def test_an_order_of_objects_that_were_since_removed_is_repeated(boxes, launch, bundle_of, elsewhere, repeat):
    objects = boxes.object_sets.get()
    boxes.ground_truths.update(object_set=None, object_version=None)
    change_objects(object_set=objects, remove=[objects.current().last().pk])
    run = launch("object-rank", boxes, ["size"])
    assert_same(run, repeat(bundle_of(run), elsewhere(PICTURES)))


def test_learned_is_fitted_again_and_a_saved_predictor_travels(
    boxes,
    launch,
    bundle_of,
    elsewhere,
    repeat,
    tiny_dinov2,  # noqa: F811
    monkeypatch,
):
    monkeypatch.setenv("FOVEAL_FEATURES_MODELS", str(tiny_dinov2))
    copy, fitted = elsewhere(PICTURES), launch("saliency", boxes, ["learned"], save_as="mine")
    for run in (fitted, launch("predict", boxes, ["learned"], predictor="mine")):
        assert_same(run, repeat(bundle_of(run), copy))
    assert not copy.project.predictors.exists()


def test_a_segment_run_makes_a_set_of_its_own(boxes, launch, bundle_of, repeat, tiny_models):  # noqa: F811
    run = launch("segment", boxes, limit=1, labels="cat", confidence=0.001)
    again = repeat(bundle_of(run), boxes)
    assert_same(run, again)
    assert again.pinned["detected"] != run.pinned["detected"]


def test_other_numbers_are_reported_with_what_has_changed(dataset, launch, bundle_of, repeat):
    path = bundle_of(launch("saliency", dataset, ["sara-depth", "centre"]))
    dataset.images.update(depth_hash="")
    again = repeat(path, dataset)
    verdict = again.summary["report"]["repeat"]
    assert not verdict["same"]
    assert {each["method"] for each in verdict["different"]} == {"sara-depth"}
    assert "differ in their depth" in again.summary["notes"][-1]
    dataset.images.filter(path__contains="books").update(path=Concat(Value("z"), "path"))
    assert "another order" in repeat(path, dataset).summary["notes"][-1]


def test_bad_bundles_are_refused_and_leave_nothing(boxes, launch, bundle_of, elsewhere, repeat, tmp_path):
    path = bundle_of(run := launch("saliency", boxes, ["centre"]))
    with zipfile.ZipFile(path) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    manifest, copy = json.loads(files["run.json"]), elsewhere(PICTURES)

    def edited(**changes):
        return zipped(files | {"run.json": json.dumps(manifest | changes)})

    cases = {
        "is damaged": path.read_bytes()[:-200],
        "not one run's bundle": zipped(PICTURES),
        "truth.json in .* was changed": zipped(files | {"truth.json": b"[]"}),
        "newer Foveal": edited(version=2),
        "needs the method mine": edited(configurations=[{"method": "mine"}]),
        "or is not a run's bundle": edited(configurations=[{"method": "centre"}]),
    }
    for message, content in cases.items():
        (tmp_path / "bad.zip").write_bytes(content)
        with pytest.raises(FovealError, match=message):
            repeat(tmp_path / "bad.zip", copy)
    with pytest.raises(FovealError, match="cannot be read"):
        repeat(tmp_path / "absent.zip", copy)
    with pytest.raises(FovealError, match="few lacks 5 of the bundle's 6 images, such as 1"):
        repeat(path, elsewhere({"0.png": PICTURES["0.png"], "1.png": encoded(box_pixels(9))}, "few"))
    assert (Run.objects.count(), copy.object_sets.count()) == (1, 0)

    (tmp_path / "rezipped.zip").write_bytes(zipped({f"run/{name}": content for name, content in files.items()}))
    assert_same(run, repeat(tmp_path / "rezipped.zip", copy))


@pytest.mark.parametrize("name", ["saliency-1", "object-rank-1", "roi-rank-1"])
def test_stored_bundles_still_give_their_numbers(name, elsewhere, repeat):
    verdict = repeat(STORED / f"{name}.zip", elsewhere(PICTURES)).summary["report"]["repeat"]
    assert (verdict["different"], verdict["compared"] > 3) == ([], True)


def test_the_command_line_repeats_a_run_in_another_deployment(on_services, tmp_path, dataset, launch, bundle_of):
    path = bundle_of(launch("saliency", dataset, ["sara", "centre"]))
    pictures = {name: content for name, content in cots_files().items() if not name.endswith(("csv", "mask.png"))}
    on_services.run("import", write_files(tmp_path / "files", pictures), "--name", "sample")
    report = on_services.json("run", path)
    assert (report["images"], report["repeat"]["same"]) == (6, True)
    assert "repeated as it is" in on_services.refusal("run", path, "--limit", 1)
    rows = csv_rows(on_services.run("export", "results", "--run", report["run"]).stdout)
    assert len(rows) == 12
