"""What a run's dashboard and its page for one pair say."""

from collections.abc import Mapping, Sequence
from dataclasses import replace
from math import isqrt
from typing import Any
from urllib.parse import urlencode

import numpy as np

from foveal.evaluation.kind import RunKind
from foveal.evaluation.kinds.manipulate.measures import METRICS
from foveal.evaluation.kinds.manipulate.methods import task_of
from foveal.evaluation.leaderboard import ROLE_COLOURS, Leaderboard, error_bars, leaderboard
from foveal.evaluation.models import Result, Run
from foveal.platform.charts import Chart, axis, chart_text
from foveal.vision import tiers

FIDELITY = ("mse", "max_error", "psnr", "ssim", "pf", "seconds")
TASKS = {
    "inpainting": ("Remove the newest object from S2, and compare with S1.", FIDELITY),
    "blending": ("Put S2's newest object into S1, and compare with S2.", FIDELITY),
    "retargeting": (
        "Remove the object under SaRa's first cell in S2. Does attention then go where it does in S1?",
        ("retargeting_success", "newest_removed", "seconds"),
    ),
}
CHARTED_PAIRS = 150
TASK_COLOURS = {"inpainting": ROLE_COLOURS["method"], "blending": "#009e73"}


def dashboard_context(run: Run, kind: RunKind) -> dict[str, Any]:
    boards = {}
    for task, (_, keys) in TASKS.items():
        board = leaderboard(run, kind, keys)
        if rows := [row for row in board.rows if task_of(row.configuration.method) == task]:
            boards[task] = replace(board, rows=rows)
    charts = (_error_chart(boards), _time_chart(run)) if run.summary["report"]["pairs"] else ()
    return {
        "boards": [(task, TASKS[task][0], board) for task, board in boards.items()],
        "charts": [chart for chart in charts if chart.traces],
    }


def notes(run: Run, report: Mapping[str, Any]) -> list[str]:
    """What a reader of the results must know."""
    lines, upload = [], run.pinned.get("upload", {})
    if not report["pairs"]:
        lines.append(
            "No frame is its neighbour plus one masked object, so nothing could be scored. The experiment needs "
            "frames of one size from a fixed camera, and a mask of the object in the frame that has it."
        )
    if doubtful := report["doubtful"]:
        lines.append(
            f"In {len(doubtful):,} of {report['pairs']:,} pairs, such as {doubtful[0]}, most of the change lies "
            "outside the masks, so the new object may have none. Add its mask, or launch with skip_doubtful."
        )
    if run.parameters["measure_pf"] and (why := run.pinned["missing"].get("pf")):
        lines.append(f"PF was not measured. {why}")
    if report["missing_uploads"]:
        lines.append(f"For {report['missing_uploads']:,} of the pairs the upload has no usable image, so S2 is scored.")
    if upload.get("unknown"):
        lines.append(
            f"Uploaded files that fit no image: {upload['unknown']:,}, such as {upload['unknown_examples'][0]}."
        )
    return lines


def image_context(result: Result) -> dict[str, Any]:
    return {
        "grids": [grid_cells(ranks) for ranks in result.detail.get("grids", ())],
        "is_blend": task_of(result.configuration.method) == "blending",
        "figures": [(metric, result.values[key]) for key, metric in METRICS.items() if key in result.values],
    }


def grid_cells(ranks: Sequence[int]) -> dict[str, Any]:
    """For the template grid.html, from ranks in reading order."""
    size = isqrt(len(ranks))
    row, column = divmod(ranks.index(0), size)
    cells = list(zip(ranks, tiers(np.array(ranks)).tolist(), strict=True))
    return {"size": size, "cells": cells, "first": f"row {row + 1}, column {column + 1}"}


def _error_chart(boards: dict[str, Leaderboard]) -> Chart:
    traces, maximum = [], 0
    for task, colour in TASK_COLOURS.items():
        if rows := [row for row in boards[task].rows if row.first["value"] is not None] if task in boards else []:
            maximum = rows[0].cells[1][1]["value"]
            traces.append(
                {
                    "type": "bar",
                    "orientation": "h",
                    "name": task,
                    "x": [row.first["value"] for row in rows],
                    "y": [chart_text(row.label) for row in rows],
                    "marker": {"color": colour},
                    "error_x": error_bars([row.first for row in rows]) | {"color": ROLE_COLOURS["baseline"]},
                    "customdata": [f"?{urlencode({'method': row.label})}#images" for row in rows],
                }
            )
    line = {
        "type": "line",
        "name": "maximum error",
        "showlegend": True,
        "x0": maximum,
        "x1": maximum,
        "yref": "paper",
        "y0": 0,
        "y1": 1,
        "line": {"color": ROLE_COLOURS["ceiling"], "dash": "dash"},
    }
    layout = {
        "xaxis": axis("MSE", hoverformat=".1f"),
        "yaxis": {"type": "category", "autorange": "reversed"},
        "shapes": [line],
        "showlegend": True,
        "height": 380,
    }
    caption = "Lower is better, and a bar that passes the dashed line is worse than no edit. Lines are 95% intervals."
    return Chart("Error against the maximum", caption, traces, layout)


def _time_chart(run: Run) -> Chart:
    traces: list[dict[str, Any]] = []
    address = run.get_absolute_url()
    for each in run.configurations.all():
        query = urlencode({"method": each.label})
        timed = each.results.filter(object=None, values__has_key="seconds").order_by("image_id")
        rows = timed.values_list("image", "image__path", "values")[:CHARTED_PAIRS]
        if rows:
            traces.append(
                {
                    "type": "scatter",
                    "mode": "markers",
                    "name": chart_text(each.label),
                    "x": [values["object_area"] for _, _, values in rows],
                    "y": [values["seconds"] for _, _, values in rows],
                    "text": [chart_text(path) for _, path, _ in rows],
                    "marker": {"symbol": len(traces) % 8, "size": 7},
                    "customdata": [f"{address}images/{pk}/?{query}" for pk, _, _ in rows],
                }
            )
    layout = {
        "xaxis": axis("Object area", tickformat=".1~%"),
        "yaxis": axis("Seconds", type="log", dtick=1, tickformat="~g", hoverformat=".3f"),
        "showlegend": True,
        "height": 380,
    }
    caption = f"One point per pair of frames, for the first {CHARTED_PAIRS} at most. Choose one to see it."
    return Chart("Time against object size", caption, traces, layout)
