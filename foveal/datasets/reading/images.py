"""The one image reader: any supported file to upright pixels."""

import io
import warnings

import numpy as np
import pillow_heif
from PIL import Image, ImageOps, UnidentifiedImageError

from foveal.platform.errors import FovealError
from foveal.vision.arrays import Array, Pixels

EXTENSIONS = {"jpg", "jpeg", "jfif", "png", "webp", "avif", "tif", "tiff", "heic", "heif", "bmp", "gif"}
FORMATS = ("JPEG", "PNG", "WEBP", "AVIF", "TIFF", "HEIF", "BMP", "GIF")
MAX_PIXELS = 120_000_000

pillow_heif.register_heif_opener()
warnings.filterwarnings("ignore", category=Image.DecompressionBombWarning)


def open_upright(content: bytes) -> Image.Image:
    too_large = FovealError(f"The image has more than the limit of {MAX_PIXELS // 10**6} megapixels.")
    try:
        picture = Image.open(io.BytesIO(content), formats=FORMATS)
        if picture.width * picture.height > MAX_PIXELS:
            raise too_large
        ImageOps.exif_transpose(picture, in_place=True)
    except Image.DecompressionBombError as error:
        raise too_large from error
    except UnidentifiedImageError as error:
        raise FovealError("The file is corrupt, or is not an image in a format that Foveal reads.") from error
    except (OSError, SyntaxError, ValueError, EOFError, RuntimeError) as error:
        raise FovealError(f"The image is corrupt: {error}.") from error
    return picture


def decode_rgb(content: bytes) -> Image.Image:
    """Transparent parts become white. Colour profiles are not applied, as in other research tools."""
    picture = open_upright(content)
    if picture.mode not in ("RGB", "RGBA", "P"):
        picture.info.pop("icc_profile", None)  # It describes channels that are about to go.
    if picture.mode.startswith("I"):
        picture = Image.fromarray((np.asarray(picture).clip(0, 65535) >> 8).astype(np.uint8))
    if picture.mode == "F":
        values = np.nan_to_num(np.asarray(picture))
        picture = Image.fromarray((values * (255 if values.max() <= 1 else 1)).round().clip(0, 255).astype(np.uint8))
    if picture.has_transparency_data:
        picture = Image.alpha_composite(Image.new("RGBA", picture.size, "white"), picture.convert("RGBA"))
    return picture if picture.mode == "RGB" else picture.convert("RGB")


def decode_image(content: bytes) -> Pixels:
    return np.asarray(decode_rgb(content))


def decode_depth(content: bytes) -> Array:
    """`uint16` for a 16-bit file and `uint8` otherwise."""
    picture = open_upright(content)
    if picture.mode == "F":
        raise FovealError("It holds fractions. Save depth as an 8-bit or 16-bit PNG.")
    return np.asarray(picture).astype(np.uint16) if picture.mode.startswith("I") else np.asarray(picture.convert("L"))
