"""How configurations stand against each other within each image. Scores are images × configurations, higher better."""

import numpy as np

from foveal.vision.arrays import Array


def ranks_within_images(scores: Array) -> Array:
    """1 is the best, and equals share their mean rank.

    >>> ranks_within_images(np.array([[0.2, 0.9, 0.2]])).tolist()
    [[2.5, 1.0, 2.5]]
    """
    others, own = scores[:, None], scores[..., None]
    return np.asarray((others > own).sum(axis=2) + ((others == own).sum(axis=2) + 1) / 2)


def losses_to_best(scores: Array) -> Array:
    return np.asarray(scores.max(axis=1, keepdims=True) - scores)


def standings(scores: Array) -> dict[str, Array]:
    """Per configuration, over one or more images. An image's win is shared among those that tie for it."""
    ranks, losses = ranks_within_images(scores), losses_to_best(scores)
    wins = losses == 0
    return {
        "rank": ranks.mean(axis=0),
        "rank_sd": sample_sd(ranks, axis=0),
        "win_rate": (wins / wins.sum(axis=1, keepdims=True)).mean(axis=0),
        "loss": losses.mean(axis=0),
        "deviation": (scores - scores.mean(axis=1, keepdims=True)).mean(axis=0),
    }


def performance_profiles(scores: Array, tolerances: Array) -> Array:
    """Configurations × tolerances: the share of images on which each is within that much of the image's best.

    >>> performance_profiles(np.array([[0.5, 0.75], [1.0, 0.5]]), np.array([0, 0.25])).tolist()
    [[0.5, 1.0], [0.5, 0.5]]
    """
    return np.asarray((losses_to_best(scores)[..., None] <= tolerances).mean(axis=0))


def sample_sd(values: Array, axis: int) -> Array:
    """NaN for a single value."""
    return np.asarray(values.std(axis, ddof=1) if values.shape[axis] > 1 else values.sum(axis) * np.nan)
