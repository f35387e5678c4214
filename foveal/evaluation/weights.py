"""The weights of ranks, as a person types them."""

from foveal.metrics.ranks import require_weighting
from foveal.platform.errors import FovealError


def parse_weights(text: str, beta: float) -> list[float]:
    try:
        weights = [float(part) for part in text.replace(",", " ").split()]
    except ValueError:
        weights = []
    try:
        require_weighting(weights, beta)
    except ValueError as error:
        raise FovealError(str(error)) from error
    return weights
