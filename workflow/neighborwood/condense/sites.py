"""A normal stand-in for each row's likelihood, fitted by expectation propagation.

Each matches the mean and variance of its row's predictor under the true likelihood. A stand-in
taken at the mode alone, as in Laplace's method, would shrink effects on sparse binary data.
"""

from dataclasses import dataclass, replace
from functools import cache
from typing import Self

import numpy as np
from numpy.polynomial.hermite_e import hermegauss

from neighborwood.model.bound import Bound
from neighborwood.model.names import Values

# Of Fisher's information. An outlier under Student's t would have a negative weight.
_LEAST_WEIGHT = 0.02
# So would a large measure under the log link. Its pull does not fade, and needs more to hold it.
_LEAST_MULTIPLICATIVE_WEIGHT = 0.7
# In one step, in units of sigma or of the link.
_FURTHEST = 1.5


@cache
def quadrature(count: int) -> tuple[np.ndarray, np.ndarray]:
    """Nodes and weights for the standard normal, as columns."""
    nodes, weights = hermegauss(count)
    return nodes[:, None], weights[:, None] / weights.sum()


def log_average(logs: np.ndarray, weights: np.ndarray) -> np.ndarray:
    """Of their exponentials, over the first axis."""
    largest = logs.max(axis=0)
    return largest + np.log((weights * np.exp(logs - largest)).sum(axis=0))


@dataclass(frozen=True)
class Sites:
    """As if each row had measured its predictor as `target`, with precision `weight`."""

    weight: np.ndarray
    target: np.ndarray
    fitted_at: np.ndarray
    information: np.ndarray
    """Fisher's, there."""
    excess: np.ndarray
    """What the floor added to each weight."""

    @classmethod
    def first(cls, bound: Bound, values: Values) -> Self:
        rough = bound.model.family.rough_predictor(bound.study)
        information = bound.information(values, rough[None])[0]
        sites = cls(information, rough, rough, information, np.zeros_like(rough))
        return sites.refitted(bound, values, rough, np.zeros_like(rough))[0]

    def rescaled(self, bound: Bound, values: Values) -> Self:
        """For other values of the family's own parameters."""
        if not bound.model.family.scalars:
            return self
        information = bound.information(values, self.fitted_at[None])[0]
        ratio = information / self.information
        return replace(
            self, weight=self.weight * ratio, excess=self.excess * ratio, information=information
        )

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(*(part[rows] for part in vars(self).values()))

    def misfit(
        self, bound: Bound, values: Values, mean: np.ndarray, shifts: np.ndarray
    ) -> np.ndarray:
        """The log likelihood less its stand-in's change, at shifts of shape (node, focal row)."""
        stand_in = self.weight * shifts * (self.target - mean - shifts / 2)
        return bound.log_likelihood(values, mean + shifts) - stand_in

    def refitted(
        self, bound: Bound, values: Values, mean: np.ndarray, leverage: np.ndarray
    ) -> tuple[Self, np.ndarray]:
        """Better sites, and the log of each row's average likelihood relative to these.

        `leverage` is the variance of each row's predictor times its weight.
        """
        family = bound.model.family
        if family.is_gaussian:
            return self, bound.log_likelihood(values, mean[None])[0]
        reach = _FURTHEST * (self.information**-0.5 if family.is_additive else 1)
        at = self.fitted_at + np.clip(mean - self.fitted_at, -reach, reach)
        sd = np.maximum(np.sqrt(leverage / self.weight), 1e-3 * reach)
        widest = np.sqrt(np.mean((sd / reach) ** 4))
        nodes, weights = quadrature(3 if widest < 0.02 else 7 if widest < 0.1 else 13)
        logs = self.misfit(bound, values, at, nodes * sd)
        average = log_average(logs, weights)
        tilted = weights * np.exp(logs - average)
        shift = nodes[:, 0] @ tilted
        variance = nodes[:, 0] ** 2 @ tilted - shift**2
        slope, bend = shift / variance, 1 / variance - 1
        # Far from the answer the nodes miss the tilted mass, so take a step of Newton's method.
        far = np.flatnonzero(~(np.abs(shift) < 1) | ~(variance > 0.2) | (at != mean))
        slope[far] = (weights * nodes)[:, 0] @ logs[:, far]
        bend[far] = (weights * (1 - nodes**2))[:, 0] @ logs[:, far]
        shift[far] = 0
        information = bound.information(values, at[None])[0]
        matched = self.weight + bend / sd**2
        is_multiplicative = family.is_measured and not family.is_additive
        least = _LEAST_MULTIPLICATIVE_WEIGHT if is_multiplicative else _LEAST_WEIGHT
        weight = np.maximum(matched, least * information)
        # With a floored weight, the mean is still matched.
        score = self.weight * (self.target - at) + slope / sd + (weight - matched) * shift * sd
        return type(self)(weight, at + score / weight, at, information, weight - matched), average

    def toward(self, other: Self, share: float) -> Self:
        weight = (1 - share) * self.weight + share * other.weight
        total = (1 - share) * self.weight * self.target + share * other.weight * other.target
        return replace(other, weight=weight, target=total / weight)
