"""Finding an encoder's setting in few tries, since each try is an encoding."""

from collections.abc import Callable
from math import floor, log

DOUBLING = 16  # About how many steps of quality double a picture's bytes.


def last_within(excess: Callable[[int], float], low: int, high: int, start: int) -> int:
    """The highest setting whose excess is not positive, or `low` if there is none.

    `excess` rises with the setting, by roughly 1 a step. The better that holds, the fewer the tries.

    >>> last_within(lambda setting: (setting - 41.5) / 3, 0, 100, start=70)
    41
    """
    within, beyond = (low - 1, 0.0), (high + 1, 0.0)
    setting = min(max(start, low), high)
    while beyond[0] - within[0] > 1:
        value = excess(setting)
        within, beyond = ((setting, value), beyond) if value <= 0 else (within, (setting, value))
        bracketed = within[0] >= low and beyond[0] <= high
        slope = (beyond[1] - within[1]) / (beyond[0] - within[0]) if bracketed else 1
        setting = min(max(floor(setting - value / slope), within[0] + 1), beyond[0] - 1)
    return max(within[0], low)


def last_fitting(encode: Callable[[int], bytes], limit: float, low: int, high: int, start: int) -> int:
    """The highest setting that gives at most `limit` bytes, or `low`. `encode` should remember its results."""
    return last_within(lambda setting: DOUBLING * log(len(encode(setting)) / max(limit, 1), 2), low, high, start)
