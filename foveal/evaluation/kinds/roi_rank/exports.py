"""A run's ranks, scores and transitions as files."""

import io
import zipfile
from collections.abc import Callable, Iterator
from functools import partial

import orjson
from django.utils.text import slugify

from foveal.datasets.names import ImageNames
from foveal.evaluation.exports import summary_table
from foveal.evaluation.kinds import find_kind
from foveal.evaluation.kinds.roi_rank.candidates import candidate_ranks
from foveal.evaluation.kinds.roi_rank.methods import CEILING
from foveal.evaluation.kinds.roi_rank.trial import Trial
from foveal.evaluation.models import Configuration, Run
from foveal.metrics.ranks import LabelRanks
from foveal.platform.errors import FovealError
from foveal.platform.exports import as_table, register_export
from foveal.platform.tables import Table

TERMS = {"Cosine": "cosine", "Mean heat": "mean_heat", "Share with heat": "nonzero_share"}


def label_maps(trial: Trial, configuration: Configuration) -> dict[str, LabelRanks]:
    """The exchange format. An image on which the method is undefined is absent."""
    names = ImageNames(trial.stored.dataset.images.values_list("path", flat=True))
    details = ((row.image.path, row.details[configuration.label]) for row in trial.rows([configuration]))
    return {names.shortest(path): detail["ranks"] for path, detail in details if "ranks" in detail}


def exchange_file(trial: Trial, configuration: Configuration) -> list[bytes]:
    return [orjson.dumps(label_maps(trial, configuration), option=orjson.OPT_INDENT_2 | orjson.OPT_SORT_KEYS)]


def ranks_table(trial: Trial, configuration: Configuration) -> Table:
    maps = label_maps(trial, configuration)
    rows = ((image, label, rank) for image, ranks in maps.items() for label, rank in sorted(ranks.items()))
    return Table(["image", "label", "rank"], rows)


def candidates_table(trial: Trial) -> Table:
    def rows() -> Iterator[tuple[object, ...]]:
        for each in _rankers(trial):
            for row in trial.rows([each]):
                image, candidates, detail, truth = row.image, row.candidates, row.details[each.label], row.truth
                blank, terms = [None] * len(candidates), dict(detail.get("terms", ()))
                ranks = candidate_ranks(candidates, detail) if "ranks" in detail else blank
                columns = [detail.get("final_scores", blank), *(terms.get(name, blank) for name in TERMS)]
                for candidate, rank, *figures in zip(candidates, ranks, *columns, strict=True):
                    label, objects = candidate["label"], " ".join(map(str, candidate["objects"]))
                    true = truth["ranks"].get(label, 0) if truth else None
                    rest = (*detail.get("thresholds", [None] * 3), detail.get("note"), trial.run.simulated)
                    yield (image.path, label, objects, candidate["share"], each.label, rank, true, *figures, *rest)

    thresholds = (f"threshold_{rank}" for rank in (2, 3, 4))
    about = ["image", "label", "objects", "area_share", "method", "rank", "true_rank"]
    return Table([*about, "score", *TERMS.values(), *thresholds, "note", "simulated"], rows())


def transitions_table(trial: Trial) -> Table:
    """Rank 0 stands for the pairs that are left out."""
    rows = (
        (
            label,
            true,
            rank,
            count,
            count / sum(row[1:]) if true and rank and any(row[1:]) else None,
            trial.run.simulated,
        )
        for label, agreement in trial.agreements.items()
        for true, row in enumerate(agreement.tables.sum(0).tolist())
        for rank, count in enumerate(row)
        if true or rank
    )
    return Table(["method", "true_rank", "predicted_rank", "pairs", "share_of_row", "simulated"], rows)


def weighted_summary(trial: Trial) -> Table:
    table, weighting = summary_table(trial.run), (" ".join(f"{each:g}" for each in trial.weights), trial.f_beta)
    return Table([*table.columns, "weights", "f_beta"], ((*row, *weighting) for row in table.rows))


TABLES: dict[str, Callable[[Trial], Table]] = {
    "summary": weighted_summary,
    "candidates": candidates_table,
    "transitions": transitions_table,
}


def _rankers(trial: Trial) -> list[Configuration]:
    return [each for each in trial.configurations if each.method != CEILING]


def _as_stored(run: Run) -> Trial:
    if not run.summary:
        raise FovealError(f"{run} has not finished.")
    return Trial(run, find_kind(run.kind), {})


def _all_ranks(run: Run) -> list[bytes]:
    trial, content = _as_stored(run), io.BytesIO()
    with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
        for number, each in enumerate(_rankers(trial), 1):
            archive.writestr(f"{number}-{slugify(each.label)}.json", b"".join(exchange_file(trial, each)))
    return [content.getvalue()]


def _first_as_json(run: Run) -> list[bytes]:
    trial = _as_stored(run)
    return exchange_file(trial, trial.configurations[0])


def _first_as_table(run: Run) -> Table:
    trial = _as_stored(run)
    return ranks_table(trial, trial.configurations[0])


register = partial(register_export, Run, applies=lambda run: run.kind == "roi-rank")
register("ranks", "Ranks of the first method", as_table(_first_as_table) | {"json": _first_as_json})
register("all-ranks", "Ranks of every method", {"zip": _all_ranks})
register("candidates", "Scores per candidate", as_table(lambda run: candidates_table(_as_stored(run))))
register("transitions", "True against predicted rank", as_table(lambda run: transitions_table(_as_stored(run))))
