"""The true ranks that a run is scored against."""

from collections.abc import Sequence
from typing import Any

from django.db.models import QuerySet

from foveal.annotations.ranks.models import GroundTruth, GroundTruthImage, RankKind
from foveal.datasets.models import Dataset
from foveal.evaluation.declarations import Choices, Parameter
from foveal.evaluation.models import Run
from foveal.metrics.ranks import exchange_ranks
from foveal.platform.json_fields import json_rows

Truth = dict[str, Any]
"""An image's agreed `ranks` and its annotators' `answers`. Empty where the ground truth lacks the image."""


def ground_truths(dataset: Dataset) -> QuerySet[GroundTruth]:
    return dataset.ground_truths.filter(kind=RankKind.CATEGORIES).order_by("-pk")


def truth_choices(dataset: Dataset) -> Choices:
    return [(name, name) for name in ground_truths(dataset).values_list("name", flat=True)]


GROUND_TRUTH = Parameter(
    "ground_truth",
    "",
    "The version of people's ranks to score against. Without one, the run only ranks.",
    choices=lambda dataset: [("", "The newest, if there is one"), *truth_choices(dataset)],
)


def find_truth(dataset: Dataset, name: str) -> GroundTruth | None:
    return (ground_truths(dataset).filter(name=name) if name else ground_truths(dataset)).first()


def true_ranks(entries: QuerySet[Any]) -> dict[int, Truth]:
    """The agreed ranks and each annotator's, by image id, from a ground truth's entries."""
    return {
        image_id: {"ranks": exchange_ranks(answer), "answers": list(map(exchange_ranks, answers.values()))}
        for image_id, answer, answers in json_rows(entries, "image", json=["answer", "answers"])
    }


def pinned_ranks(run: Run, image_ids: Sequence[int]) -> dict[int, Truth]:
    version = run.pinned.get("ranks", {}).get("id", 0)
    return true_ranks(GroundTruthImage.objects.filter(truth=version, image__in=image_ids))


def pin_truth(run: Run, truth: GroundTruth | None) -> None:
    if truth:
        run.pinned["ranks"] = {"id": truth.pk, "name": truth.name, "simulated": truth.simulated}
    run.simulated = bool(truth and truth.simulated) or bool(run.pinned.get("clicks", {}).get("simulated"))
