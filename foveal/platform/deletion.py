"""Deleting a project, and giving the space of deleted rows back."""

from django.db import connection, transaction

from foveal.platform.errors import FovealError
from foveal.platform.models import Project
from foveal.platform.projects import lock_project
from foveal.platform.storage import delete_folder


def delete_project(project: Project) -> None:
    with transaction.atomic():
        require_idle(project)
        Project.objects.filter(pk=project.pk).delete()
    delete_folder(project.folder)


def require_idle(project: Project) -> None:
    """A running job would write files after they were deleted. The project stays locked until the transaction ends."""
    lock_project(project)
    if project.jobs.filter(state="running").exists():
        raise FovealError("A job is running in this project. Let it end, or cancel it, and then try again.")


def shrink_on_deletion(**_: object) -> None:
    """Make an SQLite file give freed pages back to the disk. The setting is kept in the file."""
    if connection.vendor == "sqlite":
        with connection.cursor() as cursor:
            if not cursor.execute("PRAGMA auto_vacuum").fetchone()[0]:
                cursor.execute("PRAGMA auto_vacuum=FULL")
                cursor.execute("VACUUM")
