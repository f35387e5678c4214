"""Saliency maps that need no training. Each is float32 with a maximum of 255, as Itti's is."""

import cv2
import numpy as np

from foveal.vision.arrays import Array, Pixels, require_rgb
from foveal.vision.overlays import fitted_shape
from foveal.vision.sara import CENTRE_WIDTH

SPECTRUM_SIDE = 64


def spectral_residual(image: Pixels) -> Array:
    """Hou and Zhang (CVPR 2007): what the log spectrum holds beyond its local mean. 0 if the image is flat.

    >>> spot = np.random.default_rng(0).integers(90, 99, (256, 256, 3), np.uint8)
    >>> spot[60:80, 160:180] = 255
    >>> bool(spectral_residual(spot)[70, 170] > 200)
    True
    """
    require_rgb(image)
    size = fitted_shape(image.shape, SPECTRUM_SIDE)[::-1]
    grey = cv2.resize(cv2.cvtColor(image, cv2.COLOR_RGB2GRAY), size, interpolation=cv2.INTER_AREA)
    if not np.ptp(grey):
        return np.zeros(image.shape[:2], np.float32)
    spectrum = np.fft.fft2(grey)
    # Adding 1 keeps the exact zeros in a drawing's spectrum from swamping their neighbours.
    trend = cv2.blur(np.pad(np.log1p(np.abs(spectrum)), 1, "wrap"), (3, 3))[1:-1, 1:-1]
    energy = np.abs(np.fft.ifft2(spectrum / np.exp(trend))) ** 2
    return enlarged(cv2.GaussianBlur(energy, (0, 0), 2.5), image.shape)


def centre_map(shape: tuple[int, ...]) -> Array:
    """SaRa's centre bias at every pixel."""
    offsets = ((np.arange(length) + 0.5) / length - 0.5 for length in shape[:2])
    down, across = (np.exp(-4 * np.log(2) * (each / CENTRE_WIDTH) ** 2).astype(np.float32) for each in offsets)
    return np.outer(255 * down, across)


def enlarged(field: Array, shape: tuple[int, ...]) -> Array:
    """A map without negative values, at an image's size and with a maximum of 255."""
    resized: Array = cv2.resize(field.astype(np.float32, copy=False), (shape[1], shape[0]))
    resized *= 255 / (cv2.minMaxLoc(resized)[1] or 1)
    return resized
