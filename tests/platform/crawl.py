"""Following links as a browser would, but only to one address of each sort."""

from collections import deque
from html.parser import HTMLParser
from typing import NamedTuple
from urllib.parse import parse_qsl, urljoin, urlsplit

from django.urls import resolve


class Page(HTMLParser):
    def __init__(self, text):
        super().__init__()
        self.links, self.attributes, self.query_fields, self.charts = [], set(), set(), []
        self.in_query_form = self.in_chart = False
        self.feed(text)

    def handle_starttag(self, tag, attrs):
        attrs = dict(attrs)
        self.attributes |= set(attrs)
        self.links += filter(None, map(attrs.get, ("href", "src", "hx-get")))
        if tag == "form":
            self.in_query_form = attrs.get("method", "get") == "get"
        elif self.in_query_form and "name" in attrs:
            self.query_fields.add(attrs["name"])
        self.in_chart |= tag == "figure" and "chart" in attrs.get("class", "").split()

    def handle_data(self, data):
        if self.in_chart and self.lasttag == "script" and data.strip():
            self.charts.append(data)
            self.in_chart = False


class Visit(NamedTuple):
    url: str
    status: int
    headers: dict
    content: bytes

    @property
    def page(self):
        return Page(self.content.decode()) if self.headers["Content-Type"].startswith("text/html") else None


def body_of(response):
    return b"".join(response.streaming_content) if response.streaming else response.content


def visit(client, url):
    response = client.get(url)
    return Visit(url, response.status_code, dict(response.headers), body_of(response))


def _sort_of(url):
    """Runs differ by kind, so each counts. Other rows, and files named by hash, are alike."""
    parts = urlsplit(url)
    match = resolve(parts.path)
    chosen = {name: match.kwargs.get(name) for name in ("kind", "extension")}
    chosen["name"] = match.kwargs.get("name", "").rpartition(".")[2]
    run = match.route.lstrip("^").startswith("runs/") and match.kwargs["pk"]
    return match.route, run, *chosen.values(), frozenset(dict(parse_qsl(parts.query)))


def crawl(client, starts):
    waiting, seen, visits = deque(starts), set(), []
    while waiting:
        url = waiting.popleft().partition("#")[0]
        if not url.startswith("/") or url.startswith("/static/") or _sort_of(url) in seen:
            continue
        seen.add(_sort_of(url))
        visits.append(found := visit(client, url))
        links = [found.headers["Location"]] if found.status == 302 else found.page.links if found.page else []
        waiting.extend(urljoin(url, link) for link in links)
    return visits
