"""A finished run as a ZIP."""

from collections.abc import Iterable, Iterator
from typing import Any

import orjson
from django.db.models import QuerySet

from foveal.datasets.files import content_hash
from foveal.datasets.models import ImageObject, ObjectSet
from foveal.datasets.objects import Shape
from foveal.datasets.zips import zip_stream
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
    return zip_stream(_files(run))


def _files(run: Run) -> Iterator[tuple[str, bytes]]:
    pinned, hashes = _pinned_at_launch(run), {}
    for name, content in _inputs(run, pinned):
        hashes[name] = content_hash(content)
        yield name, content
    manifest = {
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
    yield layout.MANIFEST, orjson.dumps(manifest, option=orjson.OPT_INDENT_2)
    yield "methods.txt", methods_text(run).encode()
    for export in exports_of(run):
        if export.name in TABLES:
            yield f"{export.name}.csv", b"".join(export.formats["csv"](run))


def _pinned_at_launch(run: Run) -> dict[str, Any]:
    """A repeat works out again whatever the stages did. A saved predictor was not fitted by them, so it stays."""
    worked_out = {stage.key for stage in find_kind(run.kind).stages(run) if isinstance(stage, PinStage)}
    if run.parameters.get("predictor"):
        worked_out.discard("learned")
    return {key: value for key, value in run.pinned.items() if key not in (*worked_out, *OUTPUTS)}


def _inputs(run: Run, pinned: dict[str, Any]) -> Iterator[tuple[str, bytes]]:
    truths = dict(run.entries.filter(truth__isnull=False).values_list("image", "truth").iterator(100))
    object_ids, image_ids = set[int](), set(truths)
    for truth in truths.values():
        layout.translated(truth, object_ids.add, image_ids.add)  # type: ignore[arg-type]
    described = run.dataset.images.order_by("path").values("id", "path", *layout.HASHES, *layout.CIRCUMSTANCES)
    images = [image | {"truth": truths.get(image["id"])} for image in described if image["id"] in image_ids]
    yield layout.TRUTH, orjson.dumps(images)

    sets = {
        key: _objects(ObjectSet(pk=pin["set"]).at(pin["version"]), image_ids)
        for key, pin in layout.object_pins(pinned).items()
    }
    if unpinned := object_ids - {each["id"] for objects in sets.values() for each in objects}:
        sets["others"] = _objects(ImageObject.objects.filter(pk__in=unpinned).order_by("pk"), image_ids)
    yield layout.OBJECTS, orjson.dumps(sets)

    for name, parameter in find_kind(run.kind).all_parameters().items():
        if parameter.upload and run.parameters.get(name):
            with open_upload(run, name) as file:
                yield f"uploads/{name}", file.read()
    for name in pinned.get("learned", {}).get("readouts", ()):
        yield f"artefacts/{name}", read_artefact(run, name)


def _objects(objects: QuerySet[ImageObject], image_ids: Iterable[int]) -> list[dict[str, Any]]:
    return [each for each in objects.values("id", "image", *Shape._fields).iterator() if each["image"] in image_ids]
