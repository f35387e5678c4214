"""What the page of one image shows."""

from dataclasses import dataclass
from typing import Any

from foveal.evaluation.comparisons import defined
from foveal.evaluation.kind import Query, RunKind
from foveal.evaluation.kinds.roi_rank.candidates import candidate_ranks
from foveal.evaluation.kinds.roi_rank.dashboard import checked_trial
from foveal.evaluation.kinds.roi_rank.methods import CEILING
from foveal.evaluation.models import Configuration, RunImage

EXPLANATIONS = {
    "No objects": "The run's set of objects has nothing in this image, so any true ranks count as left out.",
    "No face": "Every candidate gets rank 1, and none is promoted.",
    "No clicks": "The method is undefined on this image.",
    "Not in the file": "Any true ranks count as left out.",
    "Failed": "The run's page says why, and offers to retry.",
}


@dataclass(frozen=True)
class View:
    """A candidate, as the chosen method saw it."""

    index: int
    label: str
    share: float
    rank: int
    score: float | None
    terms: list[tuple[str, float]]


def image_context(entry: RunImage, configuration: Configuration, kind: RunKind, query: Query) -> dict[str, Any]:
    _, trial = checked_trial(entry.run, kind, query)
    [row] = trial.rows([each for each in trial.configurations if each.method != CEILING], [entry.image_id])
    candidates, truth, details = row.candidates, row.truth, row.details
    detail = details.get(configuration.label, {})
    ranks, scores = candidate_ranks(candidates, detail), detail.get("final_scores", [None] * len(candidates))
    views = [
        View(
            number,
            each["label"],
            each["share"],
            ranks[number],
            scores[number],
            [(name, values[number]) for name, values in detail.get("terms", ())],
        )
        for number, each in enumerate(candidates)
    ]
    counts = trial.agreement(configuration).columns[:, [trial.sheet.numbers[entry.image_id]]]
    values = defined(**{key: trial.kind.metrics[key].pool(*counts).item() for key in kind.leaderboard})
    columns = [truth.get("ranks", {}), *(each.get("ranks", {}) for each in details.values())]
    labels = sorted({label for column in columns for label in column if column[label]})
    labels.sort(key=lambda label: [-column.get(label, 0) for column in columns])
    return {
        "differs": trial.differs,
        "simulated_truth": trial.truth.simulated if trial.truth else entry.run.pinned.get("ranks", {}).get("simulated"),
        "explanation": detail.get("why") or EXPLANATIONS.get(detail.get("note", ""), ""),
        "detail": detail,
        "views": sorted(views, key=lambda view: (-view.rank, -(view.score or 0))),
        "layer": "".join(map(str, ranks)) if "ranks" in detail else "",
        "true_layer": "".join(map(str, candidate_ranks(candidates, truth))),
        "truth": truth,
        "method_labels": list(details),
        "label_rows": [
            (
                label,
                [answer.get(label, 0) for answer in truth.get("answers", ())],
                [each.get(label) for each in columns],
            )
            for label in labels
        ],
        "figures": [(trial.kind.metrics[key], value) for key, value in values.items()],
    }
