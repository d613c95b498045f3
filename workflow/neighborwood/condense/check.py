"""The check of a fit against the likelihood of all rows, with crowding summed over every pair."""

from dataclasses import dataclass

import numpy as np

from neighborwood.condense.condensed import Condensed
from neighborwood.condense.surface import Surface, kernels_at
from neighborwood.model.names import Values, spaced, take
from neighborwood.model.terms.base import Given
from neighborwood.neighbors.segments import Segments

# The sd of the likelihood's relative error bounds the error of any posterior mean, in its sds.
MAX_GAP, MAX_CONDENSED_GAP = 0.02, 0.25
_DRAWS = 20
# The extreme draws stand for this share of the posterior.
_TAILS = 0.02
# Probes lie this many times as far from the center as the extreme draws.
_BEYOND = (1.4, 2.0)


@dataclass(frozen=True)
class Exactness:
    gap: float
    """The standard deviation over the draws of the true likelihood relative to the sampled one."""
    shuts_out_mass: bool
    """Whether, beyond the draws, the true posterior is high where the sampled one is low."""
    passed: bool
    blames_compression: bool
    """Whether a finer projection and more anchors could help."""
    basis_error: float
    """Of crowding at the nodes, in standard deviations of crowding. Known only after a failure."""
    points: np.ndarray


def _points(surface: Surface, free: np.ndarray) -> tuple[np.ndarray, np.ndarray, int]:
    """Typical draws, the extremes, then probes beyond the kernel's: whence, where, and how many."""
    model = surface.model
    kernel = model.places(model.shaping_names)
    places = [*kernel, *model.places(model.effects)]
    extremes = np.column_stack([free[:, places].argmin(0), free[:, places].argmax(0)]).ravel()
    sources = np.tile(extremes[: 2 * len(kernel)], len(_BEYOND))
    chosen = np.concatenate([spaced(len(free), _DRAWS), extremes, sources])
    points, first = free[chosen], len(chosen) - len(sources)
    center = np.median(free[:, kernel], axis=0)
    stretch = np.repeat(_BEYOND, 2 * len(kernel))[:, None]
    # The probes of a power move it alone, and so need no new sum over the pairs.
    is_power = np.char.startswith(np.array(model.shaping_names, str), "crowding_power")
    is_moved = np.tile(np.repeat(np.equal.outer(is_power, is_power), 2, axis=0), (len(_BEYOND), 1))
    stretched = center + stretch * (points[first:, kernel] - center)
    points[first:, kernel] = np.where(is_moved, stretched, points[first:, kernel])
    return chosen, points, first


def _scatter(errors: np.ndarray) -> float:
    """Over the posterior, from typical draws and then the extremes."""
    tails = errors[_DRAWS:] - errors[:_DRAWS].mean()
    variance = errors[:_DRAWS].var(ddof=1) + _TAILS * tails @ tails / max(len(tails), 1)
    return float(np.nan_to_num(np.sqrt(variance), nan=np.inf))


def check_exactness(
    surface: Surface,
    segments: Segments | None,
    condensed: Condensed | None,
    free: np.ndarray,
    levels: Values,
) -> Exactness:
    """`free` and `levels` are the draws. Without `condensed`, they were sampled on all rows."""
    bound, model = surface.bound, surface.model
    if condensed:
        kept = condensed.survive_steadying(free, levels)
        free, levels = free[kept], take(levels, kept)
    chosen, points, n_draws = _points(surface, free)
    levels = take(levels, chosen)
    points = condensed.steadied(points) if condensed else points
    standardized = model.standardized(points)
    crowding = bound.exact_crowding(segments, standardized)
    # A draw is judged as it is reported. A probe keeps its effect per sd, as the sampler would.
    moments = bound.moments(crowding)
    for name, reported in surface.moments(points[:n_draws]).items():
        moments[name][:n_draws] = reported
    values = model.in_units(standardized | moments) | levels
    true, missed = np.full((2, len(points)), np.nan)
    usable = np.flatnonzero(np.isfinite(sum(map(values.__getitem__, model.scalars)))).tolist()

    def given_at(one: slice) -> Given:
        return bound.given(take(values, one), crowding[one])

    if condensed:
        true[usable] = condensed.true_log_likelihood(given_at, usable)
    for at in usable:
        one = slice(at, at + 1)
        given = given_at(one)
        held = condensed.held if condensed else {}
        linked = bound.predictor({**held, **given.values}, given.crowding)
        compressed = surface.predictor(points[one], held | take(levels, one))
        if condensed:
            errors = linked - compressed + condensed.anchoring_error(points[one], take(levels, one))
            state = condensed.peak.state
            missed[at] = (errors * (state.score - state.sites.weight * errors / 2)).sum()
        else:
            true[at], sampled = bound.log_likelihood(
                given.values, np.vstack([linked, compressed])
            ).sum(axis=1)
            missed[at] = true[at] - sampled
    gaps = true - condensed.log_likelihood(points, levels) if condensed else missed.copy()
    gaps -= np.logaddexp.reduce(gaps[:_DRAWS]) - np.log(_DRAWS)
    gap = _scatter(np.expm1(gaps[:n_draws]))
    limit = MAX_CONDENSED_GAP if condensed and not model.is_plain else MAX_GAP
    density = true + model.log_prior(points, moments)
    origins = np.tile(density[_DRAWS : _DRAWS + 2 * len(model.shaping_names)], len(_BEYOND))
    # Where the sampled likelihood is not even a number, the sampler could not go.
    is_low = ~(gaps[n_draws:] <= 0.5 + 5 * limit)
    shuts_out = bool((is_low & (density[n_draws:] > origins - 2)).any())
    passed, basis_error = gap <= limit and not shuts_out, 0.0
    is_minor = not shuts_out and _scatter(missed[:n_draws]) < _scatter(gaps[:n_draws]) / 3
    is_coarse = not condensed or not (is_minor or missed[:n_draws].std() < limit / 4)
    if surface.projection and is_coarse and not passed:
        errors = surface.projection.basis.crowding(kernels_at(model, points)) - crowding
        relative = np.sqrt((errors**2).mean(axis=1)) / crowding.std(axis=1)
        basis_error = float(np.nan_to_num(relative[: None if shuts_out else n_draws]).max())
    return Exactness(gap, shuts_out, passed, is_coarse, basis_error, points)
