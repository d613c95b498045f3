"""Leave-one-out by Pareto-smoothed importance sampling, for many points at once.

ArviZ smooths a point at a time, which on a whole forest takes longer than the fit.
"""

import numpy as np
import pandas as pd
from scipy.special import exprel, softmax

_POINTS_AT_ONCE = 64


def pareto_k_limit(draws: int) -> float:
    """Above it, this many draws do not give a reliable estimate."""
    return min(1 - 1 / np.log10(draws), 0.7)


def log_mean_exp(logs: np.ndarray) -> np.ndarray:
    """Over the first axis."""
    largest = logs.max(axis=0)
    return largest + np.log(np.exp(logs - largest).mean(axis=0))


def _fit_pareto(excess: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Shape and scale for each sorted row, by Zhang and Stephens' average over a grid."""
    length = excess.shape[1]
    size = 30 + int(np.sqrt(length))
    quartile = excess[:, [int(length / 4 - 0.5)]]
    steps = 1 - np.sqrt(size / np.arange(0.5, size))
    grid = 1 / excess[:, -1:] + steps / (3 * quartile)
    shapes = np.log1p(-grid[:, :, None] * excess[:, None, :]).mean(axis=2)
    profile = length * (np.log(-grid / shapes) - shapes - 1)
    best = (grid * softmax(profile, axis=1)).sum(axis=1)
    shape = np.log1p(-best[:, None] * excess).mean(axis=1)
    return (length * shape + 5) / (length + 10), -shape / best


def _smoothed(log_likelihood: np.ndarray) -> np.ndarray:
    """Columns elpd and k, from an array of shape (point, draw)."""
    draws = log_likelihood.shape[1]
    length = int(min(3 * np.sqrt(draws), draws / 5))
    least = log_likelihood.min(axis=1)
    ratios = np.exp(least[:, None] - log_likelihood)
    ratios.sort(axis=1)
    body, tail = ratios[:, :-length], ratios[:, -length:]
    shape, scale = _fit_pareto(tail - body[:, -1:])
    depth = -np.log1p(-np.arange(0.5, length) / length)
    smooth = np.minimum(body[:, -1:] + scale[:, None] * depth * exprel(shape[:, None] * depth), 1)
    # No curve fits a tail that is all alike, nor one that a few draws make up.
    fitted = np.isfinite(shape) & (tail[:, 0] > 0)
    smooth = np.where(fitted[:, None], smooth, tail)
    shape = np.where(fitted, shape, np.where(body[:, -1] > 0.5, 0, np.inf))
    # A ratio times its likelihood is the same for all draws but the smoothed ones.
    numerator = body.shape[1] + np.where(fitted, (smooth / tail).sum(axis=1), length)
    elpd = least + np.log(numerator / (body.sum(axis=1) + smooth.sum(axis=1)))
    return np.column_stack([elpd, shape])


def psis_loo(log_likelihood: np.ndarray) -> pd.DataFrame:
    """From an array of shape (draw, point), a row a point: elpd, p_loo, pareto_k, reliable."""
    draws, points = log_likelihood.shape
    parts = np.array_split(log_likelihood.T, -(-points // _POINTS_AT_ONCE))
    with np.errstate(all="ignore"):
        elpd, shape = np.concatenate([_smoothed(np.ascontiguousarray(part)) for part in parts]).T
    return pd.DataFrame(
        {
            "elpd": elpd,
            "p_loo": log_mean_exp(log_likelihood) - elpd,
            "pareto_k": shape,
            "reliable": shape <= pareto_k_limit(draws),
        }
    )
