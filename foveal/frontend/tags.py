"""Tags and filters that every template has."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sized
from typing import Any

from django import template
from django.db.models import Min, Model
from django.urls import reverse
from django.utils.html import escape
from django.utils.safestring import mark_safe

from foveal.evaluation.kind import RunKind
from foveal.evaluation.leaderboard import Row
from foveal.evaluation.models import Configuration, Run
from foveal.frontend.next_steps import first_steps
from foveal.platform.exports import exports_of
from foveal.workers.jobs import can_retry
from foveal.workers.progress import progress_of

LISTED_METHODS = 8
ORDER_OF_WORK = ("saliency", "object-rank", "predict", "segment", "roi-rank", "reconstruct", "manipulate")

register = template.Library()
register.filter(can_retry)
register.filter(first_steps)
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
def with_contents(runs: Iterable[Run]) -> list[tuple[Run, str]]:
    """Each with what tells it from other runs of its kind: its subset, its methods and what it sweeps."""
    runs, methods, subsets = list(runs), defaultdict(list), {}
    rows = Configuration.objects.filter(run__in=runs).values_list("run", "run__subset__name", "method")
    for run_id, subset, method, _ in rows.annotate(first=Min("pk")).order_by("first"):
        subsets[run_id] = subset
        methods[run_id].append(method)

    def contents(run: Run) -> str:
        names = methods[run.pk]
        listed = ", ".join(names) if len(names) <= LISTED_METHODS else f"{len(names)} methods"
        swept = [f"by {name}" for name, value in run.parameters.items() if isinstance(value, list) and len(value) > 1]
        return " · ".join(filter(None, [subsets.get(run.pk), listed, *swept]))

    return [(run, contents(run)) for run in runs]


@register.filter
def in_order_of_work(kinds: Iterable[tuple[RunKind, Sized]]) -> list[tuple[RunKind, Sized]]:
    """Takes each with what the dataset lacks for it. Those that can run come first, and plug-ins after Foveal's own."""
    places = {name: place for place, name in enumerate(ORDER_OF_WORK)}
    return sorted(kinds, key=lambda each: (len(each[1]) > 0, places.get(each[0].name, len(places))))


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
