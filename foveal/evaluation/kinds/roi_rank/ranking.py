"""From a method's stored scores to ranks, over a whole run."""

from collections.abc import Sequence
from functools import cached_property
from itertools import pairwise
from math import isfinite
from typing import Any

import numpy as np

from foveal.evaluation.declarations import Parameter
from foveal.evaluation.kinds.roi_rank.fitting import Pairs, cross_validated
from foveal.evaluation.kinds.roi_rank.methods import SCALES, Detail, Parameters, Scale
from foveal.evaluation.kinds.roi_rank.sheet import Sheet, Truth
from foveal.evaluation.models import Configuration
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

    def __init__(
        self, sheet: Sheet, configuration: Configuration, parameters: Parameters, truths: Sequence[Truth]
    ) -> None:
        self.sheet, self.method, self.parameters, self.truths = sheet, configuration.method, parameters, truths
        self.scale, self.details = SCALES.get(self.method, Scale()), sheet.details(configuration)
        sizes = [len(detail.get("scores", ())) for detail in self.details]
        self.images = np.repeat(np.arange(len(sizes)), sizes)
        self.spans = [slice(*ends) for ends in pairwise([0, *np.cumsum(sizes).tolist()])]
        self.candidates = [each for size, row in zip(sizes, sheet.candidates, strict=True) if size for each in row]
        self.scores = np.array([score for detail in self.details for score in detail.get("scores", ())], float)
        if self.method == "clip":
            shares = np.array([candidate["share"] for candidate in self.candidates])
            self.scores = roi_ranks.size_compensated(self.scores, shares, beta=parameters["beta"])
        self.best = roi_ranks.best_candidates(self.scores, self.images, sparse=self.scale.sparse)
        # An image without a face would drag the percentiles down to 0.
        self.typical = np.repeat([detail.get("faces") != 0 for detail in self.details], sizes).astype(bool)

    @cached_property
    def source(self) -> str:
        """Where the thresholds come from: `own`, `published`, `run`, `image` or `fitted`."""
        if self.parameters.get(f"{self.method}_thresholds"):
            return "own"
        if self.parameters["thresholds"] != "auto":
            return str(self.parameters["thresholds"])
        return "published" if any(detail.get("published_model") for detail in self.details) else "run"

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
        return np.tile(shared, (len(self.spans), 1))

    @cached_property
    def grid(self) -> Array:
        """The thresholds worth trying: every 2.5th percentile, and one that nothing reaches."""
        scores = self.scores[self.typical] if self.typical.any() else self.scores
        grid = np.append(np.percentile(scores, np.linspace(0, 100, 41)), scores.max() + roi_ranks.LEAST_EVIDENCE)
        return np.unique(np.maximum(grid, roi_ranks.LEAST_EVIDENCE) if self.scale.sparse else grid)

    @cached_property
    def pairs(self) -> Pairs:
        """The labels that have a true rank, each with its highest score. That of a promoted one is infinite."""
        highest: dict[tuple[int, str], float] = {}
        scores = np.where(self.best, np.inf, self.scores).tolist()
        for image, candidate, score in zip(self.images.tolist(), self.candidates, scores, strict=True):
            key = (image, candidate["label"])
            highest[key] = max(score, highest.get(key, score))
        true = np.array([self.truths[image].get("ranks", {}).get(label, 0) for image, label in highest], int)
        images = np.array([image for image, _ in highest], int)
        return Pairs(images, np.array(list(highest.values())), true).where(true > 0)

    def table(self) -> Array:
        """The transitions of all images together."""
        images, scores, true = self.pairs
        predicted = roi_ranks.ranks_from_scores(scores, self.thresholds[images], np.isinf(scores))
        return np.bincount(5 * true + predicted, minlength=25).reshape(5, 5)

    def ranked(self) -> list[Detail]:
        """The details, with ranks added to those that have scores."""
        if not len(self.scores):
            return self.details
        ranks = roi_ranks.ranks_from_scores(self.scores, self.thresholds[self.images], self.best).tolist()
        scores, thresholds = self.scores.tolist(), self.thresholds.tolist()
        ranked = []
        for detail, span, own in zip(self.details, self.spans, thresholds, strict=True):
            if "scores" in detail:
                by_label: dict[str, int] = {}
                for candidate, rank in zip(self.candidates[span], ranks[span], strict=True):
                    by_label[candidate["label"]] = max(rank, by_label.get(candidate["label"], 0))
                outcome = {"ranks": by_label, "candidate_ranks": ranks[span], "final_scores": scores[span]}
                detail = detail | outcome | {"thresholds": own, "source": self.source}
            ranked.append(detail)
        return ranked

    def _percentiles(self, scores: Array) -> Array:
        return roi_ranks.percentile_thresholds(scores, self.scale.percentiles, sparse=self.scale.sparse)

    def _percentiles_per_image(self) -> Array:
        """Images with the same number of candidates are done together."""
        sizes, thresholds = np.bincount(self.images, minlength=len(self.spans)), np.zeros((len(self.spans), 3))
        for size in np.unique(sizes[sizes > 0]):
            thresholds[sizes == size] = self._percentiles(self.scores[sizes[self.images] == size].reshape(-1, size))
        return thresholds
