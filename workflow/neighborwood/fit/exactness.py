"""The check of a compressed fit against the exact likelihood."""

from dataclasses import dataclass

import numpy as np

from neighborwood.fit import ranges
from neighborwood.fit.layouts import Layout
from neighborwood.fit.problem import Problem
from neighborwood.model import names
from neighborwood.model.crowding import KernelParameters, exact_crowding
from neighborwood.model.families import log_likelihood
from neighborwood.model.predictor import predictor
from neighborwood.model.prior_draws import log_prior
from neighborwood.sampling.engine import Draws

MAX_GAP = 0.05
_DRAWS = 30
# Probes lie this many times as far from the center as the extreme draws.
_BEYOND = (1.4, 2.0)


@dataclass(frozen=True)
class Exactness:
    gap: float
    """How much exact minus compressed log likelihood varies over the draws."""
    shuts_out_mass: bool
    """Whether, beyond the draws, the exact posterior is high where the compressed one is low."""
    basis_suffices: bool
    """Whether the nodes are fine enough, so that any fault is the projection's."""
    points: KernelParameters

    @property
    def passed(self) -> bool:
        return self.gap <= MAX_GAP and not self.shuts_out_mass


def _chosen_draws(problem: Problem, free: np.ndarray) -> tuple[np.ndarray, int]:
    """The extremes of each kernel parameter, and how many they are; then other draws."""
    places = [problem.place(name) for name in [*ranges.kernel_names(problem), *problem.effects]]
    extremes = np.column_stack([free[:, places].argmin(0), free[:, places].argmax(0)]).ravel()
    others = np.linspace(0, len(free) - 1, max(_DRAWS - len(extremes), 10)).astype(int)
    return np.concatenate([extremes, others]), 2 * len(ranges.kernel_names(problem))


def _kernel_log_prior(problem: Problem, points: KernelParameters) -> np.ndarray:
    """On the sampler's scale."""
    total = np.zeros(len(points.decay))
    for name in ranges.kernel_names(problem):
        scalar, value = problem.estimated[name], getattr(points, name)
        assert scalar.prior
        total += log_prior(scalar.prior, value) + (np.log(value) if scalar.positive else 0)
    return total


def check_exactness(problem: Problem, layout: Layout, draws: Draws) -> Exactness:
    study, model = problem.study, problem.model
    assert layout.segments is not None and layout.projection is not None
    free = draws.run.free.reshape(-1, draws.run.free.shape[-1])
    chosen, n_extremes = _chosen_draws(problem, free)
    n_draws, sources = len(chosen), np.tile(np.arange(n_extremes), len(_BEYOND))
    chosen = np.concatenate([chosen, chosen[sources]])
    tried, places = free[chosen], [problem.place(name) for name in ranges.kernel_names(problem)]
    center = np.median(free[:, places], axis=0)
    stretch = np.repeat(_BEYOND, n_extremes)[:, None]
    tried[n_draws:, places] = center + stretch * (tried[n_draws:, places] - center)
    points = ranges.points_at(problem, tried)
    values = names.take(problem.values(draws.run.variables), chosen)

    def total(crowding: np.ndarray) -> np.ndarray:
        # A probe keeps its draw's effect per standard deviation, as a move of the sampler would.
        probes, origins = crowding[n_draws:], crowding[sources]
        mean, wanted = (part.mean(axis=1, keepdims=True) for part in (probes, origins))
        if model.adds_sources:
            probes *= wanted / mean
        else:
            ratio = origins.std(axis=1, keepdims=True) / probes.std(axis=1, keepdims=True)
            probes[:] = wanted + (probes - mean) * ratio
        linked = predictor(study, model, values, crowding)
        return log_likelihood(study, model.family, values, linked).sum(axis=1)

    with np.errstate(all="ignore"):
        exact = total(exact_crowding(study, layout.segments, model.kernel, points))
        gaps = exact - total(layout.projection.crowding(points))
        basis_gap = np.ptp((exact - total(layout.projection.basis.crowding(points)))[:n_draws])
        density = exact + _kernel_log_prior(problem, points)
    missed = gaps[n_draws:] - np.median(gaps[:n_draws])
    as_likely_as_a_draw = density[n_draws:] > density[sources] - 2
    # Where the compressed likelihood is not even a number, the sampler could not go.
    shuts_out = bool((~(missed <= 0.5) & as_likely_as_a_draw).any())
    gap = float(np.nan_to_num(np.ptp(gaps[:n_draws]), nan=np.inf))
    return Exactness(gap, shuts_out, basis_gap < MAX_GAP / 5 and not shuts_out, points)
