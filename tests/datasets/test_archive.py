import json

import numpy as np
import pytest

from foveal.annotations.clicks.models import Click
from foveal.annotations.clicks.queries import tally_sources
from foveal.annotations.ranks.models import GroundTruth
from foveal.datasets.archive import parts
from foveal.datasets.models import Dataset, Image, ImageObject
from foveal.datasets.objects import Shape, change_objects
from foveal.datasets.selection import create_subset
from foveal.platform.errors import FovealError
from foveal.vision.masks import encode_mask
from tests.datasets.samples import assr_files, box, coco_files, exported, unzipped
from tests.samples import cots_files, encoded, picture, write_files

MORE = {
    "ranks.json": '{"000000000001": {"dog": 4}}',
    "fixations.csv": "image,x,y,participant,time\n000000000001,1.1,2.2, =Zoë,20",
    "x_mask.jpg": encoded(picture(8), "JPEG"),
    "x_mask_depth.png": encoded(np.full((120, 160), 700, np.uint16)),
}
EVERYTHING = cots_files() | coco_files() | assr_files() | MORE


@pytest.fixture
def original(import_files):
    done = import_files(EVERYTHING)
    assert done.summary["problems"] == []
    dataset = done.dataset
    Dataset.objects.update(description="Credit: généré", click_sigma=0.05)
    dataset.refresh_from_db()
    create_subset(dataset=dataset, name="two", sample=2, seed=1)
    dataset.click_sources.filter(name="fixations.csv").update(simulated=True, fastest_ms=30)
    order = dataset.ground_truths.get(kind="order").entries.first()
    order.answers, order.settled_by = {"ann": order.answer[::-1]}, "res"
    order.flags = {"ann": "blurred"}
    order.save()
    dataset.ground_truths.filter(kind="order").update(provenance={"alpha": 0.5})
    drawn = {order.image_id: [Shape("new", encode_mask(box(1, 1, 5, 5)), 0.25)]}
    change_objects(object_set=order.truth.object_set, add=drawn, remove=order.answer[:1])
    return dataset


def rows(model, dataset, path, **references):
    """Every column of the dataset's rows, with ids replaced by what they point to."""
    own = [field.name for field in model._meta.concrete_fields if not field.is_relation and not field.primary_key]
    found = model.objects.filter(**{path: dataset}).values_list(*own, *references.values())
    return sorted(map(repr, found))


def everything_in(dataset):
    objects = {each.pk: each.mask for each in ImageObject.objects.filter(image__dataset=dataset)}
    return {
        "about": (dataset.description, dataset.click_sigma),
        "images": rows(Image, dataset, "dataset", subset="subsets__name", rule="subsets__rule"),
        "objects": rows(ImageObject, dataset, "image__dataset", image="image__path", of="object_set__name"),
        "clicks": rows(
            Click, dataset, "image__dataset", image="image__path", a="source__simulated", b="source__fastest_ms"
        ),
        "tally": tally_sources(dataset.click_sources.all()),
        "truths": rows(GroundTruth, dataset, "dataset", of="object_set__name"),
        "orders": sorted(
            (entry.image.path, entry.settled_by, entry.flags, [[objects[pk] for pk in each] for each in said])
            for entry in dataset.ground_truths.get(kind="order").entries.all()
            for said in [[entry.answer, *entry.answers.values()]]
        ),
    }


@pytest.mark.parametrize("is_long", [False, True])
def test_a_whole_dataset_imports_again_unchanged_and_only_once(original, import_files, monkeypatch, is_long):
    if is_long:
        monkeypatch.setattr(parts, "ROWS_PER_ENTRY", 4)
        monkeypatch.setattr(parts, "PAGE_BYTES", 1000)
    content = exported(original, "dataset", "zip")
    assert ({"clicks-11.json", "objects-2.json"} <= unzipped(content).keys()) == is_long
    done = import_files(unzipped(content), "copy")
    assert (done.summary["problems"], done.summary["images"], done.summary["clicks"]) == ([], 12, 121)
    assert everything_in(Dataset.objects.get(name="copy")) == everything_in(original)
    assert exported(done.dataset, "dataset", "zip") == content
    for name in ("copy", original.name):
        summary = import_files(unzipped(content), name).summary
        assert summary == {"dataset": name, "images": 0, "objects": 0, "clicks": 0, "problems": []}
    assert import_files(EVERYTHING, "copy").summary["clicks"] == 0


def test_a_damaged_edited_or_newer_archive_is_refused_whole(original, import_files):
    files = unzipped(exported(original, "dataset", "zip"))
    newer = json.dumps(json.loads(files["foveal.json"]) | {"version": 2})
    for change, message in [
        ({"images/x_mask.jpg": b"junk"}, "x_mask.jpg: The file is corrupt"),
        ({"images/x_mask.jpg": encoded(picture(3), "JPEG")}, "The files of x_mask were changed"),
        ({"clicks.json": "[]"}, r"clicks\.json was changed"),
        ({"foveal.json": newer}, "a newer Foveal"),
        ({"foveal.json": "[]"}, "not as Foveal writes it"),
    ]:
        with pytest.raises(FovealError, match=message):
            import_files(files | change, "copy")
    assert Dataset.objects.get() == original


def test_a_whole_dataset_is_never_merged_into_a_different_one(original, import_files):
    other = import_files({"a.png": encoded(picture())}, "other").dataset
    with pytest.raises(FovealError, match="Give it a new name"):
        import_files(unzipped(exported(original, "dataset", "zip")), "other")
    assert other.images.count() == 1


def test_import_and_export_work_through_commands_and_the_api_on_real_workers(deployment, tmp_path):
    folder = write_files(tmp_path / "files", EVERYTHING)
    percent = tmp_path / "percent.tsv"
    percent.write_text("image\tx\ty\nx_mask\t50\t25", "utf-16")
    summary = deployment.json("import", folder, "--name", "all")
    assert deployment.json("import", percent, "--dataset", "all", "--space", "percent")["clicks"] == 1
    assert json.loads(deployment.run("export", "ranks", "--dataset", "all", "--format", "json").stdout) == json.loads(
        MORE["ranks.json"]
    )
    deployment.serve()
    content = deployment.api("GET", "datasets/1/export/dataset.zip").content
    project = deployment.api("GET", "datasets/1").json()["project"]
    started = deployment.api(
        "POST", "imports", data={"project": project, "name": "copy"}, files={"files": ("a.zip", content)}
    )
    done = deployment.finished(f"imports/{started.json()['id']}")
    assert done["summary"] == summary | {"dataset": "copy", "clicks": summary["clicks"] + 1}
    assert deployment.api("GET", f"datasets/{done['dataset']}/export/dataset.zip").content == content
    last = deployment.api("GET", f"datasets/{done['dataset']}/export/clicks.json").json()[-1]
    assert (last["image"], last["x"], last["y"]) == ("x_mask", 80, 30)
