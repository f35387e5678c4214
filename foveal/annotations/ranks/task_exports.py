"""Who said what, as tables."""

from collections.abc import Iterator, Mapping
from dataclasses import astuple, fields
from typing import Any

from foveal.annotations.ranks.agreement import Effort, Pair, agreement_of
from foveal.annotations.ranks.comparisons import compare_each
from foveal.annotations.ranks.models import GroundTruth, RankKind, Task
from foveal.platform.exports import as_table, register_export
from foveal.platform.tables import Table

UNIT_COLUMNS = {RankKind.CATEGORIES.value: ["label", "rank"], RankKind.ORDER.value: ["object", "place"]}


def by_unit(answer: Any) -> Mapping[Any, int]:
    """Ranks by label, or places by object."""
    if isinstance(answer, dict):
        return dict(sorted(answer.items()))  # PostgreSQL keeps keys in an order of its own.
    return {key: place for place, key in enumerate(answer, 1)}


def answers_table(task: Task) -> Table:
    def rows() -> Iterator[tuple[Any, ...]]:
        for comparison in compare_each(task, task.entries.filter(answered__gt=0)):
            for each in comparison.answers:
                name = each.annotator.username
                said = by_unit(comparison.orders[name] if task.asks_for_order else each.answer)
                about = (round(each.seconds, 1), each.edits is not None, each.flag, task.simulated)
                yield from ((comparison.entry.image.path, name, *unit, *about) for unit in said.items())

    columns = ["image", "annotator", *UNIT_COLUMNS[task.kind], "image_seconds", "edited_objects", "flag", "simulated"]
    return Table(columns, rows())


def pairs_table(task: Task) -> Table:
    return Table([field.name for field in fields(Pair)], map(astuple, agreement_of(task).pairs))


def annotators_table(task: Task) -> Table:
    return Table([field.name for field in fields(Effort)], map(astuple, agreement_of(task).annotators))


def history_table(truth: GroundTruth) -> Table:
    def rows() -> Iterator[tuple[Any, ...]]:
        entries = truth.entries.order_by("image__path")
        for path, answer, answers, settled_by in entries.values_list(
            "image__path", "answer", "answers", "settled_by"
        ).iterator():
            outcome = "settled" if settled_by else "median" if answers else "imported"
            sources = [*(("annotator", *each) for each in sorted(answers.items())), (outcome, settled_by, answer)]
            for source, name, said in sources:
                yield from ((path, *unit, source, name, truth.simulated) for unit in by_unit(said).items())

    return Table(["image", *UNIT_COLUMNS[truth.kind], "source", "by", "simulated"], rows())


register_export(Task, "answers", "Every answer", as_table(answers_table))
register_export(Task, "pairs", "Agreement by pair", as_table(pairs_table))
register_export(Task, "annotators", "Time per annotator", as_table(annotators_table))
register_export(GroundTruth, "history", "Who said what", as_table(history_table))
