from collections.abc import Iterable, Iterator, Sequence
from typing import Any

from foveal.datasets.models import Dataset
from foveal.evaluation.boards import Board, boards_of
from foveal.evaluation.kinds import find_kind
from foveal.evaluation.latex import latex_table
from foveal.evaluation.leaderboard import leaderboard
from foveal.evaluation.models import Configuration, Result, Run
from foveal.platform.errors import FovealError
from foveal.platform.exports import as_table, register_export
from foveal.platform.json_fields import json_rows
from foveal.platform.tables import Table

ESTIMATE_COLUMNS = ["value", "low", "high", "images", "undefined"]
COMPARISON_COLUMNS = ["one", "other", "difference", "low", "high", "p", "p_holm", "images"]


def results_table(runs: Sequence[Run]) -> Table:
    """A row per image and configuration. An undefined value is empty."""
    metrics = [metric for run in runs for metric in find_kind(run.kind).metrics.values()]
    keys = [metric.key for metric in metrics] + [key for metric in metrics for key in metric.counts]
    return _table(runs, {"image": "image__path"}, list(dict.fromkeys(keys)), of_objects=False)


def object_results_table(run: Run) -> Table:
    results = Result.objects.filter(configuration__run=run).exclude(object=None)
    keys = sorted({key for (values,) in json_rows(results, json=["values"]) for key in values})
    return _table([run], {"image": "image__path", "object": "object", "label": "object__label"}, keys, of_objects=True)


def _table(runs: Sequence[Run], subject: dict[str, str], keys: list[str], *, of_objects: bool) -> Table:
    configurations = list(Configuration.objects.filter(run__in=runs).select_related("run"))
    names = sorted({name for each in configurations for name in each.parameters if name not in keys})

    def rows() -> Iterator[tuple[Any, ...]]:
        for each in configurations:
            about = (*map(each.parameters.get, names), each.run_id, each.run.simulated)
            results = each.results.filter(object__isnull=not of_objects).order_by("image__path", "object")
            for *which, values in json_rows(results, *subject.values(), json=["values"]):
                yield (*which, each.label, *map(values.get, keys), *about)

    return Table([*subject, "method", *keys, *(f"set_{name}" for name in names), "run", "simulated"], rows())


def summary_table(run: Run) -> Table:
    rows = (
        (label, key, *map(estimate.get, ESTIMATE_COLUMNS), run.simulated)
        for label, estimates in run.summary.get("estimates", {}).items()
        for key, estimate in estimates.items()
    )
    return Table(["method", "metric", *ESTIMATE_COLUMNS, "simulated"], rows)


def comparisons_table(run: Run) -> Table:
    rows = (
        (key, *map(each.get, COMPARISON_COLUMNS), run.simulated)
        for key, comparisons in run.summary.get("comparisons", {}).items()
        for each in comparisons
    )
    return Table(["metric", *COMPARISON_COLUMNS, "simulated"], rows)


def boards_table(boards: Sequence[Board]) -> Table:
    """A row per board, method and metric, with its comparison against the best where there is one."""

    def rows() -> Iterator[tuple[Any, ...]]:
        for board in boards:
            summary = board.summary(board.kind.tabled_metrics())
            tests = {(each["one"], key): each for key, row in summary["comparisons"].items() for each in row}
            for label, configuration in board.configurations.items():
                about = (board.title, label, board.kind.role_of(configuration.method), configuration.run_id)
                for key, estimate in summary["estimates"][label].items():
                    test = map(tests.get((label, key), {}).get, COMPARISON_COLUMNS[1:-1])
                    figures = (*map(estimate.get, ESTIMATE_COLUMNS), summary["missing"][label], *test)
                    yield (*about, key, *figures, configuration.run.simulated)

    comparison = ["best", "difference", "difference_low", "difference_high", "p", "p_holm"]
    return Table(
        ["board", "method", "role", "run", "metric", *ESTIMATE_COLUMNS, "missing", *comparison, "simulated"], rows()
    )


def boards_latex(dataset: Dataset) -> Iterator[bytes]:
    for board in boards_of(dataset):
        yield from (latex_table(board.leaderboard(keys), board.title) for keys in board.tables.values())


def run_latex(run: Run) -> Iterable[bytes]:
    if not run.summary:
        raise FovealError(f"{run} has not finished.")
    kind = find_kind(run.kind)
    return [latex_table(leaderboard(run, kind, kind.leaderboard_of(run)), f"{kind.title} on {run.dataset}")]


def _has_object_results(run: Run) -> bool:
    return Result.objects.filter(configuration__run=run, object__isnull=False).exists()


def frozen_clicks_table(run: Run) -> Table:
    entries = run.entries.filter(truth__has_key="clicks").order_by("image__path")
    truths = json_rows(entries, "image__path", json=["truth"])
    rows = ((path, *click, run.simulated) for path, truth in truths for click in truth["clicks"])
    return Table(["image", "x", "y", "participant", "simulated"], rows)


register_export(Run, "summary", "Summary with intervals", as_table(summary_table) | {"tex": run_latex})
register_export(Run, "comparisons", "Paired comparisons", as_table(comparisons_table))
register_export(Run, "results", "Results per image", as_table(lambda run: results_table([run])))
register_export(Run, "object-results", "Results per object", as_table(object_results_table), _has_object_results)
register_export(
    Run, "clicks", "The clicks it used", as_table(frozen_clicks_table), lambda run: "last_click" in run.pinned
)
register_export(Dataset, "results", "Results of all runs", as_table(lambda dataset: results_table(dataset.runs.all())))
register_export(
    Dataset,
    "leaderboard",
    "Leaderboards",
    as_table(lambda dataset: boards_table(boards_of(dataset))) | {"tex": boards_latex},
)
