"""Every version of ground truth in a whole dataset's ZIP."""

from collections.abc import Iterator, Mapping
from operator import itemgetter
from typing import Any

from foveal.annotations.ranks.models import GroundTruth, GroundTruthImage
from foveal.datasets.archive.parts import ARCHIVE_PARTS, Keys, Part
from foveal.datasets.models import Dataset

TRUTH_FIELDS = ("name", "kind", "object_version", "file_hash", "simulated", "provenance")
ENTRY_FIELDS = ("settled_by", "flags")


def _translated(entry: Mapping[str, Any], keys: Keys) -> dict[str, Any]:
    """An order is a list of objects, which have ids here and numbers in the file."""

    def answer(given: Any) -> Any:
        return [keys.objects[each] for each in given] if isinstance(given, list) else given

    answers = {annotator: answer(given) for annotator, given in entry["answers"].items()}
    return {"answer": answer(entry["answer"]), "answers": answers} | {name: entry[name] for name in ENTRY_FIELDS}


def _dump(dataset: Dataset, keys: Keys) -> Iterator[dict[str, Any]]:
    """The versions are listed at once, since one that is frozen during the download would lack its objects."""
    return (_dump_truth(truth, keys) for truth in list(dataset.ground_truths.select_related("object_set")))


def _dump_truth(truth: GroundTruth, keys: Keys) -> dict[str, Any]:
    rows = truth.entries.values("image", "answer", "answers", *ENTRY_FIELDS).iterator()
    entries = [{"image": keys.images[row["image"]], **_translated(row, keys)} for row in rows]
    return {name: getattr(truth, name) for name in TRUTH_FIELDS} | {
        "created_at": truth.created_at.isoformat(),
        "object_set": truth.object_set.name if truth.object_set else None,
        "entries": sorted(entries, key=itemgetter("image")),
    }


def _load(data: Any, dataset: Dataset, keys: Keys) -> Mapping[str, int]:
    sets = {each.name: each for each in dataset.object_sets.all()}
    for each in data:
        fields = {name: each[name] for name in TRUTH_FIELDS}
        truth = dataset.ground_truths.create(object_set=each["object_set"] and sets[each["object_set"]], **fields)
        GroundTruth.objects.filter(pk=truth.pk).update(created_at=each["created_at"])
        entries = (
            GroundTruthImage(truth=truth, image_id=keys.images[entry["image"]], **_translated(entry, keys))
            for entry in each["entries"]
        )
        GroundTruthImage.objects.bulk_create(entries, batch_size=1000)
    return {"ranks": sum(len(entry["answer"]) for each in data for entry in each["entries"])} if data else {}


ARCHIVE_PARTS["ground_truth"] = Part(_dump, _load)
