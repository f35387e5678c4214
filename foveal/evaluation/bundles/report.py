"""A run's dashboard as one file that needs no server.

The page itself is rendered and then cut down, so that every kind of run has a report and none can drift from its page.
"""

import io
from base64 import b64encode
from html import escape
from html.parser import HTMLParser
from pathlib import Path
from typing import Any
from urllib.parse import urlsplit

import PIL.Image
from django.conf import settings
from django.contrib.staticfiles import finders
from django.http import Http404, HttpRequest, QueryDict
from django.template.loader import render_to_string
from django.urls import resolve

from foveal.evaluation.bundles.paragraph import credits, paragraph
from foveal.evaluation.kinds import find_kind
from foveal.evaluation.models import Run
from foveal.platform.errors import FovealError
from foveal.platform.models import Role, User

Attributes = list[tuple[str, str | None]]

PICTURE_SIDE = 640
CONTROL_CLASSES = {"menu", "links", "button", "pager"}
CONTROL_ATTRIBUTES = {"method", "hx-get", "hx-post"}
VOID = {"img", "input", "br", "hr", "link", "meta", "col", "wbr"}


def report_html(run: Run) -> str:
    # Whoever may download the run sees the same as its project's owner, and every project has one.
    page = StillPage(run.dataset.project.memberships.filter(role=Role.OWNER)[0].user)
    page.feed(page.fetch(run.get_absolute_url()).decode())
    scripts = [_static(name) for name in ("plotly/plotly.min.js", "js/charts.js")] if page.has_charts else []
    context = {
        "run": run,
        "kind": find_kind(run.kind),
        "content": "".join(page.parts),
        "styles": page.styles,
        "scripts": [script.replace("</script", r"<\/script") for script in scripts],
        "paragraph": paragraph(run),
        "credits": credits(run),
    }
    return render_to_string("evaluation/bundles/report.html", context)


class StillPage(HTMLParser):
    """Keeps a page's styles and what is in its <main>, with pictures inlined and without what needs the site."""

    def __init__(self, reader: User) -> None:
        super().__init__(convert_charrefs=False)
        self.reader, self.parts, self.styles, self.has_charts = reader, list[str](), list[str](), False
        self._open: list[bool] = []  # For each open element, whether its content is kept.

    def fetch(self, address: str) -> bytes:
        request, parts = HttpRequest(), urlsplit(address)
        match = resolve(parts.path)
        vars(request).update(
            method="GET", path=parts.path, GET=QueryDict(parts.query), user=self.reader, resolver_match=match
        )
        response = match.func(request, *match.args, **match.kwargs)
        content = bytes(response.getvalue())
        if file := getattr(response, "file_to_stream", None):
            file.close()  # Closing the response would signal the end of the request that asked for the report.
        return content

    def handle_starttag(self, tag: str, attrs: Attributes) -> None:
        attributes: dict[str, Any] = dict(attrs)
        classes = set(attributes.get("class", "").split())
        if tag == "link" and attributes.get("rel") == "stylesheet":
            self.styles.append(_static(attributes["href"].removeprefix(settings.STATIC_URL)))
        is_control = tag == "button" or classes & CONTROL_CLASSES or attributes.keys() & CONTROL_ATTRIBUTES
        is_kept = self._keeps and not is_control
        if is_kept:
            self.has_charts |= "chart" in classes
            self.parts.append(self._tag(tag, attributes))
        if tag not in VOID:
            self._open.append(is_kept or tag == "main")

    def handle_endtag(self, tag: str) -> None:
        if tag not in VOID and self._open.pop() and tag != "main":
            self.parts.append(f"</{tag}>")

    def handle_data(self, data: str) -> None:
        if self._keeps:
            self.parts.append(data)

    def handle_entityref(self, name: str) -> None:
        self.handle_data(f"&{name};")

    def handle_charref(self, name: str) -> None:
        self.handle_data(f"&#{name};")

    @property
    def _keeps(self) -> bool:
        return any(self._open[-1:])

    def _tag(self, tag: str, attributes: dict[str, Any]) -> str:
        kept = {name: value for name, value in attributes.items() if name not in ("href", "action", "loading")}
        if tag in ("input", "select"):
            kept["disabled"] = ""  # They stay, since they say what is shown.
        elif tag == "img":
            try:
                kept["src"] = _data_address(self.fetch(attributes["src"]))
            except (Http404, FileNotFoundError, FovealError):
                return ""
        pairs = "".join(f' {name}="{escape(value or "")}"' for name, value in kept.items())
        return f"<{tag}{pairs}>"


def _data_address(content: bytes) -> str:
    picture = PIL.Image.open(io.BytesIO(content))
    extension = str(picture.format).lower()
    if max(picture.size) > PICTURE_SIDE:
        picture.thumbnail((PICTURE_SIDE, PICTURE_SIDE))
        picture.save(smaller := io.BytesIO(), extension, quality=90)
        content = smaller.getvalue()
    return f"data:image/{extension};base64,{b64encode(content).decode()}"


def _static(name: str) -> str:
    return Path(str(finders.find(name))).read_text("utf-8")
