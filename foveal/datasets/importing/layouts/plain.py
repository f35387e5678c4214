"""Images in any folders. Masks and depth maps are told by their names, and paired with images by name."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from itertools import takewhile
from typing import NamedTuple

from foveal.datasets.importing.catalogue import and_more
from foveal.datasets.importing.records import Contents, ImageRecord
from foveal.datasets.names import IMAGE_FOLDER, split_extension, split_of
from foveal.datasets.reading.sources import Source
from foveal.datasets.reading.text import normal_label

FOLDER = re.compile(
    r"(.*[_\- ])?((?P<depth>depths?)|masks?|gt|ground[_\- ]?truths?|segmentations?|annotations?|labels)([_\- ].*)?"
)
DEPTH_SUFFIX = re.compile(r"(?P<stem>.+)[_\-. ]depth(8|16)?")
MASK_SUFFIX = re.compile(r"(?P<stem>.+?)[_\-. ](mask|gt|seg)([_\- ](?P<label>.+)|\d*)")
FRAME = re.compile(r"(?P<scene>.+)[/_\- ]frame[_\- ]?(?P<frame>\d{1,9})", re.IGNORECASE)
LOSSLESS = ("png", "tif", "tiff", "bmp", "gif")

Key = tuple[str, ...]


class Guess(NamedTuple):
    """That a file belongs to the image with these folders and name."""

    owner: Key
    is_depth: bool
    label: str = ""
    folder: Key = ()
    """The folder of masks or depth maps that it is in."""


def claim(source: Source, contents: Contents) -> None:
    stems = {name: stem for name in contents.unclaimed for stem, extension in [split_extension(name)] if extension}
    if not stems:
        return
    levels = zip(*(name.split("/")[:-1] for name in stems), strict=False)
    shared = len(list(takewhile(lambda folders: len(set(folders)) == 1, levels)))
    guesses = {name: list(_guesses(name, shared)) for name in stems}
    companions = _pair(guesses, contents)
    if "ASSR" not in contents.layouts:
        has_masks = any(not guess.is_depth for found in companions.values() for _, guess in found)
        contents.layouts.append("Images with masks" if has_masks else "Images")
    for name in list(filter(stems.__contains__, contents.unclaimed)):
        found, frame = companions.get(name, []), FRAME.fullmatch(stems[name])
        record = ImageRecord(
            name,
            scene=frame["scene"] if frame else "",
            frame=int(frame["frame"]) if frame else None,
            split=split_of(name.rpartition("/")[0]),
            depth_files=[file for file, guess in found if guess.is_depth],
            mask_files=[(file, guess.label) for file, guess in found if not guess.is_depth],
        )
        contents.add_image(record)


def _guesses(name: str, shared: int) -> Iterator[Guess]:
    """The first `shared` folders hold all of the files, so their names say nothing."""
    stem, extension = split_extension(name)
    *folders, file = stem.casefold().split("/")
    for index in reversed(range(shared, len(folders))):
        if IMAGE_FOLDER.fullmatch(folders[index]):
            break
        if match := FOLDER.fullmatch(folders[index]):
            others, home = (*folders[:index], *folders[index + 1 :]), tuple(folders[: index + 1])
            yield Guess((*others, file), bool(match["depth"]), "", home)
            yield from _by_suffix(others, file, home)
            if index < len(folders) - 1:
                yield Guess(others, bool(match["depth"]), _label(file), home)
            break
    if extension in LOSSLESS:
        yield from _by_suffix(tuple(folders), file, ())


def _by_suffix(folders: Key, file: str, home: Key) -> Iterator[Guess]:
    if match := DEPTH_SUFFIX.fullmatch(file):
        yield Guess((*folders, match["stem"]), True, "", home)
    elif match := MASK_SUFFIX.fullmatch(file):
        yield Guess((*folders, match["stem"]), False, _label(match["label"]), home)


def _label(text: str | None) -> str:
    """dog_2 is a dog, and 2 is nothing in particular."""
    return re.sub(r"(^|_)\d+$", "", normal_label(text or ""))


def _pair(guesses: dict[str, list[Guess]], contents: Contents) -> dict[str, list[tuple[str, Guess]]]:
    """A file that only looks like a mask, such as face_mask.png, stays an image unless its folder holds real ones."""
    exact, near = _index([name for name, found in guesses.items() if not found])
    companions, mask_folders, unpaired = defaultdict(list), set(), []
    for name, found in guesses.items():
        for guess in found:
            owners = exact.get(guess.owner) or (near.get(guess.owner) if guess.folder else None)
            if not owners:
                continue
            if len({split_extension(owner)[0] for owner in owners}) > 1:
                contents.problems.append(f"{name}: It could belong to {owners[0]} or to {owners[1]}. Move it closer.")
            else:
                companions[owners[0]].append((name, guess))
            mask_folders.add(guess.folder)
            contents.claim(name)
            break
        else:
            unpaired.append(name)
    mask_folders.discard(())
    if orphans := [name for name in unpaired if any(guess.folder in mask_folders for guess in guesses[name])]:
        contents.claim(*orphans)
        contents.problems.append(f"{and_more(orphans)}: There is no image of that name for it to belong to.")
    return companions


def _index(images: Sequence[str]) -> tuple[dict[Key, list[str]], dict[Key, list[str]]]:
    """By path, and by path less any one folder, since images/a.jpg goes with masks/a.png."""
    exact, near = defaultdict(list), defaultdict(list)
    for name in images:
        key = tuple(split_extension(name)[0].casefold().split("/"))
        exact[key].append(name)
        for shorter in {key[:index] + key[index + 1 :] for index in range(len(key) - 1)}:
            near[shorter].append(name)
    return dict(exact), dict(near)
