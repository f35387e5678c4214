"""Rank-weighted precision, recall and F1 of category importance, after Villata (2026)."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np

from foveal.metrics.flat_ranks import transition_tables
from foveal.vision.arrays import Array
from foveal.vision.labels import exchange_label

LabelRanks = Mapping[str, int]

RANKS = (1, 2, 3, 4)
WEIGHTS = (1.0, 2.0, 3.0, 4.0)


class Scores(NamedTuple):
    """Numbers, or arrays of them. `f1` is F_β where β is not 1."""

    precision: Any
    recall: Any
    f1: Any


class Counts(NamedTuple):
    """Pairs that both sides, the truth and the prediction give each rank. The last axis is the rank."""

    hits: Array
    true: Array
    predicted: Array

    @classmethod
    def of(cls, tables: Array) -> "Counts":
        """From tables of true against predicted rank, 0 to 4."""
        kept = tables[..., 1:, 1:]
        return cls(kept.diagonal(axis1=-2, axis2=-1), kept.sum(-1), kept.sum(-2))

    def per_rank(self, beta: float = 1) -> Scores:
        """0 where a denominator is 0, and NaN where there is no pair at all."""
        fractions = (
            (self.hits, self.predicted),
            (self.hits, self.true),
            ((1 + beta**2) * self.hits, beta**2 * self.true + self.predicted),
        )
        empty = self.true.sum(-1, keepdims=True) == 0
        return Scores(*(np.where(empty, np.nan, above / np.where(below, below, 1)) for above, below in fractions))

    def macro(self, weights: Sequence[float] = WEIGHTS, beta: float = 1) -> Scores:
        return Scores(*(score @ np.array(weights) / sum(weights) for score in self.per_rank(beta)))

    def micro(self, weights: Sequence[float] = WEIGHTS, beta: float = 1) -> Scores:
        pooled = Counts(*(count @ np.array(weights)[:, None] for count in self))
        return Scores(*(score[..., 0] for score in pooled.per_rank(beta)))


@dataclass(frozen=True)
class RankAgreement:
    macro: Scores
    micro: Scores
    per_rank: dict[int, Scores]
    transitions: Array
    """4 × 4 counts. Rows are the true ranks 1 to 4, and columns the predicted ones."""
    only_true: int
    only_predicted: int

    @property
    def pairs(self) -> int:
        return int(self.transitions.sum())

    @property
    def left_out(self) -> int:
        """Pairs that only one side ranks."""
        return self.only_true + self.only_predicted


def rank_agreement(
    truth: Mapping[str, LabelRanks],
    predicted: Mapping[str, LabelRanks],
    *,
    weights: Sequence[float] = WEIGHTS,
    beta: float = 1,
) -> RankAgreement:
    """Score the truth's images. Both arguments are `{image: {label: rank}}`, and a missing label has rank 0.

    >>> agreement = rank_agreement({"a": {"dog": 4, "sofa": 2, "lamp": 1}}, {"a": {"dog": 4, "sofa": 1}})
    >>> agreement.macro.f1, agreement.pairs, agreement.left_out
    (0.4, 2, 1)
    """
    require_weighting(weights, beta)
    truths, predictions = ([exchange_ranks(side.get(image, {})) for image in truth] for side in (truth, predicted))
    table = transition_tables(truths, predictions).sum(0)
    counts = Counts.of(table)
    by_rank = np.transpose(counts.per_rank(beta)).tolist()
    return RankAgreement(
        macro=Scores(*map(float, counts.macro(weights, beta))),
        micro=Scores(*map(float, counts.micro(weights, beta))),
        per_rank={rank: Scores(*scores) for rank, scores in zip(RANKS, by_rank, strict=True)},
        transitions=table[1:, 1:],
        only_true=int(table[1:, 0].sum()),
        only_predicted=int(table[0, 1:].sum()),
    )


def exchange_ranks(ranks: LabelRanks) -> dict[str, int]:
    """Labels as the exchange format writes them, without those of rank 0. Of two spellings the higher rank stays."""
    spelled: dict[str, int] = {}
    for label, rank in ranks.items():
        if rank in RANKS:
            key = exchange_label(label)
            spelled[key] = max(int(rank), spelled.get(key, 0))
        elif rank != 0:
            raise ValueError(f"The rank of {label!r} must be a whole number from 0 to 4, not {rank!r}.")
    return spelled


def require_weighting(weights: Sequence[float], beta: float) -> None:
    if len(weights) != len(RANKS) or not all(0 <= weight <= 1e6 for weight in weights) or not any(weights):
        raise ValueError("Give four weights, for ranks 1 to 4, from 0 to a million and not all 0.")
    if not 0 < beta <= 100:
        raise ValueError("β must be above 0 and at most 100.")
