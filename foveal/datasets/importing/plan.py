"""Working out what an import adds to its dataset, and adding it."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from foveal.datasets.importing.layouts import LAYOUTS
from foveal.datasets.importing.records import RECORD_HANDLERS, Addition, Catalogue
from foveal.datasets.models import Dataset, Image, Import, ObjectSet
from foveal.datasets.objects import Shape, change_objects
from foveal.datasets.reading.sources import Source
from foveal.platform.errors import FovealError
from foveal.platform.projects import lock_project

IMPORTED_OBJECTS = "imported"


class Plan:
    def __init__(self, pending: Import, source: Source) -> None:
        self.pending = pending
        self.problems = [f"{each.subject}: {each.reason}" for each in pending.job.failures.all()] if pending.job else []
        dataset = pending.project.datasets.filter(name=pending.name).first()
        known = {row["path"]: row for row in dataset.images.values()} if dataset else {}
        self.images: dict[str, dict[str, Any]] = {}
        self.shapes: dict[str, list[Shape]] = {}
        self._choose_images(known)
        shapes = {path: (fields["height"], fields["width"]) for path, fields in (known | self.images).items()}
        if not shapes or (self.problems and not pending.staged.filter(fields__isnull=False).exists()):
            raise FovealError(" ".join(["No image could be imported.", *self.problems[:3]]))
        catalogue = Catalogue(dataset, shapes)
        self.additions = [
            Addition("images", len(self.images), self._store_images),
            Addition("objects", sum(map(len, self.shapes.values())), self._store_objects),
            *(
                RECORD_HANDLERS[type(record)](record, catalogue)
                for record in LAYOUTS[pending.layout].annotations(source, pending.options)
            ),
        ]

    def _choose_images(self, known: Mapping[str, Mapping[str, Any]]) -> None:
        for staged in self.pending.staged.filter(fields__isnull=False).order_by("pk").iterator():
            fields: Any = staged.fields
            path = fields["path"]
            if (other := known.get(path) or self.images.get(path)) is None:
                self.images[path] = fields
                self.shapes[path] = [Shape(*shape) for shape in staged.shapes]
            elif other["pixel_hash"] != fields["pixel_hash"]:
                self.problems.append(f"{staged.record['file']}: A different image is already called {path}. Rename it.")

    def preview(self) -> dict[str, Any]:
        return self._summary([addition.count for addition in self.additions])

    def store(self) -> dict[str, Any]:
        """Call inside a transaction."""
        lock_project(self.pending.project)
        dataset, _ = self.pending.project.datasets.get_or_create(name=self.pending.name)
        self.pending.dataset = dataset
        images, *others = self.additions
        added = images.store(dataset, _image_ids(dataset))
        image_ids = _image_ids(dataset)
        return self._summary([added, *(addition.store(dataset, image_ids) for addition in others)])

    def _store_images(self, dataset: Dataset, image_ids: Mapping[str, int]) -> int:
        # Another import may have added some of them since the plan was made.
        self.images = {path: fields for path, fields in self.images.items() if path not in image_ids}
        return len(Image.objects.bulk_create(Image(dataset=dataset, **fields) for fields in self.images.values()))

    def _store_objects(self, dataset: Dataset, image_ids: Mapping[str, int]) -> int:
        shapes = {image_ids[path]: self.shapes[path] for path in self.images if self.shapes[path]}
        if not shapes:
            return 0
        object_set, _ = dataset.object_sets.get_or_create(name=IMPORTED_OBJECTS, origin=ObjectSet.Origin.IMPORTED)
        return len(change_objects(object_set=object_set, add=shapes))

    def _summary(self, counts: list[int]) -> dict[str, Any]:
        totals = Counter({"images": 0, "objects": 0, "clicks": 0})
        for addition, count in zip(self.additions, counts, strict=True):
            totals[addition.noun] += count
        problems = self.problems + [problem for addition in self.additions for problem in addition.problems]
        return {"dataset": self.pending.name, **totals, "problems": problems}


def _image_ids(dataset: Dataset) -> dict[str, int]:
    return dict(dataset.images.values_list("path", "pk"))
