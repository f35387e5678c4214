"""The dashboard's figures."""

from collections.abc import Mapping, Sequence
from math import isfinite
from typing import Any

import numpy as np

from foveal.evaluation.kinds.reconstruct.measures import METRICS
from foveal.evaluation.kinds.reconstruct.methods import CUES, PATCH_METHODS, SELECTORS
from foveal.evaluation.kinds.reconstruct.report import Report
from foveal.evaluation.kinds.reconstruct.tables import Column, standing_columns
from foveal.metrics.statistics import pearson
from foveal.platform.charts import Chart, axis

GREY = "#8a8f98"
COLOURS = dict(zip(SELECTORS, ("#e69f00", "#0072b2", "#56b4e9", "#009e73", "#cc79a7"), strict=True)) | {
    "layered": "#d55e00"
}
SYMBOLS = dict(zip(CUES, ("circle", "square", "diamond", "cross"), strict=True)) | {
    "layered": "star",
    "jpeg": "triangle-down",
    "webp": "x",
    "avif": "triangle-up",
}
SHAPES = "Cues: ● entropy, ■ edge, ◆ saliency, ✚ mix."
PROFILE_DASHES = ("solid", "dash", "dot")


def _family(method: str) -> str:
    return method.partition("+")[0]


def _style(method: str, shown: set[str]) -> dict[str, Any]:
    """Colour tells the selector and shape the cue. A selector is in the legend once."""
    family, colour = _family(method), COLOURS.get(_family(method), GREY)
    is_new = family not in shown
    shown.add(family)
    marker = {
        "color": colour,
        "symbol": SYMBOLS.get(method.rpartition("+")[2], "circle"),
        "size": 9 if "+" in method else 12,
    }
    return {
        "name": family,
        "legendgroup": family,
        "showlegend": is_new,
        "marker": marker,
        "line": {"color": colour, "width": 1 if "+" in method else 2},
        "hovertemplate": f"{method}<br>%{{x}}, %{{y}}<extra></extra>",
    }


def _axis_of(key: str, **options: Any) -> dict[str, Any]:
    return axis(METRICS[key].title, hoverformat=METRICS[key].style, **options)


def _listing(methods: Sequence[str]) -> dict[str, Any]:
    return {
        "yaxis": {"type": "category", "categoryarray": methods[::-1], "dtick": 1},
        "height": 130 + 26 * len(methods),
    }


def rate_curve(report: Report, key: str) -> Chart:
    by_budget, shown = [report.means_at(budget) for budget in sorted(report.budgets)], set[str]()
    traces = [
        {
            "x": [means[method]["bytes"] for means in by_budget],
            "y": [means[method][key] for means in by_budget],
            "mode": "lines+markers",
            "customdata": [report.images_of(method)] * len(by_budget),
            **_style(method, shown),
        }
        for method in report.means
    ]
    caption = (
        "Higher and further left is better. Layered and the plain codecs get at most the bytes of fps+edge on each "
        f"image. {SHAPES}"
    )
    layout = {"xaxis": _axis_of("bytes"), "yaxis": _axis_of(key), "height": 380}
    return Chart(f"{METRICS[key].title} against bytes", caption, traces, layout, report.run.simulated)


def boxes(report: Report) -> Chart:
    parts = {"lowerfence": "least", "q1": "q1", "median": "median", "q3": "q3", "upperfence": "most", "mean": "mean"}
    traces = [
        {
            "type": "box",
            "orientation": "h",
            "y": [row["method"]],
            "name": row["method"],
            "marker": {"color": COLOURS.get(_family(row["method"]), GREY)},
            "line": {"width": 1.5},
            **{part: [row[key]] for part, key in parts.items()},
        }
        for row in report.analysis["methods"]
    ]
    layout = {"xaxis": _axis_of(report.metric.key), "showlegend": False, **_listing(list(report.means))}
    caption = "Boxes are quartiles, dashes means, and whiskers the extremes. Higher is better."
    return Chart(f"Spread of {report.metric.title}", caption, traces, layout, report.run.simulated)


def heatmaps(report: Report, scope: str) -> list[Chart]:
    rows = {row["method"]: row for row in report.analysis[scope]}
    return [_heatmap(report, rows, column, scope) for column in standing_columns(report) if rows]


