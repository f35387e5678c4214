"""The COTS dataset (Seychell, Debono, Bugeja, Borg and Sacco, IEEE Access 2021), as it is published."""

import re
from collections import defaultdict
from pathlib import PurePosixPath

from foveal.datasets.importing.catalogue import and_more
from foveal.datasets.importing.records import Contents, ImageRecord
from foveal.datasets.reading.sources import Source

COLOUR = re.compile(r"(?P<stem>(?:.*/)?(?P<frame>[^/]+))_colour\.jpe?g", re.IGNORECASE)
OBJECT_MASK = re.compile(r"(?P<folder>.*/|)masks/(?:[^/]*_)?(?P<frame>\d+)_colour_mask[^/]*\.png", re.IGNORECASE)
COMPANION = re.compile(r".*(_depth(8|16)|(^|/)masks/.*_colour(_mask[^/]*)?)\.png", re.IGNORECASE)
SCENE_SUFFIX = re.compile(r"(?<=[^/])(_(n?w|no|oc)\d*)+$", re.IGNORECASE)
PART = re.compile(r"(?:^|/)(Part \d)", re.IGNORECASE)


def claim(source: Source, contents: Contents) -> None:
    files = {name.lower(): name for name in contents.unclaimed}
    colours = list(filter(None, map(COLOUR.fullmatch, contents.unclaimed)))
    if not any(f"{match['stem']}_depth{bits}.png".lower() in files for match in colours for bits in (8, 16)):
        return
    contents.layouts.append("COTS")
    masks = defaultdict(list)
    for mask in filter(None, map(OBJECT_MASK.fullmatch, contents.unclaimed)):
        masks[mask["folder"] + mask["frame"]].append(mask.string)
    scenes = _scene_names({PurePosixPath(match.string).parent for match in colours})
    for match in colours:
        file, stem = PurePosixPath(match.string), match["stem"].lower()
        numbered, part = re.fullmatch(r"\d{1,9}", match["frame"]), PART.search(match.string)
        scene = scenes[file.parent] if numbered else ""
        coloured = files.get(str(file.parent.parent / "masks" / file.parent.name / f"{file.stem}.png").lower())
        record = ImageRecord(
            file=match.string,
            scene=scene,
            group=SCENE_SUFFIX.sub("", scene),
            frame=int(match["frame"]) if numbered else None,
            split=part[1].capitalize() if part else "",
            depth_files=[files[name] for bits in (8, 16) if (name := f"{stem}_depth{bits}.png") in files],
            mask_files=[(name, "") for name in [*masks[match["stem"]], coloured] if name],
        )
        contents.add_image(record)
    _claim_the_rest(contents, files)


def _scene_names(folders: set[PurePosixPath]) -> dict[PurePosixPath, str]:
    """A folder's name, or its whole path where the name would link it to a namesake somewhere else."""
    parents = defaultdict(set)
    for folder in folders:
        parents[SCENE_SUFFIX.sub("", folder.name)].add(folder.parent)
    return {each: each.name if len(parents[SCENE_SUFFIX.sub("", each.name)]) == 1 else str(each) for each in folders}


def _claim_the_rest(contents: Contents, files: dict[str, str]) -> None:
    unfilled = [name for name in contents.unclaimed if name.lower().endswith("_nofill.png")]
    orphans = [name for name in contents.unclaimed if COMPANION.fullmatch(name)]
    copies = [name for low, name in files.items() if low.endswith("click_movement.json") and f"{low[:-4]}csv" in files]
    contents.claim(*unfilled, *orphans, *copies)
    if orphans:
        contents.problems.append(f"{and_more(orphans)}: The colour image that it belongs to is missing.")
    if unfilled:
        contents.notes.append(f"{and_more(unfilled)}: Not read, since the depth with its holes filled is used.")
    if copies:
        contents.notes.append(f"{and_more(copies)}: Not read, since the CSV file holds the same clicks.")
