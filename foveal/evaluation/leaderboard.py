"""A run's summary as tables and charts."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any

from foveal.evaluation.comparisons import Estimates
from foveal.evaluation.declarations import Metric
from foveal.evaluation.kind import RunKind
from foveal.evaluation.models import Configuration, Run
from foveal.platform.charts import Chart, axis, chart_text

ROLE_COLOURS = {"method": "#0072b2", "baseline": "#8a8f98", "ceiling": "#d55e00"}


@dataclass(frozen=True)
class Row:
    label: str
    role: str
    description: str
    cells: list[tuple[Metric, dict[str, Any]]]
    comparison: dict[str, Any] | None
    """Against the best row, by the first metric."""
    configuration: Configuration
    missing: int
    """Images for which an uploaded method has no prediction."""

    @property
    def first(self) -> dict[str, Any]:
        return self.cells[0][1]


@dataclass(frozen=True)
class Leaderboard:
    """Best first, by the first metric."""

    run: Run
    metrics: list[Metric]
    rows: list[Row]

    @property
    def best(self) -> str:
        """The label that the other rows are compared with, if they are."""
        return next((row.comparison["other"] for row in self.rows if row.comparison), "")

    @property
    def chart(self) -> Chart:
        metric, rows = self.metrics[0], [row for row in self.rows if row.first["value"] is not None]
        traces = [_intervals(role, [row for row in rows if row.role == role]) for role in ROLE_COLOURS]
        labels = [chart_text(row.label) for row in reversed(rows)]
        layout = {
            "xaxis": axis(metric.title, tickformat=metric.style, hoverformat=metric.style),
            "yaxis": {"type": "category", "categoryarray": labels, "range": [-0.7, len(rows) - 0.3]},
            "height": 130 + 32 * len(rows),
        }
        caption = f"{metric.explanation} Lines are 95% intervals."
        return Chart(metric.title, caption, [trace for trace in traces if trace["x"]], layout, self.run.simulated)


def leaderboard(run: Run, kind: RunKind, keys: Sequence[str]) -> Leaderboard:
    return ranked(run, kind, keys, run.summary, {each.label: each for each in run.configurations.all()})


def ranked(
    run: Run,
    kind: RunKind,
    keys: Sequence[str],
    summary: Mapping[str, Any],
    configurations: Mapping[str, Configuration],
) -> Leaderboard:
    estimates, methods, rows = summary["estimates"], kind.methods, []
    metrics = shown_metrics(kind, keys, estimates)
    comparisons = {each["one"]: each for each in summary.get("comparisons", {}).get(metrics[0].key, ())}
    for label, configuration in configurations.items():
        method = methods.get(configuration.method)
        cells = [(metric, estimates[label][metric.key]) for metric in metrics]
        role, description = (method.role, method.description) if method else ("method", "")
        missing = summary.get("missing", {}).get(label, 0)
        rows.append(Row(label, role, description, cells, comparisons.get(label), configuration, missing))
    sign = 1 if metrics[0].better == "lower" else -1
    rows.sort(key=lambda row: (row.first["value"] is None, sign * (row.first["value"] or 0)))
    return Leaderboard(run, metrics, rows)


def shown_metrics(kind: RunKind, keys: Sequence[str], estimates: Estimates) -> list[Metric]:
    """Metrics that no row has are left out, unless that leaves none."""
    known = [kind.metrics[key] for key in keys if any(key in row for row in estimates.values())]
    return [each for each in known if any(row[each.key]["value"] is not None for row in estimates.values())] or known


def error_bars(estimates: Sequence[Mapping[str, Any]]) -> dict[str, Any]:
    def reach(end: str) -> list[float]:
        return [0 if each[end] is None else abs(each[end] - each["value"]) for each in estimates]

    return {"array": reach("high"), "arrayminus": reach("low"), "width": 0}


def _intervals(role: str, rows: Sequence[Row]) -> dict[str, Any]:
    return {
        "type": "scatter",
        "mode": "markers",
        "name": role,
        "x": [row.first["value"] for row in rows],
        "y": [chart_text(row.label) for row in rows],
        "marker": {"size": 11, "color": ROLE_COLOURS[role]},
        "error_x": error_bars([row.first for row in rows]) | {"color": ROLE_COLOURS[role]},
    }
