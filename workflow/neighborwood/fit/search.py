"""Finding the posterior: its peaks, and a projection of crowding that is accurate there."""

from dataclasses import dataclass, replace

import numpy as np

from neighborwood.base.clock import Clock
from neighborwood.base.study import has_several_species
from neighborwood.condense.marginal import Marginal
from neighborwood.condense.nodes import Basis
from neighborwood.condense.peak import Peak, climb, find_peak
from neighborwood.condense.projection import Projection
from neighborwood.condense.scatter import with_scatter
from neighborwood.condense.surface import Surface, kernels_at
from neighborwood.condense.system import System
from neighborwood.fit import ranges
from neighborwood.model.bound import Bound
from neighborwood.model.model import Model

# Below this many standard errors, no effect with any kernel holds mass, however narrow the mode.
_STRONG = 6.0
# A peak this far below the highest, in log density, is taken to hold no mass.
_NEGLIGIBLE = 8.0
_SCATTER_STEPS = 2
# Of crowding, in its standard deviations.
_SEARCH_TOLERANCE, _LOOSEST, _LOOSEST_BENT = 1e-2, 2e-3, 1e-4


@dataclass(frozen=True)
class Found:
    surface: Surface
    peak: Peak
    rivals: np.ndarray
    """Other peaks that hold mass."""
    typical: np.ndarray
    """Points like draws from the posterior."""
    remote: np.ndarray
    """Points as far as it may reach."""
    tolerance: float = 0.0
    """Of the projection."""


def _strength(model: Model, peak: Peak) -> float:
    """The strongest crowding effect, in standard errors."""
    places = model.places(model.effects)
    sizes = np.where([model.scalars[name].positive for name in model.effects], 1, peak.free[places])
    return float(np.max(np.abs(sizes) / np.sqrt(peak.covariance.diagonal()[places]), initial=0))


def _amplitude(found: Found) -> float:
    """What an error in crowding of one standard deviation would do to the log likelihood."""
    surface, state = found.surface, found.peak.state
    model, crowding = surface.model, state.given.crowding
    spread = (crowding != 0) * crowding.std(axis=1, keepdims=True)
    values = dict(state.given.values)
    for name, place in zip(model.effects, model.places(model.effects), strict=True):
        scalar, free = model.scalars[name], found.typical[:, place]
        values[name] = values[name] * np.abs(scalar.from_free(free)).max()
        values[name] /= abs(scalar.from_free(found.peak.free[place])) + 1e-300
    at = surface.bound.predictor(values, crowding)
    moved = [
        surface.bound.predictor(values, crowding + 1e-3 * spread * is_class) - at
        for is_class in np.eye(len(model.effects))
    ]
    return 1e3 * float(np.sqrt(np.sum(np.square(moved) * state.sites.weight)))


def _agree(model: Model, before: Peak, after: Peak) -> bool:
    """Whether a projection made for one approximation of the posterior will do for the next."""
    places = model.places([*model.kernel_names, *model.effects])
    spread, later = (np.sqrt(one.covariance.diagonal()[places]) for one in (before, after))
    moved = np.abs(after.free - before.free)[places]
    return bool(((moved < spread) & (spread / 3 < later) & (later < 1.3 * spread)).all())


