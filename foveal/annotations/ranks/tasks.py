"""Creating and changing tasks. Every write to a task's rows first takes `lock_task`."""

from collections.abc import Collection
from typing import Any

from django.db import transaction
from django.db.models import Count, F, Max, Q, QuerySet

from foveal.annotations.ranks.models import Assignment, Task, TaskImage
from foveal.datasets.models import Dataset, ObjectSet, Subset
from foveal.datasets.selection import images_of
from foveal.platform.bulk import insert_rows
from foveal.platform.errors import FovealError
from foveal.platform.models import User
from foveal.platform.projects import lock_project


def lock_task(pk: int) -> Task:
    """The task as it is now. Other transactions that call this wait for the current one."""
    return Task.objects.select_for_update(no_key=True).get(pk=pk)


@transaction.atomic
def create_task(
    *,
    dataset: Dataset,
    name: str,
    annotators: Collection[User],
    subset: Subset | None = None,
    object_set: ObjectSet | None = None,
    **fields: Any,
) -> Task:
    """Where objects cannot be drawn, images that have none are left out."""
    lock_project(dataset.project)
    version = ObjectSet.objects.get(pk=object_set.pk).version if object_set else None
    task = Task(dataset=dataset, name=name, object_set=object_set, object_version=version, **fields)
    _check(task, annotators)
    images = images_of(dataset, subset)
    if not task.can_edit_objects:
        images = images.filter(pk__in=task.pinned_objects().values("image"))
    if not (chosen := list(images.values_list("pk", flat=True))):
        raise FovealError("None of these images has objects. Choose other objects, or let annotators draw them.")
    task.save()
    task.annotators.set(annotators)
    insert_rows(TaskImage, ["task_id", "image_id"], [(task.pk, pk) for pk in chosen])
    return task


@transaction.atomic
def change_task(*, task: Task, annotators: Collection[User] | None = None, **fields: Any) -> Task:
    """Annotators who are taken off give back their unfinished images. Their finished answers still count."""
    task = lock_task(task.pk)
    for name, value in fields.items():
        setattr(task, name, value)
    _check(task, annotators)
    if task.per_image < (most := task.entries.aggregate(most=Max("holders"))["most"] or 0):
        raise FovealError(f"Some images have already gone to {most} annotators, so their number cannot be lower.")
    task.save()
    if annotators is not None:
        task.annotators.set(annotators)
        for each in assignments_of(task).filter(state=Assignment.State.OPEN).exclude(annotator__in=annotators):
            lapse(each)
    return task


def _check(task: Task, annotators: Collection[User] | None) -> None:
    if task.dataset.tasks.filter(name=task.name).exclude(pk=task.pk).exists():
        raise FovealError(f"{task.dataset} already has a task called {task.name!r}.")
    if annotators is not None and len(annotators) < task.per_image:
        raise FovealError(
            f"Each image is to be seen by {task.per_image} annotators, but the task has {len(annotators)}. "
            "Choose more annotators, or fewer per image."
        )


@transaction.atomic
def delete_task(task: Task) -> None:
    """Ground truth that was frozen from it stays."""
    lock_task(task.pk).delete()


def lapse(assignment: Assignment) -> None:
    Assignment.objects.filter(pk=assignment.pk).update(state=Assignment.State.LAPSED)
    TaskImage.objects.filter(pk=assignment.entry_id).update(holders=F("holders") - 1)


def assignments_of(task: Task) -> QuerySet[Assignment]:
    return Assignment.objects.filter(entry__task=task)


def with_progress(tasks: QuerySet[Task]) -> QuerySet[Task]:
    complete = Q(entries__answered__gte=F("per_image")) | Q(entries__settled_by__gt="")
    return tasks.annotate(
        images=Count("entries"),
        complete=Count("entries", filter=complete),
        to_settle=Count("entries", filter=Q(entries__needs_review=True)),
    )
