"""The responses against replicates of them that the fitted model simulated."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from neighborwood.base.study import Study
from neighborwood.config.model import MEASURED_FAMILIES

DISTRIBUTION, PREDICTED = "distribution", "predicted"
MISFIT_LEVEL = 0.01
_BAND = (0.025, 0.975)


def rank_residuals(observed: np.ndarray, replicates: np.ndarray) -> np.ndarray:
    """From −1, below every replicate, to 1. In every family their mean is 0 if the model holds."""
    return (replicates < observed).mean(axis=0) - (replicates > observed).mean(axis=0)


def _statistics(
    study: Study, family: str, sets: np.ndarray, expected: np.ndarray
) -> dict[str, np.ndarray]:
    """Each has a value for every set."""
    if family == "bernoulli":
        return {"share of ones": sets.mean(axis=1)}
    found, zeros = {"standard deviation": sets.std(axis=1)}, (sets == 0).mean(axis=1)
    if family == "binomial":
        found["share with no success"] = zeros
        return found | {"share with only successes": (sets == 1).mean(axis=1)}
    if family not in MEASURED_FAMILIES:
        return found | {"share of zeros": zeros, "largest count": sets.max(axis=1)}
    places = np.round(np.array([0.01, 0.5, 0.99]) * (sets.shape[1] - 1)).astype(int)
    quantiles = np.sort(sets)[:, places].T
    found |= zip(("1st percentile", "median", "99th percentile"), quantiles, strict=True)
    size = np.asarray(study.focal.get("size", expected))
    if (large := size > np.median(size)).sum() > 1:
        of = "large over small plants" if "size" in study.focal else "high over low predictions"
        errors = sets - expected.astype(sets.dtype)
        above, below = (errors.compress(half, axis=1).std(axis=1) for half in (large, ~large))
        found[f"scatter of {of}"] = above / below
    return found


def _compared(all_sets: np.ndarray) -> dict[str, np.ndarray]:
    """The first set is the observed one."""
    low, high = np.quantile(all_sets[1:], _BAND, axis=0)
    return {"observed": all_sets[0].astype(float), "low": low, "high": high}


def _share_as_large(statistic: np.ndarray) -> float:
    return float(np.mean(statistic >= statistic[0]))


def _distribution(sets: np.ndarray, family: str) -> pd.DataFrame:
    low, high = np.quantile(sets[:20], [0.002, 0.995])
    edges = np.linspace(low, high, int(np.clip(np.sqrt(sets.shape[1]), 8, 40)))
    if family == "binomial":
        edges = np.linspace(-0.05, 1.05, 12)
    elif family not in MEASURED_FAMILIES:
        edges = np.arange(-0.5, high + 2, np.ceil((high + 1) / 30))
    shares = np.array([np.histogram(one, edges)[0] for one in sets]) / sets.shape[1]
    return pd.DataFrame({"x": (edges[1:] + edges[:-1]) / 2, **_compared(shares)})


def _binned(sets: np.ndarray, by: np.ndarray) -> tuple[pd.DataFrame, float]:
    """Mean responses in bins of equal count, and the share of sets that stray as far."""
    cuts = np.quantile(by, np.linspace(0, 1, np.clip(len(by) // 15, 3, 10) + 1)[1:-1])
    bins = np.unique(np.searchsorted(cuts, by), return_inverse=True)[1]
    counts = np.bincount(bins)
    means = np.array([np.bincount(bins, one) for one in sets]) / counts
    varied = means[:, np.ptp(means, axis=0) > 0]
    straying = ((varied - varied.mean(axis=0)) ** 2 / varied.var(axis=0)).sum(axis=1)
    table = pd.DataFrame({"x": np.bincount(bins, by) / counts, **_compared(means)})
    return table, _share_as_large(straying)


def predictive_checks(
    study: Study, family: str, sets: np.ndarray, against: Mapping[str, np.ndarray]
) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A table of statistics, and the curves to draw.

    `sets` holds the observed responses, then each replicate. `against` has `PREDICTED`, and other
    values by row along which the response should follow the model.
    """
    rows = []
    for name, found in _statistics(study, family, sets, against[PREDICTED]).items():
        p_value = min(2 * _share_as_large(found), 2 * _share_as_large(-found), 1)
        rows.append({"check": name, **_compared(found), "p_value": p_value})
    curves = (
        [] if family == "bernoulli" else [_distribution(sets, family).assign(panel=DISTRIBUTION)]
    )
    for name, by in against.items():
        curve, p_value = _binned(sets, by)
        curves.append(curve.assign(panel=name))
        along = "the prediction" if name == PREDICTED else name
        rows.append({"check": f"trend along {along}", "p_value": p_value})
    table = pd.DataFrame(rows)
    return table.assign(fits=table["p_value"] > MISFIT_LEVEL), pd.concat(curves, ignore_index=True)
