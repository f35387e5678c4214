"""Local entropy by a sliding histogram. Importing this module loads numba, so callers import it late."""

import cv2
import numpy as np
from numba import njit

from foveal.vision.arrays import Array

WINDOW = 11
OUTSIDE = 256  # The histogram's bin for pixels beyond the border.
UNIT = 2**32  # Sums are kept in fixed point, so that they cannot drift along a row.

_counts = np.arange(WINDOW**2 + 2)
_BITS = np.rint(UNIT * _counts * np.log2(np.maximum(_counts, 1))).astype(np.int64)


def local_entropy(grey: Array) -> Array:
    """Shannon's entropy, in bits, of the grey levels in each pixel's 11 × 11 window, cut off at the border."""
    half = WINDOW // 2
    padded = cv2.copyMakeBorder(grey.astype(np.uint16), half, half, half, half + 1, cv2.BORDER_CONSTANT, value=OUTSIDE)
    entropy = np.empty(grey.shape, np.float32)
    _slide(padded, _BITS, np.diff(_BITS), entropy)
    return entropy


@njit(cache=True, nogil=True, error_model="numpy")
def _slide(padded: Array, bits: Array, steps: Array, entropy: Array) -> None:
    """For counts c that sum to n, the entropy is (n log n − Σ c log c) / n. A step changes 22 of the counts."""
    counts = np.empty(OUTSIDE + 1, np.uint32)
    one = np.uint32(1)
    for top in range(entropy.shape[0]):
        rows, total = padded[top : top + WINDOW], 0
        for level in range(len(counts)):
            counts[level] = 0
        for column in range(WINDOW):
            for row in range(WINDOW):
                total += steps[counts[rows[row, column]]]
                counts[rows[row, column]] += one
        for left in range(entropy.shape[1]):
            inside = WINDOW**2 - counts[OUTSIDE]
            entropy[top, left] = (bits[inside] - total + bits[counts[OUTSIDE]]) / (inside * UNIT)
            for row in range(WINDOW):
                leaving, entering = rows[row, left], rows[row, left + WINDOW]
                count = np.uint32(counts[leaving] - one)
                counts[leaving] = count
                total -= steps[count]
                count = counts[entering]
                counts[entering] = count + one
                total += steps[count]
