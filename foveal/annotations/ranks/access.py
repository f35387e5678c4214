"""What an annotator may reach: their own tasks, the images that those gave them, and their own answers."""

from django.db.models import Exists, OuterRef, Q, QuerySet

from foveal.annotations.ranks.models import Assignment, Task, TaskImage
from foveal.platform.access import visible
from foveal.platform.models import Role, User


def own_tasks(user: User) -> QuerySet[Task]:
    return visible(Task, user, Role.ANNOTATOR).filter(annotators=user)


def own_assignments(user: User) -> QuerySet[Assignment]:
    return Assignment.objects.filter(annotator=user, entry__task__in=own_tasks(user))


def viewable_entries(user: User) -> QuerySet[TaskImage]:
    given = Exists(own_assignments(user).filter(entry=OuterRef("pk")))
    return TaskImage.objects.filter(Q(task__in=visible(Task, user)) | given).select_related("image__dataset", "task")
