import json
from typing import Any

import click

from foveal.annotations.ranks.agreement import agreement_of
from foveal.annotations.ranks.forms import FreezeForm, new_task_arguments
from foveal.annotations.ranks.freezing import freeze
from foveal.annotations.ranks.guidelines import GUIDELINES
from foveal.annotations.ranks.models import Task
from foveal.annotations.ranks.tasks import create_task, with_progress
from foveal.datasets.selection import find_dataset, find_named
from foveal.platform.cli import json_option
from foveal.platform.commands import project_option
from foveal.platform.forms import cleaned
from foveal.platform.projects import find_project, operator

dataset_option = click.option("--dataset", required=True)


@click.group()
def task() -> None:
    """Create an annotation task, read its agreement, and freeze its ground truth."""


@task.command()
@click.argument("name")
@dataset_option
@click.option("--annotator", "annotators", multiple=True, required=True, help="A username. May be repeated.")
@click.option("--per-image", type=int, help="How many annotators see each image.  [default: 2]")
@click.option("--template", type=click.Choice(list(GUIDELINES)), default="generic", show_default=True)
@click.option("--subset")
@click.option("--objects", help="The set of objects to rank.  [default: the dataset's first]")
@click.option("--edit/--no-edit", "can_edit_objects", default=True, help="Whether annotators may change objects.")
@project_option
@json_option
def create(dataset: str, project: str, as_json: bool, **given: Any) -> None:
    """Create the task NAME."""
    created = create_task(**new_task_arguments(dataset=find_dataset(find_project(project), dataset), **given))
    images = created.entries.count()
    click.echo(json.dumps({"task": created.pk, "images": images}) if as_json else f"{created} has {images:,} images.")


@task.command()
@click.argument("name")
@dataset_option
@project_option
@json_option
def status(name: str, dataset: str, project: str, as_json: bool) -> None:
    """Show the progress and agreement of the task NAME."""
    found = _find_task(project, dataset, name)
    progress = {name: getattr(found, name) for name in ("images", "complete", "to_settle")}
    agreement = agreement_of(found)
    if as_json:
        click.echo(json.dumps({"task": found.pk, "simulated": found.simulated, **progress, **agreement.as_json()}))
        return
    click.echo("{complete:,} of {images:,} images are complete, and {to_settle:,} to settle.".format(**progress))
    click.echo(f"α {_figure(agreement.alpha)} over {agreement.units:,} units{' (simulated)' * found.simulated}")
    for pair in agreement.pairs:
        click.echo(f"κ {_figure(pair.kappa)} between {pair.one} and {pair.other} over {pair.units:,} units")


@task.command("freeze")
@click.argument("name")
@dataset_option
@click.option("--as", "version", required=True, help="The name of the new ground truth.")
@click.option("--incomplete", is_flag=True, help="Also take images that have only some of their answers.")
@project_option
@json_option
def freeze_(name: str, dataset: str, version: str, incomplete: bool, project: str, as_json: bool) -> None:
    """Freeze the consensus of the task NAME."""
    asked = cleaned(FreezeForm({"name": version, "incomplete": incomplete}))
    truth = freeze(task=_find_task(project, dataset, name), by=operator(), **asked)
    images = truth.entries.count()
    click.echo(
        json.dumps({"ground_truth": truth.name, "images": images}) if as_json else f"{truth} has {images:,} images."
    )


def _find_task(project: str, dataset: str, name: str) -> Task:
    owner = find_dataset(find_project(project), dataset)
    return find_named(with_progress(owner.tasks.all()), name, owner)


def _figure(value: float | None) -> str:
    return "undefined" if value is None else f"{value:.3f}"
