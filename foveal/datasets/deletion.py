"""Deleting datasets and subsets, and the files that nothing uses any more."""

from django.core.files.storage import default_storage
from django.db import transaction
from django.db.models import ManyToOneRel

from foveal.datasets.files import content_folder
from foveal.datasets.models import Dataset, Image, StagedImage, Subset
from foveal.platform.errors import FovealError
from foveal.platform.models import Project
from foveal.platform.projects import lock_project
from foveal.platform.storage import files_under
from foveal.workers.cache import cache_folder
from foveal.workers.models import Job

HASH_FIELDS = ("file_hash", "depth_hash", "distance_hash")


def delete_dataset(dataset: Dataset) -> None:
    with transaction.atomic():
        lock_project(dataset.project)
        if dataset.project.jobs.filter(state=Job.State.RUNNING).exists():
            raise FovealError(
                "A job is running in this project. Let it end, or cancel it, and then delete the dataset."
            )
        dataset.project.jobs.filter(kind="import", subject_id__in=dataset.imports.values("pk")).delete()
        Dataset.objects.filter(pk=dataset.pk).delete()
    free_unused_files(dataset.project)


@transaction.atomic
def delete_subset(subset: Subset) -> None:
    """Only while nothing uses it, since a run or a study must keep saying what it was made from."""
    lock_project(subset.dataset.project)
    for relation in Subset._meta.get_fields(include_hidden=True):
        if isinstance(relation, ManyToOneRel) and not (user := relation.related_model)._meta.auto_created:
            uses = user._default_manager.filter(**{relation.field.name: subset})
            if uses.exists():
                raise FovealError(f"{subset} cannot be deleted, because a {user._meta.verbose_name} uses it.")
    subset.delete()


@transaction.atomic
def free_unused_files(project: Project) -> None:
    lock_project(project)
    if project.jobs.filter(kind="import", state=Job.State.RUNNING).exists():
        return  # It may have written files that no row names yet.
    staged = StagedImage.objects.filter(of__project=project).values_list(*(f"fields__{name}" for name in HASH_FIELDS))
    stored = Image.objects.filter(dataset__project=project).values_list(*HASH_FIELDS)
    used = {digest for rows in (staged, stored) for row in rows for digest in row}
    for name in [*files_under(content_folder(project.pk)), *files_under(cache_folder(project.pk))]:
        if name.rpartition("/")[2].partition(".")[0] not in used:
            default_storage.delete(name)
