"""Finding an image by the name that a file gives it."""

import unicodedata
from collections import defaultdict
from collections.abc import Iterable

from foveal.datasets.reading.images import EXTENSIONS
from foveal.platform.errors import FovealError


def split_extension(name: str) -> tuple[str, str]:
    """The name without its image extension, and that extension in lower case (empty if it has none)."""
    stem, dot, extension = name.rpartition(".")
    return (stem, extension.lower()) if dot and extension.lower() in EXTENSIONS else (name, "")


class ImageNames:
    """A name may have or lack an extension and leading folders, as long as it fits only one image."""

    def __init__(self, paths: Iterable[str]) -> None:
        self._paths = set(paths)
        self._by_file_name: defaultdict[str, list[str]] = defaultdict(list)
        for path in sorted(self._paths):
            self._by_file_name[path.rpartition("/")[2].casefold()].append(path)

    def find(self, name: str) -> str:
        name = unicodedata.normalize("NFC", name).strip().replace("\\", "/").removeprefix("./").strip("/")
        stem = split_extension(name)[0]
        for exact in (name, stem):
            if exact in self._paths:
                return exact
        wanted = f"/{stem.casefold()}"
        namesakes = {path: f"/{path.casefold()}" for path in self._by_file_name.get(wanted.rpartition("/")[2], [])}
        matches = [path for path, folded in namesakes.items() if folded.endswith(wanted) or wanted.endswith(folded)]
        if len(matches) > 1:
            raise FovealError(
                f"“{name}” fits {len(matches)} images, such as {matches[0]} and {matches[1]}. Add its folder."
            )
        if not matches:
            raise FovealError(f"The dataset has no image called “{name}”.")
        return matches[0]
