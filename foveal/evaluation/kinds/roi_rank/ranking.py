"""From a method's stored scores to ranks, over a whole run."""

from functools import cached_property
from math import isfinite
from typing import Any

import numpy as np

from foveal.evaluation.declarations import Parameter
from foveal.evaluation.kinds.roi_rank.fitting import Pairs, cross_validated
from foveal.evaluation.kinds.roi_rank.methods import SCALES, Detail, Parameters, Scale
from foveal.evaluation.kinds.roi_rank.rows import Row
from foveal.evaluation.kinds.roi_rank.sheet import Ranking, Sheet, Truths
from foveal.evaluation.models import Configuration
from foveal.metrics.flat_ranks import FlatRanks
from foveal.platform.errors import FovealError
from foveal.vision import roi_ranks
from foveal.vision.arrays import Array

THRESHOLDS = Parameter(
    "thresholds",
    "auto",
    "How scores become ranks. A method's own thresholds, if you set them, come first.",
    choices=[
        ("auto", "Published, or else the run's percentiles"),
        ("run", "Percentiles of the run"),
        ("image", "Percentiles of each image"),
        ("fitted", "Fitted by cross-validation"),
    ],
)


def parse_thresholds(text: str) -> list[float]:
    try:
        values = [float(part) for part in text.strip("[] ").replace(",", " ").split()]
    except ValueError:
        values = []
    if len(values) != 3 or values != sorted(values) or not all(map(isfinite, values)):
        raise FovealError(f"Thresholds are three rising numbers, such as 0.1, 0.25, 0.5, and not “{text}”.")
    return values


def check_thresholds(parameters: Parameters, *, has_truth: bool) -> None:
    for name, text in parameters.items():
        if name.endswith("_thresholds") and text:
            parse_thresholds(text)
    if parameters["thresholds"] == "fitted" and not has_truth:
        raise FovealError("Fitting thresholds needs ground truth. Import ranks, or freeze an annotation task.")


class Ranker:
    """One configuration's candidates, as flat arrays over all the images that have scores."""

    def __init__(self, sheet: Sheet, configuration: Configuration, parameters: Parameters, truths: Truths) -> None:
        self.sheet, self.method, self.parameters, self.truths = sheet, configuration.method, parameters, truths
        self.scale, self.stored = SCALES.get(self.method, Scale()), sheet.scored(configuration)
        taken = self.stored.has_scores[sheet.candidates.images]
        self.images, self.items = sheet.candidates.images[taken], sheet.candidates.items[taken]
        self.scores, self.typical = self.stored.scores, self.stored.typical[self.images]
        if self.method == "clip":
            shares = sheet.candidates.shares[taken]
            self.scores = roi_ranks.size_compensated(self.scores, shares, beta=parameters["beta"])
        self.best = roi_ranks.best_candidates(self.scores, self.images, sparse=self.scale.sparse)

    @cached_property
    def source(self) -> str:
        """Where the thresholds come from: `own`, `published`, `run`, `image` or `fitted`."""
        if self.parameters.get(f"{self.method}_thresholds"):
            return "own"
        if self.parameters["thresholds"] != "auto":
            return str(self.parameters["thresholds"])
        return "published" if self.stored.by_published_model else "run"

    @cached_property
    def thresholds(self) -> Array:
        """Three for each image."""
        if self.source == "fitted":
            return cross_validated(self.pairs, self.grid, self.sheet.groups, self.parameters["seed"])
        if self.source == "image":
            return self._percentiles_per_image()
        shared: Any = self.scale.published
        if self.source == "own":
            shared = parse_thresholds(self.parameters[f"{self.method}_thresholds"])
        elif self.source == "run":
            shared = self._percentiles(self.scores[self.typical] if self.typical.any() else np.zeros(1))
        return np.tile(shared, (len(self.sheet.image_ids), 1))

    @cached_property
    def grid(self) -> Array:
        """The thresholds worth trying: every 2.5th percentile, and one that nothing reaches."""
        scores = self.scores[self.typical] if self.typical.any() else self.scores
        grid = np.append(np.percentile(scores, np.linspace(0, 100, 41)), scores.max() + roi_ranks.LEAST_EVIDENCE)
        return np.unique(np.maximum(grid, roi_ranks.LEAST_EVIDENCE) if self.scale.sparse else grid)

    @cached_property
    def pairs(self) -> Pairs:
        """The labels that have a true rank, each with its highest score. That of a promoted one is infinite."""
        labels, highest = self._per_label(np.where(self.best, np.inf, self.scores))
        true = self.truths.agreed.ranks_at(labels)
        return Pairs(labels.images, highest, true).where(true > 0)

    @cached_property
    def ranks(self) -> Array:
        """Of each candidate."""
        return roi_ranks.ranks_from_scores(self.scores, self.thresholds[self.images], self.best)

    def ranking(self) -> Ranking:
        if not len(self.scores):
            return self.stored.ranking
        labels, highest = self._per_label(self.ranks)
        defined = self.stored.has_scores | self.stored.ranking.ranks.defined
        medians = np.median(self.thresholds[self.stored.has_scores], axis=0).tolist()
        return Ranking(labels._replace(ranks=highest.astype(int), defined=defined), medians, self.source)

    def ranked(self, row: Row, detail: Detail) -> Detail:
        """The image's detail, with ranks if it has scores."""
        number = self.sheet.numbers[row.image.pk]
        if not self.stored.has_scores[number]:
            return detail
        span = slice(*self.images.searchsorted([number, number + 1]))
        ranks, by_label = self.ranks[span].tolist(), dict[str, int]()
        for candidate, rank in zip(row.candidates, ranks, strict=True):
            by_label[candidate["label"]] = max(rank, by_label.get(candidate["label"], 0))
        outcome = {"ranks": by_label, "candidate_ranks": ranks, "final_scores": self.scores[span].tolist()}
        return detail | outcome | {"thresholds": self.thresholds[number].tolist(), "source": self.source}

    def _per_label(self, values: Array) -> tuple[FlatRanks, Array]:
        """The labels of the images that have scores, and the highest of each one's candidates' values."""
        every = self.sheet.candidates.labels
        highest, taken = np.full(len(every.images), -np.inf), self.stored.has_scores[every.images]
        np.maximum.at(highest, self.items, values.astype(float))
        return every._replace(images=every.images[taken], labels=every.labels[taken]), highest[taken]

    def _percentiles(self, scores: Array) -> Array:
        return roi_ranks.percentile_thresholds(scores, self.scale.percentiles, sparse=self.scale.sparse)

    def _percentiles_per_image(self) -> Array:
        """Images with the same number of candidates are done together."""
        sizes = np.bincount(self.images, minlength=len(self.sheet.image_ids))
        thresholds = np.zeros((len(sizes), 3))
        for size in np.unique(sizes[sizes > 0]):
            thresholds[sizes == size] = self._percentiles(self.scores[sizes[self.images] == size].reshape(-1, size))
        return thresholds
