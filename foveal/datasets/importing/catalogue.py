"""The images that a dataset will have once an import is stored, and what the import has to say."""

from collections import defaultdict
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from itertools import islice

from foveal.datasets.names import IMAGE_FOLDER, ImageNames, UnknownImageError, normal_name, split_of
from foveal.datasets.reading.clicks import Space
from foveal.platform.errors import FovealError

EXAMPLES = 6


class Catalogue:
    def __init__(self, shapes: Mapping[str, tuple[int, int]], space: Space | None = None) -> None:
        self.shapes, self.names, self.space = shapes, ImageNames(shapes), space
        self.problems: list[str] = []
        """What was left out, and why."""
        self.notes: list[str] = []
        """How the files were understood."""
        self.examples: dict[str, defaultdict[str, str]] = {}
        """SVG paths of "dots" and "boxes" to draw on a few images."""

    def resolve(self, file: str, names: Iterable[str], where: Callable[[str], str] | None = None) -> dict[str, str]:
        """The path of each name that has one. An ambiguous name refuses the file, as does finding none."""
        where, names = where or (lambda name: file), list(dict.fromkeys(names))
        paths = self._find(file, {name: name for name in names}, where)
        if not paths and (folder := self._renamed_folder(names)):
            paths = self._find(file, {name: normal_name(name).rpartition("/")[2] for name in names}, where)
            self.notes.append(f"{file}: Its folder {folder} is taken to be the one that holds the dataset's images.")
        if unknown := [name for name in names if name not in paths]:
            more = f", nor {len(unknown) - 1:,} more that the file names" if len(unknown) > 1 else ""
            problem = f"{where(unknown[0])}: The dataset has no image called “{unknown[0]}”{more}."
            if not paths:
                raise FovealError(problem)
            self.problems.append(problem)
        return paths

    def _find(self, file: str, sought: Mapping[str, str], where: Callable[[str], str]) -> dict[str, str]:
        paths: dict[str, str] = {}
        folders: dict[str, tuple[str, str]] = {}
        for name, spelling in sought.items():
            try:
                path = paths[name] = self.names.find(spelling, beside=file)
            except UnknownImageError:
                continue
            except FovealError as error:
                raise FovealError(f"{where(name)}: {error}") from error
            if folder := _folder(name).rpartition("/")[2].casefold():
                first_folder, first_name = folders.setdefault(path, (folder, name))
                if first_folder != folder:
                    raise FovealError(
                        f"{where(name)}: “{name}” and “{first_name}” both fit {path}. "
                        "Import the images with their folders."
                    )
        return paths

    def _renamed_folder(self, names: Iterable[str]) -> str:
        """Where each side has one folder and one is just called “images” or the like, it tells no images apart."""
        theirs, ours = set(map(_folder, names)), set(map(_folder, self.shapes))
        is_generic = any(IMAGE_FOLDER.fullmatch(folder.rpartition("/")[2]) for folder in theirs | ours)
        splits = set(map(split_of, theirs | ours)) - {""}
        return theirs.pop() if len(theirs) == len(ours) == 1 and is_generic and len(splits) < 2 else ""

    def leave_out(self, places: Mapping[str, Sequence[str]]) -> None:
        """One problem for each cause, with the first place that has it."""
        self.problems += [f"{and_more(where)}: {cause}" for cause, where in places.items()]

    def examples_among(self, paths: Collection[str]) -> list[str]:
        for path in islice((path for path in paths if path not in self.examples), EXAMPLES - len(self.examples)):
            self.examples[path] = defaultdict(str)
        return [path for path in self.examples if path in paths]


def _folder(name: str) -> str:
    return normal_name(name).rpartition("/")[0]


def and_more(names: Sequence[str]) -> str:
    return names[0] + (f" and {len(names) - 1:,} more" if len(names) > 1 else "")
