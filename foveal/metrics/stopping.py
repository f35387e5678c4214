"""When an image has enough clicks to know which of its objects people click most."""

from collections.abc import Sequence
from dataclasses import dataclass

import scipy


@dataclass(frozen=True)
class StoppingRule:
    """Stop once Beta(first + 1, second + 1), of the two highest counts, puts `confidence` above one half.

    >>> StoppingRule(minimum=15, confidence=0.98).is_settled([12, 3, 1], clicks=16)
    True
    """

    minimum: int
    confidence: float

    def is_settled(self, votes: Sequence[int], *, clicks: int) -> bool:
        """`clicks` also counts those on no object."""
        first, second, *_ = sorted([*votes, 0, 0], reverse=True)
        return clicks >= self.minimum and bool(scipy.special.betainc(second + 1, first + 1, 0.5) >= self.confidence)
