"""Running a bundle again, on its own ground truth, and saying whether the numbers are the same."""

from collections.abc import Iterator, Mapping
from math import isclose
from pathlib import Path
from typing import Any

from django.core.files.base import ContentFile
from django.db import transaction

from foveal.datasets.models import Dataset
from foveal.datasets.selection import find_dataset
from foveal.evaluation.bundles import layout
from foveal.evaluation.bundles.reading import Bundle, Row, find_images, read_bundle, restore_objects, well_formed
from foveal.evaluation.files import files_deleted_on_failure, store_artefact, store_upload
from foveal.evaluation.kind import RunKind
from foveal.evaluation.kinds import find_kind
from foveal.evaluation.models import Configuration, Run, RunImage
from foveal.platform.errors import FovealError
from foveal.platform.models import Project
from foveal.platform.projects import lock_project
from foveal.workers.foreground import run_in_foreground
from foveal.workers.jobs import start_job
from foveal.workers.models import Job

TOLERANCE = 1e-6  # Sums in single precision depend on the processor.
FIGURES = ("value", "low", "high", "images")
FOREIGN_IDS = {"ranks": "id", "order": "truth"}  # In `pinned`. The truth is already frozen, so nothing follows them.


def repeat_and_wait(*, path: Path, project: Project, dataset_name: str | None = None, quiet: bool = False) -> Run:
    """The verdict joins the new run's notes, and its report under `repeat`."""
    bundle = read_bundle(path)
    with well_formed(path):
        dataset = find_dataset(project, dataset_name or bundle.manifest["dataset"])
        images = find_images(bundle, dataset)
        run = _launch(bundle, dataset, {old: new["id"] for old, new in images.items()})
    run_in_foreground(lambda queue: Job.objects.get(pk=run.job_id or 0), quiet=quiet)
    run.refresh_from_db()
    _record_verdict(run, bundle, images)
    return run


def _launch(bundle: Bundle, dataset: Dataset, image_ids: Mapping[int, int]) -> Run:
    manifest = bundle.manifest
    kind = find_kind(manifest["kind"])
    if lacking := {each["method"] for each in manifest["configurations"]} - kind.methods.keys():
        raise FovealError(f"The bundle needs the method {min(lacking)}. Install the package that adds it.")
    run = Run(
        dataset=dataset,
        kind=kind.name,
        parameters={name: each.default for name, each in kind.all_parameters().items()} | manifest["parameters"],
        pinned=dict(manifest["pinned"]),
        simulated=manifest["simulated"],
        # With these, a worker that has another revision of a model stops the run.
        versions={name: version for name, version in manifest["versions"].items() if name.endswith("_model")},
    )
    if "save_as" in run.parameters:
        run.parameters["save_as"] = ""
    for key in FOREIGN_IDS.keys() & run.pinned.keys():
        run.pinned[key] = run.pinned[key] | {FOREIGN_IDS[key]: 0}
    with files_deleted_on_failure(run):
        _store_files(run, kind, bundle)
        _start(run, kind, bundle, image_ids)
    return run


def _store_files(run: Run, kind: RunKind, bundle: Bundle) -> None:
    for name, parameter in kind.all_parameters().items():
        if parameter.upload and run.parameters[name]:
            store_upload(run, name, ContentFile(bundle.files[f"uploads/{name}"]))
    if learned := run.pinned.get("learned"):
        readouts = [store_artefact(run, bundle.files[f"artefacts/{name}"], "npz") for name in learned["readouts"]]
        run.pinned["learned"] = learned | {"readouts": readouts}


@transaction.atomic
def _start(run: Run, kind: RunKind, bundle: Bundle, image_ids: Mapping[int, int]) -> None:
    lock_project(run.dataset.project)
    pins, object_ids = layout.object_pins(run.pinned), dict[int, int]()
    for key, pin in pins.items():
        run.pinned[key], ids = restore_objects(run.dataset, bundle.objects[key], image_ids, pin)
        object_ids |= ids
    if others := bundle.objects.get("others"):
        object_ids |= restore_objects(run.dataset, others, image_ids, {"name": "Other objects", "version": 0})[1]
    run.save()
    entries = (
        RunImage(
            run=run,
            image_id=image_ids[image["id"]],
            truth=layout.translated(image["truth"], object_ids.__getitem__, image_ids.__getitem__),
        )
        for image in bundle.images
        if image["truth"] is not None
    )
    RunImage.objects.bulk_create(entries, batch_size=200)
    Configuration.objects.bulk_create(
        Configuration(run=run, label=each["label"], method=each["method"], parameters=each["parameters"])
        for each in bundle.manifest["configurations"]
    )
    title = f"{kind.title} on {run.dataset}, from a bundle"
    run.job = start_job(project=run.dataset.project, kind="run", title=title, subject_id=run.pk)
    run.save(update_fields=["job"])


def _record_verdict(run: Run, bundle: Bundle, images: Mapping[int, Row]) -> None:
    pairs = list(_pairs(bundle.manifest["estimates"], run.summary["estimates"]))
    different = [pair for pair in pairs if not _is_same(pair["bundle"], pair["repeat"])]
    changes, source = list(_changes(run, bundle, images)), f"{bundle.manifest['name']} on {bundle.manifest['dataset']}"
    note = f"This repeats {source}, and all {len(pairs):,} estimates are the same as in its bundle."
    if different:
        note = (
            f"This repeats {source}, but {len(different):,} of {len(pairs):,} estimates differ from its bundle's, "
            f"such as {different[0]['metric']} of {different[0]['method']}. {' '.join(changes)}"
        )
    verdict = {"same": not different, "compared": len(pairs), "different": different, "changes": changes}
    run.summary["notes"] = [*run.summary.get("notes", ()), note.strip()]
    run.summary["report"] = run.summary.get("report", {}) | {"repeat": verdict}
    run.save(update_fields=["summary"])


def _pairs(before: Mapping[str, Row], after: Mapping[str, Row]) -> Iterator[dict[str, Any]]:
    """Of all that was measured, apart from times."""
    for label, estimates in before.items():
        for key, estimate in estimates.items():
            if estimate["images"] and not key.endswith("seconds"):
                yield {"method": label, "metric": key, "bundle": estimate, "repeat": after[label].get(key, {})}


def _is_same(one: Row, other: Row) -> bool:
    return all(
        first == second or (None not in (first, second) and isclose(first, second, rel_tol=TOLERANCE, abs_tol=1e-9))  # type: ignore[arg-type]
        for first, second in ((one.get(name), other.get(name)) for name in FIGURES)
    )


def _changes(run: Run, bundle: Bundle, images: Mapping[int, Row]) -> Iterator[str]:
    """What could make the numbers differ."""
    for name, version in sorted(bundle.manifest["versions"].items()):
        if run.versions.get(name, version) != version:
            yield f"{name} was {version}, and is {run.versions[name]}."
    in_order = list(run.entries.order_by("image__path").values_list("image", flat=True))
    if in_order != [images[image["id"]]["id"] for image in bundle.images if image["truth"] is not None]:
        yield "The images' names sort in another order, which changes resamples and folds."
    changed = {
        noun: image["path"]
        for field, noun in layout.CIRCUMSTANCES.items()
        for image in bundle.images
        if image[field] != images[image["id"]][field]
    }
    yield from (f"Images such as {path} differ in their {noun}." for noun, path in changed.items())
