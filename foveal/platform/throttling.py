"""Limits on how often something may be tried. They live in the site's memory, so that no address is ever stored."""

import threading
import time
from collections import OrderedDict
from collections.abc import Hashable
from ipaddress import IPv6Address, ip_address, ip_network

from django.conf import settings
from django.http import HttpRequest

MAX_KEYS = 50_000


def network_of(request: HttpRequest) -> str:
    """The client's address or, for IPv6, its /64, since one subscriber holds all of that."""
    peer = request.META.get("REMOTE_ADDR", "")
    # Only the last entry was written by our own proxy; a client can send any before it.
    forwarded = request.META.get("HTTP_X_FORWARDED_FOR", "").rpartition(",")[2].strip()
    try:
        is_proxied = forwarded and settings.PUBLIC_URL.startswith("https:") and ip_address(peer).is_private
        address = ip_address(forwarded if is_proxied else peer)
    except ValueError:
        return str(peer)
    if isinstance(address, IPv6Address):
        return str(address.ipv4_mapped or ip_network((address, 64), strict=False))
    return str(address)


class Allowance:
    """Each key may take up to `limit` at once, and gets that many back over `seconds`."""

    def __init__(self, seconds: float) -> None:
        self.seconds = seconds
        self._used: OrderedDict[Hashable, tuple[float, float]] = OrderedDict()
        self._lock = threading.Lock()

    def take(self, key: Hashable, limit: int) -> bool:
        with self._lock:
            now = time.monotonic()
            used, since = self._used.pop(key, (0.0, now))
            used = max(0.0, used - (now - since) * limit / self.seconds)
            allowed = used + 1 <= limit
            self._used[key] = used + allowed, now
            if len(self._used) > MAX_KEYS:
                self._used.popitem(last=False)
            return allowed

    def give_back(self, key: Hashable) -> None:
        with self._lock:
            if key in self._used:
                used, since = self._used[key]
                self._used[key] = used - 1, since
