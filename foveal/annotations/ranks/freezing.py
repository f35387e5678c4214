"""Freezing a task's consensus into a version of ground truth."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from itertools import count
from typing import Any

from django.db import transaction
from django.db.models import Q, QuerySet

from foveal.annotations.ranks.agreement import agreement_of
from foveal.annotations.ranks.comparisons import compare_each
from foveal.annotations.ranks.consensus import Comparison
from foveal.annotations.ranks.models import GroundTruth, GroundTruthImage, Task, TaskImage
from foveal.annotations.ranks.sheets import Sheet
from foveal.annotations.ranks.tasks import assignments_of, lock_task
from foveal.datasets.models import ObjectSet
from foveal.datasets.objects import Shape, change_objects
from foveal.platform.errors import FovealError
from foveal.platform.models import User
from foveal.platform.projects import lock_project

Agreed = Sequence[tuple[Comparison, Sheet]]
ObjectIds = Mapping[tuple[int, str], int]
"""By image and key."""


def ready_entries(task: Task, *, incomplete: bool = False) -> QuerySet[TaskImage]:
    enough = Q(answered__gte=1 if incomplete else task.per_image)
    return task.entries.filter(enough | Q(settled_by__gt=""), left_out=False)


@transaction.atomic
def freeze(*, task: Task, name: str, by: User, incomplete: bool = False) -> GroundTruth:
    """Takes the images that are settled or have all their answers, or with `incomplete` at least one."""
    lock_project(task.dataset.project)
    task = lock_task(task.pk)
    if task.dataset.ground_truths.filter(name=name).exists():
        raise FovealError(f"{task.dataset} already has a ground truth called {name!r}. Versions never change.")
    agreed = [(each, _agreed_sheet(each)) for each in compare_each(task, ready_entries(task, incomplete=incomplete))]
    if not agreed:
        raise FovealError(f"No image has {'an answer' if incomplete else 'all its answers'} yet.")
    truth = GroundTruth(dataset=task.dataset, name=name, kind=task.kind, simulated=task.simulated, task=task)
    truth.provenance = _provenance(task, by, agreed)
    ids = _pin_objects(truth, task, agreed)
    truth.save()
    flags: defaultdict[int, dict[str, str]] = defaultdict(dict)
    flagged = assignments_of(task).exclude(flag="")
    for entry, annotator, flag in flagged.values_list("entry", "annotator__username", "flag"):
        flags[entry][annotator] = flag
    rows = (_frozen(truth, comparison, sheet, ids, flags[comparison.entry.pk]) for comparison, sheet in agreed)
    GroundTruthImage.objects.bulk_create(rows, batch_size=1000)
    return truth


def _agreed_sheet(comparison: Comparison) -> Sheet:
    return Sheet.stored(comparison.entry, comparison.pinned) if comparison.entry.settled_by else comparison.consensus()


def _provenance(task: Task, by: User, agreed: Agreed) -> dict[str, Any]:
    return {
        "task": task.name,
        "frozen_by": by.username,
        "guideline": task.guideline,
        "rank_descriptions": task.rank_descriptions,
        "per_image": task.per_image,
        "outline_rule": task.outline_rule,
        "unsettled": sum(comparison.entry.needs_review for comparison, _ in agreed),
        "left_out": task.entries.filter(left_out=True).count(),
        "agreement": agreement_of(task).as_json(),
    }


def _pin_objects(truth: GroundTruth, task: Task, agreed: Agreed) -> ObjectIds:
    """The task's own objects if nobody changed any, and otherwise a new set. Existing sets are never touched."""
    outlines = [(comparison.entry.image_id, outline) for comparison, sheet in agreed for outline in sheet.outlines]
    if all(sheet.edits_of(comparison.pinned) is None for comparison, sheet in agreed):
        truth.object_set, truth.object_version = task.object_set, task.object_version
        return {(image, outline.key): int(outline.key) for image, outline in outlines}
    crowds = set(map(str, task.pinned_objects().filter(is_crowd=True).values_list("pk", flat=True)))
    shapes = defaultdict(list)
    for image, outline in outlines:
        shapes[image].append(Shape(outline.label, outline.mask, is_crowd=outline.key in crowds))
    truth.object_set = task.dataset.object_sets.create(name=_free_set_name(truth), origin=ObjectSet.Origin.DRAWN)
    created = change_objects(object_set=truth.object_set, add=shapes)
    truth.object_version = truth.object_set.version
    return {(image, outline.key): each.pk for (image, outline), each in zip(outlines, created, strict=True)}


def _free_set_name(truth: GroundTruth) -> str:
    taken, stem = set(truth.dataset.object_sets.values_list("name", flat=True)), truth.name[:90]
    return next(name for number in count(1) if (name := stem if number == 1 else f"{stem} {number}") not in taken)


def _frozen(
    truth: GroundTruth, comparison: Comparison, sheet: Sheet, ids: ObjectIds, flags: Mapping[str, str]
) -> GroundTruthImage:
    entry = comparison.entry
    answer, answers = sheet.answer, {name: each.answer for name, each in comparison.sheets.items()}
    if entry.task.asks_for_order:
        answer = [ids[entry.image_id, key] for key in sheet.answer]
        answers = {
            name: [ids[entry.image_id, key] for key in order if (entry.image_id, key) in ids]
            for name, order in comparison.orders.items()
        }
    history = {"answers": answers, "settled_by": entry.settled_by, "flags": flags}
    return GroundTruthImage(truth=truth, image_id=entry.image_id, answer=answer, **history)
