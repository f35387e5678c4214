"""Comparing several annotators' sheets for one image, and combining them into one."""

from collections import Counter, defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from statistics import mean, median_high, median_low
from typing import cast

import numpy as np

from foveal.annotations.ranks.models import Assignment, TaskImage
from foveal.annotations.ranks.sheets import DRAWN, Outline, Sheet
from foveal.vision.masks import mask_area, overlaps
from foveal.vision.outlines import Rule, combine_outlines

SAME_OBJECT_IOU = 0.5
SAME_OUTLINE_IOU = 0.75


@dataclass(frozen=True)
class Comparison:
    entry: TaskImage
    pinned: Sequence[Outline]
    answers: Sequence[Assignment]
    """The finished assignments, oldest first."""

    @cached_property
    def sheets(self) -> dict[str, Sheet]:
        return {each.annotator.username: Sheet.stored(each, self.pinned) for each in self.answers}

    @cached_property
    def versions(self) -> dict[str, dict[str, Outline]]:
        """Each object by its key, as each annotator who has it left it."""
        versions: dict[str, dict[str, Outline]] = {each.key: {} for each in self.pinned}
        drawn = []
        for name, sheet in self.sheets.items():
            for outline in sheet.outlines:
                if outline.key.startswith(DRAWN):
                    drawn.append((name, outline))
                else:
                    versions[outline.key][name] = outline
        matched = _matched(drawn, self.entry.image.shape) if drawn else []
        return versions | {min(f"{each.key}.{name}" for name, each in group.items()): group for group in matched}

    @cached_property
    def orders(self) -> dict[str, list[str]]:
        """Each annotator's order, in the keys of `versions`."""
        keys = {(name, each.key): key for key, group in self.versions.items() for name, each in group.items()}
        return {name: [keys[name, key] for key in sheet.answer] for name, sheet in self.sheets.items()}

    @cached_property
    def last_place(self) -> int:
        """Where objects that an annotator left unnumbered count as standing."""
        return 1 + max(map(len, self.orders.values()), default=0)

    @cached_property
    def ratings(self) -> dict[str, dict[str, int]]:
        """Ranks by label and annotator or, in an order, places by key and annotator."""
        ratings: defaultdict[str, dict[str, int]] = defaultdict(dict)
        if self.entry.task.asks_for_order:
            for name, order in self.orders.items():
                places = {key: place for place, key in enumerate(order, 1)}
                for key, group in self.versions.items():
                    if name in group:
                        ratings[key][name] = places.get(key, self.last_place)
        else:
            for name, sheet in self.sheets.items():
                for label, rank in sheet.answer.items():
                    ratings[label][name] = rank
        return dict(ratings)

    @cached_property
    def ious(self) -> dict[str, float]:
        """The mean IoU between outlines, for each object that several annotators outlined."""
        outlined = {key: masks for key, group in self.versions.items() if len(masks := _outlined(group)) > 1}
        return {
            key: float(overlaps(masks, masks, self.entry.image.shape)[np.triu_indices(len(masks), 1)].mean())
            for key, masks in outlined.items()
        }

    def widest_gap(self) -> int:
        return max((max(said.values()) - min(said.values()) for said in self.ratings.values()), default=0)

    def objects_differ(self) -> bool:
        for group in filter(None, self.versions.values()):
            if len(group) < len(self.sheets) or len({each.label for each in group.values()}) > 1:
                return True
            masks = list({each.mask for each in group.values()})
            if len(masks) > 1 and overlaps(masks, masks, self.entry.image.shape).min() < SAME_OUTLINE_IOU:
                return True
        return False

    def consensus(self, *, with_minority: bool = False) -> Sheet:
        """The objects that at least half of the annotators have, with their median ranks."""
        if not self.sheets:
            return Sheet(self.pinned, None)
        needed = 1 if with_minority else len(self.sheets) / 2
        combined = (self._combined(key, group) for key, group in self.versions.items() if len(group) >= needed)
        outlines = [outline for outline in combined if outline]
        if not self.entry.task.asks_for_order:
            return Sheet(outlines, {each.label: median_high(self.ratings[each.label].values()) for each in outlines})
        places = {each.key: list(self.ratings[each.key].values()) for each in outlines}
        numbered = [key for key, said in places.items() if median_low(said) < self.last_place]
        return Sheet(outlines, sorted(numbered, key=lambda key: (median_low(places[key]), mean(places[key]))))

    def _combined(self, key: str, group: Mapping[str, Outline]) -> Outline | None:
        original = next((each for each in self.pinned if each.key == key), None)
        votes = Counter(each.label for each in group.values())
        label = max(sorted(votes), key=lambda label: (votes[label], bool(original and original.label == label)))
        if masks := _outlined(group):
            shape = self.entry.image.shape
            mask = combine_outlines(masks, shape, rule=cast(Rule, self.entry.task.outline_rule))
            if mask_area(mask, shape):
                return Outline(key, label, mask, redrawn=True)
        return original._replace(label=label) if original else None


def _outlined(group: Mapping[str, Outline]) -> list[str]:
    return [each.mask for each in group.values() if each.redrawn]


def _matched(drawn: Sequence[tuple[str, Outline]], shape: tuple[int, int]) -> list[dict[str, Outline]]:
    """Group drawn objects of one label that overlap, closest pairs first and at most one per annotator."""
    masks = [outline.mask for _, outline in drawn]
    ious = np.triu(overlaps(masks, masks, shape), 1)
    groups = [dict([each]) for each in drawn]
    for one, other in sorted(np.argwhere(ious >= SAME_OBJECT_IOU).tolist(), key=lambda pair: -ious[*pair]):
        first, second = groups[one], groups[other]
        if drawn[one][1].label == drawn[other][1].label and first.keys().isdisjoint(second):
            first |= second
            groups = [first if group is second else group for group in groups]
    return list({id(group): group for group in groups}.values())
