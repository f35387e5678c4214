import json
import sys
from pathlib import Path
from typing import Any

import click
from django.core.files.base import File
from django.db.models import Model

from foveal.datasets.models import Dataset
from foveal.datasets.selection import find_dataset, find_named
from foveal.evaluation.bundles.repeating import repeat_and_wait
from foveal.evaluation.fields import listed
from foveal.evaluation.forms import launch_arguments
from foveal.evaluation.kind import RunKind
from foveal.evaluation.kinds import find_kind, run_kinds
from foveal.evaluation.launching import run_and_wait
from foveal.evaluation.leaderboard import leaderboard
from foveal.evaluation.models import Run
from foveal.evaluation.summaries import report
from foveal.platform.cli import json_option
from foveal.platform.commands import project_option
from foveal.platform.errors import FovealError
from foveal.platform.exports import export_stream, exports_of
from foveal.platform.projects import find_project


def _reference() -> str:
    paragraphs = []
    for kind in run_kinds().values():
        defaults = " ".join(
            f"{name}={'FILE' if each.upload else ','.join(map(str, listed(each.default)))}"
            for name, each in kind.all_parameters().items()
        )
        paragraphs.append(f"{kind.name}: {kind.description} Methods: {', '.join(kind.methods)}. Defaults: {defaults}")
    return "\n\n".join(paragraphs)


@click.command(epilog=_reference())
@click.argument("kind")
@click.option("--dataset")
@click.option("--subset")
@click.option("--limit", type=int, help="Take only the first so many images.")
@click.option("--methods", help="Names with commas between them.")
@click.option("--preset", help="A named choice of methods and parameters.")
@click.option(
    "--set",
    "settings",
    multiple=True,
    metavar="KEY=VALUE",
    help="A parameter: a value, values with commas between them for a sweep, or a file's path. May be repeated.",
)
@project_option
@json_option
def run(kind: str, dataset: str | None, project: str, as_json: bool, **choices: Any) -> None:
    """Run methods on the images that have what KIND needs, and wait for the result. No server is needed.

    In place of KIND, the path of a run's bundle repeats that run.
    """
    if kind.lower().endswith(".zip"):
        if any(choices.values()):
            raise FovealError("A bundle is repeated as it is. Only --dataset and --project can be chosen.")
        finished = repeat_and_wait(path=Path(kind).expanduser(), project=find_project(project), dataset_name=dataset)
    elif dataset:
        finished = _run(find_kind(kind), find_dataset(find_project(project), dataset), **choices)
    else:
        raise FovealError("Name the dataset with --dataset.")
    for failure in finished.job.failures.all() if finished.job else ():
        click.echo(f"Failed: {failure.subject}: {failure.reason}", err=True)
    for note in finished.summary.get("notes", ()):
        click.echo(note, err=True)
    click.echo(json.dumps(report(finished)) if as_json else _as_text(finished))


def _run(kind: RunKind, dataset: Dataset, methods: str | None, settings: tuple[str, ...], **which: Any) -> Run:
    if malformed := [setting for setting in settings if "=" not in setting]:
        raise FovealError(f"--set takes KEY=VALUE, not {malformed[0]!r}.")
    parameters = dict(setting.split("=", 1) for setting in settings)
    uploads = [name for name, each in kind.all_parameters().items() if each.upload and name in parameters]
    files = {name: _open(Path(parameters.pop(name)).expanduser()) for name in uploads}
    names = [name.strip() for name in methods.split(",")] if methods else None
    return run_and_wait(
        launch_arguments(kind=kind, dataset=dataset, methods=names, parameters=parameters, files=files, **which)
    )


def _open(path: Path) -> "File[Any]":
    try:
        return File(click.get_current_context().with_resource(path.open("rb")), path.name)
    except OSError as error:
        raise FovealError(f"{path} cannot be read: {error.strerror}.") from error


def _as_text(finished: Run) -> str:
    kind = find_kind(finished.kind)
    board = leaderboard(finished, kind, kind.leaderboard_of(finished))
    rows = [["method", "images", *(metric.key for metric in board.metrics)]]
    for row in board.rows:
        figures = ("–" if each["value"] is None else format(each["value"], metric.style) for metric, each in row.cells)
        rows.append([row.label, str(row.first["images"]), *figures])
    widths = [max(map(len, column)) for column in zip(*rows, strict=True)]
    lines = ("  ".join(cell.ljust(width) for cell, width in zip(row, widths, strict=True)).rstrip() for row in rows)
    return "\n".join([f"{finished}{' (simulated ground truth)' if finished.simulated else ''}", *lines])


@click.command()
@click.argument("what")
@click.option("--dataset")
@click.option("--ground-truth", help="Export this ground truth of the dataset.")
@click.option("--object-set", help="Export this set of the dataset's objects.")
@click.option("--run", "run_id", type=click.IntRange(0, 2**62))
@click.option("--format", "extension", help="Such as csv or json. The default is the export's first.")
@project_option
def export(what: str, extension: str | None, **which: Any) -> None:
    """Write WHAT, such as clicks, objects, results, summary or leaderboard, to standard output."""
    subject = _subject(**which)
    first = next((next(iter(each.formats)) for each in exports_of(subject) if each.name == what), "")
    sys.stdout.buffer.writelines(export_stream(subject, what, extension or first))


def _subject(
    project: str, dataset: str | None, ground_truth: str | None, object_set: str | None, run_id: int | None
) -> Model:
    if (dataset is None) == (run_id is None):
        raise FovealError("Give either --dataset or --run.")
    if dataset is None:
        if run := Run.objects.filter(pk=run_id or 0).first():
            return run
        raise FovealError(f"There is no run {run_id}.")
    found = find_dataset(find_project(project), dataset)
    if ground_truth:
        return find_named(found.ground_truths.all(), ground_truth, found)
    return find_named(found.object_sets.all(), object_set, found) if object_set else found
