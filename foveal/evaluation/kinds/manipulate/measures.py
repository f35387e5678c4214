from collections.abc import Callable
from functools import cached_property
from math import prod

import cv2

from foveal import metrics
from foveal.evaluation.declarations import Metric
from foveal.evaluation.kinds.manipulate.pairs import Pair
from foveal.evaluation.neural import run_model
from foveal.metrics.fidelity import SSIM_WINDOW
from foveal.vision.arrays import Pixels
from foveal.vision.models import perceptual
from foveal.vision.windows import window_of

METRICS = {
    metric.key: metric
    for metric in (
        Metric("mse", "MSE", "The mean squared error against the true frame, from 0–255 values.", "lower", style=".1f"),
        Metric("max_error", "Maximum error", "The MSE between S1 and S2: that of doing nothing.", "", style=".1f"),
        Metric("psnr", "PSNR", "Peak signal-to-noise ratio against the true frame, in decibels.", style=".1f"),
        Metric("ssim", "SSIM", "Structural similarity to the true frame; 1 is identical.", style=".3f"),
        Metric("pf", "PF", "Perceptual fidelity: 1 − LPIPS against the true frame.", style=".3f"),
        Metric("seconds", "Time", "Seconds for the edit alone.", "lower", style=".3f"),
        Metric("object_area", "Object area", "The object's share of the image.", "", style=".1%"),
        Metric(
            "retargeting_success",
            "Success",
            "How often the new first cell is S1's. Defined only where the removed object is the newest.",
            style=".0%",
        ),
        Metric(
            "newest_removed", "Newest removed", "How often the first cell lay on the newest object.", "", style=".0%"
        ),
    )
}


def mse(one: Pixels, other: Pixels) -> float:
    return cv2.norm(one, other, cv2.NORM_L2SQR) / one.size


class Judge:
    """Scores edits of one frame of a pair against the other, and holds what they share."""

    def __init__(self, pair: Pair, *, adding: bool) -> None:
        self.run = pair.run
        self.start, self.truth = (pair.s1.pixels, pair.s2.pixels) if adding else (pair.s2.pixels, pair.s1.pixels)

    def measure(self, result: Pixels) -> dict[str, float]:
        values = {
            "mse": mse(self.truth, result),
            "max_error": mse(self.truth, self.start),
            "psnr": metrics.psnr(self.truth, result),
            "ssim": self._ssim(result),
        }
        if "pf" not in self.run.pinned["missing"]:
            values["pf"] = metrics.perceptual_fidelity(self._lpips(result))
        return values

    @cached_property
    def _lpips(self) -> Callable[[Pixels], float]:
        return run_model(self.run, perceptual.ROLE).adapter.distance_from(self.truth)

    @cached_property
    def _ssim_of_start(self) -> float:
        return metrics.ssim(self.truth, self.start)

    def _ssim(self, result: Pixels) -> float:
        """SSIM is a mean over windows, so only those that the edit touches are worked out again."""
        window = window_of(cv2.inRange(cv2.absdiff(result, self.start), (0, 0, 0), (0, 0, 0)) == 0, SSIM_WINDOW)
        truth = self.truth[window]
        if 2 * truth.size > result.size:
            return metrics.ssim(self.truth, result)
        part, whole = (prod(side - SSIM_WINDOW + 1 for side in each.shape[:2]) for each in (truth, result))
        gain = metrics.ssim(truth, result[window]) - metrics.ssim(truth, self.start[window])
        return self._ssim_of_start + gain * part / whole
