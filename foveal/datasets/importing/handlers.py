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

IMPORTED = "imported"


def plan_objects(file: ObjectFile, catalogue: Catalogue) -> Store:
    measures = {
        path: [measure_mask(shape.mask, catalogue.shapes[path]) for shape in shapes]
        for path, shapes in file.shapes.items()
    }
    for path in catalogue.examples_among(measures):
        boxes = (f"M{x} {y}h{width}v{height}h-{width}z" for _, (x, y, width, height) in measures[path])
        catalogue.examples[path]["boxes"] += "".join(boxes)

    def store(to: Destination) -> Mapping[str, int]:
        paths, object_set = _choose_set(file, to)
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


def _choose_set(file: ObjectFile, to: Destination) -> tuple[list[str], ObjectSet | None]:
    """The file's images that a set lacks, and that set. A file that differs on any image gets a whole new one."""
    given = {to.image_ids[path]: {each[:2] for each in shapes} for path, shapes in file.shapes.items() if shapes}
    stored: defaultdict[int, dict[int, set[tuple[str, str]]]] = defaultdict(dict)
    rows = rows_on(ImageObject, list(given), "object_set", "image", "label", "mask", "removed_in")
    for set_id, image_id, label, mask, removed_in in rows:
        if removed_in is None:
            stored[set_id].setdefault(image_id, set()).add((label, mask))
    sets = list(to.dataset.object_sets.all())
    if not given or any(stored[each.pk] == given for each in sets):
        return [], None
    for each in sorted(sets, key=lambda each: -len(stored[each.pk])):
        held = stored[each.pk]
        if each.origin == each.Origin.IMPORTED and (held or each.name == IMPORTED) and held.items() <= given.items():
            return [path for path in file.shapes if to.image_ids[path] not in held], each
    taken = {each.name for each in sets}
    name = unused_name(PurePosixPath(file.name).stem[:90], taken) if IMPORTED in taken else IMPORTED
    return list(file.shapes), to.dataset.object_sets.create(name=name, origin=ObjectSet.Origin.IMPORTED)


def plan_captions(file: CaptionFile, catalogue: Catalogue) -> Store:
    def store(to: Destination) -> Mapping[str, int]:
        ids, added = [to.image_ids[path] for path in file.captions], 0
        for pk, path, captions in list(rows_on(Image, ids, "pk", "path", "captions", by="pk")):
            if new := [caption for caption in file.captions[path] if caption not in captions]:
                Image.objects.filter(pk=pk).update(captions=captions + new)
                added += len(new)
        why_none = "The dataset already has these captions" if any(file.captions.values()) else "It has no captions"
        told = f"{added:,} captions" if added else why_none
        catalogue.notes.append(f"{file.name}: {told}.")
        return {"captions": added}

    return store


RECORD_HANDLERS[ObjectFile] = plan_objects
RECORD_HANDLERS[CaptionFile] = plan_captions
