"""Following links as a browser would, but only to one address of each sort."""

import re
from collections import deque
from collections.abc import Mapping
from dataclasses import dataclass
from functools import cached_property
from html.parser import HTMLParser
from itertools import combinations_with_replacement
from urllib.parse import parse_qsl, urlencode, urljoin, urlsplit

CHART_LINK = re.compile(r'"customdata": \[+"([?/][^"]*)"')
# Downloads are as long as their data. Participants' pages have tests and a benchmark of their own.
NOT_PAGES = re.compile(r"^/s/|/export/|/trial/|/leaderboard\.|^/api/schema")


class Page(HTMLParser):
    """Its links include a point of each chart, and each form that asks a question, with its last choices made."""

    def __init__(self, text):
        super().__init__()
        self.links, self.attributes, self.query_fields, self.charts = [], set(), set(), []
        self.form, self.in_chart = None, False
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        self.attributes |= set(attrs)
        self.links += filter(None, map(attrs.get, ("href", "src", "hx-get")))
        self.in_chart |= tag == "figure" and "chart" in attrs.get("class", "").split()
        if tag == "form" and attrs.get("method", "get") == "get":
            self.form, self.action = {}, attrs.get("action", "").partition("#")[0]
        elif self.form is not None:
            if "name" in attrs:
                self.query_fields.add(attrs["name"])
                self.field = attrs["name"]
            if tag == "option" or (tag == "input" and "name" in attrs):
                self.form[self.field] = attrs.get("value", None if tag == "option" else "")

    def handle_data(self, data):
        if self.form and self.form.get(self.field, "") is None:
            self.form[self.field] = data
        elif self.in_chart and self.lasttag == "script" and data.strip():
            self.charts.append(data)
            self.links += [link.replace(r"\u0026", "&") for link in CHART_LINK.findall(data)[-1:]]
            self.in_chart = False

    def handle_endtag(self, tag):
        if tag == "form":
            self.links += [f"{self.action}?{urlencode(self.form)}"] if self.form else []
            self.form = None


@dataclass(frozen=True)
class Visit:
    url: str
    status: int
    headers: Mapping
    content: bytes

    @cached_property
    def page(self):
        return Page(self.content.decode()) if self.headers["Content-Type"].startswith("text/html") else None


def body_of(response):
    return b"".join(response.streaming_content) if getattr(response, "streaming", False) else response.content


def visit(get, url):
    response = get(url)
    return Visit(url, response.status_code, dict(response.headers) | _content_type(response), body_of(response))


def _content_type(response):
    return {"Content-Type": response.headers.get("Content-Type", "")}


def crawl(get, starts, *, kinds=None, leave_out=None):
    """A visit by sort of address, which is its pattern and the names in its query.

    Names combine without end, so an address is followed only if it has two that have not met on its pattern.
    `get` is that of Django's test client or of a session. With `kinds`, each run's by id, runs of a kind are alike.
    """
    waiting, visits, met = deque(starts), {}, set()
    while waiting:
        url = waiting.popleft().partition("#")[0]
        if not url.startswith("/") or url.startswith("/static/") or (leave_out and leave_out.search(url)):
            continue
        pattern, names = sort = _sort_of(url, kinds or {})
        pairs = {(pattern, *pair) for pair in combinations_with_replacement(names.split() or [""], 2)}
        if not pairs <= met:
            met |= pairs
            visits[sort] = found = visit(get, url)
            links = [found.headers["Location"]] if found.status == 302 else found.page.links if found.page else []
            waiting.extend(urljoin(url, link) for link in links)
    return visits


def pages_of_site(get, start, kinds):
    """Every sort of page and picture, all of which must answer."""
    visits = crawl(get, [start], kinds=kinds, leave_out=NOT_PAGES)
    assert not [each.url for each in visits.values() if each.status >= 400]
    return visits


def _sort_of(url, kinds):
    parts = urlsplit(url)
    path = re.sub(r"^/runs/(\d+)", lambda match: f"/runs/{kinds.get(int(match[1]), f'n{match[1]}')}", parts.path)
    path = re.sub(r"^/(tasks|datasets)/(\d+)", r"/\1/n\2", path)  # Each is at another stage of the work.
    return re.sub(r"\b[0-9a-f]{32}\b|\b\d+\b", "N", path), " ".join(sorted(dict(parse_qsl(parts.query))))
