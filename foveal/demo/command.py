import pkgutil
from importlib import import_module

import click
from django.db import transaction

from foveal.annotations.clicks.models import Study
from foveal.datasets.models import Dataset
from foveal.demo import steps
from foveal.demo.photographs import import_photographs
from foveal.platform.commands import sign_in_url
from foveal.platform.models import Project
from foveal.platform.projects import create_project, operator
from foveal.workers.commands import host_option, port_option, serve_until_stopped

NAME, UNFINISHED = "Foveal demo", "Foveal demo (unfinished)"


def demo_project() -> Project:
    """Built once. It gets its name last, so a build that was interrupted is started again."""
    projects = Project.objects.filter(memberships__user=operator())
    if project := projects.filter(name=NAME).first():
        return project
    click.echo("Preparing the example project…", err=True)
    with transaction.atomic():
        projects.filter(name=UNFINISHED).delete()
        project = create_project(name="demo", owner=operator())
        projects.filter(pk=project.pk).update(name=UNFINISHED)
    _populate(import_photographs(project))
    project.name = NAME
    project.save()
    return project


def _populate(dataset: Dataset) -> None:
    modules = [import_module(f"{steps.__name__}.{module.name}") for module in pkgutil.iter_modules(steps.__path__)]
    for module in sorted(modules, key=lambda module: int(module.ORDER)):
        module.populate(dataset)


@click.command()
@host_option
@port_option
def demo(host: str, port: int) -> None:
    """Start the site and its workers, with an example project of photographs and simulated clicks."""
    study = Study.objects.filter(dataset__project=demo_project(), state=Study.State.OPEN).first()

    def links(url: str) -> dict[str, str]:
        participant = {"Participant link": url + study.participant_path} if study else {}
        return {"Sign in (works once)": sign_in_url(operator(), url), **participant}

    serve_until_stopped(host=host, port=port, workers=True, links=links)
