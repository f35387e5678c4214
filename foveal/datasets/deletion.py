"""Deleting datasets and subsets, and the files that nothing uses any more."""

from django.db import transaction
from django.db.models import ManyToOneRel, Max

from foveal.datasets.files import HASH_FIELDS, content_folder
from foveal.datasets.models import Dataset, Image, StagedImage, Subset
from foveal.platform.deletion import require_idle
from foveal.platform.errors import FovealError
from foveal.platform.models import Project
from foveal.platform.projects import lock_project
from foveal.platform.storage import delete_files, files_under
from foveal.workers.cache import cache_folder
from foveal.workers.models import Job

FILES_AT_ONCE = 250


def delete_dataset(dataset: Dataset) -> None:
    with transaction.atomic():
        require_idle(dataset.project)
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


def free_unused_files(project: Project) -> None:
    """A few at a time, since on SQLite each transaction keeps participants' answers waiting."""
    names = [*files_under(content_folder(project.pk)), *files_under(cache_folder(project.pk))]
    imports, seen = project.jobs.filter(kind="import"), None
    while names:
        with transaction.atomic():
            lock_project(project)
            if imports.filter(state=Job.State.RUNNING).exists():
                return  # It may have written files that no row names yet.
            if (latest := imports.aggregate(Max("pk"))) != seen:
                used, seen = _used_hashes(project), latest
                names = [name for name in names if name.rpartition("/")[2].partition(".")[0] not in used]
            delete_files(names[:FILES_AT_ONCE])
        del names[:FILES_AT_ONCE]


def _used_hashes(project: Project) -> set[str]:
    staged = StagedImage.objects.filter(of__project=project).values_list(*(f"fields__{name}" for name in HASH_FIELDS))
    stored = Image.objects.filter(dataset__project=project).values_list(*HASH_FIELDS)
    return {digest for rows in (staged, stored) for row in rows for digest in row}
