"""What a normal likelihood misses of the family's own, by which draws are reweighted."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from neighborwood.condense.anchors import Anchors
from neighborwood.condense.marginal import Marginal, State
from neighborwood.model.bound import Bound
from neighborwood.model.names import Values

_ROWS, _DRAWS_AT_ONCE, _STEP = 1500, 50, 0.01


def _chances(importance: np.ndarray) -> np.ndarray:
    """Of each row being among about `_ROWS`, in proportion to its importance but at most 1."""
    if len(importance) <= _ROWS:
        return np.ones(len(importance))
    ascending = np.sort(importance)
    certain = np.arange(_ROWS)
    thresholds = ascending.cumsum()[::-1][:_ROWS] / (_ROWS - certain)
    return np.minimum(importance / thresholds.min(), 1)


@dataclass(frozen=True)
class Skew:
    """On the rows that matter most, and a random sample of the others."""

    bound: Bound
    values: Values
    centers: np.ndarray
    """Of shape (side, row): each row's predictor, one standard deviation to either side."""
    felt: np.ndarray
    counts_for: np.ndarray
    step: np.ndarray

    @classmethod
    def of(
        cls, marginal: Marginal, state: State, anchors: Anchors, rng: np.random.Generator
    ) -> Self:
        assert state.doubt
        sites, leading = state.sites, anchors.felt[: anchors.n_leading]
        chances = _chances(sites.information * np.einsum("dr,dr->r", leading, leading) ** 1.5)
        rows = np.flatnonzero(np.diff((chances.cumsum() + rng.random()) // 1, prepend=0))
        sd = np.sqrt(marginal.leverage(state.doubt) / sites.weight)[rows]
        centers = state.mean[rows] + np.outer([-1, 1] if sd.any() else [0], sd)
        step = _STEP * np.minimum(sites.information[rows] ** -0.5, 1)
        chosen = (marginal.bound.select(rows), state.given.values, centers, anchors.felt[:, rows])
        return cls(*chosen, 1 / chances[rows], step)

    def _log_likelihood(self, changes: np.ndarray) -> np.ndarray:
        sides = [self.bound.log_likelihood(self.values, side + changes) for side in self.centers]
        return np.mean(sides, axis=0)

    def __call__(self, moves: np.ndarray) -> np.ndarray:
        """The log likelihood beyond second order, at these amounts of the anchors' directions."""
        below, at, above = self._log_likelihood(np.outer([-1, 0, 1], self.step))
        slope, bend = (above - below) / (2 * self.step), (above + below - 2 * at) / self.step**2
        parts = []
        for some in np.array_split(moves, -(-len(moves) // _DRAWS_AT_ONCE)):
            changes = some @ self.felt
            beyond = self._log_likelihood(changes) - at - changes * (slope + changes * bend / 2)
            parts.append(beyond @ self.counts_for)
        return np.concatenate(parts)
