"""The plain records that layouts and files yield, and how an app takes the kind of record that it owns."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any, NamedTuple

from foveal.datasets.files import content_hash
from foveal.datasets.importing.catalogue import Catalogue
from foveal.datasets.models import Dataset
from foveal.datasets.objects import Shape
from foveal.datasets.reading.clicks import Space
from foveal.datasets.reading.ranks import Ranks
from foveal.datasets.reading.sheets import Sheet
from foveal.vision.arrays import Array


@dataclass(frozen=True)
class ImageRecord:
    """Names of files in the source, and what the layout says about them."""

    file: str
    path: str = ""
    """Where it goes in the dataset, if not where it is in the source."""
    scene: str = ""
    group: str = ""
    frame: int | None = None
    split: str = ""
    depth_files: list[str] = field(default_factory=list)
    """An 8-bit map, a 16-bit map, or one of each."""
    mask_files: list[tuple[str, str]] = field(default_factory=list)
    """Each with the label of its objects, if its name gives one."""


@dataclass(frozen=True)
class ClickFile:
    """`space` is what the coordinates span, if the format says. `paths` has n × 2 cursor positions for each row."""

    digest: str
    sheet: Sheet
    space: Space | None = None
    paths: Sequence[Array] | None = None


@dataclass(frozen=True)
class RankFile:
    name: str
    digest: str
    ranks: Ranks
    simulated: bool = False


@dataclass(frozen=True)
class ObjectFile:
    name: str
    shapes: Mapping[str, Sequence[Shape]]
    """By the image's path."""


@dataclass(frozen=True)
class OrderFile:
    name: str
    orders: Mapping[str, Sequence[Shape]]
    """By the image's path, most salient first. An earlier ObjectFile has yielded these shapes."""

    @cached_property
    def digest(self) -> str:
        """Of the orders themselves, since they come from many files."""
        lines = (f"{path}\n{' '.join(shape.mask for shape in order)}" for path, order in sorted(self.orders.items()))
        return content_hash("\n".join(lines).encode())


@dataclass(frozen=True)
class CaptionFile:
    name: str
    captions: Mapping[str, Sequence[str]]
    """By the image's path."""


Reader = Callable[[Catalogue], Iterable[object]]


@dataclass
class Contents:
    """What a source holds, judging by its files' names. Each layout takes its files out of `unclaimed`."""

    unclaimed: dict[str, None]
    layouts: list[str] = field(default_factory=list)
    images: list[ImageRecord] = field(default_factory=list)
    readers: list[Reader] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)
    all_or_nothing: bool = False

    def claim(self, *names: str) -> None:
        for name in names:
            self.unclaimed.pop(name, None)

    def add_image(self, record: ImageRecord) -> None:
        self.images.append(record)
        self.claim(record.file, *record.depth_files, *(name for name, _ in record.mask_files))


class Destination(NamedTuple):
    dataset: Dataset
    image_ids: Mapping[str, int]
    is_new: bool


Store = Callable[[Destination], Mapping[str, int]]

# A handler checks a record, outside any transaction. The function that it returns stores whatever of it the dataset
# lacks, and counts that by noun.
RECORD_HANDLERS: dict[type, Callable[[Any, Catalogue], Store]] = {}
