"""Importance resampling, which takes draws from one posterior to a nearby one."""

import numpy as np
from arviz_stats.base import array_stats
from scipy.special import softmax

MAX_PARETO_K = 0.7
# Weights that keep this share of the sample's worth have no tail to speak of.
_EVEN = 0.9


def resampled(log_weights: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    """Which draws of each chain to keep. They stay in order, so that ESS counts repeats."""
    chains, length = log_weights.shape
    ends = softmax(np.nan_to_num(log_weights, nan=-np.inf), axis=1).cumsum(axis=1) * length
    marks = np.arange(length) + rng.random((chains, 1))
    return np.minimum([np.searchsorted(*one) for one in zip(ends, marks, strict=True)], length - 1)


def pareto_k(log_weights: np.ndarray) -> float:
    """Of the weights' tail, or 0 if they are nearly even."""
    weights = softmax(log_weights[~np.isnan(log_weights)])
    if _EVEN * len(weights) * (weights**2).sum() < 1:
        return 0.0
    return float(array_stats.pareto_khat(weights[None], r_eff=1.0, tail="right"))
