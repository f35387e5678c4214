"""Finding every sort of page by following links, as a researcher would."""

import re
from collections import deque
from html import unescape
from urllib.parse import parse_qs, urljoin, urlsplit

LINK = re.compile(r'(?:href|src|hx-get)="([^"#]+)"')
# Downloads are as long as their data. Static files and participants' pages have benchmarks of their own.
NOT_PAGES = re.compile(r"^/static/|^/s/|/export/|/trial/|/leaderboard\.|^/api/schema")


def crawl(get, start, kinds):
    """One address for each sort of page or picture, with its content type. `kinds` has each run's kind by id."""
    found, waiting = {}, deque([start])
    while waiting:
        address = waiting.popleft()
        if (sort := _sort_of(address, kinds)) in found:
            continue
        response = get(address)
        assert response.status_code == 200, address
        found[sort] = address, response.headers["Content-Type"].partition(";")[0]
        for link in LINK.findall(response.text) if found[sort][1] == "text/html" else ():
            target = urljoin(address, unescape(link))
            if target.startswith("/") and not NOT_PAGES.search(target):
                waiting.append(target)
    return found


def _sort_of(address, kinds):
    parts = urlsplit(address)
    path = re.sub(r"^/runs/(\d+)", lambda match: f"/runs/{kinds[int(match[1])]}", parts.path)
    path = re.sub(r"^/(tasks|datasets)/(\d+)", r"/\1/n\2", path)  # Each is at another stage of the work.
    return re.sub(r"\b[0-9a-f]{32}\b|\b\d+\b", "N", path) + "?page" * ("page" in parse_qs(parts.query))
