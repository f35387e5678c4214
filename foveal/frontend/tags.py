"""Tags and filters that every template has."""

from collections.abc import Mapping
from typing import Any

from django import template
from django.db.models import Model
from django.urls import reverse
from django.utils.html import escape
from django.utils.safestring import mark_safe

from foveal.evaluation.leaderboard import Row
from foveal.platform.exports import exports_of
from foveal.workers.jobs import can_retry
from foveal.workers.progress import progress_of

register = template.Library()
register.filter(can_retry)
register.filter(progress_of)


@register.filter
def figure(value: float | None, style: str = ".2f") -> str:
    return "–" if value is None or value == "" else _signed(format(value, style))  # type: ignore[comparison-overlap]


@register.filter
def interval(estimate: Mapping[str, Any], style: str) -> str:
    if estimate.get("low") is None:
        return ""
    return mark_safe(f"<small>{figure(estimate['low'], style)} to {figure(estimate['high'], style)}</small>")


@register.simple_tag
def estimate_cells(row: Row, address: str) -> str:
    """Each links to its images. A sweep has a thousand, too many for a template's loop."""
    cells, address = [], escape(address)
    for metric, estimate in row.cells:
        link = (
            f'<a href="{address}&amp;metric={escape(metric.key)}#images">{figure(estimate["value"], metric.style)}</a>'
        )
        count = estimate["images"]
        used = f"<small>of {count:,} image{'s' * (count != 1)}</small>" if count != row.first["images"] else ""
        cells.append(f'<td class="number">{link}{interval(estimate, metric.style)}{used}</td>')
    return mark_safe("".join(cells))


def _signed(text: str) -> str:
    """A true minus sign, and none on a value that rounds to zero."""
    return text.replace("-", "−" if text.strip("-0.%") else "", 1)


@register.filter
def duration(seconds: float) -> str:
    if seconds < 90:
        return f"{max(seconds, 1):.0f} s"
    return f"{seconds / 60:.0f} min" if seconds < 5400 else f"{seconds / 3600:.1f} h"


@register.inclusion_tag("parts/downloads.html")
def downloads(subject: Model, route: str) -> dict[str, Any]:
    """Links to all of a subject's exports. `route` takes its id, an export's name and an extension."""
    return {
        "exports": [
            (
                export.title,
                [
                    (extension, reverse(route, args=[subject.pk, export.name, extension]))
                    for extension in export.formats
                ],
            )
            for export in exports_of(subject)
        ]
    }


@register.inclusion_tag("parts/tab.html", takes_context=True)
def tab(context: template.Context, title: str, route: str, *arguments: Any, current: bool = False) -> dict[str, Any]:
    url = reverse(route, args=arguments)
    return {"title": title, "url": url, "current": current or context["request"].path == url}
