"""A model's likelihood, condensed about its peak, and the way back to the integrated effects."""

from collections.abc import Callable, Sequence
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
from neighborwood.condense.slopes import by_level, leverage_columns
from neighborwood.condense.spreads import fit_likelihood
from neighborwood.condense.surface import Surface, effects_in
from neighborwood.condense.system import Doubt
from neighborwood.condense.team import Team
from neighborwood.model.names import Values, take
from neighborwood.model.terms.base import Given

_POINTS_AT_ONCE = 16
# In log likelihood.
_PLAUSIBLE_DROP = 3.0
_GUARDED_SHARE = 0.01
_FEWEST_CLUSTERS, _MOST_CLUSTERS, _CLUSTERED_ROWS = 6, 32, 150_000
# Draws of the effects about their mean are mixed from this many, which leave their sd 2 to 4% off.
_FEWEST_NOISES, _MOST_NOISES, _NOISY_ROWS = 320, 1500, 10_000_000
# Of more draws than these allow, only every second, third or fourth is weighed and kept.
_WEIGHED_ENTRIES, _LONGEST_STRIDE = 10_000_000, 4


def _snapshots(
    surface: Surface,
    marginal: Marginal,
    peak: Peak,
    points: np.ndarray,
    n_typical: int,
    further: list[np.ndarray],
    rng: np.random.Generator,
) -> np.ndarray:
    """How the predictor differs from the peak's at each point, and then the `further` rows."""
    surface, state = surface.without(marginal.integrated), peak.state
    effects, levels = effects_in(surface.model, state.given.values), {}
    for term in surface.model.gaussians:
        if term.key not in marginal.integrated:
            weights = state.sites.weight * np.ravel(term.leverage(state.given)) ** 2
            precision = weights @ surface.bound.designs[term.key].matrix ** 2
            precision += term.scale(state.given.values) ** -2
            noise = rng.standard_normal((len(points), len(precision))) / np.sqrt(precision)
            noise[n_typical:] *= 3
            levels[term.key] = effects[term.key] + noise
    at_peak = surface.predictor(peak.free[None], effects)
    snapshots = np.vstack([np.broadcast_to(-at_peak, (len(points), at_peak.size)), *further])
    for first in range(0, len(points), _POINTS_AT_ONCE):
        some = slice(first, min(first + _POINTS_AT_ONCE, len(points)))
        snapshots[some] += surface.predictor(points[some], take(levels, some))
    # A kernel so narrow that no plant has a neighbor gives no number.
    snapshots[~np.isfinite(snapshots.sum(axis=1))] = 0
    return snapshots


