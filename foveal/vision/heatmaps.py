"""Click density at a size fit for showing or for quick comparisons."""

from foveal.vision.arrays import Array
from foveal.vision.density import density
from foveal.vision.overlays import fitted_shape


def small_density(points: Array, shape: tuple[int, int], *, side: int, sigma: float) -> Array:
    height, width = fitted_shape(shape, side)
    scaled = (points * (width / shape[1], height / shape[0])).clip(0, (width - 1, height - 1))
    return density(scaled, (height, width), sigma=sigma)
