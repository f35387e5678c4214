"""Small incremental scenes, in which squares arrive one by one on a smooth background."""

import numpy as np

from tests.samples import encoded

SHAPE = (90, 135)
# In the order of their arrival: x, y, side, colour and nearness.
SQUARES = {"lamp": (8, 8, 16, (30, 30, 30), 100), "ball": (55, 33, 26, (240, 20, 20), 200)}


def mask_of(label):
    x, y, side, *_ = SQUARES[label]
    mask = np.zeros(SHAPE, bool)
    mask[y : y + side, x : x + side] = True
    return mask


def frame(*labels, seed=0):
    rng = np.random.default_rng(seed)
    pixels = (np.linspace(60, 110, SHAPE[1])[:, None] + rng.integers(0, 4, (*SHAPE, 3))).astype(np.uint8)
    for label in labels:
        pixels[mask_of(label)] = SQUARES[label][3]
    return pixels


def depth(*labels):
    """Each square has four steps, nearer to the right."""
    field = np.full(SHAPE, 30, np.uint8)
    for label in labels:
        x, y, side, _, near = SQUARES[label]
        field[y : y + side, x : x + side] = near + 5 * (np.arange(side) * 4 // side)
    return field


def scene_files(name, *contents, seed=0, with_depth=True):
    """`contents` lists each frame's labels."""
    files = {}
    for number, labels in enumerate(contents, 1):
        stem = f"{name}/frame_{number}"
        files[f"{stem}.png"] = encoded(frame(*labels, seed=seed + number))
        files |= {f"{stem}_mask_{label}.png": encoded(mask_of(label) * np.uint8(255)) for label in labels}
        if with_depth:
            files[f"{stem}_depth.png"] = encoded(depth(*labels))
    return files


def two_scenes(**options):
    """The ball comes in one, and goes in the other."""
    rising = scene_files("rising", ["lamp"], ["lamp", "ball"], **options)
    return rising | scene_files("falling", ["lamp", "ball"], ["lamp"], seed=10, **options)


def mse(one, other):
    return float(np.mean((one.astype(float) - other) ** 2))
