"""Taking an object out of an image, and putting one in (Seychell 2021, chapter 4)."""

import cv2
import numpy as np

from foveal.vision.arrays import Array, Mask, Pixels, require_rgb, require_same_size
from foveal.vision.depth import nearness
from foveal.vision.inpainting import inpaint
from foveal.vision.overlays import fitted_shape
from foveal.vision.windows import window_of

RADIUS, GROWING, FEATHER = 3, 10, 2.0
POISSON_MARGIN = 5  # OpenCV erodes the mask by 3, and the object's own outline must stay inside it.


def grow(mask: Mask, passes: int = GROWING) -> Mask:
    """Region growing: passes of 3 × 3 dilation.

    >>> grow(np.array([[True, False, False, False]]), 2).tolist()
    [[True, True, True, False]]
    """
    square = np.ones((2 * passes + 1, 2 * passes + 1), np.uint8)
    return np.asarray(cv2.dilate(np.ascontiguousarray(mask, np.uint8), square)).view(bool)


def remove(
    image: Pixels, holes: Mask, *, method: str = "telea", radius: int = RADIUS, side: int | None = None
) -> Pixels:
    """As `inpaint`, but reading only around the holes. Holes that span more than `side` are filled at that size."""
    require_rgb(image)
    require_same_size("mask", holes, image)
    result, window = image.copy(), window_of(holes, radius + 3)
    span = max(holes[window].shape)
    if side is None or span <= side:
        result[window] = inpaint(image[window], holes[window], method=method, radius=radius)
        return result
    window = window_of(holes, (radius + 3) * -(-span // side))
    part, size = holes[window], fitted_shape(holes[window].shape, side)[::-1]
    small = np.asarray(cv2.resize(image[window], size, interpolation=cv2.INTER_AREA), np.uint8)
    touched = cv2.resize(part.astype(np.float32), size, interpolation=cv2.INTER_AREA) > 0
    filled = cv2.resize(inpaint(small, touched, method=method, radius=radius), part.shape[::-1])
    np.copyto(result[window], filled, where=part[..., None])
    return result


def remove_from_depth(depth: Array, holes: Mask) -> Array:
    """Each pixel of the holes takes the nearest measured depth outside them."""
    result, window = depth.copy(), window_of(holes, 8)
    part = holes[window]
    result[window][part] = nearest_known(depth[window], nearness(depth[window])[1] & ~part)[part]
    return result


def nearest_known(values: Array, known: Mask) -> Array:
    """A copy in which every other pixel has the value of the nearest known one, if there is any."""
    if known.all() or not known.any():
        return values.copy()
    _, labels = cv2.distanceTransformWithLabels((~known).view(np.uint8), cv2.DIST_L2, 5, labelType=cv2.DIST_LABEL_PIXEL)
    nearest = np.asarray(labels, np.int32)
    table = np.zeros(nearest.max() + 1, values.dtype)
    table[nearest[known]] = values[known]
    return np.asarray(table[nearest])


def blend_plain(source: Pixels, mask: Mask, target: Pixels) -> Pixels:
    """The target, with the source's pixels under the mask."""
    _require_alike(source, mask, target)
    result, window = target.copy(), window_of(mask)
    np.copyto(result[window], source[window], where=mask[window][..., None])
    return result


def blend_feathered(source: Pixels, mask: Mask, target: Pixels, *, feather: float = FEATHER) -> Pixels:
    """The mask, blurred by a Gaussian whose σ is `feather`, weighs the source against the target."""
    _require_alike(source, mask, target)
    result, window = target.copy(), window_of(mask, int(4 * feather) + 2)
    alpha = cv2.GaussianBlur(mask[window].astype(np.float32), (0, 0), feather)
    result[window] = cv2.blendLinear(source[window], target[window], alpha, 1 - alpha)
    return result


def blend_poisson(source: Pixels, mask: Mask, target: Pixels) -> Pixels:
    """The source's gradients within the target's surroundings (Pérez, Gangnet and Blake 2003)."""
    _require_alike(source, mask, target)
    result, window = target.copy(), window_of(mask, POISSON_MARGIN)
    if not mask.any():
        return result
    # OpenCV drops a mask's outermost pixels. Where the image's edge cuts the object, it keeps its own colour.
    edge = POISSON_MARGIN + 1
    inner = np.s_[edge:-edge, edge:-edge]
    region = grow(np.pad(mask[window], edge), POISSON_MARGIN).astype(np.uint8) * np.uint8(255)
    front, back = (np.pad(each[window], ((edge, edge), (edge, edge), (0, 0)), "edge") for each in (source, target))
    cut_off = np.pad(mask[window], edge, "edge")
    cut_off[inner] = False
    back[cut_off] = front[cut_off]
    x, y, width, height = cv2.boundingRect(region)
    result[window] = cv2.seamlessClone(front, back, region, (x + width // 2, y + height // 2), cv2.NORMAL_CLONE)[inner]
    return result


def _require_alike(source: Pixels, mask: Mask, target: Pixels) -> None:
    for image in (source, target):
        require_rgb(image)
        require_same_size("mask", mask, image)
