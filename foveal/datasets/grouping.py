"""Which images are not independent of each other."""

from collections.abc import Sequence

import numpy as np

from foveal.datasets.models import Image
from foveal.vision.arrays import Array


def independent_groups(images: Sequence[Image]) -> Array:
    """A number per image. Images share one if they share a group, a scene or their pixels, even through others."""
    from scipy.sparse import coo_array
    from scipy.sparse.csgraph import connected_components

    first_with: dict[tuple[str, str], int] = {}
    links = [
        (index, first_with.setdefault((field, value), index))
        for index, image in enumerate(images)
        for field in ("pixel_hash", "scene", "group")
        if (value := getattr(image, field))
    ]
    graph = coo_array((np.ones(len(links)), np.array(links, int).reshape(-1, 2).T), shape=(len(images), len(images)))
    return np.asarray(connected_components(graph, directed=False)[1])
