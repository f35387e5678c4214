"""Freezing a task's consensus into a version of ground truth."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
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
from foveal.datasets.names import unused_name
from foveal.datasets.objects import Shape, add_shapes, next_version
from foveal.datasets.queries import IDS_PER_QUERY, on_images
from foveal.platform.errors import FovealError
from foveal.platform.models import User
from foveal.platform.projects import lock_project
from foveal.platform.tables import in_blocks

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
    ready = ready_entries(task, incomplete=incomplete)
    if not ready.exists():
        raise FovealError(f"No image has {'an answer' if incomplete else 'all its answers'} yet.")
    # Existing sets are never touched, so objects that anyone changed need a new one.
    new_set = _new_set(task, name) if _objects_changed(task, ready) else None
    truth = task.dataset.ground_truths.create(
        name=name,
        kind=task.kind,
        simulated=task.simulated,
        task=task,
        object_set=new_set or task.object_set,
        object_version=next_version(new_set) if new_set else task.object_version,
        provenance=_provenance(task, by, ready),
    )
    flags: defaultdict[int, dict[str, str]] = defaultdict(dict)
    flagged = assignments_of(task).exclude(flag="")
    for entry, annotator, flag in flagged.values_list("entry", "annotator__username", "flag"):
        flags[entry][annotator] = flag
    for block in in_blocks(compare_each(task, ready), IDS_PER_QUERY):
        agreed = [(each, _agreed_sheet(each)) for each in block]
        ids = _copy_objects(task, agreed, new_set) if new_set else _pinned_ids(agreed)
        rows = (_frozen(truth, comparison, sheet, ids, flags[comparison.entry.pk]) for comparison, sheet in agreed)
        GroundTruthImage.objects.bulk_create(rows)
    return truth


def _agreed_sheet(comparison: Comparison) -> Sheet:
    return Sheet.stored(comparison.entry, comparison.pinned) if comparison.entry.settled_by else comparison.consensus()


def _provenance(task: Task, by: User, ready: QuerySet[TaskImage]) -> dict[str, Any]:
    return {
        "task": task.name,
        "frozen_by": by.username,
        "guideline": task.guideline,
        "rank_descriptions": task.rank_descriptions,
        "per_image": task.per_image,
        "outline_rule": task.outline_rule,
        "unsettled": ready.filter(needs_review=True).count(),
        "left_out": task.entries.filter(left_out=True).count(),
        "agreement": agreement_of(task).as_json(),
    }


def _objects_changed(task: Task, ready: QuerySet[TaskImage]) -> bool:
    by_annotators = assignments_of(task).filter(edits__isnull=False).values("entry")
    edited = ready.filter(Q(edits__isnull=False) | Q(pk__in=by_annotators))
    return any(_agreed_sheet(each).edits_of(each.pinned) is not None for each in compare_each(task, edited))


def _new_set(task: Task, name: str) -> ObjectSet:
    sets = task.dataset.object_sets
    free = unused_name(name[:90], set(sets.values_list("name", flat=True)))
    return sets.create(name=free, origin=ObjectSet.Origin.DRAWN)


def _pinned_ids(agreed: Agreed) -> ObjectIds:
    return {
        (comparison.entry.image_id, each.key): int(each.key) for comparison, sheet in agreed for each in sheet.outlines
    }


def _copy_objects(task: Task, agreed: Agreed, object_set: ObjectSet) -> ObjectIds:
    pinned = on_images(task.pinned_objects(), [comparison.entry.image_id for comparison, _ in agreed])
    crowds = set(map(str, pinned.filter(is_crowd=True).values_list("pk", flat=True)))
    outlines = [(comparison.entry.image, each) for comparison, sheet in agreed for each in sheet.outlines]
    shapes = ((image, Shape(each.label, each.mask, is_crowd=each.key in crowds)) for image, each in outlines)
    keys = ((image.pk, each.key) for image, each in outlines)
    return dict(zip(keys, add_shapes(object_set, shapes), strict=True))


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
