"""The shared COCO images, each with its largest object."""

import json

import numpy as np
from pycocotools import mask as rle

from foveal.datasets.reading.images import decode_image
from tests.harness.programs import SHARED

FOLDER = SHARED / "data/coco"


def images_with_regions(least_share=0.0):
    """Yields pixels, the mask (empty if the image has no object) and the first caption."""
    instances, captions = (
        json.loads((FOLDER / f"annotations/{name}.json").read_bytes()) for name in ("instances", "captions")
    )
    for image in sorted(instances["images"], key=lambda image: image["id"]):
        shape = image["height"], image["width"]
        masks = [_mask(each, shape) for each in instances["annotations"] if each["image_id"] == image["id"]]
        roi = max(masks, key=np.sum, default=np.zeros(shape, bool))
        caption = next(each["caption"] for each in captions["annotations"] if each["image_id"] == image["id"])
        if roi.mean() >= least_share:
            yield decode_image((FOLDER / "images" / image["file_name"]).read_bytes()), roi, caption


def _mask(annotation, shape):
    runs = rle.frPyObjects(annotation["segmentation"], *shape)
    return np.ascontiguousarray(rle.decode(rle.merge(runs) if isinstance(runs, list) else runs), bool)
