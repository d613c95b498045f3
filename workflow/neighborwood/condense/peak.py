"""The peak of the posterior with every Gaussian effect integrated out, and its width.

Steps alternate between the parameters of the predictor, by Gauss and Newton's method on the sites;
the standard deviations, by their average information; and the family's own parameters.
"""

from dataclasses import dataclass
from itertools import combinations

import numpy as np

from neighborwood.condense.marginal import Explained, Marginal, State
from neighborwood.condense.sites import Sites, log_average, quadrature
from neighborwood.condense.surface import Surface, effects_in
from neighborwood.model.names import Values
from neighborwood.model.terms.base import Given

_STEP = 1e-5
_LONGEST_STEP = 1.5
_NO_GAIN = 0.03
# No parameter on the sampler's scale is taken to be vaguer than this, as a precision.
_LEAST_PRECISION = 0.1


@dataclass(frozen=True)
class Peak:
    free: np.ndarray
    state: State
    precision: np.ndarray
    """With a block for each of the three kinds of parameters."""
    floors: np.ndarray
    """For each Gaussian term, the share of its levels' measured variance that is error."""

    @property
    def covariance(self) -> np.ndarray:
        return np.linalg.inv(self.precision)


def _nudged(free: np.ndarray, places: np.ndarray, step: float) -> np.ndarray:
    """The point itself, then the point with each of these places moved."""
    return np.vstack([free, free + step * np.eye(len(free))[places]])


def slopes_at(
    surface: Surface, free: np.ndarray, places: np.ndarray, effects: Values
) -> np.ndarray:
    """Of each row's predictor in each of these places."""
    nearby = surface.predictor(_nudged(free, places, _STEP), effects)
    return (nearby[1:] - nearby[0]) / _STEP


