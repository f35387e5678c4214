"""Working out what an import adds to its dataset, and adding it."""

from collections import Counter
from collections.abc import Mapping
from typing import Any

from django.db import transaction

from foveal.datasets.importing.catalogue import Catalogue
from foveal.datasets.importing.layouts import read_contents
from foveal.datasets.importing.records import RECORD_HANDLERS, Destination, ObjectFile, Reader, Store
from foveal.datasets.models import Dataset, Image, Import
from foveal.datasets.objects import Shape
from foveal.datasets.reading.clicks import parse_space
from foveal.datasets.reading.sources import Source
from foveal.platform.errors import FovealError
from foveal.platform.projects import lock_project

DEPTH_FIELDS = ("depth_hash", "distance_hash")
KNOWN_FIELDS = ("path", "width", "height", "file_hash", "pixel_hash", *DEPTH_FIELDS)


class Plan:
    """All reading happens here, so that the transaction which stores is short."""

    def __init__(self, pending: Import, source: Source) -> None:
        self.pending = pending
        contents = read_contents(source)
        problems = [f"{each.subject}: {each.reason}" for each in pending.job.failures.all()] if pending.job else []
        known = Image.objects.filter(dataset__project=pending.project, dataset__name=pending.name)
        self.fields: dict[str, Any] = {row["path"]: row for row in known.values(*KNOWN_FIELDS)}
        self.staged: dict[str, dict[str, Any]] = {}
        masks = self._choose_images(problems)
        if not self.fields or (problems and contents.all_or_nothing):
            raise FovealError(" ".join(["No image could be imported.", *problems[:3]]))
        shapes = {path: (fields["height"], fields["width"]) for path, fields in self.fields.items()}
        self.catalogue = Catalogue(shapes, parse_space(pending.options.get("space", "")))
        self.catalogue.problems += problems + contents.problems
        self.catalogue.notes += contents.notes
        self.stores: list[Store] = []
        for reader in [lambda catalogue: [ObjectFile("Masks", masks)] if masks else [], *contents.readers]:
            self._read(reader, contents.all_or_nothing)
        if not self.staged and not self.stores:
            raise FovealError(" ".join((self.catalogue.problems or self.catalogue.notes)[:3]))
        self.catalogue.examples_among(self.staged)

    def _choose_images(self, problems: list[str]) -> dict[str, list[Shape]]:
        masks = {}
        for staged in self.pending.staged.filter(fields__isnull=False).order_by("pk").iterator():
            fields: Any = staged.fields
            path = fields["path"]
            other = self.fields.setdefault(path, fields)
            if other["pixel_hash"] != fields["pixel_hash"]:
                problems.append(f"{staged.record['file']}: A different image is already called {path}. Rename it.")
                continue
            if any(other.get(name) and fields.get(name, other[name]) != other[name] for name in DEPTH_FIELDS):
                problems.append(f"{staged.record['file']}: Its depth differs from the stored depth, which is kept.")
            self.staged.setdefault(path, fields)
            if staged.shapes:
                masks[path] = [Shape(*shape) for shape in staged.shapes]
        return masks

    def _read(self, reader: Reader, is_essential: bool) -> None:
        """A file is taken or refused whole."""
        notes, problems = self.catalogue.notes, self.catalogue.problems
        note_count, problem_count = len(notes), len(problems)
        try:
            self.stores += [RECORD_HANDLERS[type(record)](record, self.catalogue) for record in reader(self.catalogue)]
        except FovealError as error:
            if is_essential:
                raise
            notes[note_count:], problems[problem_count:] = [], [str(error)]

    def save(self) -> None:
        """Store everything or, before a review, try to and take it back, so that the review shows just what will be."""
        pending = self.pending
        with transaction.atomic():
            lock_project(pending.project)
            dataset, is_new = pending.project.datasets.get_or_create(name=pending.name)
            totals = Counter({"images": self._store_images(dataset), "objects": 0, "clicks": 0})
            destination = Destination(dataset, _image_ids(dataset), is_new)
            for store in self.stores:
                totals.update(store(destination))
            transaction.set_rollback(not pending.confirmed)
        pending.dataset = dataset if pending.confirmed else None
        pending.summary = {"dataset": pending.name, **totals, "problems": self.catalogue.problems}
        pending.notes = self.catalogue.notes
        pending.examples = [
            {name: self.fields[path][name] for name in ("path", "width", "height", "file_hash")} | marks
            for path, marks in self.catalogue.examples.items()
        ]
        pending.save(update_fields=["dataset", "summary", "notes", "examples"])

    def _store_images(self, dataset: Dataset) -> int:
        """Images that are there already only gain the depth that they lack."""
        stored = {row["path"]: row for row in dataset.images.values("pk", "path", "pixel_hash", *DEPTH_FIELDS)}
        gained = 0
        for path in self.staged.keys() & stored.keys():
            fields, row = self.staged[path], stored[path]
            if fields["pixel_hash"] != row["pixel_hash"]:
                raise FovealError(f"Another import has just added a different image called {path}. Try again.")
            if depth := {name: fields[name] for name in DEPTH_FIELDS if name in fields and not row[name]}:
                gained += Image.objects.filter(pk=row["pk"]).update(**depth)
        new = [Image(dataset=dataset, **fields) for path, fields in self.staged.items() if path not in stored]
        if repeats := len(self.staged) - len(new):
            depth_note = f", and {gained:,} of those gain their depth" if gained else ""
            self.catalogue.notes.append(f"The dataset already has {repeats:,} of the images{depth_note}.")
        return len(Image.objects.bulk_create(new, batch_size=1000))


def _image_ids(dataset: Dataset) -> Mapping[str, int]:
    return dict(dataset.images.values_list("path", "pk"))
