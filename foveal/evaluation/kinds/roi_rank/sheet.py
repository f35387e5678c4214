"""All that a run has stored, as arrays, so that it can be ranked and scored again at once and without a model.

They are kept in files, since reading them from a large run's rows takes seconds.
"""

from collections.abc import Callable, Iterable, Iterator
from functools import cached_property
from itertools import permutations
from typing import Any, NamedTuple

import numpy as np

from foveal.annotations.ranks.models import GroundTruth
from foveal.datasets.grouping import independent_groups
from foveal.datasets.models import Image
from foveal.evaluation.kinds.roi_rank.ground_truth import Truth, true_ranks
from foveal.evaluation.kinds.roi_rank.rows import FAILED
from foveal.evaluation.models import Configuration, Run
from foveal.metrics.flat_ranks import FlatRanks, transition_tables
from foveal.platform.json_fields import json_rows
from foveal.vision.arrays import Array
from foveal.workers.cache import Arrays, CacheEntry


class Candidates(NamedTuple):
    """Those of all images, one image after another."""

    images: Array
    shares: Array
    items: Array
    """Where each one's label is in `labels`. Candidates that are not merged share one."""
    labels: FlatRanks


class Truths(NamedTuple):
    agreed: FlatRanks
    between_annotators: Array
    """For each image, the transitions of each annotator against each other one."""
    has_annotators: Array


class Ranking(NamedTuple):
    ranks: FlatRanks
    thresholds: list[float]
    """Their medians over the images. Empty for a method without scores."""
    source: str


class Scored(NamedTuple):
    """What a configuration has stored. `scores` is over the candidates of the images that have any."""

    scores: Array
    has_scores: Array
    typical: Array
    """An image without a face would drag the percentiles down to 0."""
    notes: Array
    by_published_model: bool
    ranking: Ranking


class Sheet:
    """An image's number is its place in `image_ids`. With `renew`, the rows are read even where there are files."""

    def __init__(self, run: Run, *, renew: bool = False) -> None:
        self.run, self._renew = run, renew
        self._read: dict[str, Arrays] = {}

    @cached_property
    def image_ids(self) -> Array:
        return self._arrays("images", self._read_images)["ids"]

    @cached_property
    def groups(self) -> Array:
        return self._arrays("images", self._read_images)["groups"]

    @cached_property
    def numbers(self) -> dict[int, int]:
        """By image id."""
        return {pk: number for number, pk in enumerate(self.image_ids.tolist())}

    @cached_property
    def candidates(self) -> Candidates:
        arrays = self._arrays("candidates", self._read_candidates)
        return Candidates(arrays["of_image"], arrays["shares"], arrays["items"], _flat(arrays))

    def truths(self, other: GroundTruth | None = None) -> Truths:
        """The run's own, unless another version is given."""

        def read() -> Arrays:
            if other is None:
                return _truth_arrays(self._frozen("people"))
            by_image = true_ranks(other.entries.all())
            return _truth_arrays(by_image.get(pk, {}) for pk in self.numbers)

        # A retry can add images.
        arrays = self._arrays(f"truth-{other.pk}-of-{len(self.image_ids)}" if other else "truth", read)
        return Truths(_flat(arrays), arrays["between_annotators"], arrays["has_annotators"])

    def scored(self, configuration: Configuration) -> Scored:
        arrays = self._arrays(f"method-{configuration.pk}", lambda: self._read_results(configuration))
        ranking = Ranking(_flat(arrays), arrays["thresholds"].tolist(), str(arrays["source"]))
        return Scored._make([*(arrays[name] for name in Scored._fields[:-2]), bool(arrays["published"]), ranking])

    def _arrays(self, name: str, read: Callable[[], Arrays]) -> Arrays:
        if name not in self._read:
            file = CacheEntry(f"{self.run.folder}/sheet/{name}.npz")
            if self._renew:
                file.write(read(), compress=False)
            self._read[name] = file.get(read, compress=False)
        return self._read[name]

    def _frozen(self, key: str) -> Iterator[Any]:
        by_image = dict(json_rows(self.run.entries.filter(truth__isnull=False), "image", json=[f"truth__{key}"]))
        return map(by_image.__getitem__, self.numbers)

    def _read_images(self) -> Arrays:
        frozen = Image.objects.filter(pk__in=self.run.entries.filter(truth__isnull=False).values("image"))
        images = list(frozen.only("pixel_hash", "scene", "group").order_by("path"))
        return {"ids": np.array([image.pk for image in images], int), "groups": independent_groups(images)}

    def _read_candidates(self) -> Arrays:
        by_image = list(self._frozen("candidates"))
        every = [(number, each) for number, candidates in enumerate(by_image) for each in candidates]
        items: dict[tuple[int, str], int] = {}
        return FlatRanks.of({each["label"]: 0 for each in candidates} for candidates in by_image)._asdict() | {
            "of_image": np.array([number for number, _ in every], int),
            "shares": np.array([each["share"] for _, each in every], float),
            "items": np.array([items.setdefault((number, each["label"]), len(items)) for number, each in every], int),
        }

    def _read_results(self, configuration: Configuration) -> Arrays:
        by_image = dict(json_rows(configuration.results.all(), "image", json=["detail"]))
        details = [by_image.get(pk, FAILED) for pk in self.numbers]
        ranked = [detail for detail in details if "thresholds" in detail]
        return FlatRanks.of(detail.get("ranks") for detail in details)._asdict() | {
            "scores": np.array([score for detail in details for score in detail.get("scores", ())], float),
            "has_scores": np.array(["scores" in detail for detail in details], bool),
            "typical": np.array([detail.get("faces") != 0 for detail in details], bool),
            "notes": np.array([detail.get("note", "") for detail in details], str),
            "published": np.array(any(detail.get("published_model") for detail in details)),
            "thresholds": np.median([detail["thresholds"] for detail in ranked], axis=0) if ranked else np.empty(0),
            "source": np.array(ranked[0]["source"] if ranked else ""),
        }


def _flat(arrays: Arrays) -> FlatRanks:
    return FlatRanks._make(arrays[name] for name in FlatRanks._fields)


def _truth_arrays(by_image: Iterable[Truth]) -> Arrays:
    truths = list(by_image)
    tables = np.zeros((len(truths), 5, 5), np.int32, order="F")
    several = [(number, each["answers"]) for number, each in enumerate(truths) if len(each.get("answers", ())) > 1]
    pairs = [(number, *pair) for number, answers in several for pair in permutations(answers, 2)]
    if pairs:
        numbers, ones, others = zip(*pairs, strict=True)
        np.add.at(tables, np.array(numbers), transition_tables(ones, others))
    return FlatRanks.of(each.get("ranks") for each in truths)._asdict() | {
        "between_annotators": tables,
        "has_annotators": np.isin(np.arange(len(truths)), [number for number, _ in several]),
    }
