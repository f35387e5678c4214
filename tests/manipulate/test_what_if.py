import numpy as np
import pytest

from foveal.datasets.files import read_depth, read_pixels
from foveal.datasets.grouping import independent_groups
from foveal.datasets.models import Image
from foveal.vision import editing, sara
from tests.manipulate.scenes import SHAPE, depth, frame, mask_of
from tests.samples import encoded

ORIGINAL = frame("lamp", "ball")


@pytest.fixture
def photo(import_files):
    files = {"desk.png": encoded(ORIGINAL), "desk_depth.png": encoded(depth("lamp", "ball"))}
    files |= {f"desk_mask_{label}.png": encoded(mask_of(label) * np.uint8(255)) for label in ("lamp", "ball")}
    return import_files(files).dataset.images.get()


def keep(client, image, **body):
    return client.post(f"/api/images/{image.pk}/what-if", body, content_type="application/json")


def test_the_prediction_is_saras_ranking_of_the_image_that_is_added(researcher, photo):
    predicted = researcher.get(f"/api/images/{photo.pk}/what-if").json()
    edited = Image.objects.get(pk=keep(researcher, photo).json()["image"])
    assert (read_pixels(edited) == editing.remove(ORIGINAL, editing.grow(mask_of("ball")))).all()
    assert (read_depth(edited) == depth("lamp")).all()
    assert predicted["before"] == sara(ORIGINAL, depth("lamp", "ball")).ranks.tolist()
    assert predicted["after"] == sara(read_pixels(edited), read_depth(edited)).ranks.tolist()
    places = [(each["label"], each["before"], each["after"]) for each in predicted["objects"]]
    assert places == [("ball", 1, None), ("lamp", 2, 1)]
    colour_alone = researcher.get(f"/api/images/{photo.pk}/what-if?depth=false").json()
    assert colour_alone["before"] == sara(ORIGINAL).ranks.tolist() != predicted["before"]


@pytest.mark.parametrize("name", ["stimuli", "sample"])
def test_the_edit_joins_its_original_in_one_scene_and_only_once(researcher, photo, name):
    first, again = (keep(researcher, photo, dataset=name).json() for _ in range(2))
    other = keep(researcher, photo, dataset=name, growing=2).json()
    images = list(Image.objects.filter(dataset__name=name).order_by("pk"))
    assert first == again != other
    assert [each.path for each in images] == ["desk", "desk_without_ball", "desk_without_ball-2"]
    assert [sorted(each.image_objects.values_list("label", flat=True)) for each in images[:2]] == [
        ["ball", "lamp"],
        ["lamp"],
    ]
    assert set(independent_groups(images)) == {0}


def test_a_different_image_of_the_same_name_is_left_alone(researcher, photo, import_files):
    other = import_files({"desk.png": encoded(frame())}, name="other").dataset
    assert "a different image called desk" in keep(researcher, photo, dataset="other").json()["detail"]
    assert other.images.get().scene == ""


def test_an_object_that_fills_the_image_is_refused(researcher, import_files):
    almost = np.pad(np.full((SHAPE[0] - 2, SHAPE[1] - 2), 255, np.uint8), 1)
    image = import_files({"a.png": encoded(ORIGINAL), "a_mask.png": encoded(almost)}).dataset.images.get()
    assert "covers the whole image" in researcher.get(f"/images/{image.pk}/what-if/").text


@pytest.mark.parametrize("body", [{"object": 10**6}, {"method": "magic"}, {"growing": -1}, {"dataset": " "}])
def test_bad_choices_add_nothing(researcher, photo, body):
    assert keep(researcher, photo, **body).status_code == 400
    assert Image.objects.count() == 1


def test_only_the_projects_researchers_reach_the_tools(member, photo):
    pages = [f"/images/{photo.pk}/{end}" for end in ("layers/", "layers.zip", "what-if/", "what-if.jpg")]
    routes = [f"/api/images/{photo.pk}/{end}" for end in ("layers", "layers.zip", "what-if")]
    for client in (member(None), member("annotator")):
        answers = [*map(client.get, pages + routes), keep(client, photo)]
        answers.append(client.post(f"/images/{photo.pk}/what-if/keep/", {"dataset": "x"}))
        assert {answer.status_code for answer in answers} <= {403, 404}
