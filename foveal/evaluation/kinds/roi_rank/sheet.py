"""All that a run has stored, in memory, so that it can be ranked and scored again without a model."""

from collections.abc import Collection
from datetime import datetime
from functools import cached_property, lru_cache
from typing import Any

from django.db.models import Q

from foveal.datasets.grouping import independent_groups
from foveal.datasets.models import Image
from foveal.evaluation.kinds.roi_rank.candidates import Candidate
from foveal.evaluation.kinds.roi_rank.methods import Detail
from foveal.evaluation.models import Configuration, Run
from foveal.vision.arrays import Array

Truth = dict[str, Any]
"""An image's agreed `ranks` and its annotators' `answers`. Empty where the ground truth lacks the image."""


class Sheet:
    """Every list is in the order of `images`. Nothing in it may be changed."""

    def __init__(self, run_id: int, image_ids: Collection[int] | None = None) -> None:
        self._wanted = Q() if image_ids is None else Q(image__in=image_ids)
        entries = Run(pk=run_id).entries.filter(self._wanted, truth__isnull=False).order_by("image__path")
        rows = list(entries.values_list("image", "truth__candidates", "truth__people"))
        images = Image.objects.filter(pk__in=entries.values("image")).only("path", "pixel_hash", "scene", "group")
        by_id = {image.pk: image for image in images}
        self.images = [by_id[image_id] for image_id, _, _ in rows]
        self.candidates: list[list[Candidate]] = [candidates for _, candidates, _ in rows]
        self.truths: list[Truth] = [truth for _, _, truth in rows]
        self._details: dict[int, list[Detail]] = {}

    @cached_property
    def indices(self) -> dict[int, int]:
        """By image id."""
        return {image.pk: index for index, image in enumerate(self.images)}

    @cached_property
    def groups(self) -> Array:
        return independent_groups(self.images)

    def details(self, configuration: Configuration) -> list[Detail]:
        if configuration.pk not in self._details:
            stored = dict(configuration.results.filter(self._wanted).values_list("image", "detail"))
            self._details[configuration.pk] = [stored.get(image.pk, FAILED) for image in self.images]
        return self._details[configuration.pk]


FAILED = {"failed": True, "note": "Failed"}


def sheet_of(run: Run) -> Sheet:
    """Kept between requests, since a researcher moves a threshold many times."""
    ended_at = run.job.ended_at if run.job else None
    return _sheet_as_of(run.pk, ended_at) if ended_at else Sheet(run.pk)


@lru_cache(maxsize=2)
def _sheet_as_of(run_id: int, ended_at: datetime) -> Sheet:
    return Sheet(run_id)
