"""How the exchange format spells a label."""

import re
import unicodedata
from functools import lru_cache


@lru_cache(maxsize=4096)
def exchange_label(label: str) -> str:
    """Lower case with underscores.

    >>> exchange_label(" Traffic  light"), exchange_label("T-shirt"), exchange_label("a - b")
    ('traffic_light', 't_shirt', 'a_b')
    """
    words = unicodedata.normalize("NFKC", label).lower().strip()
    return re.sub(r"[\s_]+", "_", re.sub(r"(?<=[\w\s])-(?=[\w\s])", "_", words))
