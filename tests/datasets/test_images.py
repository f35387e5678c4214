import zipfile

import numpy as np
import PIL.Image
import pytest

from foveal.datasets.files import read_depth, read_pixels
from foveal.datasets.importing.service import import_path
from foveal.datasets.models import Dataset, Image, StagedImage
from foveal.datasets.reading import images, sources
from foveal.datasets.reading.images import decode_image
from foveal.platform.errors import FovealError
from tests.samples import encoded, photos, picture, write_files, zipped

PIXELS = np.zeros((48, 64, 3), np.uint8)
PIXELS[:, 32:], PIXELS[:24, :32] = (200, 40, 40), (40, 40, 200)
GREY = np.repeat(PIXELS[..., :1], 3, 2)


def rotated(kind):
    exif = PIL.Image.Exif()
    exif[0x0112] = 6
    return encoded(np.rot90(PIXELS), kind, exif=exif.tobytes())


def stored_files(settings):
    return {path for path in settings.MEDIA_ROOT.rglob("*") if path.is_file()}


@pytest.fixture
def import_zip(project, tmp_path):
    def run(content):
        path = write_files(tmp_path, {"upload.zip": content}) / "upload.zip"
        return import_path(project=project, name="sample", path=path, quiet=True)

    return run


@pytest.mark.parametrize("kind", ["JPEG", "PNG", "WEBP", "AVIF", "TIFF", "HEIF"])
def test_each_format_reads_upright(kind):
    for content in (encoded(PIXELS, kind), rotated(kind)):
        assert np.abs(decode_image(content).astype(int) - PIXELS).mean() < 5


def test_cmyk_palette_alpha_and_deep_images_read_as_plain_rgb():
    rgb, clear = PIL.Image.fromarray(PIXELS), np.dstack([PIXELS, 255 * PIXELS.any(2).astype(np.uint8)])
    assert np.abs(decode_image(encoded(rgb.convert("CMYK"), "JPEG", quality=95)).astype(int) - PIXELS).mean() < 2
    assert (decode_image(encoded(rgb.quantize())) == PIXELS).all()
    assert (decode_image(encoded(clear)) == np.where(PIXELS.any(2, keepdims=True), PIXELS, 255)).all()
    for kind in ("PNG", "TIFF"):
        assert (decode_image(encoded(GREY[..., 0].astype(np.uint16) * 257, kind)) == GREY).all()
    assert (decode_image(encoded(GREY[..., 0] / np.float32(255), "TIFF")) == GREY).all()


def test_a_zip_with_a_wrapper_and_clutter_gives_the_same_images_as_its_folder(import_zip, import_files):
    files = {"val/é.JPG": rotated("JPEG"), "b.png": encoded(PIXELS)}
    clutter = {"__MACOSX/trip/._b.png": b"junk", "trip/.DS_Store": b"junk", "trip/val/Thumbs.db": b"junk"}
    done = import_zip(zipped({f"trip/{name}".replace("é", "e\u0301"): each for name, each in files.items()} | clutter))
    assert done.summary == {"dataset": "sample", "images": 2, "objects": 0, "clicks": 0, "problems": []}
    assert sorted(Image.objects.values_list("path", "width", "height", "split", "scene")) == [
        ("b", 64, 48, "", ""),
        ("val/é", 64, 48, "val", ""),
    ]
    assert import_files(files).summary["images"] == 0


def test_a_zip_that_does_not_mark_its_names_as_utf8_keeps_them(import_zip):
    content = zipped({"cafXX.png": encoded(PIXELS)}).replace(b"cafXX", "café".encode())
    assert import_zip(content).dataset.images.get().path == "café"


@pytest.mark.parametrize(
    ("content", "message"),
    [
        (zipped({}), "upload.zip is an empty ZIP"),
        (zipped({"__MACOSX/._a.png": b""}), "empty ZIP"),
        (zipped(photos(1))[:-30], "not a ZIP file, or is damaged"),
        (zipped({"notes.docx": b"x"}), "no images to import: found only notes.docx"),
        (zipped({"clicks.csv": "image,x,y\na,1,2"}), "into the dataset that has them"),
        (zipped({"a.jpg": encoded(picture(), "JPEG")[:900]}), "a.jpg: The image is corrupt"),
        (zipped({"a.png": encoded(picture()), "a_depth.png": b"text"}), "a_depth.png belongs to it"),
    ],
    ids=range(7),
)
def test_a_failed_import_names_its_cause_and_leaves_nothing(import_zip, settings, content, message):
    with pytest.raises(FovealError, match=message):
        import_zip(content)
    assert (Dataset.objects.count(), Image.objects.count(), StagedImage.objects.count()) == (0, 0, 0)
    assert not stored_files(settings)


def test_a_corrupt_image_is_left_out_alone_and_leaves_no_file(import_files, settings):
    bad = {"bad.png": b"not an image", "c.png": encoded(picture(9)), "c_mask.png": encoded(PIXELS), "raw.cr2": b"x"}
    assert import_files(photos(2) | bad).summary["problems"] == [
        "bad.png: The file is corrupt, or is not an image in a format that Foveal reads.",
        "c.png: c_mask.png belongs to it and cannot be used. It is 64 × 48, but the image is 160 × 120.",
        "raw.cr2: Foveal does not read this kind of file.",
    ]
    assert {path.stem for path in stored_files(settings)} == set(Image.objects.values_list("file_hash", flat=True))
    assert Image.objects.count() == 2


def test_a_different_image_never_replaces_one_of_the_same_name(import_files):
    import_files(photos(1))
    done = import_files({"photo0.png": encoded(picture(5)), "new.png": encoded(picture(6))})
    assert done.summary["problems"] == ["photo0.png: A different image is already called photo0. Rename it."]
    assert (read_pixels(Image.objects.get(path="photo0")) == picture(0)).all()


def test_importing_again_with_depth_adds_it(import_files):
    import_files(photos(1))
    import_files(photos(1) | {"depth/photo0.png": encoded(np.full((120, 160), 900, np.uint16))})
    assert (read_depth(Image.objects.get()) == 900).all()


def test_input_past_a_limit_is_refused_before_it_is_read(import_zip, monkeypatch):
    monkeypatch.setattr(images, "MAX_PIXELS", 1000)
    with pytest.raises(FovealError, match="megapixels"):
        import_zip(zipped(photos(1)))
    monkeypatch.setattr(sources, "MAX_FILE_BYTES", 1000)
    content = zipped(photos(1))
    monkeypatch.setattr(zipfile.ZipFile, "open", None)
    with pytest.raises(FovealError, match="larger than the limit"):
        import_zip(content)
