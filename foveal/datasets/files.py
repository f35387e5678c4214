"""An image's files, stored once per project under the hash of their content."""

import hashlib
import io
from typing import Literal

import PIL.Image
from django.core.files.storage import default_storage

from foveal.datasets.models import Image
from foveal.datasets.reading.images import decode_depth, decode_image, decode_rgb
from foveal.platform.errors import FovealError
from foveal.platform.storage import read_file, write_file
from foveal.vision.arrays import Array, Pixels

HASH_FIELDS = ("file_hash", "depth_hash", "distance_hash")
Variant = Literal["original", "display", "thumbnail"]

# Longer side and JPEG quality, largest first.
RENDITIONS: dict[Variant, tuple[int, int]] = {"display": (2048, 90), "thumbnail": (480, 80)}


def content_hash(content: bytes) -> str:
    return hashlib.sha256(content).hexdigest()


def content_folder(project_id: int) -> str:
    return f"projects/{project_id}/content"


def content_name(project_id: int, digest: str, variant: Variant = "original") -> str:
    return f"{content_folder(project_id)}/{digest[:2]}/{digest}.{variant}"


def store_original(project_id: int, content: bytes) -> str:
    digest = content_hash(content)
    if not default_storage.exists(name := content_name(project_id, digest)):
        write_file(name, content)
    return digest


def store_image(project_id: int, content: bytes) -> dict[str, str | int]:
    """Keep the file, with upright JPEGs of it that carry no EXIF. Returns the Image fields that follow from it."""
    picture = decode_rgb(content)
    pixels = hashlib.sha256(f"{picture.size}".encode())
    pixels.update(picture.tobytes())
    digest, (width, height) = store_original(project_id, content), picture.size
    for variant, (side, quality) in RENDITIONS.items():
        if not default_storage.exists(name := content_name(project_id, digest, variant)):
            picture.thumbnail((side, side), PIL.Image.Resampling.BICUBIC, reducing_gap=1.0)
            encoded = io.BytesIO()
            picture.save(encoded, "JPEG", quality=quality, icc_profile=picture.info.get("icc_profile"), comment=b"")
            write_file(name, encoded.getvalue())
    return {"file_hash": digest, "pixel_hash": pixels.hexdigest(), "width": width, "height": height}


def read_original(image: Image, digest: str = "") -> bytes:
    try:
        return read_file(content_name(image.dataset.project_id, digest or image.file_hash))
    except FileNotFoundError as error:
        raise FovealError("Its file is missing from storage. Import it again to restore it.") from error


def read_pixels(image: Image) -> Pixels:
    return decode_image(read_original(image))


def read_depth(image: Image) -> Array | None:
    """The 8-bit map if there is one, since its holes are filled, and otherwise the 16-bit one."""
    digest = image.depth_hash or image.distance_hash
    return decode_depth(read_original(image, digest)) if digest else None
