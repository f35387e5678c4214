"""A simulated crowd that favours the middle of the more striking objects."""

import cv2
import numpy as np
from django.db import transaction

from foveal.annotations.clicks.crowd.answers import read_answer, store_answer
from foveal.annotations.clicks.crowd.joining import join
from foveal.annotations.clicks.models import Study
from foveal.annotations.clicks.studies import create_study, set_state
from foveal.datasets.models import Dataset, Image
from foveal.demo.names import CROWD, OPEN_STUDY
from foveal.demo.photographs import OUTLINES, polygon_mask
from foveal.vision.arrays import Array

CLICKS = 120


def add_studies(dataset: Dataset) -> None:
    with transaction.atomic():
        study = create_study(dataset=dataset, name=CROWD, simulated=True, state="open", target_clicks=CLICKS)
        _simulate_crowd(study, np.random.default_rng(0))
        set_state(study, Study.State.CLOSED)
    create_study(dataset=dataset, name=OPEN_STUDY, state="open", practice=True, target="confidence")


def _simulate_crowd(study: Study, rng: np.random.Generator) -> None:
    points = {
        image.pk: simulated_points(image, CLICKS, rng).tolist() for image in study.dataset.images.order_by("path")
    }
    for number in range(CLICKS):
        device = str(rng.choice(["phone", "tablet", "desktop"], p=[0.7, 0.13, 0.17]))
        batch = join(key=study.key, browser_key=f"simulated{number}", device=device, link={})
        for position, trial in enumerate(batch.trials[: 3 if number % 8 == 0 else None]):
            x, y = points[trial["image"]][number]
            shown = {"displayed_width": trial["width"], "displayed_height": trial["height"], "pixel_ratio": 1}
            answer = read_answer({"x": x, "y": y, "time_ms": round(rng.lognormal(7.2, 0.5)), **shown})
            store_answer(key=study.key, token=batch.token, position=position, answer=answer)
    Study.objects.filter(pk=study.pk).update(visits=CLICKS)


def simulated_points(image: Image, count: int, rng: np.random.Generator) -> Array:
    appeal = np.full(image.shape, 1 / (image.width * image.height))
    for _, weight, polygon in OUTLINES[image.path]:
        inset = np.pad(polygon_mask(polygon, image.shape), 1).view(np.uint8)
        core = cv2.distanceTransform(inset, cv2.DIST_L2, 3)[1:-1, 1:-1] ** 2
        appeal += weight * core / core.sum()
    y, x = np.divmod(rng.choice(appeal.size, count, p=appeal.ravel() / appeal.sum()), image.width)
    return np.column_stack([x + 0.5, y + 0.5])
