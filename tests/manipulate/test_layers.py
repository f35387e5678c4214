import io
import json
import zipfile

import numpy as np
import PIL.Image
import pytest

from foveal.vision.layers import cut_out, split_layers
from tests.manipulate.scenes import SHAPE, depth, frame, mask_of
from tests.samples import downloaded, encoded, photos

BALL, BOX = mask_of("ball"), (48, 26, 40, 40)
DISTANCES = np.where(BALL, 1000 - 4 * np.arange(SHAPE[1]), 3000).astype(np.uint16)


@pytest.mark.parametrize("field", [depth("lamp", "ball"), DISTANCES])
def test_grabcut_finds_the_object_in_a_loose_box_at_full_resolution(field):
    large, truth = (each.repeat(7, 0).repeat(7, 1) for each in (field, BALL))
    assert (cut_out(large, tuple(7 * value for value in BOX)) == truth).all()


@pytest.mark.parametrize("box", [(0, 0, *SHAPE[::-1]), (0, 0, 1, 1), (56, 34, 1, 1), (0, 40, SHAPE[1], 1)])
def test_an_odd_box_gives_nothing_outside_the_objects(box):
    assert not (cut_out(depth("ball"), box) & ~BALL).any()


def test_distances_are_sliced_from_far_to_near_with_holes_and_strays_absorbed():
    field = DISTANCES.copy()
    field[40:43, 56:59], field[33, 80] = 0, 3000
    layers = split_layers(field, BALL, count=2)
    assert (layers.index[1:] == (np.arange(26) >= 13)).all()
    assert layers.index[0, -1] == 0
    assert len(split_layers(field, BALL)) == 16


@pytest.mark.parametrize("query", ["box=48,26,40,40", "object={ball}"])
def test_the_archive_puts_the_object_together_again(researcher, scenes, query):
    image = scenes.images.get(path="rising/frame_2")
    query = query.format(ball=image.image_objects.get(label="ball").pk)
    archive = zipfile.ZipFile(io.BytesIO(downloaded(researcher.get(f"/images/{image.pk}/layers.zip?{query}"))))
    about = json.loads(archive.read("layers.json"))
    assert about == researcher.get(f"/api/images/{image.pk}/layers?{query}").json()
    assert about["box"] == [55, 33, 26, 26]
    assert [layer["low"] for layer in about["layers"]] == [200, 205, 210, 215]
    colours, masks = (
        [np.asarray(PIL.Image.open(archive.open(f"{layer:03}_{kind}.png"))) for layer in range(4)]
        for kind in ("colour", "mask")
    )
    assert (sum(colours)[..., :3] == frame("ball")[33:59, 55:81]).all()
    assert (masks[0] == 255 * (depth("ball")[33:59, 55:81] == 200)).all()


def test_a_number_of_layers_uses_the_finer_map(researcher, import_files):
    files = {"a.png": encoded(frame()), "a_depth8.png": encoded(depth("ball")), "a_depth16.png": encoded(DISTANCES)}
    image = import_files(files).dataset.images.get()
    about = researcher.get(f"/api/images/{image.pk}/layers", {"box": "48 26 40 40", "layers": 8}).json()
    assert (about["depth"], len(about["layers"])) == ("distance", 8)
    assert about["layers"][0]["low"] > about["layers"][-1]["high"]


@pytest.mark.parametrize(
    ("query", "cause"),
    [
        ("box=1,2,3", "four whole numbers"),
        ("box=100,0,100,10", "must lie within"),
        ("box=100,60,20,20", "Nothing in this box"),
        ("layers=3", "Choose an object"),
        ("object=99999999999999999999999", "no such object"),
        ("box=48,26,40,40&layers=999", "256"),
    ],
)
def test_a_bad_choice_is_explained(researcher, scenes, query, cause):
    pk = scenes.images.get(path="rising/frame_2").pk
    assert cause in researcher.get(f"/images/{pk}/layers/?{query}").text
    answer = researcher.get(f"/api/images/{pk}/layers.zip?{query}")
    assert (answer.status_code, cause in answer.text) == (400, True)


def test_an_image_without_depth_or_objects_is_told_what_it_needs(researcher, import_files):
    pk = import_files(photos(1)).dataset.images.get().pk
    for path, need in (("layers", "NAME_depth.png"), ("what-if", "needs an object")):
        assert need in researcher.get(f"/images/{pk}/{path}/").text
        assert need in researcher.get(f"/api/images/{pk}/{path}").json()["detail"]
