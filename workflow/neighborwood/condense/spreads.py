"""How the likelihood depends on the spreads, from its true value at a few points on each axis.

Where effects vary by level, the kernel's parameters count as spreads too, which mends what
slopes.py leaves out.
"""

from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import partial
from itertools import combinations
from typing import NamedTuple

import numpy as np
from scipy.optimize import lsq_linear

from neighborwood.condense.anchors import Anchors
from neighborwood.condense.likelihood import Likelihood, unwarp, warp
from neighborwood.condense.marginal import Marginal, State
from neighborwood.condense.peak import Peak
from neighborwood.condense.slopes import Slopes
from neighborwood.condense.surface import Surface, effects_in
from neighborwood.condense.team import Team
from neighborwood.model.families import VARIANCE_POWERS

# In standard deviations, and the least that each may leave of a variance.
_STEPS, _LEAST_LEFT = np.array([1.4, -1.4, 2.8, -2.8]), np.array([1, 0.3, 1, 0.03])
# Heights below this are too slight to tell a floor.
_SLIGHT = 0.3
_FLOORS = 1 - np.geomspace(0.002, 0.99, 60)
# For what is no variance. With these the warp is straight for three sd, and then levels off.
_STRAIGHT_POWER, _STRAIGHT_FLOOR = 0.4, 0.25


class _Axis(NamedTuple):
    place: int
    power: float
    floor: float
    is_variance: bool
    is_rough: bool
    varies_effect: bool
    is_exact: bool = False
    """Whether slopes.py gives nearly all of its likelihood."""


class _Probe(NamedTuple):
    free: np.ndarray
    expected: np.ndarray
    log_likelihood: float
    score: np.ndarray
    covariance: np.ndarray | None


def _axes(marginal: Marginal, peak: Peak) -> list[_Axis]:
    model, found = marginal.bound.model, {}
    straight = (_STRAIGHT_POWER, _STRAIGHT_FLOOR, False, False, False)
    for term, floor in zip(model.gaussians, peak.floors, strict=True):
        if term.key in marginal.integrated:
            found[term.sd.name] = (2.0, floor, True, term.is_nuisance, term.varies_effect)
            found |= dict.fromkeys(model.shaping_names if term.follows_kernel else [], straight)
    for name in (scalar.name for scalar in model.family.scalars):
        is_variance = name in VARIANCE_POWERS
        found[name] = (VARIANCE_POWERS[name], 0.01, True, False, False) if is_variance else straight
    places = model.places(list(found))
    return [_Axis(place, *rest) for place, rest in zip(places, found.values(), strict=True)]


def _departures(axis: _Axis, width: float) -> np.ndarray:
    warped = np.minimum(_STEPS * width * abs(axis.power) * (1 - axis.floor), np.abs(_STEPS) / 2)
    departures = np.log(np.maximum(1 + unwarp(warped, axis.floor), _LEAST_LEFT)) / axis.power
    if axis.varies_effect:
        # Where effects hardly vary, the likelihood falls only far above the peak.
        departures[2] = max(departures[2], _STEPS[2] * width)
    return departures[: 2 if axis.is_rough else None]


def _shares(probes: list[list[_Probe]], base: Likelihood) -> np.ndarray:
    """Each variance's part in that of the leading summaries. Together they are at most 1."""
    shares = np.zeros_like(base.shares)
    for at, (above, below, *_) in enumerate(probes):
        if above.covariance is not None and below.covariance is not None:
            growth = base.growth(np.array([above.free, below.free]))[:, at]
            share = (above.covariance - below.covariance) / (growth[0] - growth[1])
            sizes, directions = np.linalg.eigh(share)
            # Above zero, so that no growth, however huge, can round a variance below it.
            shares[..., at] = directions * np.clip(sizes, 1e-8, 1) @ directions.T
    sizes, directions = np.linalg.eigh(shares.sum(axis=-1))
    shrink = directions * np.maximum(sizes / 0.999, 1) ** -0.5 @ directions.T
    shares = np.einsum("ab,bck,cd->adk", shrink, shares, shrink, optimize=True)
    return (shares + shares.swapaxes(0, 1)) / 2


