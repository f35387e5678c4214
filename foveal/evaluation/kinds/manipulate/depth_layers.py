"""Splitting an object of an image into depth layers."""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import orjson
from django import forms

from foveal.datasets.files import read_depth, read_original, read_pixels
from foveal.datasets.models import Image
from foveal.datasets.reading.images import decode_depth
from foveal.datasets.selection import TRAITS
from foveal.evaluation.kinds.manipulate.choosing import ObjectField
from foveal.platform.errors import FovealError
from foveal.vision import layers
from foveal.vision.arrays import Array
from foveal.vision.masks import decode_mask
from foveal.vision.overlays import encode_png

NO_DEPTH = f"Depth layers need a depth map, and this image has none. {TRAITS['depth'].remedy}"


class LayersForm(forms.Form):
    def __init__(self, image: Image, data: Any) -> None:
        super().__init__(data)
        self.fields = {
            "object": ObjectField(image, required=False, empty_label="Whatever stands out in the box"),
            "box": forms.RegexField(
                r"^\d{1,6}([, ]+\d{1,6}){3}$",
                required=False,
                help_text="Drag closely around an object, or give x, y, width and height in pixels.",
                error_messages={"invalid": "Give four whole numbers: x, y, width and height."},
            ),
            "layers": forms.IntegerField(
                required=False,
                min_value=1,
                max_value=layers.MAX_COUNT,
                help_text=f"If empty: one per value of 8-bit depth, or {layers.DEFAULT_COUNT} of 16-bit depth.",
            ),
        }


@dataclass(frozen=True)
class LayeredObject:
    image: Image
    layers: layers.Layers

    def describe(self) -> dict[str, Any]:
        return {
            "image": self.image.path,
            "box": self.layers.box,
            "depth": "nearness" if self.layers.depth.dtype == np.uint8 else "distance",
            "layers": self.layers.describe(),
        }

    def files(self) -> Iterator[tuple[str, bytes]]:
        pixels = read_pixels(self.image)
        yield "layers.json", orjson.dumps(self.describe(), option=orjson.OPT_INDENT_2)
        for layer in range(len(self.layers)):
            yield f"{layer:03}_mask.png", encode_png(self.layers.mask(layer) * np.uint8(255))
            yield f"{layer:03}_colour.png", encode_png(self.layers.colours(layer, pixels))


def split_object(image: Image, choices: dict[str, Any]) -> LayeredObject:
    """Takes what `LayersForm` has checked. An object comes before a box."""
    if (depth := read_depth(image)) is None:
        raise FovealError(NO_DEPTH)
    try:
        mask = decode_mask(choices["object"].mask, image.shape) if choices["object"] else _cut(depth, choices["box"])
        if choices["layers"] and image.depth_hash and image.distance_hash:
            depth = decode_depth(read_original(image, image.distance_hash))
        return LayeredObject(image, layers.split_layers(depth, mask, count=choices["layers"]))
    except ValueError as error:
        raise FovealError(str(error)) from error


def _cut(depth: Array, box: str) -> Array:
    if not box:
        raise FovealError("Choose an object, or give a box.")
    x, y, width, height = map(int, box.replace(",", " ").split())
    if not (mask := layers.cut_out(depth, (x, y, width, height))).any():
        raise FovealError("Nothing in this box stands out in depth. Draw it closely around one object.")
    return mask
