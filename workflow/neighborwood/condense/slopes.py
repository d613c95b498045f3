"""Slopes that vary by level, integrated out anew at every point.

What a level's effect of neighbors does to its rows changes with the kernel, and levels measure any
slope so unevenly that no simple curve gives the likelihood of its sd. But each level's rows reduce
to a small Gram matrix, from which its own few effects integrate exactly.
The twin of `integrate_levels` in stan/functions/condensed.stan.
"""

from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd
from scipy.linalg import block_diag, solve_triangular

from neighborwood.condense.anchors import Anchors, span_of
from neighborwood.condense.marginal import Marginal, State
from neighborwood.condense.surface import Surface
from neighborwood.model.terms.base import Design, Gaussian, Given

_POINTS_AT_ONCE = 16
# The standard deviations may be this many times what they are at the peak.
_HEADROOM = 3
# A gradient costs the square of the columns for every level. So the posterior's bulk comes first.
_REMOTE_WEIGHT, _FEWEST_COLUMNS, _MOST_COLUMNS, _PRODUCTS = 0.1, 8, 16, 50_000


def _pairs(count: int) -> Iterator[tuple[int, int]]:
    """The lower triangle of the terms, then the rows of the residual and the shared shift."""
    return ((i, j) for i in range(count + 2) for j in range(min(i + 1, count)))


@dataclass(frozen=True)
class Slopes:
    terms: list[Gaussian]
    """Those that vary an effect, then the others that have the same levels."""
    levers: list[np.ndarray]
    """For each of the former, from its leverage at the anchors to so much of each column."""
    grams: list[np.ndarray]
    """For each pair of terms, of shape (level, columns of the second × columns of the first)."""
    unexplained_by: np.ndarray
    """Takes a 1 and the leading summaries' errors to those of a model without these terms."""
    shared_shift: np.ndarray
    """What one standard deviation of a shift that all levels share adds to those."""

    def __call__(self, anchored: Given, surprise: np.ndarray) -> np.ndarray:
        """The log likelihood at each point, from the leading summaries' errors there."""
        ones, count = np.ones((len(surprise), 1)), len(self.terms)
        amounts = [
            np.dot(t.leverage(anchored), by.T)
            for t, by in zip(self.terms, self.levers, strict=False)
        ]
        amounts += [ones] * (count - len(amounts))
        amounts = [
            a * t.scale(anchored.values)[:, None] for a, t in zip(amounts, self.terms, strict=True)
        ]
        amounts += [np.hstack([ones, surprise]), ones]
        root = dict[tuple[int, int], np.ndarray]()
        for (i, j), gram in zip(_pairs(count), self.grams, strict=True):
            left = (amounts[j][:, :, None] * amounts[i][:, None]).reshape(len(ones), -1) @ gram.T
            left -= sum(root[i, k] * root[j, k] for k in range(j))
            root[i, j] = np.sqrt(1 + left) if i == j else left / root[j, j]
        residual, shift = (
            np.hstack([root[i, j] for j in range(count)]) for i in (count, count + 1)
        )
        unexplained = amounts[count] @ self.unexplained_by.T
        squares = (unexplained**2).sum(axis=1) - (residual**2).sum(axis=1)
        squares += 2 * sum(np.log(root[j, j]).sum(axis=1) for j in range(count))
        precision = 1 + self.shared_shift @ self.shared_shift - (shift**2).sum(axis=1)
        overlap = unexplained @ self.shared_shift - (residual * shift).sum(axis=1)
        return -(squares - overlap**2 / precision + np.log(precision)) / 2

    def stan_data(self, sd_ids: np.ndarray) -> dict[str, Any]:
        steady = np.ones((len(self.terms) - len(self.levers), 1))
        widths = [*map(len, self.levers), *[1] * len(steady)]
        grams = np.hstack(self.grams)
        return {
            "n_integrated": len(self.terms),
            "n_columns": sum(widths),
            "n_integrated_levels": len(grams),
            "n_products": grams.shape[1],
            "term_columns": widths,
            "column_sd_id": np.repeat(sd_ids, widths),
            "n_levered": len(self.levers),
            "lever": block_diag(*self.levers, steady),
            "grams": grams,
            "shared_shift": self.shared_shift,
            "unexplained_by": self.unexplained_by,
        }