def _slope_shares(
    marginal: Marginal, state: State, leading: np.ndarray, axes: list[_Axis]
) -> np.ndarray:
    """Like `_shares`, for the variances that slopes.py integrates."""
    model, system = marginal.bound.model, marginal.system
    shares = np.zeros((len(leading), len(leading), len(axes)))
    if exact := {axis.place: at for at, axis in enumerate(axes) if axis.is_exact}:
        root, places = np.sqrt(state.sites.weight), model.places(model.spreads)
        followed = system.by_term(np.array([system.solve(root * one)[0] for one in leading]))
        for place, effects in zip(places, followed, strict=False):
            if place in exact:
                shares[..., exact[place]] = effects @ effects.T + 1e-8 * np.eye(len(leading))
    return shares


def _parabola(
    growth: np.ndarray, heights: np.ndarray, floor: float, least_curvature: float
) -> tuple[float, float, float]:
    """Through the origin: how badly it fits, its slope and its curvature."""
    warped, trust = warp(growth, floor), np.exp(np.minimum(heights, 0) / 4)
    design = np.column_stack([warped, -(warped**2) / 2]) * trust[:, None]
    bounds = ([-np.inf, least_curvature], np.inf)
    slope, curvature = fitted = lsq_linear(design, heights * trust, bounds, method="bvls").x
    return float(np.sum((design @ fitted - heights * trust) ** 2)), slope, curvature


def _score(likelihood: Likelihood, probe: _Probe) -> np.ndarray:
    """It is quadratic in the expected summaries, so that these differences are exact."""
    steps = np.eye(len(probe.expected))
    free = np.tile(probe.free, (len(steps), 1))
    return (likelihood(free, probe.expected + steps) - likelihood(free, probe.expected - steps)) / 2


@dataclass(frozen=True)
class _Fitter:
    probe: Callable[[list[tuple[np.ndarray, bool]]], list[_Probe]]
    center: _Probe
    axes: list[_Axis]

    def remainder(self, likelihood: Likelihood, probes: list[_Probe]) -> np.ndarray:
        """What `likelihood` misses at the probes, relative to the center."""
        free, expected, true = map(
            np.array, zip(*(p[:3] for p in [self.center, *probes]), strict=True)
        )
        missed = true - likelihood(free, expected)
        return missed[1:] - missed[0]

    def with_drift(self, likelihood: Likelihood, probes: list[list[_Probe]]) -> Likelihood:
        drift, leading = np.zeros_like(likelihood.drift), len(likelihood.shares)
        for at, along in enumerate(probes):
            free = np.array([probe.free for probe in along[:2]])
            moved = np.array([probe.score - _score(likelihood, probe) for probe in along[:2]])
            moved[:, :leading] = (likelihood.covariance(free) @ moved[:, :leading, None])[..., 0]
            warped = warp(likelihood.growth(free), likelihood.floor)[:, at]
            drift[:, at] = (moved[0] - moved[1]) / (warped[0] - warped[1])
        return replace(likelihood, drift=drift)

    def with_parabolas(
        self, likelihood: Likelihood, probes: list[list[_Probe]], fits_floors: bool
    ) -> Likelihood:
        fitted = []
        for at, (axis, along) in enumerate(zip(self.axes, probes, strict=True)):
            growth = likelihood.growth(np.array([probe.free for probe in along]))[:, at]
            heights, floors = self.remainder(likelihood, along), [likelihood.floor[at]]
            # What is left of an exact one is slight, and a low floor would blow it up near zero.
            has_floor = axis.is_variance and not axis.is_exact
            if fits_floors and has_floor and np.abs(heights).max() > _SLIGHT:
                floors += list(_FLOORS[floors[0] > _FLOORS] if axis.is_rough else _FLOORS)
            # A curve that bent upward would make a false peak at a huge variance.
            least = 0 if has_floor else -np.inf
            fits = [(*_parabola(growth, heights, floor, least), floor) for floor in floors]
            fitted.append(min(fits, key=lambda fit: round(fit[0], 6)))
        _, slope, curvature, floor = np.reshape(fitted, (-1, 4)).T
        return replace(likelihood, slope=slope, curvature=np.diag(curvature), floor=floor)

    def crossing(self, likelihood: Likelihood, pair: list[list[_Probe]], at: list[int]) -> float:
        """The curvature between two axes, from a step up one and down the other, and back."""
        first, second = pair
        both = [first[a].free + second[1 - a].free - self.center.free for a in range(2)]
        products = warp(likelihood.growth(np.array(both)), likelihood.floor)[:, at].prod(axis=1)
        missed = self.remainder(likelihood, self.probe([(free, False) for free in both]))
        # What each parabola misses on its own axis is no part of it.
        alone = self.remainder(likelihood, [*first[:2], *second[:2]])
        return (alone.sum() - missed.sum()) / products.sum()


