"""What a run has stored about single images."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass

from foveal.annotations.ranks.models import GroundTruth
from foveal.datasets.models import Image
from foveal.evaluation.kinds.roi_rank.candidates import Candidate
from foveal.evaluation.kinds.roi_rank.ground_truth import Truth, true_ranks
from foveal.evaluation.kinds.roi_rank.methods import Detail
from foveal.evaluation.models import Configuration, Result, Run
from foveal.platform.json_fields import json_rows

FAILED = {"failed": True, "note": "Failed"}
AT_ONCE = 500


@dataclass(frozen=True)
class Row:
    image: Image
    candidates: list[Candidate]
    truth: Truth
    details: dict[str, Detail]
    """By the configuration's label."""


def stored_rows(
    run: Run, image_ids: Sequence[int], configurations: Sequence[Configuration], other: GroundTruth | None = None
) -> Iterator[Row]:
    """In the order given, with the run's own ground truth unless another version is given."""
    for start in range(0, len(image_ids), AT_ONCE):
        block = image_ids[start : start + AT_ONCE]
        images = Image.objects.only("path", "width", "height").in_bulk(block)
        entries = json_rows(run.entries.filter(image__in=block), "image", json=["truth__candidates", "truth__people"])
        frozen = {pk: (candidates, truth) for pk, candidates, truth in entries}
        results = Result.objects.filter(configuration__in=configurations, image__in=block, object=None)
        details = {(own, pk): each for own, pk, each in json_rows(results, "configuration", "image", json=["detail"])}
        others = true_ranks(other.entries.filter(image__in=block)) if other else {}
        for pk in block:
            candidates, truth = frozen[pk]
            own = {each.label: details.get((each.pk, pk), FAILED) for each in configurations}
            yield Row(images[pk], candidates, others.get(pk, {}) if other else truth, own)
