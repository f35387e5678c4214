"""Reading the finished answers of one image, or of a whole task."""

from collections import defaultdict
from collections.abc import Iterator

from django.db.models import QuerySet

from foveal.annotations.ranks.consensus import Comparison
from foveal.annotations.ranks.models import Assignment, Task, TaskImage
from foveal.annotations.ranks.sheets import pinned_by_image, pinned_outlines
from foveal.datasets.queries import IDS_PER_QUERY
from foveal.platform.tables import in_blocks


def _finished() -> QuerySet[Assignment]:
    return Assignment.objects.filter(state=Assignment.State.DONE).order_by("pk")


def compare(entry: TaskImage) -> Comparison:
    answers = _finished().filter(entry=entry).select_related("annotator")
    return Comparison(entry, pinned_outlines(entry), list(answers))


def compare_each(task: Task, entries: QuerySet[TaskImage]) -> Iterator[Comparison]:
    """`entries` must come from `task.entries`."""
    for block in in_blocks(entries.select_related("image").order_by("pk").iterator(), IDS_PER_QUERY):
        pinned, answers = pinned_by_image(task, [entry.image_id for entry in block]), defaultdict(list)
        for answer in _finished().filter(entry__in=block).prefetch_related("annotator"):
            answers[answer.entry_id].append(answer)
        yield from (Comparison(entry, pinned[entry.image_id], answers[entry.pk]) for entry in block)
