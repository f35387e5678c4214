"""Reading one image's files: its pixels, depth and masks."""

from collections.abc import Callable, Iterator
from typing import Any

import numpy as np

from foveal.datasets.files import store_image, store_original
from foveal.datasets.importing.records import ImageRecord
from foveal.datasets.names import split_extension
from foveal.datasets.objects import Shape
from foveal.datasets.reading.images import decode_depth, decode_image
from foveal.datasets.reading.sources import Source
from foveal.platform.errors import FovealError
from foveal.vision.arrays import Array, Mask
from foveal.vision.masks import encode_mask

MAX_MASK_COLOURS = 255


class ImageFiles:
    def __init__(self, source: Source, record: ImageRecord, project_id: int) -> None:
        self.source, self.record = source, record
        path, extension = split_extension(record.file)
        self.fields: dict[str, Any] = store_image(project_id, source.read(record.file))
        self.fields |= {name: getattr(record, name) for name in ("scene", "group", "frame", "split")}
        self.fields |= {"path": path, "extension": extension}
        for name in record.depth_files:
            field = "depth_hash" if self._companion(name, decode_depth).dtype == np.uint8 else "distance_hash"
            self.fields[field] = store_original(project_id, source.read(name))
        masks = (mask for mask in self._masks() if mask.any())
        self.shapes = [Shape(f"object_{number}", encode_mask(mask)) for number, mask in enumerate(masks, 1)]

    def _companion(self, name: str, decode: Callable[[bytes], Array]) -> Array:
        try:
            array = decode(self.source.read(name))
        except FovealError as error:
            raise FovealError(f"{name} belongs to it. {error}") from error
        height, width = self.fields["height"], self.fields["width"]
        if array.shape[:2] != (height, width):
            raise FovealError(f"It is {width} × {height}, but {name} is {array.shape[1]} × {array.shape[0]}.")
        return array

    def _masks(self) -> Iterator[Mask]:
        for name in self.record.mask_files:
            grey = self._companion(name, decode_depth)
            yield grey > grey.max() // 2
        if name := self.record.colour_mask_file:
            red, green, blue = np.moveaxis(self._companion(name, decode_image), 2, 0).astype(np.int32)
            codes = red << 16 | green << 8 | blue
            colours = np.unique(codes[codes > 0])
            if len(colours) > MAX_MASK_COLOURS:
                raise FovealError(f"{name} has {len(colours):,} colours, so it is not a mask with one per object.")
            yield from (codes == colour for colour in colours)
