"""A simulated crowd that favours the middle of the more striking objects."""

import cv2
import numpy as np

from foveal.annotations.clicks.models import Click
from foveal.datasets.models import Dataset, Image
from foveal.demo.photographs import OUTLINES, polygon_mask
from foveal.vision.arrays import Array

ORDER = 10
PARTICIPANTS = 120


def populate(dataset: Dataset) -> None:
    rng = np.random.default_rng(0)
    source = dataset.click_sources.create(name="Simulated crowd", simulated=True)
    Click.objects.bulk_create(
        Click(source=source, image=image, x=x, y=y, participant=f"simulated-{number}")
        for image in dataset.images.order_by("path")
        for number, (x, y) in enumerate(simulated_points(image, PARTICIPANTS, rng), 1)
    )


def simulated_points(image: Image, count: int, rng: np.random.Generator) -> Array:
    appeal = np.full(image.shape, 1 / (image.width * image.height))
    for _, weight, polygon in OUTLINES[image.path]:
        inset = np.pad(polygon_mask(polygon, image.shape), 1).view(np.uint8)
        core = cv2.distanceTransform(inset, cv2.DIST_L2, 3)[1:-1, 1:-1] ** 2
        appeal += weight * core / core.sum()
    y, x = np.divmod(rng.choice(appeal.size, count, p=appeal.ravel() / appeal.sum()), image.width)
    return np.column_stack([x + 0.5, y + 0.5])
