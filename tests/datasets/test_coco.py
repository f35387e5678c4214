import json

import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st
from hypothesis.extra.numpy import arrays
from pycocotools.coco import COCO

from foveal.datasets.importing.service import import_path
from foveal.datasets.reading.segmentations import segmentation_mask
from foveal.platform.errors import FovealError
from foveal.vision.masks import decode_mask
from tests.datasets.samples import (
    box,
    box_polygon,
    coco_files,
    coco_images,
    coco_instances,
    compressed_runs,
    exported,
    plain_runs,
    stored_masks,
)
from tests.harness.programs import SHARED
from tests.samples import csv_rows


def reference(data):
    """What pycocotools makes of a file: each annotation's image, label and mask."""
    coco = COCO()
    coco.dataset = data
    coco.createIndex()
    return [
        (
            coco.imgs[each["image_id"]]["file_name"].rpartition("/")[2].partition(".")[0],
            coco.cats[each["category_id"]]["name"].lower().replace(" ", "_"),
            coco.annToMask(each).astype(bool),
        )
        for each in data["annotations"]
    ]


def comparable(masks):
    return sorted(
        (path.rpartition("/")[2], label, mask.shape, np.packbits(mask).tobytes()) for path, label, mask in masks
    )


def test_polygons_and_both_run_lengths_agree_with_pycocotools_and_import_once(import_files):
    done = import_files(coco_files())
    assert done.summary == {"dataset": "sample", "images": 3, "objects": 9, "clicks": 0, "captions": 4, "problems": []}
    assert comparable(stored_masks(done.dataset)) == comparable(reference(coco_instances()))
    assert {label for _, label, _ in stored_masks(done.dataset, is_crowd=True)} == {"person"}
    assert done.dataset.images.get(path__endswith="2").captions == ["Café number 2.", "Café number 3."]
    again = import_files(coco_files()).summary
    assert (again["images"], again["objects"], again["captions"]) == (0, 0, 0)


@pytest.mark.shared
def test_real_coco_imports_whole_and_exports_with_the_masks_of_pycocotools(project):
    done = import_path(project=project, name="coco", path=SHARED / "data/coco", quiet=True)
    assert done.summary == {
        "dataset": "coco",
        "images": 33,
        "objects": 184,
        "clicks": 0,
        "captions": 165,
        "problems": [],
    }
    expected = comparable(reference(json.loads((SHARED / "data/coco/annotations/instances.json").read_bytes())))
    assert comparable(stored_masks(done.dataset)) == expected
    assert comparable(reference(json.loads(exported(done.dataset, "coco", "json")))) == expected


def test_exports_open_in_pycocotools_and_import_again(import_files):
    dataset = import_files(coco_files()).dataset
    files = {f"{name}.json": exported(dataset, name, "json") for name in ("coco", "coco-captions")}
    data = json.loads(files["coco.json"])
    assert comparable(reference(data)) == comparable(reference(coco_instances()))
    assert [each["area"] for each in data["annotations"]] == [mask.sum() for _, _, mask in reference(data)]
    copy = import_files(coco_images() | files, "copy").dataset
    for name in ("coco", "coco-captions"):
        assert (
            json.loads(exported(copy, name, "json"))["annotations"] == json.loads(files[f"{name}.json"])["annotations"]
        )


