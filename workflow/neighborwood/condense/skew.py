"""What a normal likelihood misses of the family's own.

The sampler gets it for the few rows that move far, and its draws are reweighted for the others.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Any, Self

import numpy as np

from neighborwood.condense.anchors import Anchors
from neighborwood.condense.marginal import Marginal, State
from neighborwood.model.bound import Bound
from neighborwood.model.names import Values
from neighborwood.model.scalars import Ids

_ROWS, _DRAWS_AT_ONCE, _STEP = 1500, 50, 0.01
# Rows whose predictor may move by more than this, on the link's scale.
_FAR, _MOST_FAR_ROWS = 0.4, 250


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

    @classmethod
    def of_far_rows(
        cls, marginal: Marginal, state: State, anchors: Anchors, moves: np.ndarray
    ) -> Self | None:
        """Given moves as far as the posterior may reach. None if there is no such row."""
        moves = moves[np.isfinite(moves).all(axis=1)]
        # A posterior reaches about three standard errors, wherever its kernel points.
        moves = moves * np.minimum(3 / np.linalg.norm(moves, axis=1, keepdims=True), 1)
        furthest = np.zeros(len(state.mean))
        for move in moves:
            np.maximum(furthest, np.abs(move @ anchors.felt), out=furthest)
        rows = np.sort(np.argsort(-furthest)[: min(np.sum(furthest > _FAR), _MOST_FAR_ROWS)])
        if marginal.bound.model.family.is_measured or not len(rows):
            return None
        chosen = (marginal.bound.select(rows), state.given.values, state.mean[None, rows])
        return cls(*chosen, anchors.felt[:, rows], np.ones(len(rows)), np.full(len(rows), _STEP))

    def _log_likelihood(self, changes: np.ndarray) -> np.ndarray:
        sides = [self.bound.log_likelihood(self.values, side + changes) for side in self.centers]
        return np.mean(sides, axis=0)

    @cached_property
    def _parabola(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        below, at, above = self._log_likelihood(np.outer([-1, 0, 1], self.step))
        return at, (above - below) / (2 * self.step), (above + below - 2 * at) / self.step**2

    def __call__(self, moves: np.ndarray) -> np.ndarray:
        """The log likelihood beyond second order, at these amounts of the anchors' directions."""
        (at, slope, bend), parts = self._parabola, []
        for some in np.array_split(moves, -(-len(moves) // _DRAWS_AT_ONCE)):
            changes = some @ self.felt
            beyond = self._log_likelihood(changes) - at - changes * (slope + changes * bend / 2)
            parts.append(beyond @ self.counts_for)
        return np.concatenate(parts)

    def stan_data(self, ids: Ids) -> dict[str, Any]:
        _, slope, bend = self._parabola
        held = ids("dispersion at the peak", self.values.get("dispersion", np.ones(1))[0])
        return self.bound.model.family.stan_data(self.bound.study, ids) | {
            "n_far": len(slope),
            "far_center": self.centers[0],
            "far_felt": self.felt.T,
            "far_slope": slope,
            "far_bend": bend,
            "tails_id": held,
        }
