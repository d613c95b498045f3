"""Values of the kernel's parameters: where to start a search, and where to be accurate."""

import numpy as np

from neighborwood.fit.problem import Problem
from neighborwood.model.crowding import KernelParameters
from neighborwood.model.prior_draws import draw_prior
from neighborwood.sampling.metric import Metric

_POINTS = 120
# The projection holds this many standard deviations around a mode.
_REACH = 5.0
_START_QUANTILES = (0.5, 0.05, 0.95, 0.75)


def kernel_names(problem: Problem) -> list[str]:
    return [name for name in KernelParameters._fields if name in problem.estimated]


def _as_points(problem: Problem, values: dict[str, np.ndarray], count: int) -> KernelParameters:
    return KernelParameters.of(problem.study, problem.model, {"": np.ones(count)} | values)


def join(*ranges: KernelParameters) -> KernelParameters:
    return KernelParameters(*map(np.concatenate, zip(*ranges, strict=True)))


def points_at(problem: Problem, free: np.ndarray) -> KernelParameters:
    """From rows on the sampler's scale."""
    values = {
        name: problem.estimated[name].from_free(free[:, problem.place(name)])
        for name in kernel_names(problem)
    }
    return _as_points(problem, values, len(free))


def _prior_draws(
    problem: Problem, name: str, default: bool, rng: np.random.Generator
) -> np.ndarray:
    """Evenly spread quantiles from 1 in 2,000 to its opposite, ascending."""
    scalar = problem.estimated[name]
    prior = scalar.prior if scalar.prior and not default else scalar.default_prior
    assert prior and scalar.default_prior
    prior = scalar.default_prior if prior.distribution == "flat" else prior
    draws = draw_prior(prior, 4000, rng)
    draws = draws[draws > 0] if scalar.positive else draws
    # Logistic spacing puts as many points in the tails as in the middle.
    shares = 1 / (1 + np.exp(-np.linspace(-7.6, 7.6, _POINTS)))
    return np.quantile(draws, shares) if len(draws) else np.full(_POINTS, scalar.typical)


def prior_range(problem: Problem, default: bool, rng: np.random.Generator) -> KernelParameters:
    """Over the default priors, or over those in force."""
    values = {
        name: rng.permutation(_prior_draws(problem, name, default, rng))
        for name in kernel_names(problem)
    }
    return _as_points(problem, values, _POINTS)


def guesses(problem: Problem, rng: np.random.Generator) -> np.ndarray:
    """Starts with no effect and kernels from narrow to wide, and one where the user expects."""
    names = kernel_names(problem)
    free = np.zeros((len(_START_QUANTILES), len(problem.estimated) + problem.n_levels))
    for turn, name in enumerate(names):
        scalar = problem.estimated[name]
        assert scalar.default_prior
        draws = draw_prior(scalar.default_prior, 1000, rng)
        draws = draws[draws > 0] if scalar.positive else draws
        starts = np.quantile(draws, _START_QUANTILES if turn == 0 else (0.5, 0.25, 0.5, 0.75))
        if scalar.users_prior:
            starts[-1] = np.median(_prior_draws(problem, name, False, rng))
        free[:, problem.place(name)] = scalar.to_free(starts)
    return free if names else free[:1]


def mode_range(
    problem: Problem, centers: np.ndarray, metric: Metric, rng: np.random.Generator
) -> KernelParameters:
    """Around the modes, as far as the Laplace approximation's tails reach."""
    places = [problem.place(name) for name in kernel_names(problem)]
    free = centers[np.arange(_POINTS // 2) % len(centers)]
    if places:
        directions = rng.standard_normal((len(free), len(places)))
        directions /= np.linalg.norm(directions, axis=1, keepdims=True)
        steps = directions @ np.linalg.cholesky(metric.covariance[np.ix_(places, places)]).T
        reach = _REACH * np.sqrt(rng.random((len(free), 1)))
        # Along a flat direction the approximation reaches much further than the posterior.
        free[:, places] += np.clip(reach * steps, -2.5, 2.5)
    return points_at(problem, free)
