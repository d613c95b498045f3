"""Points on the sampler's scale: where to start a search, and where to be accurate."""

import numpy as np

from neighborwood.config.priors import Prior
from neighborwood.model.model import Model
from neighborwood.model.names import spaced
from neighborwood.model.priors import draw_prior
from neighborwood.model.scalars import Scalar

_POINTS, _MOST_MIXES = 120, 4
# Compression holds this many standard deviations around a mode.
_REACH = 5.0
# Along a flat direction a normal approximation reaches much further than the posterior.
_FURTHEST = 2.5
_GUARDS, _GUARDED = 30, 4
_START_QUANTILES = (0.5, 0.05, 0.95, 0.75)


def _quantiles(
    scalar: Scalar, prior: Prior, shares: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    draws = draw_prior(scalar.default_prior if prior.distribution == "flat" else prior, 4000, rng)
    draws = draws[draws > 0] if scalar.positive else draws
    draws = draws * scalar.typical if scalar.about else draws
    return scalar.to_free(np.quantile(draws, shares)) if len(draws) else np.zeros(len(shares))


def _default_prior(model: Model, scalar: Scalar) -> Prior:
    """A class's decay that a user's prior has freed from the common one ranges as that does."""
    is_freed = scalar.name.startswith("decay[") and not scalar.about
    return (model.scalars["decay"] if is_freed else scalar).default_prior


def _about_their_own(model: Model, free: np.ndarray) -> np.ndarray:
    """From ratios, for the scalars that vary about another."""
    for place, scalar in enumerate(model.scalars.values()):
        if scalar.about:
            free[:, place] += free[:, model.places([scalar.about])[0]]
    return free


def prior_range(model: Model, default: bool, rng: np.random.Generator) -> np.ndarray:
    """Kernels over the default priors or those in force, from 1 in 2,000 to its opposite."""
    # Logistic spacing puts as many points in the tails as in the middle.
    shares = 1 / (1 + np.exp(-np.linspace(-7.6, 7.6, _POINTS)))
    free = np.zeros((_POINTS, len(model.scalars)))
    for name, place in zip(model.kernel_names, model.places(model.kernel_names), strict=True):
        scalar = model.scalars[name]
        prior = _default_prior(model, scalar) if default else scalar.prior
        free[:, place] = rng.permutation(_quantiles(scalar, prior, shares, rng))
    return _about_their_own(model, free)


def guesses(model: Model, rng: np.random.Generator) -> np.ndarray:
    """Starts with no effect and kernels from narrow to wide, and one where the user expects."""
    free = np.zeros((len(_START_QUANTILES), len(model.scalars)))
    for turn, place in enumerate(model.places(model.kernel_names)):
        scalar = model.scalars[model.kernel_names[turn]]
        shares = np.array(_START_QUANTILES if turn == 0 else (0.5, 0.25, 0.5, 0.75))
        free[:, place] = _quantiles(scalar, _default_prior(model, scalar), shares, rng)
        if scalar.users_prior:
            free[-1, place] = _quantiles(scalar, scalar.prior, np.array([0.5]), rng)[0]
    return _about_their_own(model, free) if model.kernel_names else free[:1]


def around(
    model: Model, centers: np.ndarray, covariance: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """As if drawn from normal distributions about the centers."""
    count = 60 + 2 * len(covariance)
    steps = rng.standard_normal((count, len(covariance))) @ np.linalg.cholesky(covariance).T
    return centers[np.arange(count) % len(centers)] + _within_reach(model, steps)


def outskirts(
    model: Model, centers: np.ndarray, covariance: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    """Like `around`, but as far as the tails reach."""
    # With the kernel's parameters first, a step's leading coordinates alone decide the kernel.
    kernel = model.places(model.kernel_names)
    order = np.array([*kernel, *np.setdiff1d(np.arange(len(covariance)), kernel)])
    white = 2 * rng.standard_normal((_POINTS // 2, len(order)))
    leading = white[:, : len(kernel)]
    leading *= (
        _REACH
        * np.sqrt(rng.random((len(white), 1)))
        / np.linalg.norm(leading, axis=1, keepdims=True)
    )
    steps = np.empty_like(white)
    steps[:, order] = white @ np.linalg.cholesky(covariance[np.ix_(order, order)]).T
    return centers[np.arange(len(steps)) % len(centers)] + _within_reach(model, steps)


def guards(model: Model, center: np.ndarray, remote: np.ndarray) -> np.ndarray:
    """Kernels several times as far out as the remote ones."""
    kernels = center + _within_reach(
        model, _GUARDED * (remote[spaced(len(remote), _GUARDS)] - center)
    )
    return with_kernels(model, center[None], kernels)[: None if model.kernel_names else 0]


def _within_reach(model: Model, steps: np.ndarray) -> np.ndarray:
    bends = [one.positive or name in model.kernel_names for name, one in model.scalars.items()]
    return np.where(bends, np.clip(steps, -_FURTHEST, _FURTHEST), steps)


def with_kernels(model: Model, points: np.ndarray, kernels: np.ndarray) -> np.ndarray:
    """A point for each of `kernels`, with its other parameters from `points`."""
    mixed, places = points[np.arange(len(kernels)) % len(points)], model.places(model.kernel_names)
    mixed[:, places] = kernels[:, places]
    return mixed


def vague(model: Model, typical: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Kernels from all over the priors. Each comes with several mixes of the classes' effects."""
    repeats = min(len(model.effects), _MOST_MIXES)
    return with_kernels(model, typical, np.repeat(prior_range(model, False, rng), repeats, axis=0))
