"""Launching the demo's runs, and finding them again."""

from typing import Any

import click
from django.db import transaction

from foveal.datasets.selection import find_dataset
from foveal.demo.examples import EXAMPLES, Cost, Example
from foveal.evaluation.forms import launch_arguments
from foveal.evaluation.kinds import find_kind
from foveal.evaluation.launching import delete_run, launch_run, run_and_wait
from foveal.evaluation.models import Run
from foveal.evaluation.views import runs_of
from foveal.platform.errors import FovealError
from foveal.platform.models import Project
from foveal.vision.models import roles
from foveal.workers.capabilities import can_load
from foveal.workers.models import Job
from foveal.workers.stages import GPU

# A quarter of the default detector's size, and it knows the labels that the demo asks for.
SMALL_DETECTOR = "facebook/detr-resnet-50"


def example_runs(project: Project) -> dict[str, Run]:
    runs = runs_of(project).filter(job__title__in=[example.title for example in EXAMPLES])
    return {run.job.title: run for run in runs if run.job}


def finish_first_examples(project: Project) -> None:
    for example in EXAMPLES:
        if example.cost == Cost.FIRST:
            _entitle(run_and_wait(_arguments(project, example), quiet=True), example)


def launch_other_examples(project: Project, most: Cost) -> None:
    """Those that are missing or have failed, as a download does offline, and whose packages are installed."""
    runs, models = example_runs(project), set[str]()
    for example in EXAMPLES:
        earlier = runs.get(example.title)
        is_due = not earlier or (earlier.job and earlier.job.state == Job.State.FAILED)
        if is_due and example.cost <= most and all(can_load(roles()[role], GPU) for role in example.roles):
            try:
                _launch(project, example, replacing=earlier)
            except FovealError as error:
                click.echo(f"“{example.title}” is left out. {error}", err=True)
            else:
                models.update(example.roles)
    if models:
        click.echo("The workers will download pretrained models, once. --models=none leaves those out.", err=True)


@transaction.atomic
def _launch(project: Project, example: Example, *, replacing: Run | None) -> None:
    if replacing:  # A retry would keep its models, though the operator may since have listed others.
        delete_run(replacing)
    _entitle(launch_run(**_arguments(project, example)), example)


def _arguments(project: Project, example: Example) -> dict[str, Any]:
    dataset, parameters = find_dataset(project, example.dataset), dict(example.parameters)
    if "detector" in example.roles and SMALL_DETECTOR in roles()["detector"].allowed():
        parameters["detector_model"] = SMALL_DETECTOR
    return launch_arguments(
        kind=find_kind(example.kind),
        dataset=dataset,
        subset=example.subset,
        limit=example.limit,
        methods=example.methods,
        parameters=parameters,
        files={"predictions": example.upload(dataset)} if example.upload else None,
    )


def _entitle(run: Run, example: Example) -> None:
    Job.objects.filter(pk=run.job_id or 0).update(title=example.title)
