"""What the dashboard shows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any
from urllib.parse import urlencode

import numpy as np
from django.core.paginator import Paginator

from foveal.datasets.models import Image
from foveal.evaluation.declarations import Metric
from foveal.evaluation.kind import Query, RunKind
from foveal.evaluation.kinds.roi_rank import charts
from foveal.evaluation.kinds.roi_rank.agreement import Agreement
from foveal.evaluation.kinds.roi_rank.candidates import candidate_ranks
from foveal.evaluation.kinds.roi_rank.methods import CEILING, Detail
from foveal.evaluation.kinds.roi_rank.trial import Trial, TrialForm
from foveal.evaluation.leaderboard import Leaderboard, leaderboard
from foveal.evaluation.models import Run
from foveal.metrics.ranks import RANKS
from foveal.platform.forms import errors_shown_on

SOURCES = {
    "own": "your own",
    "published": "published",
    "run": "the run's percentiles",
    "image": "each image's percentiles (medians shown)",
    "fitted": "fitted by cross-validation (medians shown)",
}


@dataclass(frozen=True)
class Card:
    image: Image
    value: float | None
    layer: str
    """The rank of each candidate, as digits."""
    note: str


def checked_trial(run: Run, kind: RunKind, query: Query) -> tuple[TrialForm, Trial]:
    """Where the query is wrong, the form says why and the run is shown as it is stored."""
    form = TrialForm(run, kind, query)
    if form.is_valid():
        with errors_shown_on(form):
            trial = Trial(run, kind, form.changes())
            if trial.overrides:
                _ = trial.agreements
            return form, trial
    return form, Trial(run, kind, {})


def dashboard_context(run: Run, kind: RunKind, query: Query) -> dict[str, Any]:
    form, trial = checked_trial(run, kind, query)
    chosen = trial.agreements.get(query.get("method", ""), next(iter(trial.agreements.values())))
    metric = trial.kind.metrics.get(query.get("metric", ""), trial.kind.metrics["micro_f1"])
    context = {
        "run": trial.run,
        "kind": trial.kind,
        "trial": trial,
        "form": form,
        "configuration": chosen.configuration,
        "metric": metric,
        "results": _gallery(trial, chosen, metric, query),
        "methods": [_about(each) for each in trial.agreements.values() if each.configuration.method != CEILING],
    }
    return context | _against_truth(trial, chosen, query) if trial.has_truth else context


def _against_truth(trial: Trial, chosen: Agreement, query: Query) -> dict[str, Any]:
    def link(**changes: Any) -> str:
        kept = {name: query[name] for name in query if name != "page"} | changes
        return "?" + urlencode({name: value for name, value in kept.items() if value is not None})

    sweeps = (chart(trial, chosen.configuration, link) for chart in (charts.threshold_chart, charts.beta_chart))
    scored = [each for each in trial.agreements.values() if each.tables[:, 1:, 1:].any()]
    estimates = trial.run.summary["estimates"][chosen.configuration.label]

    def cells(rank: int) -> list[tuple[Metric, Any]]:
        keys = (f"{figure}_rank_{rank}" for figure in ("precision", "recall", "f1"))
        return [(trial.kind.metrics[key], estimates[key]) for key in keys]

    board = _board(trial)
    return {
        "board": board,
        # A trial's ranks are not stored, so no other run can take its regions.
        "winner": not trial.overrides and next((row.label for row in board.rows if row.role != "ceiling"), ""),
        "per_rank": [(rank, cells(rank)) for rank in RANKS],
        "rank_chart": charts.rank_chart(trial, link),
        "heatmaps": [charts.transition_chart(trial, each, link) for each in scored],
        "sweeps": [chart for chart in sweeps if chart],
    }


def _board(trial: Trial) -> Leaderboard:
    """Counts are shown without intervals, and a ceiling only if some image has two annotators."""
    averages = [f"{mean}_{figure}" for figure in ("f1", "precision", "recall") for mean in ("macro", "micro")]
    board = leaderboard(trial.run, trial.kind, [*averages, "pairs", "left_out"])
    board.rows[:] = [row for row in board.rows if row.role != "ceiling" or row.first["images"]]
    for row in board.rows:
        row.cells[-2:] = [(metric, estimate | {"low": None}) for metric, estimate in row.cells[-2:]]
    return board


def _about(agreement: Agreement) -> dict[str, Any]:
    """How a method's ranks came about, and how they are spread."""
    details: Sequence[Detail] = agreement.details
    spread = Counter(rank for detail in details for rank in detail.get("ranks", {}).values())
    scored = [detail for detail in details if "thresholds" in detail]
    return {
        "label": agreement.configuration.label,
        "spread": [spread[rank] for rank in RANKS],
        "thresholds": np.median([detail["thresholds"] for detail in scored], axis=0).tolist() if scored else [],
        "source": SOURCES[scored[0]["source"]] if scored else "",
        "notes": Counter(detail["note"] for detail in details if "note" in detail).most_common(),
    }


def _gallery(trial: Trial, agreement: Agreement, metric: Metric, query: Query) -> Any:
    """Worst first, and only those with a pair of the ranks asked for."""
    values, cells = agreement.per_image(metric), [_rank_or_any(query.get(side, "")) for side in ("true", "predicted")]
    order = np.argsort(-values if metric.better == "lower" else values, kind="stable")
    if cells != [slice(None)] * 2:
        order = order[agreement.tables[order, cells[0], cells[1]].sum((1, 2)) > 0]
    if note := query.get("note"):
        order = order[[agreement.details[index].get("note") == note for index in order]]
    page = Paginator(order.tolist(), 12).get_page(query.get("page"))
    page.object_list = [
        Card(
            image=trial.sheet.images[index],
            value=None if np.isnan(values[index]) else values[index],
            layer="".join(map(str, candidate_ranks(trial.sheet.candidates[index], agreement.details[index]))),
            note=agreement.details[index].get("note", ""),
        )
        for index in page.object_list
    ]
    return page


def _rank_or_any(text: str) -> slice:
    return slice(int(text), int(text) + 1) if text in list("01234") else slice(None)