class Search:
    def __init__(self, bound: Bound, rng: np.random.Generator, clock: Clock) -> None:
        self.bound, self.model, self.rng, self.clock = bound, bound.model, rng, clock
        self.system = System(list(bound.designs.values()), bound.n_rows, rng)
        self.marginal = Marginal(bound, self.system, bound.designs)

    def _surface(self, basis: Basis | None, points: np.ndarray, tolerance: float) -> Surface:
        if basis is None:
            return Surface(self.bound, None)
        with self.clock.stage("compression"):
            return Surface(
                self.bound, Projection.of(basis, kernels_at(self.model, points), tolerance)
            )

    def _variation(self, peak: Peak) -> float:
        """How strongly the effects vary by level, as so many standard errors."""
        steady = [term.key for term in self.model.gaussians if not term.follows_kernel]
        values = {k: v for k, v in peak.state.given.values.items() if k not in self.bound.designs}
        given, costs = peak.state.given._replace(values=values), []
        for marginal in (self.marginal.only(steady), self.marginal):
            _, left, cost = marginal.explain(given, peak.state.sites)
            costs.append(left @ left + 2 * cost)
        return float(np.sqrt(max(costs[0] - costs[1], 0)))

    def _about(self, surface: Surface, peak: Peak, rivals: np.ndarray) -> Found:
        model, centers = self.model, np.vstack([peak.free, rivals])
        typical = ranges.around(model, centers, peak.covariance, self.rng)
        remote = ranges.outskirts(model, centers, peak.covariance, self.rng)
        if model.kernel_names and max(_strength(model, peak), self._variation(peak)) < _STRONG:
            remote = np.vstack([remote, ranges.vague(model, typical, self.rng)])
        return Found(surface, peak, rivals, typical, remote)

    def _other_kernels(self, surface: Surface, peak: Peak, guesses: np.ndarray) -> np.ndarray:
        """The distinct peaks that a climb from each kernel reaches, the highest first."""
        model, tops = self.model, []
        moving = [name for name in model.scalars if name not in model.spreads]
        linear = [name for name in moving if name not in model.kernel_names]
        for free in ranges.with_kernels(model, peak.free[None], guesses):
            for names in (linear, moving):
                top = climb(surface, self.marginal, peak.state, free, model.places(names), 10)
                free = top[0]
            tops.append(top)
        tops.sort(key=lambda top: -np.nan_to_num(top[1], nan=-np.inf))
        (best, highest, precision), places = tops[0], model.places(moving)
        distinct = [best]
        for free, height, _ in tops[1:]:
            apart = (np.array(distinct) - free)[:, places]
            if height > highest - _NEGLIGIBLE and ((apart @ precision) * apart).sum(1).min() > 4:
                distinct.append(free)
        return np.array(distinct)

    def roughly(self, basis: Basis | None) -> Found:
        """With a projection over the default priors."""
        model, guesses = self.model, ranges.guesses(self.model, self.rng)
        wide = np.vstack([ranges.prior_range(model, True, self.rng), guesses])
        surface, tops = self._surface(basis, wide, _SEARCH_TOLERANCE), guesses
        state = None
        if model.kernel_names:
            peak = find_peak(surface, self.marginal, guesses[0], None, model.kernel_names, 3)
            tops, state = self._other_kernels(surface, peak, guesses), peak.state
        study, free = self.bound.study, tops[0]
        for _ in range(
            _SCATTER_STEPS * (study.sigma_varies_by_species and has_several_species(study))
        ):
            peak = find_peak(surface, self.marginal, free, state, [], 3)
            self.marginal.factor(peak.state.given, peak.state.sites)
            self.bound, free, state = with_scatter(self.marginal, peak.state), peak.free, peak.state
            self.model, surface = self.bound.model, replace(surface, bound=self.bound)
            self.marginal = Marginal(self.bound, self.system, self.bound.designs)
        peak = find_peak(surface, self.marginal, free, state, [], 0.5)
        return self._about(surface, peak, tops[1:])

    def finely(self, basis: Basis | None, found: Found, error: float) -> Found:
        """With a projection that moves the log likelihood by about `error` at most."""
        for _ in range(3 if basis else 0):
            tolerance = min(error / _amplitude(found), max(error / 5, _LOOSEST))
            tolerance = min(tolerance, _LOOSEST_BENT) if self.model.neighbors.is_bent else tolerance
            surface = self._surface(basis, np.vstack([found.typical, found.remote]), tolerance)
            peak = find_peak(surface, self.marginal, found.peak.free, found.peak.state, [], 0.5)
            if _agree(self.model, found.peak, peak):
                return replace(found, surface=surface, peak=peak, tolerance=tolerance)
            found = self._about(surface, peak, found.rivals)
        return found

    def revisited(
        self, basis: Basis | None, found: Found, draws: np.ndarray, remote: np.ndarray, care: float
    ) -> Found:
        """About the draws of a fit that failed its check, with a finer projection."""
        remote, tolerance = np.vstack([found.remote, remote]), (found.tolerance or _LOOSEST) / care
        typical = draws[self.rng.choice(len(draws), len(found.typical))]
        remote = np.vstack([remote, draws.mean(axis=0) + 2 * (typical - draws.mean(axis=0))])
        surface = self._surface(basis, np.vstack([typical, remote]), tolerance)
        peak = find_peak(surface, self.marginal, found.peak.free, found.peak.state, [], 0.5)
        return Found(surface, peak, found.rivals, typical, remote, tolerance)
