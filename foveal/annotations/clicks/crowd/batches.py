"""Choosing and ordering one participant's images."""

import random
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from itertools import count
from typing import Any, NamedTuple

Trial = dict[str, Any]

CHECK_SIDE, CHECK_RADIUS = 600, 60


class Candidate(NamedTuple):
    stimulus: int
    taken: int
    image: int
    width: int
    height: int
    file: str
    pixels: str
    scene: str
    """An image outside any scene is a scene of its own."""
    group: str


def frames_per_scene(scene_sizes: Collection[int], batch_size: int) -> int:
    """1 where there are enough scenes, and otherwise the fewest that fill a batch."""
    wanted = min(batch_size, sum(scene_sizes))
    return next(cap for cap in count(1) if sum(min(size, cap) for size in scene_sizes) >= wanted)


def pick(candidates: Iterable[Candidate], *, size: int, per_scene: int, seen: Collection[str] = ()) -> list[Candidate]:
    """The first candidates that fit together: never the same pixels twice, nor pixels that the person has `seen`."""
    chosen: list[Candidate] = []
    pixels, scenes = set(seen), Counter[str]()
    for candidate in candidates:
        if candidate.pixels not in pixels and scenes[candidate.scene] < per_scene:
            chosen.append(candidate)
            pixels.add(candidate.pixels)
            scenes[candidate.scene] += 1
            if len(chosen) == size:
                break
    return chosen


def arrange(chosen: Sequence[Candidate]) -> list[Candidate]:
    """Shuffle so that no scene comes twice in a row, nor a group where that can be had.

    Frames of a scene that outnumbers all others too far to be kept apart are dropped.
    """
    left = list(chosen)
    while crowded := _crowded([each.scene for each in left], len(left) + 1):
        left.remove(next(each for each in reversed(left) if each.scene == crowded))
    by_group = not _crowded([each.group for each in left], len(left) + 1)
    keyed = [(each.group if by_group else each.scene, each) for each in left]
    random.shuffle(keyed)
    order, last = [], None
    while keyed:
        urgent = _crowded([key for key, _ in keyed], len(keyed))
        last, following = keyed.pop(
            next(i for i, (key, _) in enumerate(keyed) if (key == urgent if urgent else key != last))
        )
        order.append(following)
    return order


def _crowded(keys: Sequence[str], room: int) -> str | None:
    """The key that fills more than half of the room."""
    return next((key for key, number in Counter(keys).items() if 2 * number > room), None)


def as_trials(images: Sequence[Candidate], *, attention_checks: int) -> list[Trial]:
    fields = ("stimulus", "image", "width", "height", "file", "pixels")
    trials = [{name: getattr(image, name) for name in fields} for image in images]
    for _ in range(attention_checks):
        trials.insert(random.randint(1, len(trials)), _attention_check())
    return trials


def _attention_check() -> Trial:
    """A ring away from the centre, where an idle tap would land."""
    x, y = (CHECK_SIDE // 2 + random.choice((-1, 1)) * random.randint(100, 220) for _ in "xy")
    return {"width": CHECK_SIDE, "height": CHECK_SIDE, "ring": {"x": x, "y": y, "radius": CHECK_RADIUS}}