def test_bad_annotations_are_left_out_by_name_and_the_rest_is_kept(import_files):
    data = coco_instances(4)
    data["images"][2] |= {"width": 120, "height": 160}
    good = data["annotations"][0]
    changes = [
        {"image_id": 77},
        {"category_id": 77},
        {"segmentation": [[1, 1, 5, 5]]},
        {"segmentation": [[0, 0, 1e9, 0, 5, 5]]},
        {"segmentation": {"size": [120, 160], "counts": [5, 5]}},
        {"segmentation": {"size": [120, 160], "counts": "~~~"}},
        {"segmentation": compressed_runs(np.ones((3, 3)))},
        {"segmentation": box_polygon(170, 130, 5, 5)},
        {"segmentation": [], "bbox": [5, 6, 10, 20], "score": "0.5"},
        {"score": "high"},
    ]
    data["annotations"] += [good | change | {"id": 100 + number} for number, change in enumerate(changes)]
    done = import_files(coco_images(3) | {"a.json": json.dumps(data)})
    assert [problem.removeprefix("a.json") for problem in done.summary["problems"]] == [
        ": The dataset has no image called “000000000004.png”.",
        ", annotation 7 (id 7) and 2 more: It was drawn at 120 × 160, but images/000000000003 is 160 × 120. "
        "The image may be rotated by its EXIF tag.",
        ", annotation 13 (id 100): Its image_id is not among the file's images.",
        ", annotation 14 (id 101): Its category_id is not among the file's categories.",
        ", annotation 15 (id 102): The segmentation has no polygon of three or more points.",
        ", annotation 16 (id 103): A polygon lies far outside its image, or has a coordinate that is not a number.",
        ", annotation 17 (id 104): The mask's run lengths do not add up to the size of its image.",
        ", annotation 18 (id 105): The segmentation is neither polygons nor run lengths.",
        ", annotation 19 (id 106): The mask is 3 × 3, but its image is 160 × 120.",
        ", annotation 20 (id 107): Its mask covers no pixel.",
        ", annotation 22 (id 109): Its score is not a number.",
    ]
    assert done.summary["objects"] == 7
    assert (stored_masks(done.dataset, score=0.5)[0][2] == box(5, 6, 10, 20)).all()


def test_a_second_opinion_on_the_same_images_gets_its_own_set(import_files):
    dataset, data = import_files(coco_files()).dataset, coco_instances()
    data["annotations"] = [data["annotations"][0] | {"segmentation": box_polygon(1, 1, 9, 9)}]
    assert [import_files({"detector.json": json.dumps(data)}).summary["objects"] for _ in range(2)] == [1, 0]
    assert {each.name: each.current().count() for each in dataset.object_sets.all()} == {"imported": 9, "detector": 1}
    assert len(json.loads(exported(dataset, "coco", "json"))["annotations"]) == 9
    assert len(json.loads(exported(dataset.object_sets.last(), "coco", "json"))["annotations"]) == 1


def test_a_corrected_file_becomes_a_whole_set_and_one_that_fits_more_images_completes_its_set(import_files):
    data = coco_instances()
    import_files(coco_images(2) | {"a.json": json.dumps(data)})
    dataset = import_files(coco_images() | {"a.json": json.dumps(data)}).dataset
    del data["annotations"][0]
    import_files({"fewer.json": json.dumps(data)})
    data["annotations"][0]["category_id"] = 3
    import_files({"relabelled.json": json.dumps(data)})
    counts = {each.name: each.current().count() for each in dataset.object_sets.all()}
    assert counts == {"imported": 9, "fewer": 8, "relabelled": 8}


def test_captions_come_from_a_table_or_a_mapping_too(import_files):
    dataset = import_files(coco_images(2)).dataset
    mapping = json.dumps({"000000000001.png": None, "000000000002.png": ["One", "Two"]})
    import_files({"a.csv": "Image;Caption\n1;=A dog, asleep", "b.json": mapping})
    assert [row["caption"] for row in csv_rows(exported(dataset, "captions", "csv"))] == [
        "'=A dog, asleep",
        "One",
        "Two",
    ]
    assert import_files({"c.csv": exported(dataset, "captions", "csv")}).summary["captions"] == 0


def test_an_empty_column_of_captions_is_not_called_a_repeat(import_files):
    done = import_files(coco_images(2) | {"a.csv": "image,caption\n1,\n2,"})
    assert "a.csv: It has no captions." in done.notes


@given(arrays(bool, st.tuples(st.integers(1, 90), st.integers(1, 90))))
def test_any_mask_passes_the_checks_in_both_encodings(mask):
    for runs in (compressed_runs(mask), plain_runs(mask)):
        assert (decode_mask(segmentation_mask(runs, mask.shape), mask.shape) == mask).all()


@given(st.text(st.characters(min_codepoint=40, max_codepoint=120), max_size=8))
def test_run_lengths_that_pass_the_checks_can_be_decoded(counts):
    try:
        checked = segmentation_mask({"size": [2, 3], "counts": counts}, (2, 3))
    except FovealError:
        return
    assert decode_mask(checked, (2, 3)).shape == (2, 3)
