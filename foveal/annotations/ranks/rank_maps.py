"""Ground truth painted as grey PNGs, one for each image and at its size."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence

import cv2
import numpy as np

from foveal.annotations.ranks.models import GroundTruth, RankKind
from foveal.datasets.models import ImageObject
from foveal.datasets.queries import IDS_PER_QUERY, on_images
from foveal.datasets.reading.text import normal_label
from foveal.datasets.zips import zip_stream
from foveal.platform.errors import FovealError
from foveal.platform.tables import in_blocks
from foveal.vision.arrays import Pixels
from foveal.vision.masks import decode_mask
from foveal.vision.ordering import paint_ranks
from foveal.vision.overlays import encode_png

IMPORTANCE_LEVELS = (0, 64, 128, 191, 255)


def rank_maps_zip(truth: GroundTruth) -> Iterator[bytes]:
    if truth.object_set is None or truth.object_version is None:
        raise FovealError(f"{truth} was made while the dataset had no objects, so there is nothing to paint.")
    objects = truth.object_set.at(truth.object_version)

    def files() -> Iterator[tuple[str, bytes]]:
        paint = _order_map if truth.kind == RankKind.ORDER else _importance_map
        for block in in_blocks(truth.entries.select_related("image").order_by("image__path").iterator(), IDS_PER_QUERY):
            by_image = defaultdict(list)
            for each in on_images(objects, [entry.image_id for entry in block]):
                by_image[each.image_id].append(each)
            for entry in block:
                painted = paint(entry.answer, by_image[entry.image_id], entry.image.shape)
                yield f"{entry.image.path}.png", encode_png(painted)

    return zip_stream(files())


def _order_map(order: Sequence[int], objects: Sequence[ImageObject], shape: tuple[int, int]) -> Pixels:
    masks = {each.pk: each.mask for each in objects}
    return paint_ranks([decode_mask(masks[pk], shape) for pk in order], shape)


def _importance_map(ranks: Mapping[str, int], objects: Sequence[ImageObject], shape: tuple[int, int]) -> Pixels:
    """Where objects overlap, the more important one shows."""
    painted = np.zeros(shape, np.uint8, order="F")  # As masks are decoded.
    for each in objects:
        if level := IMPORTANCE_LEVELS[ranks.get(normal_label(each.label), 0)]:
            np.maximum(painted, decode_mask(each.mask, shape) * np.uint8(level), out=painted)
    return np.asarray(cv2.transpose(painted.T))
