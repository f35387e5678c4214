"""Starting a run."""

from collections.abc import Mapping, Sequence
from typing import Any

from django.db import transaction

from foveal.datasets.models import Dataset, Subset
from foveal.datasets.selection import TRAITS, having, images_of
from foveal.evaluation.kind import RunKind
from foveal.evaluation.kinds import find_kind
from foveal.evaluation.models import Configuration, Run, RunImage
from foveal.platform.bulk import insert_rows
from foveal.platform.errors import FovealError
from foveal.workers.foreground import run_in_foreground
from foveal.workers.jobs import start_job
from foveal.workers.models import Job
from foveal.workers.stages import JOB_KINDS, JobKind, Stage


@transaction.atomic
def launch_run(
    *,
    kind: RunKind,
    dataset: Dataset,
    subset: Subset | None,
    limit: int | None,
    methods: Sequence[str],
    parameters: Mapping[str, Any],
) -> Run:
    """Takes what `LaunchForm` has checked."""
    images = kind.narrow(having(images_of(dataset, subset), kind.needs), parameters)
    needs = {f"A {kind.name} run": kind.needs} | {name: kind.methods[name].needs for name in methods}
    for who, traits in needs.items():
        for trait in traits:
            if not having(images_of(dataset, subset), [trait]).exists():
                noun, remedy, _ = TRAITS[trait]
                raise FovealError(f"{who} needs images with {noun}, and {subset or dataset} has none. {remedy}")
    image_ids = list(images.values_list("pk", flat=True)[:limit])
    if not image_ids:
        raise FovealError(f"No image of {subset or dataset} has all that this run needs.")
    run = Run.objects.create(dataset=dataset, subset=subset, kind=kind.name, parameters=parameters)
    insert_rows(RunImage, ["run_id", "image_id"], [(run.pk, image_id) for image_id in image_ids])
    configurations = kind.configurations(methods, parameters)
    for configuration in configurations:
        configuration.run = run
    Configuration.objects.bulk_create(configurations)
    kind.pin(run)
    run.save()
    run.job = start_job(project=dataset.project, kind="run", title=f"{kind.title} on {dataset}", subject_id=run.pk)
    run.save(update_fields=["job"])
    return run


def run_and_wait(arguments: Mapping[str, Any], *, quiet: bool = False) -> Run:
    """Launch a run and work on it in this process, alongside any workers."""
    run = launch_run(**arguments)
    run_in_foreground(lambda queue: Job.objects.get(pk=run.job_id or 0), quiet=quiet)
    return Run.objects.get(pk=run.pk)


def _stages(job: Job) -> Sequence[Stage[Any]]:
    run = Run.objects.select_related("dataset").get(pk=job.subject_id)
    return find_kind(run.kind).stages(run)


JOB_KINDS["run"] = JobKind(_stages, page="run")
