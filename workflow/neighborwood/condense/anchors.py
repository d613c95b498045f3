"""A few rows from whose predictor that of all rows follows, wherever the posterior lies.

This is the discrete empirical interpolation method of Chaturantabut and Sorensen (2010).
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.linalg import lu_factor, solve_triangular

from neighborwood.condense.marginal import Marginal, State

# Below this variance, the posterior hardly uses a direction.
_USED, _MOST_LEADING = 0.02, 40


def span_of(snapshots: np.ndarray, tolerance: float) -> np.ndarray:
    """Orthonormal rows that hold every snapshot to within this length."""
    lengths = np.maximum(np.linalg.norm(snapshots, axis=1), 1)
    squares, mixtures = np.linalg.eigh(snapshots @ snapshots.T / np.outer(lengths, lengths))
    missed = (mixtures**2 * squares).cumsum(axis=1) * lengths[:, None] ** 2
    kept = (missed.max(axis=0) > tolerance**2) & (squares > 1e-14 * squares[-1])
    return (mixtures[:, kept] / np.sqrt(squares[kept]) / lengths[:, None]).T @ snapshots


def _pivots(span: np.ndarray) -> np.ndarray:
    rows = np.arange(span.shape[1])
    for at, pivot in enumerate(lu_factor(span.T, check_finite=False)[1]):
        rows[[at, pivot]] = rows[[pivot, at]]
    return np.sort(rows[: len(span)])


@dataclass(frozen=True)
class Anchors:
    rows: np.ndarray
    directions: np.ndarray
    """Of shape (direction, focal row): changes of the predictor that the data measure
    independently, each with a standard error of 1. Those that the posterior uses most are first."""
    felt: np.ndarray
    """What is left of each once the integrated effects have followed it."""
    to_directions: np.ndarray
    """Turns a change at the anchors into so much of each direction."""
    n_leading: int

    @classmethod
    def of(
        cls,
        marginal: Marginal,
        state: State,
        snapshots: np.ndarray,
        n_typical: int,
        tolerance: float,
    ) -> Self:
        """Snapshots are changes of the predictor. The first `n_typical` are like posterior draws.

        They are overwritten.
        """
        root = np.sqrt(state.sites.weight)
        snapshots *= root
        span = span_of(snapshots, tolerance)
        rows, typical = _pivots(span), snapshots[:n_typical] @ span.T
        span /= root
        pulled = marginal.pulled(state, span)
        lower = np.linalg.cholesky(marginal.curvature(state, span, pulled))
        white = typical @ lower
        used, turn = np.linalg.eigh(white.T @ white / n_typical)
        mixing = solve_triangular(lower.T, turn[:, ::-1]).T
        directions, felt = mixing @ span, mixing @ pulled / state.sites.weight
        n_leading = int(np.clip(np.sum(used > _USED), 1, _MOST_LEADING))
        return cls(rows, directions, felt, np.linalg.inv(directions[:, rows].T), n_leading)
