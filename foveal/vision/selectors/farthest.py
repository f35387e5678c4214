"""`fps` and `fps-prob`: farthest-point sampling, weighted by the cue.

A pixel's appeal is its distance from the nearest earlier centre times 1 + its cue scaled to 0–1. No field of
distances is kept. Each tile has an upper bound on its pixels' appeal, and only tiles that can win are looked into.
"""

from collections.abc import Iterator

import numpy as np

from foveal.vision.arrays import Array
from foveal.vision.selectors.canvas import FLOOR, TEMPERATURE, Canvas, Centre, draw

PROPOSALS = 24
NO_CANDIDATE = -1


class Tiles:
    """The candidates in square tiles. Distances are squared, and coordinates are those of the interior."""

    def __init__(self, canvas: Canvas) -> None:
        field, allowed = canvas.field[canvas.interior], canvas.roni[canvas.interior]
        self.size = size = max(4, round(field.size**0.5 / 45))
        rows, self.columns = (-(-length // size) for length in field.shape)
        self.scores = np.full((rows * size, self.columns * size), NO_CANDIDATE, field.dtype)
        np.copyto(self.scores[: field.shape[0], : field.shape[1]], field, where=allowed)
        self.blocks = self.scores.reshape(rows, size, self.columns, size).swapaxes(1, 2)
        strips = self.scores.reshape(rows, size, -1).max(axis=1)
        peaks = np.ascontiguousarray(strips.reshape(-1, size).T).max(axis=0)
        self.low = float(field.min(where=allowed, initial=np.inf))
        self.range = float(peaks.max()) - self.low + 1e-9
        self.peak_weights = self.weights(peaks)
        self.tops, self.lefts = np.arange(rows) * float(size), np.arange(self.columns) * float(size)
        self.reach = np.full(len(peaks), np.inf)
        """No pixel of a tile is farther than this from its nearest centre."""
        self.centres = np.empty((2, 0))

    def weights(self, scores: Array) -> Array:
        return np.where(scores < 0, 0.0, 1 + (scores.astype(float) - self.low) / self.range) ** 2

    def add(self, y: int, x: int) -> None:
        middle = (self.size - 1) / 2
        down, across = abs(self.tops + (middle - y)) + middle, abs(self.lefts + (middle - x)) + middle
        np.minimum(self.reach, np.add.outer(down**2, across**2).ravel(), out=self.reach)
        self.centres = np.concatenate([self.centres, [[y], [x]]], axis=1)
        self.scores[y, x] = NO_CANDIDATE
        row, column = y // self.size, x // self.size
        self.peak_weights[row * self.columns + column] = self.weights(self.blocks[row, column].max())

    def appeals(self, tiles: Array) -> Array:
        """Of every pixel of these tiles, squared, from only those centres that can be nearest to one of them."""
        rows, columns = np.divmod(tiles, self.columns)
        corners = np.array([self.tops[rows], self.lefts[columns]])
        offsets = corners[:, :, None] - self.centres[:, None]
        gaps = np.maximum(np.maximum(offsets, 1 - self.size - offsets), 0)
        tile, centre = np.nonzero((gaps**2).sum(axis=0) <= self.reach[tiles, None])
        down, across = (offsets[:, tile, centre, None] + np.arange(self.size)) ** 2
        distances = np.minimum.reduceat(down[:, :, None] + across[:, None], tile.searchsorted(np.arange(len(tiles))))
        return np.asarray(distances * self.weights(self.blocks[rows, columns]))

    def best(self, bounds: Array) -> Centre:
        """Of equals, the first in reading order."""
        attained = self.appeals(bounds.argmax(0, keepdims=True)).max()
        tiles = np.flatnonzero(bounds >= attained)
        appeals = self.appeals(tiles)
        tile, y, x = np.unravel_index(np.flatnonzero(appeals == appeals.max()), appeals.shape)
        rows, columns = np.divmod(tiles[tile], self.columns)
        return min(zip((rows * self.size + y).tolist(), (columns * self.size + x).tolist(), strict=True))

    def sample(self, bounds: Array, rng: np.random.Generator) -> Centre:
        """In proportion to appeal^(1/temperature): proposed by the bounds, and accepted by the true share of them."""
        power = 0.5 / TEMPERATURE
        proposal = bounds.astype(np.float32) ** np.float32(power)
        while True:
            tiles = draw(proposal, rng, PROPOSALS)
            points = np.array(np.divmod(tiles, self.columns)) * self.size + rng.integers(self.size, size=(2, PROPOSALS))
            distances = ((points[:, :, None] - self.centres[:, None]) ** 2).sum(axis=0).min(axis=1)
            appeals = distances * self.weights(self.scores[tuple(points)])
            if (accepted := rng.random(PROPOSALS) * proposal[tiles] < appeals**power).any():
                y, x = points[:, accepted.argmax()].tolist()
                return y, x

    def seed(self, rng: np.random.Generator | None) -> Centre:
        if rng is None:
            y, x = np.unravel_index(self.scores.argmax(), self.scores.shape)
            return int(y), int(x)
        row = int(draw(self._mass(self.scores).sum(axis=1), rng, 1)[0])
        return row, int(draw(self._mass(self.scores[row]), rng, 1)[0])

    @staticmethod
    def _mass(scores: Array) -> Array:
        mass = scores + FLOOR
        return np.maximum(mass, 0, out=mass)


def farthest_points(canvas: Canvas, rng: np.random.Generator | None) -> Iterator[Centre]:
    """The seed only starts the distances. It gets a patch last of all, if every other candidate has one."""
    if not canvas.roni[canvas.interior].any():
        return
    tiles = Tiles(canvas)
    seed = tiles.seed(rng)
    tiles.add(*seed)
    while (bounds := tiles.reach * tiles.peak_weights).any():
        y, x = tiles.sample(bounds, rng) if rng else tiles.best(bounds)
        yield y + canvas.half, x + canvas.half
        tiles.add(y, x)
    yield seed[0] + canvas.half, seed[1] + canvas.half
