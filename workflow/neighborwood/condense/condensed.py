"""A model's likelihood, condensed about its peak, and the way back to the integrated effects."""

from dataclasses import dataclass, replace
from functools import cached_property
from typing import Self

import numpy as np
from scipy.cluster.vq import kmeans, vq

from neighborwood.condense.anchors import Anchors
from neighborwood.condense.likelihood import Likelihood
from neighborwood.condense.marginal import Marginal
from neighborwood.condense.peak import Peak
from neighborwood.condense.skew import Skew
from neighborwood.condense.spreads import fit_likelihood
from neighborwood.condense.surface import Surface, effects_in
from neighborwood.model.names import Values, take
from neighborwood.model.terms.base import Given

_POINTS_AT_ONCE = 16
_FEWEST_CLUSTERS, _MOST_CLUSTERS, _CLUSTERED_ROWS = 6, 32, 150_000
# Draws of the effects about their mean are mixed from this many, which leaves their sd 4% off.
_NOISES = 320


@dataclass(frozen=True)
class Condensed:
    """`levels` are the effects of the terms that are sampled."""

    surface: Surface
    anchored: Surface
    """The predictor as the Stan program has it."""
    marginal: Marginal
    peak: Peak
    anchors: Anchors
    likelihood: Likelihood
    skew: Skew | None

    @classmethod
    def of(
        cls,
        surface: Surface,
        marginal: Marginal,
        peak: Peak,
        typical: np.ndarray,
        remote: np.ndarray,
        tolerance: float,
        rng: np.random.Generator,
    ) -> Self:
        """Good at `typical` points, which are like posterior draws, and out to `remote` ones."""
        model, points = surface.model, np.vstack([typical, remote])
        given = surface.given(peak.free[None], effects_in(model, peak.state.given.values))
        state = marginal.settle(given, peak.state.better_sites)
        effects, levels = effects_in(model, state.given.values), {}
        for term in model.gaussians:
            if term.key not in marginal.integrated:
                weights = state.sites.weight * np.ravel(term.leverage(state.given)) ** 2
                precision = weights @ given.designs[term.key].matrix ** 2
                precision += term.scale(given.values) ** -2
                noise = rng.standard_normal((len(points), len(precision))) / np.sqrt(precision)
                noise[len(typical) :] *= 3
                levels[term.key] = effects[term.key] + noise
        snapshots = np.empty((len(points), surface.bound.n_rows))
        for first in range(0, len(points), _POINTS_AT_ONCE):
            some = slice(first, first + _POINTS_AT_ONCE)
            snapshots[some] = surface.predictor(points[some], effects | take(levels, some))
        snapshots -= surface.predictor(peak.free[None], effects)
        # A kernel so narrow that no plant has a neighbor gives no number.
        snapshots[~np.isfinite(snapshots.sum(axis=1))] = 0
        anchors = Anchors.of(marginal, state, snapshots, len(typical), tolerance)
        del snapshots
        skew = None if model.family.is_gaussian else Skew.of(marginal, state, anchors, rng)
        peak = replace(peak, state=state)
        added = [term.key for term in model.gaussians if not term.follows_kernel]
        anchored = surface.select(anchors.rows).without(set(added) & set(marginal.integrated))
        likelihood = fit_likelihood(surface, anchored, marginal, peak, anchors)
        return cls(surface, anchored, marginal, peak, anchors, likelihood, skew)

    @cached_property
    def held(self) -> dict[str, np.ndarray]:
        """The effects at the peak. Those that vary a slope tell how the kernel moves each row."""
        return effects_in(self.surface.model, self.peak.state.given.values)

    def at_anchors(self, free: np.ndarray, levels: Values) -> np.ndarray:
        return self.anchored.predictor(free, {**self.held, **levels})

    def moves(self, free: np.ndarray, levels: Values) -> np.ndarray:
        """From the peak, along each of the anchors' directions."""
        change = self.at_anchors(free, levels) - self.at_anchors(self.peak.free[None], {})
        return change @ self.anchors.to_directions.T

    def log_weights(self, free: np.ndarray, levels: Values) -> np.ndarray:
        return self.skew(self.moves(free, levels)) if self.skew else np.zeros(len(free))

    def log_likelihood(self, free: np.ndarray, levels: Values) -> np.ndarray:
        """What the reweighted draws follow."""
        sampled = self.likelihood(free, self.at_anchors(free, levels))
        return sampled + self.log_weights(free, levels)

    def true_log_likelihood(self, given: Given) -> float:
        given = given._replace(values={**self.held, **given.values})
        state = self.marginal.settle(given, self.peak.state.better_sites)
        return state.log_likelihood + self.marginal.oversight(state)

    def draw_effects(
        self, free: np.ndarray, levels: Values, kept: Values, rng: np.random.Generator
    ) -> dict[str, np.ndarray]:
        """The integrated effects, each at the draws that `kept` numbers for its key.

        Draws with like spreads share one factorization.
        """
        system, leading = self.marginal.system, self.anchors.n_leading
        growth = np.sqrt(1 + self.likelihood.growth(free))
        count = np.clip(_CLUSTERED_ROWS // system.n_rows, _FEWEST_CLUSTERS, _MOST_CLUSTERS)
        cluster = vq(growth, kmeans(growth[::4], count, iter=1, rng=rng)[0])[0]
        moves = self.moves(free, levels)[:, :leading]
        effects = {
            key: np.empty((len(draws), self.held[key].shape[1]), np.float32)
            for key, draws in kept.items()
        }
        for number in np.unique(cluster):
            members = cluster == number
            center = free[members].mean(axis=0, keepdims=True)
            means = {key: one[members].mean(axis=0, keepdims=True) for key, one in levels.items()}
            given = self.surface.given(center, self.held | means)
            state = self.marginal.settle(given, self.peak.state.better_sites)
            pushes = np.sqrt(state.sites.weight) * self.anchors.directions[:leading]
            n_noises = int(_NOISES * members.mean()) + 4
            parts = [-system.solve(push)[0] for push in pushes]
            parts += [system.noise(rng) / np.sqrt(n_noises) for _ in range(n_noises)]
            amounts = np.zeros((len(free), len(parts)), np.float32)
            amounts[:, :leading] = moves - self.moves(center, means)[:, :leading]
            amounts[members, leading:] = rng.standard_normal((members.sum(), n_noises))
            for key, part in self.marginal.effects(given, np.array(parts)).items():
                chosen = members[kept[key]]
                varied = amounts[kept[key][chosen]] @ part.astype(np.float32)
                effects[key][chosen] = state.given.values[key] + varied
        return effects