@dataclass(frozen=True)
class Condensed:
    """`levels` are the effects of the terms that are sampled."""

    surface: Surface
    marginal: Marginal
    peak: Peak
    anchors: Anchors
    likelihood: Likelihood
    skew: Skew | None
    threads: int
    power: float = 1.0
    """Below 1, the sampler gets a wider likelihood, and reweighting takes that back."""
    weighs_exactly: bool = False
    """If so, draws are reweighted by the true likelihood, at a factorization each."""

    @classmethod
    def of(
        cls,
        surface: Surface,
        marginal: Marginal,
        peak: Peak,
        typical: np.ndarray,
        remote: np.ndarray,
        guards: np.ndarray,
        tolerance: float,
        rng: np.random.Generator,
        threads: int,
    ) -> Self:
        """Good at `typical` points, which are like posterior draws, and out to `remote` ones."""
        model, points = surface.model, np.vstack([typical, remote])
        given = surface.given(peak.free[None], effects_in(model, peak.state.given.values))
        state = marginal.settle(given, peak.state.better_sites)
        varied = {
            term: leverage_columns(surface, state, term, points, len(typical), 3 * tolerance)
            for term in model.gaussians
            if term.follows_kernel and term.key in marginal.integrated
        }
        peak = replace(peak, state=state)
        further = [*varied.values()]
        snapshots = _snapshots(
            surface, marginal, peak, np.vstack([points, guards]), len(typical), further, rng
        )
        # Warm-up leaps far. Held roughly there, the anchors make no false peak for it to land on.
        far = snapshots[len(points) : len(points) + len(guards)]
        lengths = np.sqrt(np.einsum("pr,pr,r->p", far, far, state.sites.weight))
        far *= np.minimum(tolerance / (_GUARDED_SHARE * lengths + 1e-300), 1)[:, None]
        anchors = Anchors.of(marginal, state, snapshots, len(typical), tolerance)
        del snapshots
        skew = None if model.family.is_gaussian else Skew.of(marginal, state, anchors, rng)
        sloped = [t for t in model.gaussians if t.is_slope and t.key in marginal.integrated]
        slopes = by_level(marginal, state, anchors, sloped[0], varied) if sloped else None
        likelihood = fit_likelihood(surface, marginal, peak, anchors, slopes, threads)
        if skew:
            moves = likelihood.expected(points, effects_in(model, state.given.values))
            far_rows = Skew.of_far_rows(marginal, state, anchors, moves)
            likelihood = replace(likelihood, far_rows=far_rows)
        return cls(surface, marginal, peak, anchors, likelihood, skew, threads)

    @cached_property
    def held(self) -> dict[str, np.ndarray]:
        """The effects at the peak."""
        return effects_in(self.surface.model, self.peak.state.given.values)

    def moves(self, free: np.ndarray, levels: Values) -> np.ndarray:
        """From the peak, along each of the anchors' directions."""
        return self.likelihood.expected(free, levels)

    def anchoring_error(self, free: np.ndarray, levels: Values) -> np.ndarray:
        """What the anchors miss of the predictor, at every row."""
        at = self.surface.without(self.marginal.integrated).predictor
        change = at(free, levels) - at(self.peak.free[None], self.held)
        return change - self.moves(free, levels) @ self.anchors.directions

    def steadied(self, free: np.ndarray) -> np.ndarray:
        """With the standard deviations that are only roughly found put at the peak."""
        model, free = self.surface.model, free.copy()
        rough = model.places([term.sd.name for term in model.gaussians if term.is_nuisance])
        free[:, rough] = self.peak.free[rough]
        return free

    def survive_steadying(self, free: np.ndarray, levels: Values) -> np.ndarray:
        """The draws that stay plausible. The others' intercept leans on a far larger habitat."""
        drop = self.likelihood.at(free, levels) - self.likelihood.at(self.steadied(free), levels)
        return np.flatnonzero(~(drop > max(_PLAUSIBLE_DROP, np.quantile(drop, 0.8))))

    @property
    def sampled(self) -> Likelihood:
        return self.likelihood.tempered(self.power)

    @property
    def is_reweighted(self) -> bool:
        return bool(self.skew) or self.weighs_exactly or self.power != 1

    def log_likelihood(self, free: np.ndarray, levels: Values) -> np.ndarray:
        """What the reweighted draws follow."""
        if not self.weighs_exactly:
            moves = self.moves(free, levels)
            skew = self.skew(self.likelihood.felt(free, moves)) if self.skew else 0
            return self.likelihood(free, moves) + skew

        def given(at: slice) -> Given:
            return self.surface.given(free[at], take(levels, at))

        return self.true_log_likelihood(given, range(len(free)), self.peak.state.doubt)

    def log_weights(self, free: np.ndarray, levels: Values) -> np.ndarray:
        """Not a number for the draws that are passed over."""
        logs, weighed = np.full(len(free), np.nan), slice(None)
        if self.weighs_exactly:
            entries = sum(one.level.size for one in self.surface.bound.designs.values())
            work = len(free) * (self.surface.bound.n_rows + entries)
            weighed = slice(None, None, min(1 + work // _WEIGHED_ENTRIES, _LONGEST_STRIDE))
            free, levels = self.steadied(free[weighed]), take(levels, weighed)
        logs[weighed] = self.log_likelihood(free, levels) - self.sampled.at(free, levels)
        return logs

    def true_log_likelihood(
        self, given: Callable[[slice], Given], points: Sequence[int], doubt: Doubt | None = None
    ) -> np.ndarray:
        """`given` makes one point at a time, since each is as large as the data."""

        def settled(marginal: Marginal, at: int) -> float:
            one = given(slice(at, at + 1))
            one = one._replace(values={**self.held, **one.values})
            state = marginal.settle(one, self.peak.state.better_sites, doubt)
            return state.log_likelihood + marginal.oversight(state)

        return np.array(Team(self.marginal, self.threads).map(settled, points))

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
        noises = np.clip(_NOISY_ROWS // system.n_rows, _FEWEST_NOISES, _MOST_NOISES)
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
            n_noises = int(noises * members.mean()) + 4
            parts = np.empty((leading + n_noises, system.n_levels), np.float32)
            for at, push in enumerate(pushes):
                parts[at] = -system.solve(push)[0]
            for noise in parts[leading:]:
                noise[:] = system.noise(rng) / np.sqrt(n_noises)
            amounts = np.zeros((len(free), len(parts)), np.float32)
            amounts[:, :leading] = moves - self.moves(center, means)[:, :leading]
            amounts[members, leading:] = rng.standard_normal((members.sum(), n_noises))
            for key, part in self.marginal.effects(given, parts).items():
                chosen = members[kept[key]]
                varied = amounts[kept[key][chosen]] @ part
                effects[key][chosen] = state.given.values[key] + varied
        return effects
