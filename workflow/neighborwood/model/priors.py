"""Priors in NumPy: random values, and densities."""

import numpy as np

from neighborwood.base.errors import InputError
from neighborwood.config.priors import Prior


def draw_prior(prior: Prior, size: int, rng: np.random.Generator) -> np.ndarray:
    match prior.distribution, prior.arguments:
        case "normal", (mean, sd):
            return rng.normal(mean, sd, size)
        case "half_normal", (sd,):
            return np.abs(rng.normal(0, sd, size))
        case "student_t", (df, mean, sd):
            return mean + sd * rng.standard_t(df, size)
        case "lognormal", (mean, sd):
            return rng.lognormal(mean, sd, size)
        case "exponential", (rate,):
            return rng.exponential(1 / rate, size)
        case "gamma", (shape, rate):
            return rng.gamma(shape, 1 / rate, size)
    raise InputError(f"Nothing can be drawn from the prior {prior}.")


def log_prior(prior: Prior, value: np.ndarray) -> np.ndarray:
    """Up to a constant."""
    match prior.distribution, prior.arguments:
        case "normal", (mean, sd):
            return -0.5 * ((value - mean) / sd) ** 2
        case "half_normal", (sd,):
            return -0.5 * (value / sd) ** 2
        case "student_t", (df, mean, sd):
            return -(df + 1) / 2 * np.log1p(((value - mean) / sd) ** 2 / df)
        case "lognormal", (mean, sd):
            return -0.5 * ((np.log(value) - mean) / sd) ** 2 - np.log(value)
        case "exponential", (rate,):
            return -rate * value
        case "gamma", (shape, rate):
            return (shape - 1) * np.log(value) - rate * value
    return np.zeros_like(value)
