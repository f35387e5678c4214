"""The site's side of a proposal."""

from collections.abc import Sequence
from typing import NamedTuple

from foveal.annotations.proposals import answering
from foveal.datasets.models import Image
from foveal.platform.errors import FovealError
from foveal.vision.models import sam
from foveal.workers.capabilities import obstacles
from foveal.workers.errands import ask
from foveal.workers.models import Worker
from foveal.workers.stages import INTERACTIVE

MAX_POINTS = 50


class Proposal(NamedTuple):
    mask: str
    """COCO's compressed run lengths, at the image's size."""
    score: float
    """SAM's own estimate of the mask's IoU."""


def why_unavailable() -> str:
    """A sentence to show in place of the tool, or nothing if it can be offered."""
    if not Worker.count_serving(INTERACTIVE):
        return "Mask proposals need a worker on the interactive queue. Start one with `foveal worker`."
    name = sam.ROLE.allowed()[0]
    obstacle = obstacles(sam.ROLE, INTERACTIVE)[name]
    return obstacle and f"Mask proposals need {name}, but {obstacle}"


def prepare_image(image: Image) -> bool:
    """Whether the image is ready for clicks. If not, a worker starts on it; ask again every second or so."""
    return bool(ask(answering.prepare, image_id=image.pk))


def propose_mask(
    image: Image, *, points: Sequence[tuple[float, float, bool]] = (), box: Sequence[float] | None = None
) -> Proposal | None:
    """None while the image is being prepared.

    A point is x, y and whether it is on the object. A box is two opposite corners: x, y, x, y.
    """
    if not (points or box) or len(points) > MAX_POINTS or (box and len(box) != 4):
        raise FovealError(f"Give a box of four numbers, or between 1 and {MAX_POINTS} points.")
    corners = [box[:2], box[2:]] if box else []
    if not all(0 <= x <= image.width and 0 <= y <= image.height for x, y, *_ in (*points, *corners)):
        raise FovealError("Points and boxes must lie within the image.")
    ordered = [pick(box[axis::2]) for pick in (min, max) for axis in (0, 1)] if box else None
    answer = ask(answering.propose, image_id=image.pk, points=[[x, y, int(on)] for x, y, on in points], box=ordered)
    return Proposal(*answer) if answer else None