def fit_likelihood(
    surface: Surface,
    marginal: Marginal,
    peak: Peak,
    anchors: Anchors,
    slopes: Slopes | None,
    threads: int,
) -> Likelihood:
    """`peak.state` has to be that of this marginal."""
    marginal.factor(peak.state.given, peak.state.sites)
    effects = effects_in(surface.model, peak.state.given.values)
    anchored = surface.without(marginal.integrated).select(anchors.rows)
    leading = anchors.directions[: anchors.n_leading]
    at_peak = anchors.to_directions @ anchored.predictor(peak.free[None], effects)[0]
    exact = surface.model.places([term.sd.name for term in slopes.terms] if slopes else [])

    def read(
        marginal: Marginal, free: np.ndarray, state: State, measures_covariance: bool
    ) -> _Probe:
        covariance = None
        if measures_covariance:
            pulled = marginal.pulled(state, leading)
            covariance = np.linalg.inv(marginal.curvature(state, leading, pulled))
        expected = anchors.to_directions @ anchored.predictor(free[None], effects)[0] - at_peak
        score = anchors.directions @ state.score
        return _Probe(
            free, expected, state.log_likelihood + marginal.oversight(state), score, covariance
        )

    def probe(marginal: Marginal, wanted: tuple[np.ndarray, bool]) -> _Probe:
        free, measures_covariance = wanted
        state = marginal.settle(surface.given(free[None], effects), peak.state.better_sites)
        return read(marginal, free, state, measures_covariance)

    axes = [
        axis._replace(is_exact=True, floor=max(axis.floor, _STRAIGHT_FLOOR))
        if axis.place in exact
        else axis
        for axis in _axes(marginal, peak)
    ]
    by_slopes = _slope_shares(marginal, peak.state, leading, axes)
    fitter = _Fitter(
        partial(Team(marginal, threads).map, probe),
        read(marginal, peak.free, peak.state, False),
        axes,
    )
    places, count = np.array([axis.place for axis in axes], dtype=int), len(axes)
    precision = np.linalg.inv(peak.covariance[np.ix_(places, places)])
    widths = precision.diagonal() ** -0.5
    axes = [
        axis if axis.is_variance else axis._replace(power=axis.power / width)
        for axis, width in zip(axes, widths, strict=True)
    ]
    power, floor = np.reshape([(axis.power, axis.floor) for axis in axes], (-1, 2)).T
    # Effects follow the kernel as in the posterior, or a probe would measure the family's skew.
    directions = precision @ peak.covariance[places]
    probes = [
        fitter.probe(
            [
                (
                    peak.free + departure * direction,
                    axis.is_variance and not axis.is_exact and at < 2,
                )
                for at, departure in enumerate(_departures(axis, width))
            ]
        )
        for axis, width, direction in zip(axes, widths, directions, strict=True)
    ]
    base = Likelihood(
        *(anchored, slopes, fitter.center.score, anchors.to_directions, at_peak),
        *(places, peak.free[places], power, floor, np.zeros(count), np.zeros((count, count))),
        np.zeros((len(anchors.rows), count)),
        *np.zeros((2, len(leading), len(leading), count)),
    )
    shares = _shares(probes, base)
    base = replace(base, shares=shares, absorbed=shares + by_slopes)
    # The drift is per unit of the warp, and the warp's floor is fitted to what the drift leaves.
    floor = fitter.with_parabolas(fitter.with_drift(base, probes), probes, True).floor
    likelihood = fitter.with_drift(replace(base, floor=floor), probes)
    likelihood = fitter.with_parabolas(likelihood, probes, False)
    curvature = likelihood.curvature.copy()
    scale = np.sqrt(np.abs(curvature.diagonal()) / precision.diagonal())
    # So little is left on the kernel's axes that none is looked for between them.
    kernel = set(surface.model.places(surface.model.kernel_names))
    for a, b in combinations(range(count), 2):
        if axes[a].is_rough or axes[b].is_rough:
            curvature[a, b] = precision[a, b] * scale[a] * scale[b]
        elif not kernel & {axes[a].place, axes[b].place}:
            curvature[a, b] = fitter.crossing(likelihood, [probes[a], probes[b]], [a, b])
        curvature[b, a] = curvature[a, b]
    bounded = np.ix_(*[[axis.is_variance and not axis.is_exact for axis in axes]] * 2)
    sizes, turn = np.linalg.eigh(curvature[bounded])
    curvature[bounded] = turn * np.maximum(sizes, 0) @ turn.T
    return replace(likelihood, curvature=curvature)
