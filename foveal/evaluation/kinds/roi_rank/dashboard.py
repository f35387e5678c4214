"""What the dashboard shows."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import asdict
from functools import partial
from typing import Any
from urllib.parse import urlencode

import numpy as np

from foveal.evaluation.declarations import Metric
from foveal.evaluation.kind import Query, RunKind
from foveal.evaluation.kinds.roi_rank import charts
from foveal.evaluation.kinds.roi_rank.agreement import Agreement
from foveal.evaluation.kinds.roi_rank.gallery import gallery
from foveal.evaluation.kinds.roi_rank.methods import CEILING
from foveal.evaluation.kinds.roi_rank.trial import Trial, TrialForm
from foveal.evaluation.leaderboard import Leaderboard, leaderboard
from foveal.evaluation.models import Configuration, Run
from foveal.metrics.ranks import RANKS
from foveal.platform.charts import Chart
from foveal.platform.forms import errors_shown_on

SHOWN_OF_TRIAL = ("configurations", "differs", "f_beta", "has_truth", "overrides")
SOURCES = {
    "own": "your own",
    "published": "published",
    "run": "the run's percentiles",
    "image": "each image's percentiles (medians shown)",
    "fitted": "fitted by cross-validation (medians shown)",
}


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
    chosen = next((each for each in trial.configurations if each.label == query.get("method")), trial.configurations[0])
    metric = trial.kind.metrics.get(query.get("metric", ""), trial.kind.metrics["micro_f1"])
    overview = overview_of(trial, [chosen], query) if trial.differs else run.summary["overview"]
    context = {
        "run": trial.run,
        "kind": trial.kind,
        # A template's context lingers until it is collected, and the trial's arrays would with it.
        "trial": {name: getattr(trial, name) for name in SHOWN_OF_TRIAL},
        "form": form,
        "configuration": chosen,
        "metric": metric,
        "results": gallery(trial, chosen, metric, query),
        "methods": overview["methods"],
        "heatmaps": [Chart(**chart) for chart in overview["heatmaps"]],
        "sweeps": [Chart(**chart) for chart in overview["sweeps"].get(chosen.label, ())],
    }
    return context | _against_truth(trial, chosen, query) if trial.has_truth else context


def overview_of(trial: Trial, swept: Sequence[Configuration], query: Query) -> dict[str, Any]:
    """All that takes a pass over every image. A run keeps its own, so only a trial has to work it out."""
    agreements, link = trial.agreements.values(), partial(_link, query)
    scored = [each for each in agreements if each.tables[:, 1:, 1:].any()]

    def sweeps(configuration: Configuration) -> list[dict[str, Any]]:
        drawn = (chart(trial, configuration, link) for chart in (charts.threshold_chart, charts.beta_chart))
        return [asdict(chart) for chart in drawn if chart]

    return {
        "methods": [_about(trial, each) for each in agreements if each.configuration.method != CEILING],
        "heatmaps": [asdict(charts.transition_chart(trial, each, link)) for each in scored],
        "sweeps": {each.label: sweeps(each) for each in swept if scored},
    }


def _link(query: Query, **changes: Any) -> str:
    kept = {name: query[name] for name in query if name != "page"} | changes
    return "?" + urlencode({name: value for name, value in kept.items() if value is not None})


def _against_truth(trial: Trial, chosen: Configuration, query: Query) -> dict[str, Any]:
    board, estimates = _board(trial), trial.run.summary["estimates"][chosen.label]

    def cells(rank: int) -> list[tuple[Metric, Any]]:
        keys = (f"{figure}_rank_{rank}" for figure in ("precision", "recall", "f1"))
        return [(trial.kind.metrics[key], estimates[key]) for key in keys]

    return {
        "board": board,
        # A trial's ranks are not stored, so no other run can take its regions.
        "winner": not trial.overrides and next((row.label for row in board.rows if row.role != "ceiling"), ""),
        "per_rank": [(rank, cells(rank)) for rank in RANKS],
        "rank_chart": charts.rank_chart(trial, partial(_link, query)),
    }


def _board(trial: Trial) -> Leaderboard:
    """Counts are shown without intervals, and a ceiling only if some image has two annotators."""
    averages = [f"{mean}_{figure}" for figure in ("f1", "precision", "recall") for mean in ("macro", "micro")]
    board = leaderboard(trial.run, trial.kind, [*averages, "pairs", "left_out"])
    board.rows[:] = [row for row in board.rows if row.role != "ceiling" or row.first["images"]]
    for row in board.rows:
        row.cells[-2:] = [(metric, estimate | {"low": None}) for metric, estimate in row.cells[-2:]]
    return board


def _about(trial: Trial, agreement: Agreement) -> dict[str, Any]:
    """How a method's ranks came about, and how they are spread."""
    ranks, thresholds, source = agreement.ranking
    notes = trial.sheet.scored(agreement.configuration).notes
    return {
        "label": agreement.configuration.label,
        "spread": np.bincount(ranks.ranks, minlength=5)[1:].tolist(),
        "thresholds": thresholds,
        "source": SOURCES.get(source, ""),
        "notes": Counter(notes[notes != ""].tolist()).most_common(),
    }
