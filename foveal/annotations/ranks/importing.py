"""Taking a file of ranks into a dataset, as a version of its ground truth."""

from collections import defaultdict
from collections.abc import Mapping
from pathlib import PurePosixPath
from typing import Any

from foveal.annotations.ranks.models import GroundTruthImage, RankKind
from foveal.datasets.importing.catalogue import Catalogue
from foveal.datasets.importing.records import RECORD_HANDLERS, Destination, OrderFile, RankFile, Store
from foveal.datasets.models import ObjectSet
from foveal.datasets.names import unused_name
from foveal.datasets.objects import main_object_set
from foveal.platform.errors import FovealError


def plan_ranks(file: RankFile, catalogue: Catalogue) -> Store:
    answers: defaultdict[str, dict[str, int]] = defaultdict(dict)
    for name, path in catalogue.resolve(file.name, file.ranks).items():
        for label, rank in file.ranks[name].items():
            if answers[path].setdefault(label, rank) != rank:
                raise FovealError(f"{file.name} names {path} in two ways, with different ranks for {label}.")
        answers.setdefault(path, {})

    def store(to: Destination) -> Mapping[str, int]:
        fields = {"kind": RankKind.CATEGORIES, "simulated": file.simulated}
        return _freeze(file, answers, main_object_set(to.dataset), to, catalogue, **fields)

    return store


def plan_orders(file: OrderFile, catalogue: Catalogue) -> Store:
    def store(to: Destination) -> Mapping[str, int]:
        for object_set in to.dataset.object_sets.reverse():
            rows = object_set.current().values_list("image__path", "label", "mask", "pk")
            ids = {(path, label, mask): pk for path, label, mask, pk in rows.iterator()}
            answers = {path: [ids.get((path, *each[:2])) for each in order] for path, order in file.orders.items()}
            if all(map(all, answers.values())):
                return _freeze(file, answers, object_set, to, catalogue, kind=RankKind.ORDER)
        catalogue.problems.append(
            f"{file.name}: No one set holds all of its objects any more, so its order is left out."
        )
        return {}

    return store


def _freeze(
    file: RankFile | OrderFile,
    answers: Mapping[str, Any],
    object_set: ObjectSet | None,
    to: Destination,
    catalogue: Catalogue,
    **fields: Any,
) -> Mapping[str, int]:
    """A version never changes, so a file that fits more images than it did before makes a new one."""
    truths = to.dataset.ground_truths
    if (earlier := truths.filter(file_hash=file.digest).last()) and earlier.entries.count() >= len(answers):
        catalogue.notes.append(f"{file.name}: The dataset already has these ranks, as {earlier}.")
        return {"ranks": 0}
    truth = truths.create(
        name=unused_name(PurePosixPath(file.name).stem[:190], set(truths.values_list("name", flat=True))),
        file_hash=file.digest,
        object_set=object_set,
        object_version=object_set.version if object_set else None,
        **fields,
    )
    entries = [
        GroundTruthImage(truth=truth, image_id=to.image_ids[path], answer=each) for path, each in answers.items()
    ]
    GroundTruthImage.objects.bulk_create(entries, batch_size=1000)
    count = sum(map(len, answers.values()))
    catalogue.notes.append(f"{file.name}: {count:,} ranks on {len(answers):,} images, as the ground truth {truth}.")
    return {"ranks": count}


RECORD_HANDLERS[RankFile] = plan_ranks
RECORD_HANDLERS[OrderFile] = plan_orders
