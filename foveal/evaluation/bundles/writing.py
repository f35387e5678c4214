"""A finished run as a ZIP."""

import hashlib
from collections.abc import Iterable, Iterator
from tempfile import TemporaryFile
from typing import Any
from zipfile import ZIP_DEFLATED, ZipFile

import orjson
from django.core.files.base import File
from django.db.models import QuerySet

from foveal.datasets.models import ImageObject, ObjectSet
from foveal.datasets.objects import Shape
from foveal.evaluation.bundles import layout
from foveal.evaluation.bundles.paragraph import methods_text
from foveal.evaluation.files import open_upload, read_artefact
from foveal.evaluation.kinds import find_kind
from foveal.evaluation.models import Run
from foveal.evaluation.stages import PinStage
from foveal.platform.exports import exports_of

TABLES = ("summary", "comparisons", "results", "object-results")
OUTPUTS = ("detected", "scores_from")  # In `pinned`, but they say what became of this run, not what it started from.


def bundle_zip(run: Run) -> Iterator[bytes]:
    """Built on disk, since a large run's results and clicks would not fit in the web process's memory."""
    with TemporaryFile() as file:
        with ZipFile(file, "w", ZIP_DEFLATED, compresslevel=1) as archive:
            pinned = _pinned_at_launch(run)
            hashes = {name: _add(archive, name, chunks) for name, chunks in _inputs(run, pinned)}
            _add(archive, layout.MANIFEST, [orjson.dumps(_manifest(run, pinned, hashes), option=orjson.OPT_INDENT_2)])
            _add(archive, "methods.txt", [methods_text(run).encode()])
            for export in exports_of(run):
                if export.name in TABLES:
                    _add(archive, f"{export.name}.csv", export.formats["csv"](run))
        yield from File(file).chunks()


def _add(archive: ZipFile, name: str, chunks: Iterable[bytes]) -> str:
    digest = hashlib.sha256()
    with archive.open(name, "w", force_zip64=True) as entry:
        for chunk in chunks:
            entry.write(chunk)
            digest.update(chunk)
    return digest.hexdigest()


def _manifest(run: Run, pinned: dict[str, Any], hashes: dict[str, str]) -> dict[str, Any]:
    return {
        "version": layout.FORMAT_VERSION,
        "name": str(run),
        "dataset": run.dataset.name,
        "launched": run.created_at,
        "kind": run.kind,
        "parameters": run.parameters,
        "configurations": list(run.configurations.values("label", "method", "parameters")),
        "pinned": pinned,
        "simulated": run.simulated,
        "versions": run.versions,
        "estimates": run.summary["estimates"],
        "files": hashes,
    }


def _pinned_at_launch(run: Run) -> dict[str, Any]:
    """A repeat works out again whatever the stages did. A saved predictor was not fitted by them, so it stays."""
    stages = find_kind(run.kind).stages(run)
    worked_out = {stage.key for stage in stages if isinstance(stage, PinStage) and stage.repeated}
    if run.parameters.get("predictor"):
        worked_out.discard("learned")
    return {key: value for key, value in run.pinned.items() if key not in (*worked_out, *OUTPUTS)}


def _inputs(run: Run, pinned: dict[str, Any]) -> Iterator[tuple[str, Iterable[bytes]]]:
    """Each file must be read before the next is asked for, since the truth says which objects are needed."""
    object_ids, image_ids = set[int](), set[int]()
    yield layout.TRUTH, _as_array(_images(run, object_ids, image_ids))
    yield layout.OBJECTS, _sets(pinned, object_ids, image_ids)
    for name, parameter in find_kind(run.kind).all_parameters().items():
        if parameter.upload and run.parameters.get(name):
            with open_upload(run, name) as file:
                yield f"uploads/{name}", File(file).chunks()
    for name in pinned.get("learned", {}).get("readouts", ()):
        yield f"artefacts/{name}", [read_artefact(run, name)]


def _images(run: Run, object_ids: set[int], image_ids: set[int]) -> Iterator[dict[str, Any]]:
    """The run's own, then any that their truth refers to. Adds to the sets the ids that it meets."""
    described = {each["id"]: each for each in run.dataset.images.values(*layout.IMAGE_FIELDS)}
    entries = run.entries.filter(truth__isnull=False).order_by("image__path").values_list("image", "truth")
    for image_id, truth in entries.iterator(100):
        image_ids.add(image_id)
        layout.translated(truth, object_ids.add, image_ids.add)  # type: ignore[arg-type]
        yield described.pop(image_id) | {"truth": truth}
    yield from (described[image_id] | {"truth": None} for image_id in sorted(image_ids & described.keys()))


def _sets(pinned: dict[str, Any], unwritten: set[int], image_ids: set[int]) -> Iterator[bytes]:
    """Each pinned set under its key, and under `others` what the truth refers to besides."""

    def rows(objects: QuerySet[ImageObject]) -> Iterator[dict[str, Any]]:
        for each in objects.values("id", "image", *Shape._fields).iterator():
            if each["image"] in image_ids:
                unwritten.discard(each["id"])
                yield each

    yield b"{"
    for key, pin in layout.object_pins(pinned).items():
        yield orjson.dumps(key) + b":"
        yield from _as_array(rows(ObjectSet(pk=pin["set"]).at(pin["version"])))
        yield b","
    yield b'"others":'
    yield from _as_array(rows(ImageObject.objects.filter(pk__in=list(unwritten)).order_by("pk")))
    yield b"}"


def _as_array(rows: Iterable[dict[str, Any]]) -> Iterator[bytes]:
    yield b"["
    for index, row in enumerate(rows):
        yield (b",\n" if index else b"") + orjson.dumps(row)
    yield b"]"
