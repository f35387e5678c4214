import json
from pathlib import Path
from typing import Any

import click
from django.template.defaultfilters import filesizeformat

from foveal.datasets.deletion import delete_subset
from foveal.datasets.forms import SubsetForm
from foveal.datasets.importing.service import import_path
from foveal.datasets.reading.clicks import SPACE_HELP
from foveal.datasets.selection import create_subset, find_dataset, find_subset
from foveal.datasets.usage import storage_use
from foveal.platform.cli import json_option
from foveal.platform.commands import project_option
from foveal.platform.errors import FovealError
from foveal.platform.forms import cleaned
from foveal.platform.models import Project
from foveal.platform.projects import find_project


@click.command("import")
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--name", help="The dataset to create, or to add to if it exists.")
@click.option("--dataset", help="An existing dataset to add to.")
@click.option("--space", default="", help=SPACE_HELP)
@project_option
@json_option
def import_(path: Path, name: str | None, dataset: str | None, space: str, project: str, as_json: bool) -> None:
    """Import a folder or a ZIP, or add a file of clicks, ranks, captions or COCO objects. Its layout is recognised."""
    if bool(name) == bool(dataset):
        raise FovealError("Give either --name for a new dataset or --dataset for an existing one.")
    owner = find_project(project, create=bool(name))
    name = name or find_dataset(owner, dataset or "").name
    done = import_path(project=owner, name=name, path=path, options={"space": space})
    summary: Any = done.summary
    for note in done.notes:
        click.echo(note, err=True)
    for problem in summary["problems"]:
        click.echo(f"Left out: {problem}", err=True)
    counts = ", ".join(f"{count:,} {noun}" for noun, count in summary.items() if isinstance(count, int))
    click.echo(json.dumps(summary) if as_json else f"Added to {summary['dataset']}: {counts}.")


@click.command()
@click.argument("name")
@click.option("--dataset", required=True)
@click.option("--folder", help="Images in this folder or below it.")
@click.option("--split")
@click.option("--label", help="Images with an object that has this label.")
@click.option("--has", multiple=True, help="clicks, depth, objects or face. May be repeated.")
@click.option("--sample", type=int, help="Keep this many, drawn at random.")
@click.option("--seed", type=int)
@click.option("--delete", is_flag=True, help="Delete the subset, if nothing uses it.")
@project_option
@json_option
def subset(dataset: str, delete: bool, project: str, as_json: bool, **rule: Any) -> None:
    """Name the images of a dataset that meet every given condition."""
    owner = find_dataset(find_project(project), dataset)
    if delete and (unwanted := find_subset(owner, rule["name"])):
        delete_subset(unwanted)
        click.echo(json.dumps({"deleted": unwanted.name}) if as_json else f"{unwanted} was deleted.")
        return
    created = create_subset(dataset=owner, **cleaned(SubsetForm(rule)))
    count = created.images.count()
    click.echo(json.dumps({"subset": created.name, "images": count}) if as_json else f"{created} has {count:,} images.")


@click.command()
@json_option
def storage(as_json: bool) -> None:
    """Show how much space each project's files take."""
    uses = {project.slug: storage_use(project) for project in Project.objects.order_by("slug")}
    if as_json:
        click.echo(json.dumps(uses))
        return
    for slug, use in uses.items():
        click.echo(f"{slug}: " + ", ".join(f"{kind} {filesizeformat(size)}" for kind, size in use.items()))
