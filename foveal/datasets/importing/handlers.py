"""Storing the records that this app owns: objects and captions."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import PurePosixPath

from foveal.datasets.importing.catalogue import Catalogue
from foveal.datasets.importing.records import RECORD_HANDLERS, CaptionFile, Destination, ObjectFile, Store
from foveal.datasets.models import Image, ImageObject, ObjectSet
from foveal.datasets.names import unused_name
from foveal.datasets.objects import insert_objects, next_version
from foveal.datasets.queries import rows_on
from foveal.vision.masks import measure_mask

IMPORTED_OBJECTS = "imported"


def plan_objects(file: ObjectFile, catalogue: Catalogue) -> Store:
    measures = {
        path: [measure_mask(shape.mask, catalogue.shapes[path]) for shape in shapes]
        for path, shapes in file.shapes.items()
    }
    for path in catalogue.examples_among(measures):
        boxes = (f"M{x} {y}h{width}v{height}h-{width}z" for _, (x, y, width, height) in measures[path])
        catalogue.examples[path]["boxes"] += "".join(boxes)

    def store(to: Destination) -> Mapping[str, int]:
        paths, object_set = _new_images(file, to)
        if object_set is None:
            catalogue.notes.append(f"{file.name}: The dataset already has these objects.")
            return {}
        version = next_version(object_set)
        rows = [
            (to.image_ids[path], shape, *measure, version, None)
            for path in paths
            for shape, measure in zip(file.shapes[path], measures[path], strict=True)
        ]
        insert_objects(object_set, rows)
        catalogue.notes.append(f"{file.name}: {len(rows):,} objects on {len(paths):,} images, in the set {object_set}.")
        return {"objects": len(rows)}

    return store


def _new_images(file: ObjectFile, to: Destination) -> tuple[list[str], ObjectSet | None]:
    """A second opinion on an image gets a set of its own, so that no set shows one object twice."""
    known, occupied = defaultdict(set), set()
    ids = [to.image_ids[path] for path in file.shapes]
    for image_id, label, mask, name in rows_on(ImageObject, ids, "image_id", "label", "mask", "object_set__name"):
        known[image_id].add((label, mask))
        if name == IMPORTED_OBJECTS:
            occupied.add(image_id)
    paths = [path for path, shapes in file.shapes.items() if {each[:2] for each in shapes} - known[to.image_ids[path]]]
    if not paths:
        return [], None
    name, sets = IMPORTED_OBJECTS, dict(to.dataset.object_sets.values_list("name", "origin"))
    if any(to.image_ids[path] in occupied for path in paths) or sets.get(name) not in (None, ObjectSet.Origin.IMPORTED):
        name = unused_name(PurePosixPath(file.name).stem[:90], sets)
    return paths, to.dataset.object_sets.get_or_create(name=name, origin=ObjectSet.Origin.IMPORTED)[0]


def plan_captions(file: CaptionFile, catalogue: Catalogue) -> Store:
    def store(to: Destination) -> Mapping[str, int]:
        ids, added = [to.image_ids[path] for path in file.captions], 0
        for pk, path, captions in list(rows_on(Image, ids, "pk", "path", "captions", by="pk")):
            if new := [caption for caption in file.captions[path] if caption not in captions]:
                Image.objects.filter(pk=pk).update(captions=captions + new)
                added += len(new)
        told = f"{added:,} captions" if added else "The dataset already has these captions"
        catalogue.notes.append(f"{file.name}: {told}.")
        return {"captions": added}

    return store


RECORD_HANDLERS[ObjectFile] = plan_objects
RECORD_HANDLERS[CaptionFile] = plan_captions
