"""Reading one image's files: its pixels, depth and masks."""

from collections.abc import Callable, Iterator
from contextlib import contextmanager
from typing import Any

import numpy as np

from foveal.datasets.files import store_image, store_original
from foveal.datasets.importing.records import ImageRecord
from foveal.datasets.names import split_extension
from foveal.datasets.objects import Shape
from foveal.datasets.reading.images import decode_depth
from foveal.datasets.reading.masks import decode_values, split_objects
from foveal.datasets.reading.sources import Source
from foveal.platform.errors import FovealError
from foveal.vision.arrays import Array
from foveal.vision.masks import encode_mask


class ImageFiles:
    def __init__(self, source: Source, record: ImageRecord, project_id: int) -> None:
        path, extension = split_extension(record.file)
        self.fields: dict[str, Any] = store_image(project_id, source.read(record.file))
        self.fields |= {name: getattr(record, name) for name in ("scene", "group", "frame", "split")}
        self.fields |= {"path": record.path or path, "extension": extension}
        self.shapes: list[Shape] = []
        for name in record.depth_files:
            with _blaming(name):
                is_map = self._fitted(content := source.read(name), decode_depth).dtype == np.uint8
            self.fields["depth_hash" if is_map else "distance_hash"] = store_original(project_id, content)
        for name, label in record.mask_files:
            with _blaming(name):
                for mask in split_objects(self._fitted(source.read(name), decode_values)):
                    self.shapes.append(Shape(label or f"object_{len(self.shapes) + 1}", encode_mask(mask)))

    def _fitted(self, content: bytes, decode: Callable[[bytes], Array]) -> Array:
        array, height, width = decode(content), self.fields["height"], self.fields["width"]
        if array.shape != (height, width):
            raise FovealError(f"It is {array.shape[1]} × {array.shape[0]}, but the image is {width} × {height}.")
        return array


@contextmanager
def _blaming(name: str) -> Iterator[None]:
    try:
        yield
    except FovealError as error:
        raise FovealError(f"{name} belongs to it and cannot be used. {error}") from error
