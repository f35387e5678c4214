"""The queue of disagreements, and settling them."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db import transaction
from django.db.models import QuerySet

from foveal.annotations.ranks.comparisons import compare
from foveal.annotations.ranks.models import Assignment, Task, TaskImage
from foveal.annotations.ranks.revisions import Stamp
from foveal.annotations.ranks.sheets import checked_sheet, pinned_outlines
from foveal.annotations.ranks.tasks import lock_task
from foveal.platform.models import User

WORST_FIRST = ("-flagged", "-disagreement", "-objects_differ", "pk")


def review_queue(task: Task) -> QuerySet[TaskImage]:
    return task.entries.filter(needs_review=True).order_by(*WORST_FIRST)


def recount(entry: TaskImage) -> None:
    """Bring an image's counts in line with its assignments. A settlement stays, but may need another look."""
    comparison, assignments = compare(entry), list(entry.assignments.values_list("state", "flag"))
    entry.holders = sum(state in Assignment.HOLDING for state, _ in assignments)
    entry.answered = len(comparison.answers)
    entry.ratings = [said for said in comparison.ratings.values() if len(said) > 1]
    entry.outlined, entry.iou_sum = len(comparison.ious), sum(comparison.ious.values())
    entry.flagged = any(flag for _, flag in assignments)
    entry.disagreement, entry.objects_differ = comparison.widest_gap(), comparison.objects_differ()
    overruled = bool(entry.settled_by and entry.answered) and comparison.consensus().answer != entry.answer
    entry.needs_review = not entry.left_out and (
        entry.flagged or entry.objects_differ or entry.disagreement > 0 or overruled
    )
    # So that nobody settles it from a page that shows the earlier answers.
    entry.revision, entry.window = entry.revision + 1, ""
    entry.save()


@transaction.atomic
def settle(
    *,
    entry: TaskImage,
    by: User,
    stamp: Stamp,
    answer: Any,
    objects: Sequence[Mapping[str, str]] | None = None,
    left_out: bool = False,
) -> TaskImage:
    """Decide an image's ranks and objects, or that it is left out of the ground truth."""
    entry = lock_task(entry.task_id).entries.select_related("image").get(pk=entry.pk)
    if stamp.advance(entry, "An answer or a settlement has changed since you opened this image. Look at it again."):
        pinned = pinned_outlines(entry)
        sheet = checked_sheet(entry, pinned, objects=objects, answer=answer, finished=not left_out)
        entry.answer, entry.edits = sheet.answer, sheet.edits_of(pinned)
        entry.left_out, entry.settled_by, entry.needs_review = left_out, by.username, False
        entry.save()
    return entry