def leverage_columns(
    surface: Surface,
    state: State,
    term: Gaussian,
    points: np.ndarray,
    n_typical: int,
    tolerance: float,
) -> np.ndarray:
    """Of shape (column, focal row). They span the term's leverage at the peak and these points."""
    root, snapshots = np.sqrt(state.sites.weight), np.empty((1 + len(points), len(state.mean)))
    snapshots[0] = 100 * np.ravel(term.leverage(state.given))
    for first in range(0, len(points), _POINTS_AT_ONCE):
        some = points[first : first + _POINTS_AT_ONCE]
        snapshots[1 + first : 1 + first + len(some)] = term.leverage(surface.given(some, {}))
    snapshots[~np.isfinite(snapshots.sum(axis=1))] = 0
    snapshots *= root * _HEADROOM * term.scale(state.given.values)
    snapshots[1 + n_typical :] *= _REMOTE_WEIGHT
    levels = len(surface.bound.designs[term.key].levels)
    most = int(np.clip(np.sqrt(_PRODUCTS / levels), _FEWEST_COLUMNS, _MOST_COLUMNS))
    if len(span := span_of(snapshots, tolerance)) > most:
        span = np.linalg.svd(snapshots @ span.T, full_matrices=False)[2][:most] @ span
    return span / root


def is_nested(design: Design, level: np.ndarray) -> bool:
    owner = np.zeros(len(design.levels), dtype=int)
    owner[design.level] = level[:, None]
    return bool((owner[design.level] == level[:, None]).all())


def _grams(
    level: np.ndarray, columns: list[np.ndarray], pulled: list[np.ndarray]
) -> list[np.ndarray]:
    left, right = np.vstack(columns).T, np.vstack(pulled).T
    whole = np.array(
        [left[rows].T @ right[rows] for rows in pd.Series(level).groupby(level).indices.values()]
    )
    ends = np.cumsum([0, *map(len, pulled)])
    return [
        whole[:, ends[j] : ends[j + 1], ends[i] : ends[i + 1]].reshape(len(whole), -1)
        for i, j in _pairs(len(columns))
    ]


def by_level(
    marginal: Marginal,
    state: State,
    anchors: Anchors,
    leading: Gaussian,
    varied: dict[Gaussian, np.ndarray],
) -> Slopes:
    """For all terms with the levels of `leading`.

    `varied` has the leverage columns of the terms that vary an effect.
    """
    designs, given = marginal.bound.designs, state.given
    directions = anchors.directions[: anchors.n_leading]
    level = designs[leading.key].level
    others = [
        t
        for t in marginal.bound.model.gaussians
        if t.key in marginal.integrated and t not in varied
    ]
    alike = [t for t in others if np.array_equal(designs[t.key].level, level) and not t.is_nuisance]
    nested = {t.key for t in others if t not in alike and is_nested(designs[t.key], level[:, 0])}
    terms, columns = (
        [*varied, *alike],
        [*varied.values(), *(designs[t.key].weight.T for t in alike)],
    )

    # Effects that levels share, such as those of plots, are held at the peak. What they add to the
    # summaries' errors is put back as a shift of all rows, and the rest by shrinking every move.
    marginal.only(nested | {term.key for term in terms}).factor(given, state.sites)
    precision = directions @ marginal.pulled(state, directions).T
    shift = anchors.to_directions[: anchors.n_leading].sum(axis=1)
    shift *= np.sqrt(max(1 / (shift @ shift) - 1 / (shift @ precision @ shift), 0))
    sizes, turn = np.linalg.eigh(np.linalg.inv(precision) + np.outer(shift, shift))
    shrink = turn * np.sqrt(sizes) @ turn.T
    # The move from the peak is then `start - shrink @ surprise`.
    start = np.linalg.solve(precision, directions @ state.score)

    marginal.only(nested).factor(given, state.sites)
    own = sum(np.ravel(term.at_rows(given) * term.leverage(given)) for term in terms)
    residual = state.score + marginal.pulled(state, np.atleast_2d(own))
    pulled = marginal.pulled(state, directions)
    lower = np.linalg.cholesky(directions @ pulled.T)
    pulls = [marginal.pulled(state, one) for one in columns]
    residual -= start @ pulled
    pulls += [np.vstack([residual, shrink @ pulled]), shift[None] @ pulled]
    levers = [
        one * state.sites.weight @ anchors.directions.T @ anchors.to_directions
        for one in varied.values()
    ]
    unexplained_by = solve_triangular(lower, directions @ pulls[-2].T, lower=True)
    return Slopes(terms, levers, _grams(level[:, 0], columns, pulls), unexplained_by, shift @ lower)
