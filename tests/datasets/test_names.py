import pytest

from foveal.datasets.importing.catalogue import Catalogue
from foveal.datasets.names import ImageNames
from foveal.platform.errors import FovealError

NAMES = ImageNames(["set/train/1", "set/val/1", "set/val/Café", "set/val/000042", "set/val/v1.2", "top"])


@pytest.mark.parametrize(
    ("name", "path"),
    [
        ("set/val/1", "set/val/1"),
        ("/val/1.JPEG", "set/val/1"),
        ("train\\1.png", "set/train/1"),
        ("C:\\Users\\me\\set\\train\\1.png", "set/train/1"),
        (" cafe\u0301.jpg ", "set/val/Café"),
        ("42", "set/val/000042"),
        ("v1.2", "set/val/v1.2"),
        ("elsewhere/top.jpg", "top"),
    ],
)
def test_a_name_finds_its_image_with_or_without_folder_and_extension(name, path):
    assert NAMES.find(name) == path


@pytest.mark.parametrize(("name", "message"), [("1.jpg", "fits 2 images"), ("test/1", "no image"), ("", "no image")])
def test_a_name_that_fits_several_images_or_none_is_refused(name, message):
    with pytest.raises(FovealError, match=message):
        NAMES.find(name)


def test_the_place_of_the_naming_file_settles_a_tie():
    assert NAMES.find("1.jpg", beside="set/train/labels.json") == "set/train/1"
    assert NAMES.find("1.jpg", beside="annotations/instances_val2017.json") == "set/val/1"


def test_another_machines_folder_is_ignored_only_where_folders_tell_nothing_apart():
    def resolve(paths, *names):
        return Catalogue(dict.fromkeys(paths, (1, 1))).resolve("a.csv", names)

    assert resolve(["images/a", "images/b"], "/home/me/stimuli/a.jpg") == {"/home/me/stimuli/a.jpg": "images/a"}
    assert resolve(["mugs/1", "mugs/2"], "mugs/1", "books/1", "books/2") == {"mugs/1": "mugs/1"}
    with pytest.raises(FovealError, match="no image called"):
        resolve(["val/images/a", "val/images/b"], "train/images/a.jpg")
    with pytest.raises(FovealError, match="no image called"):
        resolve(["mugs/1", "mugs/2"], "books/1")
    with pytest.raises(FovealError, match="“books/1” and “mugs/1” both fit 1"):
        resolve(["1", "2"], "mugs/1", "books/1")


def test_the_exchange_id_is_the_file_name_unless_two_images_share_it():
    assert [NAMES.shortest(path) for path in ("set/val/000042", "set/val/1")] == ["000042", "set/val/1"]
