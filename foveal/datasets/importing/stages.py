"""The import job: recognise the layout, read each image, then review or store everything at once."""

from collections.abc import Sequence
from functools import partial
from pathlib import Path

from django.core.files.storage import default_storage
from django.db import transaction

from foveal.datasets.deletion import free_unused_files
from foveal.datasets.importing.image_files import ImageFiles
from foveal.datasets.importing.layouts import read_contents
from foveal.datasets.importing.plan import Plan
from foveal.datasets.importing.records import Contents, ImageRecord
from foveal.datasets.models import Import, StagedImage
from foveal.datasets.reading.sources import Source
from foveal.platform.errors import FovealError
from foveal.platform.storage import delete_folder
from foveal.workers.models import Job
from foveal.workers.stages import JOB_KINDS, JobKind, SingleStage, Stage


def open_source(pending: Import) -> Source:
    with Source() as source:
        if pending.local_path:
            source.add_path(Path(pending.local_path))
        for index, name in enumerate(pending.uploads):
            source.add_file(name, partial(default_storage.open, f"{pending.folder}/{index}"))
        return source.detach()


class ReadLayout(SingleStage[Contents]):
    title = "Recognising the files"

    def __init__(self, pending: Import) -> None:
        self.pending = pending

    def items(self) -> Sequence[int]:
        return [] if self.pending.layout else [0]

    def work(self) -> Contents:
        with open_source(self.pending) as source:
            contents = read_contents(source)
            exists = self.pending.project.datasets.filter(name=self.pending.name).exists()
            if not contents.images and not (exists and contents.readers):
                found = f"only {', '.join(source.names[:3])}" if source.names else "no files at all"
                advice = " Import annotations with their images, or into the dataset that has them."
                raise FovealError(f"There are no images to import: found {found}.{advice if contents.readers else ''}")
            return contents

    def save(self, output: Contents) -> None:
        self.pending.layout = ", ".join(output.layouts) or "Annotations"
        self.pending.save(update_fields=["layout"])
        staged = (StagedImage(of=self.pending, record=vars(record)) for record in output.images)
        StagedImage.objects.bulk_create(staged, batch_size=1000)


class ReadImages(Stage[ImageFiles]):
    title = "Reading images"

    def __init__(self, pending: Import) -> None:
        self.pending = pending

    def items(self) -> Sequence[int]:
        items = list(self.pending.staged.filter(fields__isnull=True).order_by("pk").values_list("pk", flat=True))
        # Each chunk lists the whole source, so a fixed size would make large imports quadratic.
        self.chunk_size = max(8, len(items) // 50)
        return items

    def load(self, items: Sequence[int]) -> None:
        self.staged = StagedImage.objects.in_bulk(items)
        self.source = open_source(self.pending)

    def compute(self, item: int) -> ImageFiles:
        return ImageFiles(self.source, ImageRecord(**self.staged[item].record), self.pending.project_id)

    def store(self, outputs: dict[int, ImageFiles]) -> None:
        self.source.close()
        for item, files in outputs.items():
            StagedImage.objects.filter(pk=item).update(fields=files.fields, shapes=files.shapes)

    def describe(self, item: int) -> str:
        return str(StagedImage.objects.get(pk=item).record["file"])


class Finish(SingleStage[Plan]):
    def __init__(self, pending: Import) -> None:
        self.pending = pending
        self.title = "Storing" if pending.confirmed else "Checking"

    def work(self) -> Plan:
        with open_source(self.pending) as source:
            return Plan(self.pending, source)

    def save(self, output: Plan) -> None:
        output.save()


def _stages(job: Job) -> list[ReadLayout | ReadImages | Finish]:
    pending = Import.objects.get(pk=job.subject_id)
    return [ReadLayout(pending), ReadImages(pending), Finish(pending)]


def clear_away(pending: Import) -> None:
    """Delete the uploads, and any stored file that did not end up in a dataset."""
    pending.staged.all().delete()
    transaction.on_commit(partial(delete_folder, pending.folder))
    if not pending.dataset_id or not pending.summary or pending.summary["problems"]:
        transaction.on_commit(partial(free_unused_files, pending.project))


def _on_end(job: Job) -> None:
    pending = Import.objects.get(pk=job.subject_id)
    if not pending.awaits_review:
        clear_away(pending)


JOB_KINDS["import"] = JobKind(_stages, page="import", on_end=_on_end, can_retry=False)
