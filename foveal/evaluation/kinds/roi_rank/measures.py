"""The metrics of a roi-rank run. All are functions of counts, which are summed over images."""

from collections.abc import Callable, Sequence
from functools import partial

import numpy as np

from foveal.evaluation.declarations import Metric
from foveal.metrics.ranks import RANKS, WEIGHTS, Counts, Scores
from foveal.vision.arrays import Array

COUNTS = (*(f"{name}_{rank}" for name in Counts._fields for rank in RANKS), "only_true", "only_predicted")


def count_columns(tables: Array) -> Array:
    """A row for each of `COUNTS`, from one transition table per image."""
    one_sided = [tables[:, 1:, 0].sum(1), tables[:, 0, 1:].sum(1)]
    return np.vstack([*(count.T for count in Counts.of(tables)), *one_sided]).astype(float)


def weighted_metrics(weights: Sequence[float], beta: float) -> dict[str, Metric]:
    f_name = f"F{beta:g}"
    figures = {
        "f1": (f_name, "The harmonic mean of precision and recall" + (f", with β = {beta:g}" if beta != 1 else "")),
        "precision": ("precision", "How often a predicted rank is the true one"),
        "recall": ("recall", "How often a true rank is predicted"),
    }
    averages = {
        "macro": (partial(Counts.macro, weights=weights, beta=beta), "per rank, then averaged with the weights"),
        "micro": (partial(Counts.micro, weights=weights, beta=beta), "from the weighted counts of all ranks"),
    }
    metrics = [
        _metric(f"{average}_{figure}", f"{average.title()} {title}", f"{meaning}: {how}.", score, figure)
        for figure, (title, meaning) in figures.items()
        for average, (score, how) in averages.items()
    ]
    metrics += [
        _metric(
            f"{figure}_rank_{rank}",
            f"Rank {rank} {title}",
            f"{meaning}, for rank {rank} against the rest.",
            partial(_of_rank, rank=rank, beta=beta),
            figure,
        )
        for figure, (title, meaning) in figures.items()
        for rank in RANKS
    ]
    metrics += [
        Metric("pairs", "Pairs", "Labels of an image that both sides rank.", "", COUNTS, _pairs, ",.0f"),
        Metric(
            "left_out",
            "Left out",
            "Labels that only one side ranks. They are not scored, which flatters a method.",
            "lower",
            COUNTS,
            _left_out,
            ",.0f",
        ),
    ]
    return {metric.key: metric for metric in metrics}


def _metric(key: str, title: str, explanation: str, score: Callable[[Counts], Scores], figure: str) -> Metric:
    def pool(*sums: Array) -> Array:
        return np.asarray(getattr(score(_counts(sums)), figure))

    return Metric(key, title, explanation, counts=COUNTS, pool=pool, style=".3f")


def _counts(sums: Sequence[Array]) -> Counts:
    """Each rank's counts stay together in memory, which makes the arithmetic several times faster."""
    return Counts(*np.moveaxis(np.reshape(sums[:-2], (3, len(RANKS), *np.shape(sums[0]))), 1, -1))


def _of_rank(counts: Counts, rank: int, beta: float) -> Scores:
    return Scores(*(score[..., rank - 1] for score in counts.per_rank(beta)))


def _pairs(*sums: Array) -> Array:
    return np.asarray(_counts(sums).true.sum(-1))


def _left_out(*sums: Array) -> Array:
    return np.asarray(sums[-2] + sums[-1])


METRICS = weighted_metrics(WEIGHTS, 1)