def _prior_shape(
    surface: Surface, free: np.ndarray, places: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """The slope of the log prior, and minus its second derivatives."""
    above, below = (surface.log_prior(_nudged(free, places, step)) for step in (1e-3, -1e-3))
    bend = (2 * above[0] - above[1:] - below[1:]) / 1e-6
    scalars, tied = surface.model.scalars, np.zeros((len(places), len(places)))
    names = [list(scalars)[place] for place in places]
    for name in names:
        if (about := scalars[name].about) in names:
            ratio = np.equal(names, name) * 1.0 - np.equal(names, about)
            tied += np.outer(ratio, ratio) / scalars[name].prior.arguments[1] ** 2
    precision = tied + np.diag(np.maximum(bend - tied.diagonal(), _LEAST_PRECISION))
    return (above - below)[1:] / 2e-3, precision


def _limited(step: np.ndarray) -> np.ndarray:
    return step / max(np.abs(step).max(initial=0) / _LONGEST_STEP, 1)


def _determinant_slopes(
    surface: Surface, marginal: Marginal, state: State, free: np.ndarray, places: np.ndarray
) -> np.ndarray:
    """Where effects vary by level, the kernel also changes how well the data measure them."""
    model, slopes = surface.model, np.zeros(len(free))
    terms = enumerate(model.gaussians)
    varied = [at for at, term in terms if term.follows_kernel and term.key in marginal.integrated]
    kernel = np.intersect1d(places, model.places(model.shaping_names))
    if varied and len(kernel):
        by_row = np.concatenate([marginal.system.determinant_slope(at) for at in varied])
        effects, logs = effects_in(model, state.given.values), []
        for point in _nudged(free, kernel, 1e-4):
            multipliers = marginal.multipliers(surface.given(point[None], effects), state.sites)
            logs.append(by_row @ np.concatenate([multipliers[at] for at in varied]))
        slopes[kernel] = (np.array(logs[1:]) - logs[0]) / 1e-4
    return slopes[places]


def climb(
    surface: Surface,
    marginal: Marginal,
    state: State,
    free: np.ndarray,
    places: np.ndarray,
    steps: int,
) -> tuple[np.ndarray, float, np.ndarray]:
    """Uphill in these places with the sites held: the point, its height, and the precision."""

    def height_at(point: np.ndarray, near: Given) -> tuple[float, Explained]:
        given = surface.given(point[None], effects_in(surface.model, near.values))
        found = marginal.explain(given, state.sites)
        return surface.log_prior(point[None])[0] - found.left @ found.left / 2 - found.cost, found

    height, here = height_at(free, state.given)
    for _ in range(steps):
        effects = effects_in(surface.model, here.given.values)
        slopes = slopes_at(surface, free, places, effects)
        gradient, precision = _prior_shape(surface, free, places)
        precision += slopes @ marginal.pulled(state, slopes).T
        gradient += slopes @ (here.left * np.sqrt(state.sites.weight))
        gradient -= _determinant_slopes(surface, marginal, state, free, places) / 2
        step, before = np.zeros(len(free)), height
        step[places] = _limited(np.linalg.solve(precision, gradient))
        promised = gradient @ step[places]
        for share in 0.4 ** np.arange(8 if promised > _NO_GAIN else 0):
            higher, there = height_at(free + share * step, here.given)
            if higher > height + 0.2 * share * promised:
                free, height, here = free + share * step, higher, there
                break
        if height - before < _NO_GAIN:
            break
    return free, height, precision


def _sd_step(
    surface: Surface, marginal: Marginal, state: State, free: np.ndarray, spent: np.ndarray
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The step in their logarithms, the precision, and the floors."""
    terms, given = surface.model.gaussians, state.given
    if not terms:
        return np.zeros(0), np.zeros((0, 0)), np.zeros(0)
    slope, bend = _prior_shape(surface, free, surface.model.places([t.sd.name for t in terms]))
    sizes = [np.sum((given.values[t.key] / t.scale(given.values)) ** 2) for t in terms]
    parts = np.array([np.ravel(term.at_rows(given) * term.leverage(given)) for term in terms])
    information = 2 * parts @ marginal.pulled(state, parts).T
    # The step is taken in the variance, in which the Jacobian of its logarithm bends as well.
    precision = information + bend + 2 * np.eye(len(terms))
    ratio = 1 + 2 * np.linalg.solve(precision, sizes - spent + slope)
    floors = 1 - np.clip(information.diagonal() / (2 * np.array(sizes) + 1e-12), 0.003, 0.99)
    return np.log(np.clip(ratio, 0.15, 6)) / 2, precision, floors


def _family_step(
    surface: Surface, state: State, free: np.ndarray, leverage: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """By Newton's method, on how well the other rows predict each row."""
    model = surface.model
    places = model.places([scalar.name for scalar in model.family.scalars])
    nodes, weights = quadrature(1 if not leverage.any() else 3 if model.family.is_gaussian else 7)
    shifts, steps = nodes * np.sqrt(leverage / state.sites.weight), np.eye(len(free))[places] / 100

    def fit(point: np.ndarray) -> float:
        misfit = state.sites.misfit(
            surface.bound, model.standardized(point[None]), state.mean, shifts
        )
        return log_average(misfit, weights).sum()

    gradient, precision = _prior_shape(surface, free, places)
    if not len(places):
        return gradient, precision
    at, (above, below) = fit(free), np.array([[fit(free + s), fit(free - s)] for s in steps]).T
    gradient += 50 * (above - below)
    bend = np.diag(2 * at - above - below)
    for a, b in combinations(range(len(places)), 2):
        bend[a, b] = bend[b, a] = above[a] + above[b] - at - fit(free + steps[a] + steps[b])
    sizes, directions = np.linalg.eigh(1e4 * bend)
    precision += directions * np.abs(sizes) @ directions.T
    return _limited(np.linalg.solve(precision, gradient)), precision


def find_peak(
    surface: Surface,
    marginal: Marginal,
    free: np.ndarray,
    near: State | None,
    held: list[str],
    tolerance: float,
) -> Peak:
    """From `free`, until a step is shorter than `tolerance` standard deviations."""
    model, precision = surface.model, np.eye(len(free))
    moving = model.places([name for name in model.scalars if name not in (*model.spreads, *held)])
    sds, own = np.split(model.places(model.spreads), [len(model.gaussians)])
    effects = effects_in(model, near.given.values) if near else {}
    sites = near.better_sites if near else None
    share, last = np.ones(len(free)), np.zeros(len(free))
    for _ in range(40):
        given = surface.given(free[None], effects)
        state = marginal.settle(given, sites or Sites.first(surface.bound, given.values), passes=2)
        sites, effects = state.better_sites, effects_in(model, state.given.values)
        doubt = state.doubt or marginal.system.doubt()
        step = np.zeros(len(free))
        step[sds], precision[np.ix_(sds, sds)], floors = _sd_step(
            surface, marginal, state, free, doubt.degrees_of_freedom
        )
        step[own], precision[np.ix_(own, own)] = _family_step(
            surface, state, free, marginal.leverage(doubt)
        )
        top, _, precision[np.ix_(moving, moving)] = climb(surface, marginal, state, free, moving, 3)
        step += top - free
        if step @ precision @ step < tolerance**2:
            break
        # A spread that swings back and forth takes shorter steps.
        swings = step * last < -0.5 * last**2
        share, last = np.where(swings, share / 2, np.minimum(1.3 * share, 1)), step
        share[moving] = 1
        free = free + share * step
    return Peak(free, state, precision, floors)
