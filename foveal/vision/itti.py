"""Itti, Koch and Niebur's saliency map (IEEE TPAMI 1998), as Villata 2026 parametrises it."""

from functools import lru_cache

import cv2
import numpy as np

from foveal.vision.arrays import Array, Pixels, require_rgb

Pyramid = dict[int, Array]

LEVELS = range(2, 9)  # Levels 0 and 1 enter no centre-surround difference.
CENTRES = (2, 3, 4)
SUMMING_LEVEL = 4
ORIENTATIONS = np.deg2rad([0, 45, 90, 135])
STRIP_PIXELS = 32_768  # Keeps the colour arithmetic inside the CPU's cache.
FLAT = 1e-5  # Relative variation below this is float32 rounding, which must not be amplified.
NEIGHBOURS = np.ones((3, 3), np.uint8)


def itti(image: Pixels) -> Array:
    """The saliency of each pixel of an RGB image, as float32 with a maximum of 255 (0 if the image is flat).

    >>> spot = np.full((256, 256, 3), 90, np.uint8)
    >>> spot[60:80, 160:180] = (255, 0, 0)
    >>> bool(itti(spot)[70, 170] > 200)
    True
    """
    require_rgb(image)
    light, red_green, blue_yellow = (_pyramid(channel) for channel in _channels(image))
    colour = _contrast(red_green, opponent=True) + _contrast(blue_yellow, opponent=True)
    orientation = sum(_promote(_contrast(pyramid)) for pyramid in _oriented(light))
    total = _promote(_contrast(light)) + _promote(colour) + _promote(np.asarray(orientation))
    field = _resize(total, image)
    peak = cv2.minMaxLoc(field)[1]
    if peak > 0:
        field *= 255 / peak
    return field


def _channels(image: Pixels) -> Array:
    """Intensity and the two colour opponents, at full size."""
    planes = cv2.split(image)
    totals = cv2.add(cv2.add(planes[0], planes[1], dtype=cv2.CV_16U), planes[2], dtype=cv2.CV_16U)
    darkness = 0.1 * cv2.minMaxLoc(totals)[1]
    channels = np.empty((3, *totals.shape), np.float32)
    step = max(1, STRIP_PIXELS // image.shape[1])
    for top in range(0, image.shape[0], step):
        rows = slice(top, top + step)
        red, green, blue = (plane[rows].astype(np.float32) for plane in planes)
        total = totals[rows].astype(np.float32)
        mean = np.multiply(total, np.float32(1 / 3), out=channels[0, rows])
        gain = (total > darkness) / (mean + np.float32(1e-7))
        # The broad channel r − (g + b)/2 is 1.5 (r − mean), and yellow reduces to min(r, g) − b.
        np.multiply(cv2.max(red, mean) - cv2.max(green, mean), gain, out=channels[1, rows])
        yellow = cv2.max(cv2.min(red, green), blue) - blue
        yellow *= np.float32(2 / 3)  # Not cv2.scaleAdd, whose rounding depends on where an array lies in memory.
        np.multiply(cv2.max(blue, mean) - mean - yellow, gain, out=channels[2, rows])
    return channels


def _pyramid(channel: Array) -> Pyramid:
    levels = [channel]
    for _ in range(LEVELS[-1]):
        levels.append(cv2.pyrDown(levels[-1]))
    return {level: levels[level] for level in LEVELS}


def _resize(field: Array, like: Array) -> Array:
    return cv2.resize(field, (like.shape[1], like.shape[0]), interpolation=cv2.INTER_LINEAR)


def _contrast(pyramid: Pyramid, *, opponent: bool = False) -> Array:
    """The six promoted centre-surround differences, summed. An opponent's surround has the opposite sign."""
    total = np.zeros_like(pyramid[SUMMING_LEVEL])
    for centre in CENTRES:
        fine = pyramid[centre]
        for coarse in (pyramid[centre + 3], pyramid[centre + 4]):
            difference = cv2.absdiff(fine, _resize(-coarse if opponent else coarse, fine))
            floor, gain = _promotion(difference, scale=abs(float(fine[0, 0])))
            total += (_resize(difference, total) - floor) * gain
    return total


def _promote(field: Array) -> Array:
    floor, gain = _promotion(field)
    return (field - floor) * gain


def _promotion(field: Array, *, scale: float = 0.0) -> tuple[float, float]:
    """Offset and factor that scale a map to 0–1 and weight it by how far its best peak stands above the others."""
    low, high, _, _ = cv2.minMaxLoc(field)
    if high - low <= FLAT * max(high, scale):
        return 0.0, 0.0
    peaks = field[field == cv2.dilate(field, NEIGHBOURS)]
    others = (float(peaks.sum(dtype=float)) - high) / (len(peaks) - 1) if len(peaks) > 1 else low
    return low, (high - others) ** 2 / (high - low) ** 3


def _oriented(light: Pyramid) -> list[Pyramid]:
    responses = {level: _gabor_responses(field, level) for level, field in light.items()}
    return [{level: responses[level][index] for level in LEVELS} for index in range(len(ORIENTATIONS))]


def _gabor_responses(field: Array, level: int) -> list[Array]:
    """The four filters share one Fourier transform of the level."""
    height, width = field.shape
    side = _gabor_side(level)
    rows, columns = cv2.getOptimalDFTSize(height + side - 1), cv2.getOptimalDFTSize(width + side - 1)
    half = side // 2
    padded = cv2.copyMakeBorder(field, half, rows - height - half, half, columns - width - half, cv2.BORDER_REFLECT_101)
    spectrum = cv2.dft(padded)
    responses = []
    for kernel in _gabor_spectra(level, rows, columns):
        product = cv2.mulSpectrums(spectrum, kernel, 0, conjB=True)
        response = np.abs(cv2.idft(product, flags=cv2.DFT_REAL_OUTPUT, nonzeroRows=height)[:height, :width])
        mean, deviation = (float(value[0, 0]) for value in cv2.meanStdDev(response))
        responses.append(response * (1 / deviation if deviation > FLAT * mean else 0.0))
    return responses


def _gabor_wavelength(level: int) -> float:
    return 7 * 1.5**level


def _gabor_side(level: int) -> int:
    return min(int(np.ceil(6 * 0.56 * _gabor_wavelength(level))), 65) | 1


@lru_cache(maxsize=64)
def _gabor_spectra(level: int, rows: int, columns: int) -> list[Array]:
    side, wavelength = _gabor_side(level), _gabor_wavelength(level)
    spectra = []
    for angle in ORIENTATIONS:
        kernel = np.zeros((rows, columns), np.float32)
        kernel[:side, :side] = cv2.getGaborKernel((side, side), 0.56 * wavelength, angle, wavelength, 0.5, 0)
        spectra.append(cv2.dft(kernel, nonzeroRows=side))
    return spectra
