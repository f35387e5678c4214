"""How the exchange format spells a label."""

import re
import unicodedata
from functools import lru_cache


@lru_cache(maxsize=4096)
def exchange_label(label: str) -> str:
    """Lower case with underscores.

    >>> exchange_label(" Traffic  light"), exchange_label("T-shirt")
    ('traffic_light', 't_shirt')
    """
    return re.sub(r"[\s_]+|(?<=\w)-(?=\w)", "_", unicodedata.normalize("NFKC", label).lower().strip())