def _heatmap(report: Report, rows: Mapping[str, Mapping[str, Any]], column: Column, scope: str) -> Chart:
    selectors, cues = (list(dict.fromkeys(PATCH_METHODS[method][part] for method in rows)) for part in (0, 1))
    values = [[rows.get(f"{selector}+{cue}", {}).get(column.key) for cue in cues] for selector in selectors]
    lower_is_better = column.key in ("rank", "rank_sd", "loss")
    trace = {
        "type": "heatmap",
        "x": cues,
        "y": selectors,
        "z": values,
        "text": [["" if value is None else format(value, column.style) for value in row] for row in values],
        "texttemplate": "%{text}",
        "hovertemplate": "%{y}+%{x}: %{text}<extra></extra>",
        "colorscale": "Viridis",
        "reversescale": lower_is_better,
        "showscale": False,
        "xgap": 2,
        "ygap": 2,
    }
    layout = {
        "xaxis": {"showgrid": False},
        "yaxis": {"autorange": "reversed", "showgrid": False},
        "height": 70 + 38 * len(selectors),
    }
    caption = f"{'Lower' if lower_is_better else 'Higher'} is better, and brighter."
    title = column.title + (" within selector" if scope == "within" else "")
    return Chart(title, caption, [trace], layout, report.run.simulated)


def profiles(report: Report) -> Chart | None:
    if not (found := report.analysis["profiles"]):
        return None
    traces = [
        {
            "x": found["tolerances"],
            "y": curve["shares"],
            "name": curve["method"],
            "mode": "lines",
            "line": {"shape": "hv", "dash": PROFILE_DASHES[index % len(PROFILE_DASHES)]},
        }
        for index, curve in enumerate(found["curves"])
    ]
    layout = {
        "xaxis": axis(f"Tolerance ε in {report.metric.title}"),
        "yaxis": axis("Share of images", tickformat=".0%", range=[0, 1.02]),
        "height": 400,
    }
    caption = (
        "The share of images on which a method is within ε of the best patch method, for the eight best. Higher is "
        "better."
    )
    return Chart("Performance profiles", caption, traces, layout, report.run.simulated)


def geometry_scatter(report: Report, key: str) -> Chart | None:
    means, shown = report.means, set[str]()
    ranks = {row["method"]: row["rank"] for row in report.analysis["overall"] if means[row["method"]][key] is not None}
    if not ranks:
        return None
    x, y = np.array([means[method][key] for method in ranks]), np.array(list(ranks.values()))
    traces = [
        {
            "x": [means[method][key]],
            "y": [rank],
            "mode": "markers",
            "customdata": [report.images_of(method)],
            **_style(method, shown),
        }
        for method, rank in ranks.items()
    ]
    caption = f"Each point is a method, and a lower rank is better. {SHAPES}"
    if len(ranks) > 2 and isfinite(correlation := pearson(x, y)):
        ends = np.array([x.min(), x.max()])
        trend = y.mean() + correlation * y.std() / x.std() * (ends - x.mean())
        line = {"color": GREY, "dash": "dash"}
        traces.append(
            {"x": ends.tolist(), "y": trend.tolist(), "mode": "lines", "name": f"r = {correlation:.2f}", "line": line}
        )
        caption += f" The line is a least-squares fit, and Pearson's r is {correlation:.2f}."
    layout = {
        "xaxis": _axis_of(key, tickformat=METRICS[key].style),
        "yaxis": axis("Mean rank", hoverformat=".2f"),
        "height": 340,
    }
    return Chart(f"{METRICS[key].title} against mean rank", caption, traces, layout, report.run.simulated)


def transfer_bars(report: Report) -> Chart:
    methods = list(report.means)
    parts = {
        "encoder": [report.means[method]["encode_seconds"] for method in methods],
        "link": [report.link_seconds(method) for method in methods],
        "decoder": [report.means[method]["decode_seconds"] for method in methods],
    }
    traces = [{"type": "bar", "orientation": "h", "name": name, "x": x, "y": methods} for name, x in parts.items()]
    layout = {
        "barmode": "stack",
        "legend": {"traceorder": "normal"},
        "xaxis": axis("Seconds", hoverformat=".2f"),
        **_listing(methods),
    }
    return Chart(
        "From sender to receiver",
        f"At {report.rate:g} kbit/s and {report.delay:g} ms. Shorter is better.",
        traces,
        layout,
        report.run.simulated,
    )
