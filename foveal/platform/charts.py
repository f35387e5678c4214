"""Charts as plain Plotly figures. The browser adds the theme and the downloads."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from html import escape
from typing import Any


@dataclass(frozen=True)
class Chart:
    title: str
    caption: str
    traces: Sequence[Mapping[str, Any]]
    layout: Mapping[str, Any] = field(default_factory=dict)
    simulated: bool = False
    """Stamps the figure itself, so that a downloaded copy says so too."""

    @property
    def figure(self) -> dict[str, Any]:
        return {"data": self.traces, "layout": self.layout, "simulated": self.simulated}


def chart_text(text: str) -> str:
    """Plotly reads labels as HTML, so users' text must pass through this."""
    return escape(text, quote=False)


def axis(title: str, **options: Any) -> dict[str, Any]:
    return {"title": {"text": title}, **options}
