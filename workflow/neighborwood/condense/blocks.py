"""Regression on the rows with every Gaussian effect integrated out, and what blocks show of it.

If the model's account of how rows depend on each other is too simple, the blocks' parts of a score
scatter more than it says. This is the sandwich estimator, clustered by block.
"""

from dataclasses import dataclass
from typing import NamedTuple, Self

import numpy as np

from neighborwood.condense.marginal import Marginal, State
from neighborwood.condense.peak import Peak, slopes_at
from neighborwood.condense.slopes import is_nested
from neighborwood.condense.surface import Surface, effects_in

# Widening moves no draw of a parameter of the kernel by more than this, on the sampler's scale.
_FURTHEST = 1.5


class Scores(NamedTuple):
    information: np.ndarray
    total: np.ndarray
    scatter: np.ndarray
    """The covariance of `total`, as the blocks show it."""


@dataclass(frozen=True)
class Regression:
    marginal: Marginal
    state: State
    others: np.ndarray
    """Columns that are fitted beside any new ones."""
    pulled: np.ndarray
    block: np.ndarray | None
    residual: np.ndarray

    @classmethod
    def of(
        cls, marginal: Marginal, state: State, others: np.ndarray, block: np.ndarray | None
    ) -> Self:
        residual, given = state.sites.target - state.mean, state.given
        # What varies from block to block stays in the residual: it is what the blocks are to show.
        for term in marginal.bound.model.gaussians:
            is_local = block is not None and is_nested(given.designs[term.key], block)
            if term.key in marginal.integrated and (term.is_nuisance or is_local):
                residual = residual + np.ravel(term.at_rows(given) * term.leverage(given))
        return cls(marginal, state, others, marginal.pulled(state, others), block, residual)

    def scores(self, columns: np.ndarray) -> Scores:
        pulled = self.marginal.pulled(self.state, columns)
        overlap = np.linalg.lstsq(self.others @ self.pulled.T, self.pulled @ columns.T)[0].T
        pulled, columns = pulled - overlap @ self.pulled, columns - overlap @ self.others
        information, total = columns @ pulled.T, columns @ self.state.score
        if self.block is None:
            return Scores(information, total, information)
        sums = np.array([np.bincount(self.block, one * self.residual) for one in pulled])
        return Scores(information, total, np.atleast_2d(np.cov(sums)) * sums.shape[1])


def widening(surface: Surface, marginal: Marginal, peak: Peak, block: np.ndarray) -> np.ndarray:
    """The matrix that stretches a draw's distance from the mean. It narrows no parameter."""
    model, stretch = surface.model, np.eye(len(peak.free))
    names = [name for name in model.scalars if name not in (*model.spreads, "intercept")]
    if not names:
        return stretch
    effects = effects_in(model, peak.state.given.values)
    state = marginal.settle(surface.given(peak.free[None], effects), peak.state.better_sites)
    places = model.places(names)
    slopes = slopes_at(surface, peak.free, model.places(["intercept", *names]), effects)
    information, _, scatter = Regression.of(marginal, state, slopes[:1], block).scores(slopes[1:])
    covariance = peak.covariance[np.ix_(places, places)]
    shown = covariance + covariance @ (scatter - information) @ covariance
    stretch[places, places] = np.sqrt(np.maximum(shown.diagonal() / covariance.diagonal(), 1))
    if len(model.effects) > 1:
        # Together, so that their differences are widened as well.
        among = np.ix_(*[[names.index(name) for name in model.effects]] * 2)
        root = np.linalg.cholesky(covariance[among])
        inverse = np.linalg.inv(root)
        ratios, turn = np.linalg.eigh(inverse @ shown[among] @ inverse.T)
        together = root @ (turn * np.sqrt(np.maximum(ratios, 1))) @ turn.T @ inverse
        stretch[np.ix_(*[model.places(model.effects)] * 2)] = together
    return stretch


def widened(surface: Surface, free: np.ndarray, stretch: np.ndarray) -> np.ndarray:
    moves = (free - free.mean(axis=0)) @ (stretch - np.eye(len(stretch))).T
    kernel = surface.model.places(surface.model.kernel_names)
    moves[:, kernel] = np.clip(moves[:, kernel], -_FURTHEST, _FURTHEST)
    return free + moves
