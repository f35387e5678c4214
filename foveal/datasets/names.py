"""Finding an image by the name that a file gives it."""

import re
import unicodedata
from collections import defaultdict
from collections.abc import Container, Iterable
from itertools import count

from foveal.datasets.reading.images import EXTENSIONS
from foveal.platform.errors import FovealError

IMAGE_FOLDER = re.compile(r"images?|imgs?|rgb|photos?|pictures?|jpegimages|stimuli", re.IGNORECASE)
SPLIT = re.compile(r"(?:^|/)(train|training|val|valid|validation|test|testing)\d*(?=/|$)", re.IGNORECASE)


class UnknownImageError(FovealError):
    pass


def split_extension(name: str) -> tuple[str, str]:
    """The name without its image extension, and that extension in lower case (empty if it has none)."""
    stem, dot, extension = name.rpartition(".")
    return (stem, extension.lower()) if dot and extension.lower() in EXTENSIONS else (name, "")


def normal_name(name: str) -> str:
    """An image's name with `/` between its folders, and without its extension."""
    return split_extension(_spelled(name))[0]


def split_of(folder: str) -> str:
    """The split that a folder such as `images/val2017` stands for, if any."""
    return match[1].lower() if (match := SPLIT.search(folder)) else ""


def unused_name(name: str, taken: Container[str]) -> str:
    return next(each for number in count(1) if (each := f"{name} ({number})" if number > 1 else name) not in taken)


def _spelled(name: str) -> str:
    return unicodedata.normalize("NFC", name).strip().replace("\\", "/").removeprefix("./").strip("/")


def _key(file: str) -> str:
    """Spreadsheets drop the zeros that pad a number, and so do COCO's ids."""
    return file.lstrip("0") if file.isdecimal() else file


def _nearest(paths: list[str], file: str) -> list[str]:
    folder, split = file.rpartition("/")[0], split_of(re.sub(r"[_.\- ]", "/", file))
    paths = [path for path in paths if path.startswith(f"{folder}/")] or paths
    return [path for path in paths if split and split_of(path.rpartition("/")[0]) == split] or paths


class ImageNames:
    """A name may have or lack an extension and leading folders, as long as it fits only one image."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._paths = set(paths)
        # Every ending of every path, so that a look-up does not depend on how many images share a file name.
        self._by_ending: defaultdict[tuple[str, ...], list[str]] = defaultdict(list)
        for path in sorted(self._paths):
            *folders, file = path.casefold().split("/")
            for start in range(len(folders) + 1):
                self._by_ending[*folders[start:], _key(file)].append(path)

    def find(self, name: str, beside: str = "") -> str:
        """`beside` is the file that gives the name. Its folder, or the split in its name, settles a tie."""
        name = _spelled(name)
        stem = split_extension(name)[0]
        for exact in (f"{beside.rpartition('/')[0]}/{stem}", stem, name):
            if exact in self._paths:
                return exact
        matches = self._matches(stem) or self._matches(name)
        if len(matches) > 1:
            matches = _nearest(matches, beside)
        if len(matches) > 1:
            raise FovealError(
                f"“{name}” fits {len(matches)} images, such as {matches[0]} and {matches[1]}. Add its folder."
            )
        if not matches:
            raise UnknownImageError(f"The dataset has no image called “{name}”.")
        return matches[0]

    def shortest(self, path: str) -> str:
        """The bare file name where no other image has it, which is the exchange format's id. Otherwise the path."""
        file = path.rpartition("/")[2]
        return file if len(self._by_ending[_key(file.casefold()),]) == 1 else path

    def _matches(self, stem: str) -> list[str]:
        """The images whose path ends with the name or, failing that, with whose path the name ends."""
        *folders, file = stem.casefold().split("/")
        for start in range(len(folders) + 1):
            found = self._by_ending.get((*folders[start:], _key(file)), [])
            if start:
                found = [path for path in found if path.count("/") == len(folders) - start]
            if found:
                return [path for path in found if path.casefold().rpartition("/")[2] == file] or found
        return []
