"""Handing images to annotators, and taking their answers."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from typing import Any, NamedTuple

from django.db import transaction
from django.db.models import Count, Exists, F, OuterRef, QuerySet
from django.utils import timezone

from foveal.annotations.ranks.models import Assignment, Task, TaskImage
from foveal.annotations.ranks.review import recount
from foveal.annotations.ranks.revisions import Stamp
from foveal.annotations.ranks.sheets import checked_sheet, pinned_outlines
from foveal.annotations.ranks.tasks import assignments_of, lapse, lock_task
from foveal.platform.errors import FovealError
from foveal.platform.models import User

State = Assignment.State

HELD_AT_ONCE = 3
HELD_FOR = timedelta(minutes=30)


class Workload(NamedTuple):
    done: int
    skipped: int
    left: int
    """How many more the annotator could do, if nobody else took any."""


def _unseen(task: Task, annotator: User) -> QuerySet[TaskImage]:
    seen = Assignment.objects.filter(entry=OuterRef("pk"), annotator=annotator).exclude(state=State.LAPSED)
    return task.entries.filter(~Exists(seen), left_out=False)


def _free(task: Task, annotator: User) -> QuerySet[TaskImage]:
    return _unseen(task, annotator).filter(holders__lt=task.per_image).order_by("pk")


def _abandoned(task: Task, annotator: User) -> QuerySet[Assignment]:
    full = _unseen(task, annotator).filter(holders__gte=task.per_image, answered__lt=F("holders"))
    return Assignment.objects.filter(entry__in=full, state=State.OPEN, touched_at__lt=timezone.now() - HELD_FOR)


def workload(task: Task, annotator: User) -> Workload:
    counts = dict(assignments_of(task).filter(annotator=annotator).values_list("state").annotate(Count("pk")))
    available = _free(task, annotator).count() + _abandoned(task, annotator).values("entry").distinct().count()
    return Workload(counts.get(State.DONE, 0), counts.get(State.SKIPPED, 0), counts.get(State.OPEN, 0) + available)


@transaction.atomic
def claim_images(*, task: Task, annotator: User) -> list[Assignment]:
    """The annotator's unfinished images, topped up from the free ones, and failing those from abandoned ones."""
    task = _open_task(task.pk)
    held = assignments_of(task).filter(annotator=annotator, state=State.OPEN).order_by("pk")
    wanted = max(0, HELD_AT_ONCE - held.update(touched_at=timezone.now()))
    entries = list(_free(task, annotator).values_list("pk", flat=True)[:wanted])
    if len(entries) < wanted:
        abandoned = {each.entry_id: each for each in _abandoned(task, annotator).order_by("-touched_at")}
        for pk in sorted(abandoned)[: wanted - len(entries)]:
            lapse(abandoned[pk])
            entries.append(pk)
    for pk in entries:
        Assignment.objects.update_or_create(entry_id=pk, annotator=annotator, defaults={"state": State.OPEN})
    task.entries.filter(pk__in=entries).update(holders=F("holders") + 1)
    return list(held.select_related("entry__image", "entry__task__object_set"))


@transaction.atomic
def save_answer(
    *,
    assignment: Assignment,
    stamp: Stamp,
    state: str,
    answer: Any,
    objects: Sequence[Mapping[str, str]] | None = None,
    flag: str = "",
    seconds: float = 0,
) -> Assignment:
    """Replace the annotator's sheet. If others have meanwhile filled the image's places, it is stored as lapsed."""
    task = _open_task(assignment.entry.task_id)
    row = Assignment.objects.select_related("entry__image").get(pk=assignment.pk)
    entry = row.entry
    entry.task = task
    if not stamp.advance(row, "This image was changed in another window, so the change made here was not saved."):
        return row
    pinned = pinned_outlines(entry)
    sheet = checked_sheet(entry, pinned, objects=objects, answer=answer, finished=state == State.DONE)
    edits = sheet.edits_of(pinned)
    if edits is not None and not task.can_edit_objects:
        raise FovealError("In this task, objects cannot be changed.")
    if state in row.HOLDING and row.state not in row.HOLDING and entry.holders >= task.per_image:
        state = State.LAPSED
    before = _what_counts(row)
    row.state, row.answer, row.edits, row.flag = state, sheet.answer, edits, flag
    row.seconds = max(row.seconds, seconds)
    row.save()
    if _what_counts(row) != before:
        recount(entry)
    return row


def _what_counts(row: Assignment) -> tuple[Any, ...]:
    return row.state, row.flag, row.state == State.DONE and (row.answer, row.edits)


def _open_task(pk: int) -> Task:
    task = lock_task(pk)
    if not task.is_open:
        raise FovealError("This task is closed.")
    return task
