"""How a cue's mass is spread over the image."""

from math import nan, sqrt

import numpy as np

from foveal.vision.arrays import Array

BAND = 32


def diagnostics(field: Array) -> dict[str, float]:
    """`cv`, `gini`, `a50` and `length`, as the functions below give them. A field with no mass has none."""
    mean = float(field.mean(dtype=float))
    if not mean:
        return dict.fromkeys(("cv", "gini", "a50", "length"), nan)
    variation = float(field.std(dtype=float)) / mean
    return {"cv": variation, "gini": gini(field), "a50": a50(field), "length": correlation_length(field)}


def gini(field: Array) -> float:
    """Of the positive values: 0 if they are equal, and near 1 if a few hold all the mass.

    >>> gini(np.array([0.0, 1.0, 3.0]))
    0.25
    """
    values = np.sort(field, axis=None)
    values = values[np.searchsorted(values, values.dtype.type(0), side="right") :]
    if not (count := len(values)):
        return 0.0
    # Σ i·vᵢ from the row and column sums of a table, which needs no index as long as the values.
    width = min(count, 1024)
    table, rest = values[: count - count % width].reshape(-1, width), values[count - count % width :]
    rows, columns = table.sum(axis=1, dtype=float), table.sum(axis=0, dtype=float)
    weighted = width * (rows @ np.arange(len(rows))) + columns @ np.arange(width) + rest @ np.arange(table.size, count)
    return max(float((2 * weighted / (rows.sum() + rest.sum(dtype=float)) + 1) / count - 1), 0.0)


def a50(field: Array) -> float:
    """The smallest share of the pixels that holds half the mass.

    >>> a50(np.array([1.0, 1.0, 1.0, 5.0]))
    0.25
    """
    mass = np.cumsum(np.sort(field, axis=None)[::-1], dtype=float)
    return float(np.searchsorted(mass, mass[-1] / 2) + 1) / len(mass)


def correlation_length(field: Array) -> float:
    """√(dx·dy), of the shifts at which the autocorrelation first falls below half. A flat field gives 1."""
    centred = np.subtract(field, field.mean(), dtype=np.float32)
    return sqrt(_half_width(centred) * _half_width(centred.T))


def _half_width(centred: Array) -> int:
    """Shifts are tried a band at a time, since most fields fall to half long before a full transform would end."""
    height, rows = len(centred), np.arange(BAND)[:, None]
    products = np.zeros((BAND, height + 2 * BAND))  # Row r against row r + shift, summed over r mod BAND.
    for offset in range(0, height, BAND):
        for top in range(0, height - offset, BAND):
            block = centred[top : top + BAND] @ centred[top + offset : top + offset + BAND].T
            products[: block.shape[0], offset : offset + block.shape[1]] += block
        known = offset + 1 if offset + BAND < height else height + 1
        autocorrelation = products[rows, rows + np.arange(known)].sum(axis=0)
        if (below := autocorrelation < autocorrelation[0] / 2).any():
            return int(below.argmax())
    return 1
