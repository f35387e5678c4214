"""A leaderboard as a LaTeX table."""

from typing import Any

from foveal.evaluation.declarations import Metric
from foveal.evaluation.leaderboard import Leaderboard, Row

ESCAPES = str.maketrans(
    {character: f"\\{character}" for character in "&%$#_{}"}
    | {"\\": r"\textbackslash{}", "~": r"\textasciitilde{}", "^": r"\textasciicircum{}"}
    | {"<": r"\textless{}", ">": r"\textgreater{}", "|": r"\textbar{}", "[": "{[}", "*": "{*}"}
    | {"ρ": r"$\rho$", "χ": r"$\chi$", "²": "$^2$", "·": r"$\cdot$"}
)
ARROWS = {"higher": r" $\uparrow$", "lower": r" $\downarrow$", "": ""}


def latex_table(board: Leaderboard, title: str) -> bytes:
    heads = [_text(metric.title) + ARROWS[metric.better] for metric in board.metrics]
    caption = f"{_text(title)}. Brackets hold 95\\% intervals over independent groups of images."
    if board.best:
        tested = _text(f"{board.metrics[0].title} against {board.best}")
        caption += f" $p$ is from a paired test of {tested}, with Holm's correction."
    lines = [
        r"% Needs \usepackage{booktabs}.",
        r"\begin{table}",
        r"\centering\small",
        rf"\caption{{{caption}{' The ground truth is simulated.' * board.run.simulated}}}",
        rf"\begin{{tabular}}{{l{'r' * (len(heads) + 2)}}}",
        r"\toprule",
        " & ".join(["Method", *heads, "$p$", "Images"]) + r" \\",
        r"\midrule",
        *(" & ".join(_cells(row)) + r" \\" for row in board.rows),
        r"\bottomrule",
        r"\end{tabular}",
        r"\end{table}",
    ]
    return "\n".join([*lines, ""]).encode()


def _text(text: str) -> str:
    return " ".join(text.split()).translate(ESCAPES)


def _cells(row: Row) -> list[str]:
    p = (row.comparison or {}).get("p_holm")
    return [
        _text(row.label + ("" if row.role == "method" else f" ({row.role})")),
        *(_estimate(metric, estimate, row.first["images"]) for metric, estimate in row.cells),
        "--" if p is None else f"{p:.2g}",
        f"{row.first['images']}" + (f" ({row.missing} missing)" if row.missing else ""),
    ]


def _estimate(metric: Metric, estimate: dict[str, Any], images: int) -> str:
    value, low, high = (
        "--" if estimate[key] is None else f"${_text(format(estimate[key], metric.style))}$"
        for key in ("value", "low", "high")
    )
    notes = ([] if estimate["low"] is None else [f"[{low}, {high}]"]) + [f"$n={estimate['images']}$"] * (
        estimate["images"] != images
    )
    return value + (rf" {{\tiny {' '.join(notes)}}}" if notes else "")
