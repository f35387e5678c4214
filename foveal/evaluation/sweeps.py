"""A run's swept parameters, drawn as curves."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any
from urllib.parse import urlencode

from foveal.evaluation.declarations import Metric
from foveal.evaluation.fields import listed
from foveal.evaluation.kind import RunKind
from foveal.evaluation.leaderboard import ROLE_COLOURS, error_bars
from foveal.evaluation.models import Configuration, Run
from foveal.platform.charts import Chart, axis, chart_text


def sweep_charts(run: Run, kind: RunKind, metric: Metric) -> list[Chart]:
    """One for each swept number. Swept choices tell its curves apart, or get the charts if there is no number."""
    configurations = list(run.configurations.all())
    used = {name for each in configurations for name in each.parameters}
    swept = {name: listed(value) for name, value in run.parameters.items() if name in used and len(listed(value)) > 1}
    numbers = [name for name, values in swept.items() if not isinstance(values[0], str | bool)]
    return [_chart(run, kind, metric, configurations, name, sorted(swept)) for name in numbers or swept]


def _chart(
    run: Run, kind: RunKind, metric: Metric, configurations: Sequence[Configuration], name: str, swept: Sequence[str]
) -> Chart:
    lines: defaultdict[str, list[tuple[Any, Configuration]]] = defaultdict(list)
    values = sorted(listed(run.parameters[name]))
    for each in configurations:
        others = ", ".join(f"{key}={each.parameters[key]}" for key in swept if key != name and key in each.parameters)
        # A method that does not take the parameter is a level line.
        places = [each.parameters[name]] if name in each.parameters else [values[0], values[-1]]
        lines[kind.name_of(each) + (f" ({others})" if others else "")] += [(place, each) for place in places]
    traces: list[dict[str, Any]] = []
    for label, points in lines.items():
        points.sort(key=lambda point: point[0])
        estimates = [run.summary["estimates"][each.label][metric.key] for _, each in points]
        role, varies = kind.role_of(points[0][1].method), name in points[0][1].parameters
        trace: dict[str, Any] = {
            "type": "scatter",
            "mode": "lines+markers" if varies else "lines",
            "name": chart_text(label),
            "x": [place for place, _ in points],
            "y": [each["value"] for each in estimates],
            "customdata": [f"?{urlencode({'method': each.label, 'metric': metric.key})}#images" for _, each in points],
        }
        if role == "method":
            trace["error_y"] = error_bars(estimates) | {"thickness": 1, "visible": varies}
        else:
            dashes = ("dash", "dot", "dashdot")
            trace["line"] = {"color": ROLE_COLOURS[role], "dash": dashes[len(traces) % len(dashes)], "width": 1.5}
        traces.append(trace)
    layout = {
        "xaxis": axis(name),
        "yaxis": axis(metric.title, tickformat=metric.style, hoverformat=metric.style),
        "height": 380,
        "showlegend": True,
    }
    caption = f"{metric.explanation} Bars are 95% intervals. Choose a point to see its images."
    return Chart(f"{metric.title} by {name}", caption, traces, layout, run.simulated)
