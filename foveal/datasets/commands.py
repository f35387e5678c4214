import json
from pathlib import Path
from typing import Any

import click

from foveal.datasets.forms import SubsetForm
from foveal.datasets.importing.service import import_path
from foveal.datasets.selection import create_subset, find_dataset
from foveal.platform.commands import json_option, project_option
from foveal.platform.errors import FovealError
from foveal.platform.forms import cleaned
from foveal.platform.projects import find_project


@click.command("import")
@click.argument("path", type=click.Path(path_type=Path))
@click.option("--name", help="The dataset to create, or to add to if it exists.")
@click.option("--dataset", help="An existing dataset to add to.")
@project_option
@json_option
def import_(path: Path, name: str | None, dataset: str | None, project: str, as_json: bool) -> None:
    """Import a folder, a ZIP or a file. Its layout is recognised."""
    if bool(name) == bool(dataset):
        raise FovealError("Give either --name for a new dataset or --dataset for an existing one.")
    owner = find_project(project, create=bool(name))
    summary: Any = import_path(project=owner, name=name or find_dataset(owner, dataset or "").name, path=path).summary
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
@project_option
@json_option
def subset(dataset: str, project: str, as_json: bool, **rule: Any) -> None:
    """Name the images of a dataset that meet every given condition."""
    created = create_subset(dataset=find_dataset(find_project(project), dataset), **cleaned(SubsetForm(rule)))
    count = created.images.count()
    click.echo(json.dumps({"subset": created.name, "images": count}) if as_json else f"{created} has {count:,} images.")
