"""Fitting a readout to clicks. It chooses its own settings, by cross-validation within what it is given."""

from collections.abc import Sequence
from itertools import product
from typing import NamedTuple

import numpy as np

from foveal.vision.arrays import Array
from foveal.vision.readout import SURROUNDS, Readout, coordinates, smoothed, softmax_map

COMPONENTS, SURROUND_COMPONENTS = 384, 96
SAMPLED_PATCHES = 6000
POSITION_SCALE = 3.0
INNER_FOLDS = 3
PENALTIES, SHARPNESSES, BLURS = (8.0, 1.0, 0.2), (1.0, 1.3, 1.7), (0.0, 0.5, 1.0)


class Example(NamedTuple):
    """`points` is n × 2 of (x, y), as shares of the image's width and height."""

    features: Array
    points: Array
    group: int


class Settings(NamedTuple):
    penalty: float
    sharpness: float
    blur: float


def group_folds(groups: Array, count: int, *, weights: Array | None = None) -> Array:
    """A fold for each item. Groups stay whole, and the heaviest goes to the lightest fold first.

    >>> group_folds(np.array([7, 7, 8, 9]), 2).tolist()
    [0, 0, 1, 1]
    """
    group_of = np.unique(groups, return_inverse=True)[1]
    sizes = np.bincount(group_of, weights)
    loads, folds = np.zeros(count), np.zeros(len(sizes), int)
    for group in np.argsort(-sizes, kind="stable"):
        folds[group] = loads.argmin()
        loads[folds[group]] += sizes[group]
    return np.asarray(folds[group_of])


def fit_readout(examples: Sequence[Example]) -> tuple[Readout, Settings]:
    """Maximise the likelihood of the clicks under a softmax over each image's patches."""
    basis = _principal_axes(examples)
    designs = [_design(example.features, basis) for example in examples]
    settings = _choose_settings(examples, designs)
    weights = settings.sharpness * _Likelihood(examples, designs).maximise(settings.penalty).astype(np.float32)
    own, surrounds, position = np.split(weights, [basis.shape[1], -4])
    filters = np.column_stack([basis @ own, basis[:, :SURROUND_COMPONENTS] @ surrounds.reshape(len(SURROUNDS), -1).T])
    return Readout(filters, POSITION_SCALE * position, settings.blur), settings


def _principal_axes(examples: Sequence[Example]) -> Array:
    rng, count = np.random.default_rng(0), -(-SAMPLED_PATCHES // len(examples))
    patches = (example.features.reshape(-1, example.features.shape[2]) for example in examples)
    sample = np.concatenate([each[rng.permutation(len(each))[:count]] for each in patches]).astype(np.float32)
    axes = np.linalg.eigh(sample.T @ sample)[1][:, ::-1][:, :COMPONENTS]
    return np.ascontiguousarray(axes / (2 * sample.std() or 1))


def _design(features: Array, basis: Array) -> Array:
    """Rows × columns × the terms that the weights multiply."""
    own = (features.reshape(-1, len(basis)).astype(np.float32) @ basis).reshape(*features.shape[:2], -1)
    surrounds = (smoothed(own[..., :SURROUND_COMPONENTS], sigma) for sigma in SURROUNDS)
    return np.concatenate([own, *surrounds, POSITION_SCALE * coordinates(features.shape)], axis=2)


def _choose_settings(examples: Sequence[Example], designs: Sequence[Array]) -> Settings:
    """By the NSS of held-out groups. With one group there are none, and it takes the middle settings."""
    folds = group_folds(np.array([example.group for example in examples]), INNER_FOLDS)
    if not folds.any():
        return Settings(PENALTIES[1], SHARPNESSES[1], BLURS[1])
    totals = dict.fromkeys(map(Settings._make, product(PENALTIES, SHARPNESSES, BLURS)), 0.0)
    for fold in np.unique(folds):
        kept, weights = np.flatnonzero(folds != fold).tolist(), None
        likelihood = _Likelihood([examples[index] for index in kept], [designs[index] for index in kept])
        for penalty in PENALTIES:
            weights = likelihood.maximise(penalty, start=weights)
            for index in np.flatnonzero(folds == fold).tolist():
                logits = designs[index] @ weights.astype(np.float32)
                for sharpness, blur in product(SHARPNESSES, BLURS):
                    field = softmax_map(sharpness * logits, blur)
                    x, y = (examples[index].points * field.shape[::-1]).astype(int).T
                    totals[Settings(penalty, sharpness, blur)] += (field[y, x].mean() - field.mean()) / (
                        field.std() or 1
                    )
    return max(totals, key=totals.__getitem__)


class _Likelihood:
    """Each image counts once, however many clicks it has."""

    def __init__(self, examples: Sequence[Example], designs: Sequence[Array]) -> None:
        self.terms = np.concatenate([design.reshape(-1, design.shape[2]) for design in designs])
        self.sizes = np.array([design.shape[0] * design.shape[1] for design in designs])
        self.starts = np.cumsum(self.sizes) - self.sizes
        self.observed = np.concatenate([_shares(example) for example in examples]) @ self.terms / len(examples)

    def maximise(self, penalty: float, *, start: Array | None = None) -> Array:
        from scipy.optimize import minimize

        start = np.zeros(self.terms.shape[1]) if start is None else start
        options = {"maxiter": 40, "ftol": 1e-4}
        return np.asarray(minimize(self._loss, start, (penalty,), "L-BFGS-B", jac=True, options=options).x)

    def _loss(self, weights: Array, penalty: float) -> tuple[float, Array]:
        logits = self.terms @ weights.astype(np.float32)
        peaks = np.maximum.reduceat(logits, self.starts)
        odds = np.exp(np.maximum(logits - peaks.repeat(self.sizes), -50))
        totals = np.add.reduceat(odds, self.starts)
        expected = odds / totals.repeat(self.sizes) @ self.terms / len(totals)
        loss = np.mean(np.log(totals) + peaks, dtype=float) - self.observed @ weights + penalty / 2 * weights @ weights
        return float(loss), expected - self.observed + penalty * weights


def _shares(example: Example) -> Array:
    """Each patch's share of the clicks. A click is split between the four patches around it."""
    down, across = (
        (1 - np.abs((places * length - 0.5).clip(0, length - 1)[:, None] - np.arange(length))).clip(0)
        for places, length in zip(example.points.T[::-1], example.features.shape, strict=False)
    )
    return np.asarray((down.T @ across).ravel() / len(example.points), np.float32)
