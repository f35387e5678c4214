import os

import click
from django.db import transaction

from foveal.annotations.clicks.models import Study
from foveal.datasets.selection import create_subset
from foveal.demo import names
from foveal.demo.annotators import add_tasks
from foveal.demo.collages import import_collages
from foveal.demo.crowd import add_studies
from foveal.demo.examples import Cost
from foveal.demo.photographs import import_photographs
from foveal.demo.running import finish_first_examples, launch_other_examples
from foveal.platform.commands import sign_in_url
from foveal.platform.models import Project
from foveal.platform.projects import create_project, operator
from foveal.workers.commands import host_option, port_option, serve_until_stopped

UNFINISHED = f"{names.PROJECT} (unfinished)"
MODELS = {"none": Cost.NO_MODEL, "small": Cost.MODEL, "all": Cost.LARGE_MODEL}


def demo_project() -> Project:
    """Built once, with no model. It gets its name last, so a build that was interrupted is started again."""
    projects = Project.objects.filter(memberships__user=operator())
    if project := projects.filter(name=names.PROJECT).first():
        return project
    click.echo("Preparing the example project…", err=True)
    with transaction.atomic():
        projects.filter(name=UNFINISHED).delete()
        project = create_project(name="demo", owner=operator())
        projects.filter(pk=project.pk).update(name=UNFINISHED)
    photographs = import_photographs(project)
    create_subset(dataset=photographs, name=names.FACES, has=["face"])
    add_studies(photographs)
    add_tasks(photographs)
    import_collages(photographs)
    finish_first_examples(project)
    project.name = names.PROJECT
    project.save()
    return project


@click.command()
@host_option
@port_option
@click.option(
    "--models",
    type=click.Choice(list(MODELS)),
    default="small",
    show_default=True,
    help="Which pretrained models to download and run. `all` adds Stable Diffusion and any language model.",
)
def demo(host: str, port: int, models: str) -> None:
    """Start the site and its workers, with an example project of photographs and simulated clicks.

    Where the `models` extra is installed, the workers go on to add runs that use pretrained models.
    """
    project = demo_project()
    launch_other_examples(project, MODELS[models])
    study = Study.objects.filter(dataset__project=project, state=Study.State.OPEN).first()

    def links(url: str) -> dict[str, str]:
        participant = {"Participant link": url + study.participant_path} if study else {}
        return {"Sign in (works once)": sign_in_url(operator(), url), **participant}

    os.environ.setdefault("HF_HUB_DISABLE_PROGRESS_BARS", "1")  # They would bury the links.
    serve_until_stopped(host=host, port=port, workers=True, links=links)
