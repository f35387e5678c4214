"""Starting and deleting a run."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

from django.db import transaction

from foveal.datasets.models import Dataset, Subset
from foveal.datasets.selection import TRAITS, having, images_of
from foveal.evaluation.files import files_deleted_on_failure, store_upload
from foveal.evaluation.kind import Files, RunKind
from foveal.evaluation.kinds import find_kind
from foveal.evaluation.models import Configuration, Run, RunImage
from foveal.platform.bulk import insert_rows
from foveal.platform.errors import FovealError
from foveal.workers.foreground import run_in_foreground
from foveal.workers.jobs import lock_job, start_job
from foveal.workers.models import Job
from foveal.workers.stages import JOB_KINDS, JobKind, Stage


def launch_run(
    *,
    kind: RunKind,
    dataset: Dataset,
    subset: Subset | None,
    limit: int | None,
    methods: Sequence[str],
    parameters: Mapping[str, Any],
    files: Files | None = None,
) -> Run:
    """Takes what `LaunchForm` has checked."""
    kind.complete(dataset, methods := list(methods), parameters := dict(parameters))
    kind.check(dataset, methods, parameters, files or {})
    configurations = kind.configurations(methods, parameters)
    run = Run(dataset=dataset, subset=subset, kind=kind.name, parameters=parameters)
    image_ids = _choose_images(run, kind, methods, limit)
    with files_deleted_on_failure(run):
        # Outside the transaction, which would make every other writer wait for a large file.
        for name, file in (files or {}).items():
            store_upload(run, name, file)
        start_run(run, image_ids, configurations, title=f"{kind.title} on {dataset}", pin=kind.pin)
    return run


def _choose_images(run: Run, kind: RunKind, methods: Sequence[str], limit: int | None) -> list[int]:
    images, where = images_of(run.dataset, run.subset), run.subset or run.dataset
    own = kind.needs_of(run.dataset, run.parameters)
    needs = {f"{'An' if kind.name[0] in 'aeiou' else 'A'} {kind.name} run": own} | {
        name: kind.methods[name].needs for name in methods
    }
    for who, traits in needs.items():
        for trait in traits:
            if not having(images, [trait]).exists():
                noun, remedy, _ = TRAITS[trait]
                raise FovealError(f"{who} needs images with {noun}, and {where} has none. {remedy}")
    if image_ids := list(kind.narrow(having(images, own), run.parameters).values_list("pk", flat=True)[:limit]):
        return image_ids
    raise FovealError(f"No image of {where} has all that this run needs.")


@transaction.atomic
def start_run(
    run: Run,
    image_ids: Sequence[int],
    configurations: Sequence[Configuration],
    *,
    title: str,
    pin: Callable[[Run], None] = lambda run: None,
) -> None:
    run.save()
    insert_rows(RunImage, ["run_id", "image_id"], [(run.pk, image_id) for image_id in image_ids])
    for configuration in configurations:
        configuration.run = run
    Configuration.objects.bulk_create(configurations)
    pin(run)
    run.save()
    run.job = start_job(project=run.dataset.project, kind="run", title=title, subject_id=run.pk)
    run.save(update_fields=["job"])


@transaction.atomic
def delete_run(run: Run) -> None:
    """Its job stops, and its results and files go with it."""
    lock_job(run.job_id or 0)
    Run.objects.filter(pk=run.pk).delete()


def run_and_wait(arguments: Mapping[str, Any], *, quiet: bool = False) -> Run:
    """Launch a run and work on it in this process, alongside any workers."""
    run = launch_run(**arguments)
    run_in_foreground(lambda queue: Job.objects.get(pk=run.job_id or 0), quiet=quiet)
    return Run.objects.get(pk=run.pk)


def _stages(job: Job) -> Sequence[Stage[Any]]:
    run = Run.objects.select_related("dataset").get(pk=job.subject_id)
    return find_kind(run.kind).stages(run)


JOB_KINDS["run"] = JobKind(_stages, page="run")
