"""The rankers. Each takes a case and its parameters, and returns what is stored as the result's detail.

That is `scores`, one per candidate, which thresholds later turn into ranks; or `ranks` by label; or neither, where the
method is undefined. A `note` tells the reader why a result is as it is.
"""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Any

from foveal.evaluation.declarations import Methods, Parameter
from foveal.evaluation.kinds.roi_rank.candidates import Case
from foveal.evaluation.truth import CLICKS, frozen_clicks
from foveal.vision import roi_ranks

Detail = dict[str, Any]
Parameters = Mapping[str, Any]

METHODS = Methods()
CEILING, UPLOADED = "annotators", "uploaded"


@dataclass(frozen=True)
class Scale:
    """Where a method's thresholds lie unless a run says otherwise."""

    percentiles: tuple[float, float, float] = (15, 55, 97)
    published: tuple[float, float, float] | None = None
    """They hold for results marked `published_model`."""
    sparse: bool = False
    """Whether a score of 0 means that there is no evidence."""


SCALES = {
    "clip": Scale(published=(0.844, 0.96, 1.169)),
    "face": Scale((10, 45, 90), published=(0.0001, 0.0162, 0.2065), sparse=True),
    "clicks": Scale(sparse=True),
}


def own_thresholds(method: str) -> Parameter:
    return Parameter(f"{method}_thresholds", "", "Three scores, at which ranks 2, 3 and 4 begin. Optional.")


@METHODS.declare("area", "The larger, the higher.", own_thresholds("area"), needs=("objects",), role="baseline")
def area(case: Case, parameters: Parameters) -> Detail:
    return {"scores": [candidate["share"] for candidate in case.candidates]}


@METHODS.declare(
    "centre", "The nearer to the centre, the higher.", own_thresholds("centre"), needs=("objects",), role="baseline"
)
def centre(case: Case, parameters: Parameters) -> Detail:
    return {"scores": [roi_ranks.centre_nearness(mask) for mask in case.masks()]}


@METHODS.declare(
    "clicks",
    "The more of the image's clicks, the higher.",
    replace(CLICKS, help="The study or file whose clicks are used."),
    own_thresholds("clicks"),
    needs=("objects", "clicks"),
    role="baseline",
)
def clicks(case: Case, parameters: Parameters) -> Detail:
    points, _ = frozen_clicks(case.entry)
    if not len(points):
        return {"note": "No clicks"}
    return {"scores": [roi_ranks.click_share(mask, points) for mask in case.masks()]}


def _needs_no_scoring(case: Case, parameters: Parameters) -> Detail:
    """The ceiling's counts come from the ground truth, and a stage of its own reads an uploaded file."""
    return {}


PREDICTIONS = Parameter(
    "predictions", "", "Any method's ranks: JSON, or a table of image, label and rank.", upload=True
)

METHODS.declare(UPLOADED, "The ranks in your file of predictions.", PREDICTIONS, by_default=False)(_needs_no_scoring)
METHODS.declare(CEILING, "Each annotator, scored against each other one.", role="ceiling")(_needs_no_scoring)
