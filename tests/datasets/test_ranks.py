import io
import json

import numpy as np
import PIL.Image
import pytest

from foveal.datasets.models import ImageObject
from foveal.platform.errors import FovealError
from tests.datasets.samples import ASSR_BOXES, assr_files, box, exported, unzipped
from tests.samples import csv_rows, encoded, photos

RANKS = {"photo0": {"=dog": 4, "traffic_light": 0}, "photo1": {}}


def rank_maps(subject):
    files = unzipped(exported(subject, "rank-maps", "zip"))
    return {name: np.asarray(PIL.Image.open(io.BytesIO(content))) for name, content in files.items()}


def test_ranks_become_ground_truth_once_and_the_latest_is_exported(import_files):
    images = {f"images/{name}": content for name, content in photos(2).items()}
    done = import_files(images | {"first.json": json.dumps(RANKS)})
    assert (done.summary["ranks"], import_files({"again.json": json.dumps(RANKS)}).summary["ranks"]) == (2, 0)
    assert json.loads(exported(done.dataset, "ranks", "json")) == RANKS
    import_files({"first.csv": "image,label,rank\nphoto1.png,Cat,2"})
    assert [truth.name for truth in done.dataset.ground_truths.all()] == ["first", "first (2)"]
    assert json.loads(exported(done.dataset, "ranks", "json")) == {"photo1": {"cat": 2}}
    assert json.loads(exported(done.dataset.ground_truths.first(), "ranks", "json")) == RANKS


def test_exported_csv_imports_again_and_simulated_ranks_stay_simulated(import_files):
    dataset = import_files(photos(2) | {"a.json": json.dumps(RANKS)}).dataset
    dataset.ground_truths.update(simulated=True)
    content = exported(dataset, "ranks", "csv")
    assert csv_rows(content)[0] == {"image": "photo0", "label": "'=dog", "rank": "4", "simulated": "True"}
    copy = import_files(photos(2) | {"a.csv": content}, "copy").dataset
    assert copy.ground_truths.get().simulated
    assert json.loads(exported(copy, "ranks", "json")) == RANKS


def test_a_file_that_now_fits_more_images_makes_a_new_version(import_files):
    file = {"a.json": json.dumps(RANKS)}
    assert import_files(photos(1) | file).summary["problems"] == ["a.json: The dataset has no image called “photo1”."]
    dataset = import_files(photos(2) | file).dataset
    assert [truth.entries.count() for truth in dataset.ground_truths.all()] == [1, 2]


def test_a_dataset_without_ground_truth_says_how_to_get_it(dataset):
    with pytest.raises(FovealError, match="no ground truth yet"):
        exported(dataset, "ranks", "json")


def test_category_ranks_are_painted_by_importance(import_files):
    dog, mat = box(10, 10, 30, 30), box(0, 20, 100, 50)
    masks = {"masks/photo0/dog.png": encoded(dog), "masks/photo0/mat.png": encoded(mat)}
    dataset = import_files(photos(1) | masks | {"a.json": '{"photo0": {"dog": 4, "mat": 1}}'}).dataset
    assert (rank_maps(dataset)["photo0.png"] == np.where(dog, 255, 64 * mat)).all()


def test_assr_imports_its_objects_and_their_order_paired_by_name(import_files):
    done = import_files(assr_files())
    assert done.summary == {"dataset": "sample", "images": 2, "objects": 6, "clicks": 0, "ranks": 4, "problems": []}
    truth = done.dataset.ground_truths.get()
    orders = {
        (entry.image.path, entry.image.split): [tuple(ImageObject.objects.get(pk=pk).box) for pk in entry.answer]
        for entry in truth.entries.all()
    }
    first, second, third = ASSR_BOXES
    assert orders == {("images/test/a", "test"): [third, first], ("images/test/b", "test"): [first, second]}
    assert (rank_maps(truth)["images/test/a.png"] == 255 * box(*third) + 229 * box(*first)).all()
    assert [(row["label"], row["order"]) for row in csv_rows(exported(truth, "ranks", "csv"))][:2] == [
        ("object_3", "1"),
        ("object_1", "2"),
    ]
    again = import_files(assr_files()).summary
    assert (again["images"], again["objects"], again["ranks"]) == (0, 0, 0)


def test_an_assr_order_that_does_not_fit_its_objects_is_left_out_by_name(import_files):
    done = import_files(assr_files() | {"rank_order/test/a.json": '{"rank_order": [1.0]}'})
    assert done.summary["problems"] == [
        "obj_seg_data_test.json, image a: It has 3 objects, but rank_order/test/a.json ranks 1."
    ]
    assert done.dataset.ground_truths.get().entries.get().image.path == "images/test/b"


@pytest.mark.parametrize(("name", "is_later"), [("rank_maps/photo0.png", False), ("photo0_rankmap.png", True)])
def test_a_rank_map_becomes_objects_and_their_order_and_never_an_image(import_files, name, is_later):
    first, second, _ = ASSR_BOXES
    file = {name: encoded((255 * box(*second) + 128 * box(*first)).astype(np.uint8))}
    dataset = import_files(photos(1) if is_later else photos(1) | file).dataset
    assert import_files(file).summary["ranks"] == 2 * is_later
    entry = dataset.ground_truths.get(kind="order").entries.get()
    assert [tuple(ImageObject.objects.get(pk=pk).box) for pk in entry.answer] == [second, first]
    assert dataset.images.get() == entry.image


def test_rank_maps_of_which_one_was_corrected_are_a_whole_new_version(import_files):
    first, second, _ = ASSR_BOXES
    same, levels = encoded(box(*first)), (255 * box(*first) + 128 * box(*second)).astype(np.uint8)
    for changed in (same, encoded(levels)):
        done = import_files(photos(2) | {"rank_maps/photo0.png": same, "rank_maps/photo1.png": changed})
    assert (done.summary["problems"], done.summary["ranks"]) == ([], 3)
