"""A run's summary as tables and charts."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

from foveal.evaluation.declarations import Metric
from foveal.evaluation.kind import RunKind
from foveal.evaluation.models import Run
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
        layout = {
            "xaxis": axis(metric.title, tickformat=metric.style, hoverformat=metric.style),
            "yaxis": {"type": "category", "categoryarray": [chart_text(row.label) for row in reversed(rows)]},
            "height": 130 + 32 * len(rows),
        }
        caption = f"{metric.explanation} Lines are 95% intervals."
        return Chart(metric.title, caption, [trace for trace in traces if trace["x"]], layout, self.run.simulated)


def leaderboard(run: Run, kind: RunKind, keys: Sequence[str]) -> Leaderboard:
    estimates, rows = run.summary["estimates"], []
    metrics = [kind.metrics[key] for key in keys if any(key in row for row in estimates.values())]
    comparisons = {each["one"]: each for each in run.summary.get("comparisons", {}).get(metrics[0].key, ())}
    for configuration in run.configurations.all():
        method = kind.methods.get(configuration.method)
        cells = [(metric, estimates[configuration.label][metric.key]) for metric in metrics]
        role, description = (method.role, method.description) if method else ("method", "")
        rows.append(Row(configuration.label, role, description, cells, comparisons.get(configuration.label)))
    sign = 1 if metrics[0].better == "lower" else -1
    rows.sort(key=lambda row: (row.first["value"] is None, sign * (row.first["value"] or 0)))
    return Leaderboard(run, metrics, rows)


def _intervals(role: str, rows: Sequence[Row]) -> dict[str, Any]:
    def reach(end: str) -> list[float]:
        return [0 if row.first[end] is None else abs(row.first[end] - row.first["value"]) for row in rows]

    return {
        "type": "scatter",
        "mode": "markers",
        "name": role,
        "x": [row.first["value"] for row in rows],
        "y": [chart_text(row.label) for row in rows],
        "marker": {"size": 11, "color": ROLE_COLOURS[role]},
        "error_x": {"array": reach("high"), "arrayminus": reach("low"), "width": 0, "color": ROLE_COLOURS[role]},
    }
