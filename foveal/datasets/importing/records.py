"""The plain records that layouts yield, and how an app takes the kind of record that it owns."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, Any

from foveal.datasets.models import Dataset
from foveal.datasets.names import ImageNames
from foveal.datasets.reading.sources import Source

if TYPE_CHECKING:
    import pandas as pd


@dataclass(frozen=True)
class ImageRecord:
    """Names of files in the source, and what the layout says about them."""

    file: str
    scene: str = ""
    group: str = ""
    frame: int | None = None
    split: str = ""
    depth_files: list[str] = field(default_factory=list)
    """An 8-bit map, a 16-bit map, or one of each."""
    mask_files: list[str] = field(default_factory=list)
    """One object each."""
    colour_mask_file: str = ""
    """One object per colour, on black."""


@dataclass(frozen=True)
class ClickFile:
    """`rows` has image, x and y, and may have `path`: an n × 2 array of cursor positions."""

    name: str
    digest: str
    rows: "pd.DataFrame"
    space: tuple[float, float] | None = None
    """The width and height that the coordinates span, unless they are pixels."""


@dataclass(frozen=True)
class Layout:
    name: str
    recognises: Callable[[Source], bool]
    images: Callable[[Source], Iterable[ImageRecord]]
    annotations: Callable[[Source, Mapping[str, Any]], Iterable[object]] = lambda source, options: ()


class Catalogue:
    """The images that the dataset will have once the import is stored. `dataset` is None for a new one."""

    def __init__(self, dataset: Dataset | None, shapes: Mapping[str, tuple[int, int]]) -> None:
        self.dataset, self.shapes, self.names = dataset, shapes, ImageNames(shapes)


@dataclass(frozen=True)
class Addition:
    """What a record would add. `store` gets the dataset and its image ids by path, and returns what it did add."""

    noun: str
    count: int
    store: Callable[[Dataset, Mapping[str, int]], int]
    problems: list[str] = field(default_factory=list)


RECORD_HANDLERS: dict[type, Callable[[Any, Catalogue], Addition]] = {}
