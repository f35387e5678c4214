"""Ground truth as files. A dataset offers those of its latest version."""

from collections.abc import Iterable, Iterator
from functools import partial

import orjson

from foveal.annotations.ranks.models import GroundTruth, RankKind
from foveal.annotations.ranks.rank_maps import rank_maps_zip
from foveal.datasets.models import Dataset
from foveal.datasets.names import ImageNames
from foveal.platform.errors import FovealError
from foveal.platform.exports import Writer, register_export
from foveal.platform.tables import Table, csv_stream, json_stream


def ranks_csv(truth: GroundTruth) -> Iterator[bytes]:
    return csv_stream(_ranks_table(truth) if truth.kind == RankKind.CATEGORIES else _order_table(truth))


def ranks_json(truth: GroundTruth) -> Iterable[bytes]:
    """The exchange format, which only category ranks have."""
    if truth.kind == RankKind.ORDER:
        return json_stream(_order_table(truth))
    return [orjson.dumps(_answers(truth), option=orjson.OPT_SORT_KEYS | orjson.OPT_INDENT_2), b"\n"]


def _answers(truth: GroundTruth) -> dict[str, dict[str, int]]:
    names = ImageNames(truth.dataset.images.values_list("path", flat=True))
    return {names.shortest(path): answer for path, answer in sorted(truth.entries.values_list("image__path", "answer"))}


def _ranks_table(truth: GroundTruth) -> Table:
    """An image in which nothing was ranked keeps a row, without a label."""
    marks = {"simulated": True} if truth.simulated else {}
    rows = (
        (image, label, ranks.get(label), *marks.values())
        for image, ranks in _answers(truth).items()
        for label in sorted(ranks) or [""]
    )
    return Table(["image", "label", "rank", *marks], rows)


def _order_table(truth: GroundTruth) -> Table:
    """The column is called order, since 1 comes first here and matters least among category ranks."""
    labels = dict(truth.object_set.members.values_list("pk", "label")) if truth.object_set else {}
    rows = (
        (path, pk, labels[pk], place, truth.simulated)
        for path, order in sorted(truth.entries.values_list("image__path", "answer"))
        for place, pk in enumerate(order, 1)
    )
    return Table(["image", "object", "label", "order", "simulated"], rows)


def _of_latest(write: Writer, kinds: list[RankKind], dataset: Dataset) -> Iterable[bytes]:
    for kind in kinds:
        if truth := dataset.ground_truths.filter(kind=kind).last():
            return write(truth)
    raise FovealError(f"{dataset} has no ground truth yet. Import ranks, or freeze an annotation task.")


def _register(name: str, title: str, formats: dict[str, Writer], *preferred: RankKind) -> None:
    register_export(GroundTruth, name, title, formats)
    latest = {extension: partial(_of_latest, write, list(preferred)) for extension, write in formats.items()}
    register_export(Dataset, name, title, latest)


_register("ranks", "Ranks", {"csv": ranks_csv, "json": ranks_json}, RankKind.CATEGORIES, RankKind.ORDER)
_register("rank-maps", "Rank maps", {"zip": rank_maps_zip}, RankKind.ORDER, RankKind.CATEGORIES)
