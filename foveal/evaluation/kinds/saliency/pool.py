"""The other images' clicks, which shuffled AUC and information gain measure against."""

import io
from functools import lru_cache

import numpy as np

from foveal.datasets.models import Image
from foveal.evaluation.files import read_artefact, store_artefact
from foveal.evaluation.models import Run
from foveal.evaluation.stages import PinStage
from foveal.evaluation.truth import frozen_clicks
from foveal.vision.arrays import Array

MAX_POOLED = 50_000


class PoolClicks(PinStage):
    """Rows of x, y and the image's width, height and id: all of the run's clicks, or a fixed sample."""

    title, key = "Pooling the clicks", "pool"

    def work(self) -> str:
        parts = [np.empty((0, 5))]
        entries = self.run.entries.filter(truth__isnull=False).select_related("image").order_by("image__path")
        for entry in entries.iterator(100):
            points, image = frozen_clicks(entry)[0], entry.image
            parts.append(np.hstack([points, np.tile([image.width, image.height, image.pk], (len(points), 1))]))
        rows = np.concatenate(parts)
        np.save(content := io.BytesIO(), rows[np.random.default_rng(0).permutation(len(rows))[:MAX_POOLED]])
        return store_artefact(self.run, content.getvalue(), "npy")


@lru_cache(maxsize=2)
def _pooled(run: Run, name: str) -> Array:
    return np.asarray(np.load(io.BytesIO(read_artefact(run, name))))


def other_clicks(run: Run, image: Image) -> Array:
    """Scaled to this image."""
    rows = _pooled(run, run.pinned["pool"])
    rows, size = rows[rows[:, 4] != image.pk], np.array(image.shape[::-1])
    return np.asarray(np.minimum(rows[:, :2] * (size / rows[:, 2:4]), size - 1))
