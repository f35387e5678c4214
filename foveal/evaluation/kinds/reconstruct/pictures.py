"""Pictures for pages. Scores never come from these."""

import io

import numpy as np
import PIL.Image

from foveal.datasets.files import RENDITIONS
from foveal.vision.arrays import Pixels
from foveal.vision.codec.container import Scheme, unpack
from foveal.vision.codec.layered import decode_layers
from foveal.vision.codec.patchwork import recompose
from foveal.vision.inpainting import GREY


def preview(pixels: Pixels) -> bytes:
    picture, file, side = PIL.Image.fromarray(pixels), io.BytesIO(), RENDITIONS["display"][0]
    picture.thumbnail((side, side))
    picture.save(file, "JPEG", quality=92, subsampling="4:4:4")
    return file.getvalue()


def what_was_sent(content: bytes) -> Pixels:
    """Patches and region on grey, or the two layers without grain, the background dimmed."""
    frame = unpack(content)
    if frame.scheme == Scheme.PATCHES:
        pixels, holes, _ = recompose(frame)
        return np.where(holes[..., None], np.uint8(GREY), pixels)
    pixels, coarse, covered = decode_layers(frame)
    return np.where(covered[..., None], pixels, coarse // 2)
