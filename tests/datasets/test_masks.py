import cv2
import numpy as np
import PIL.Image
import pytest

from foveal.datasets.reading.masks import decode_values, split_objects
from foveal.platform.errors import FovealError
from tests.datasets.samples import box, stored_masks
from tests.samples import encoded, picture

ONE, TWO = box(10, 10, 40, 30), box(70, 50, 30, 50)
PHOTO = encoded(picture())
BLURRED = cv2.GaussianBlur(255 * ONE.astype(np.uint8), (5, 5), 0)


def painted(one, two, dtype=np.uint8):
    return (np.multiply.outer(ONE, one) + np.multiply.outer(TWO, two)).astype(dtype)


def with_palette():
    indices = PIL.Image.fromarray(painted(1, 2) + 255 * box(0, 110, 160, 3).astype(np.uint8))
    indices.putpalette([0, 0, 0, 0, 128, 0, 128, 0, 0] + [224, 224, 192] * 253)
    return encoded(indices)


MASKS = {
    "1-bit": (encoded(ONE), [ONE]),
    "0 and 1": (encoded(painted(1, 0)), [ONE]),
    "white on black": (encoded(painted([255] * 3, [0] * 3)), [ONE]),
    "black on clear": (encoded(painted([0, 0, 0, 255], [0] * 4)), [ONE]),
    "opaque with alpha": (encoded(painted([255, 255, 255, 0], [0] * 4) + np.uint8([0, 0, 0, 255])), [ONE]),
    "smoothed": (encoded(BLURRED), [BLURRED > 127]),
    "JPEG": (encoded(painted(255, 0), "JPEG"), [ONE]),
    "ids": (encoded(painted(1, 2)), [ONE, TWO]),
    "greys": (encoded(painted(229, 255)), [ONE, TWO]),
    "16-bit ids": (encoded(painted(300, 301, np.uint16)), [ONE, TWO]),
    "colours": (encoded(painted([0, 0, 200], [200, 0, 0])), [ONE, TWO]),
    "palette with void": (with_palette(), [ONE, TWO]),
    "empty": (encoded(painted(0, 0)), []),
}


@pytest.mark.parametrize("kind", MASKS)
def test_a_mask_file_gives_its_objects(kind):
    content, expected = MASKS[kind]
    assert np.array_equal(list(split_objects(decode_values(content))), expected)


def test_a_photograph_is_refused_as_a_mask():
    with pytest.raises(FovealError, match="not a mask"):
        decode_values(PHOTO)


@pytest.mark.parametrize(
    ("image", "mask", "label"),
    [
        ("a.jpg", "a_mask.png", "object_1"),
        ("a.jpg", "A_MASK_2.PNG", "object_1"),
        ("a.jpg", "a_mask_Traffic Light_2.png", "traffic_light"),
        ("a.jpg", "masks/a.png", "object_1"),
        ("images/a.jpg", "masks/a_mask.png", "object_1"),
        ("images/train/a.jpg", "GT/train/a.png", "object_1"),
        ("DUTS-TE/DUTS-TE-Image/a.jpg", "DUTS-TE/DUTS-TE-Mask/a.png", "object_1"),
        ("face masks/images/a.jpg", "face masks/masks/a.png", "object_1"),
        ("images/a.jpg", "masks/a/dog.png", "dog"),
    ],
)
def test_a_mask_is_paired_with_its_image_by_name(import_files, image, mask, label):
    done = import_files({image: PHOTO, mask: encoded(ONE), "other/b.jpg": PHOTO})
    ((path, stored_label, stored),) = stored_masks(done.dataset)
    assert (done.summary["images"], path, stored_label) == (2, image.removesuffix(".jpg"), label)
    assert (stored == ONE).all()


def test_a_mask_without_one_clear_image_is_reported_and_a_lookalike_stays_an_image(import_files):
    images = dict.fromkeys(["x/a.jpg", "x/b.jpg", "y/b.jpg", "face_mask.png", "wine labels/red.png"], PHOTO)
    done = import_files(images | dict.fromkeys(["masks/a.png", "masks/b.png", "masks/c.png"], encoded(ONE)))
    assert (done.summary["images"], done.summary["objects"]) == (5, 1)
    assert done.summary["problems"] == [
        "masks/b.png: It could belong to x/b.jpg or to y/b.jpg. Move it closer.",
        "masks/c.png: There is no image of that name for it to belong to.",
    ]


def test_masks_that_come_later_are_added_once(import_files):
    import_files({"a.png": PHOTO})
    files = {"a.png": PHOTO, "masks/a.png": encoded(painted(1, 2))}
    assert [import_files(files).summary["objects"] for _ in range(2)] == [2, 0]


def test_frames_are_told_by_their_names(import_files):
    names = ["desk/frame_1", "desk/Frame 2", "shelf_frame03", "mainframe4"]
    dataset = import_files({f"{name}.png": encoded(picture(seed)) for seed, name in enumerate(names)}).dataset
    found = {image.path: (image.scene, image.frame) for image in dataset.images.all()}
    assert [found[name] for name in names] == [("desk", 1), ("desk", 2), ("shelf", 3), ("", None)]
