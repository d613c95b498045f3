"""Introductions and their discovery year by year, for many draws at once: the NumPy twin of
stan/discovery.stan, carried on into the forecast. Arrays have the shape (draw, year)."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy.special import expit

from neighborwood.records.design import Design

# The forecast of native_proportion repeats the surveys of this many last years, in random order.
RECENT_YEARS = 20
WAVES = "waves"
"""Among the values, the amounts of the smooth curve's waves, of shape (draw, wave)."""
_CERTAIN = 4.0
# No forecast goes beyond this log of the rate, relative to the first year's.
_HIGHEST = 200


@dataclass(frozen=True)
class Process:
    introductions: np.ndarray
    found: np.ndarray
    """The expected number of aliens recorded in the year."""
    undiscovered: np.ndarray
    """The expected number still waiting after that."""


def follow(
    design: Design, values: Mapping[str, np.ndarray], chances: np.ndarray, rng: np.random.Generator
) -> Process:
    """`values` are draws by parameter, and `chances` have a column for each survey."""
    introductions, arrivals = introduce(design, values, rng)
    if design.model.model == "published":
        found = np.broadcast_to(design.counts["aliens"].to_numpy(), arrivals.shape)
    elif design.model.model == "naive":
        found = arrivals
    elif design.model.model == "native_proportion":
        found = _found(arrivals, _survey_chances(design, chances, rng))
    else:
        logits = predictor(design.detection, values)
        logits[:, : design.unwatched] = -np.inf
        if design.model.population_growth:
            found = _found_with_growth(arrivals, logits, values["growth_lag"], design.unwatched)
        else:
            found = _found(arrivals, expit(logits))
    return Process(introductions, found, np.maximum(np.cumsum(arrivals - found, axis=1), 0))


def predictor(columns: pd.DataFrame, values: Mapping[str, np.ndarray]) -> np.ndarray:
    coefficients = np.reshape(
        [values[name] for name in columns], (columns.shape[1], len(values["log_rate"]))
    )
    return coefficients.T @ columns.to_numpy(float).T


def introduce(
    design: Design, values: Mapping[str, np.ndarray], rng: np.random.Generator
) -> tuple[np.ndarray, np.ndarray]:
    """The mean number of introductions, and the same with the stock in the first year."""
    time, past = design.years - design.years[0], len(design.counts)
    trend = np.reshape(values.get("trend", 0.0), (-1, 1))
    if design.model.introductions == "linear":
        span = time[past - 1]
        relative = np.maximum(1 + np.expm1(trend * span) * time / span, 0)
    else:
        logs = trend * time
        if len(design.waves):
            logs += design.waves.continued(
                values[WAVES], values["smooth_sd"], len(time) - past, rng
            )
        relative = np.exp(np.minimum(logs, _HIGHEST))
    means = relative * np.exp(values["log_rate"][:, None] + predictor(design.covariates, values))
    arrivals = means.copy()
    arrivals[:, 0] += values.get("initial_stock", 0)
    left = np.ones_like(means)
    if design.source_pool:
        hazard = np.maximum(arrivals / design.source_pool, 1e-300)
        before = np.pad(hazard[:, :-1].cumsum(axis=1), ((0, 0), (1, 0)))
        left = np.exp(-before) * -np.expm1(-hazard) / hazard
    return means * left, arrivals * left


def _survey_chances(design: Design, chances: np.ndarray, rng: np.random.Generator) -> np.ndarray:
    past = np.zeros((len(chances), len(design.counts)))
    past[:, design.surveyed] = chances
    recent = past[:, design.unwatched :][:, -RECENT_YEARS:]
    picks = rng.integers(recent.shape[1], size=(len(chances), design.model.forecast_years))
    return np.hstack([past, np.take_along_axis(recent, picks, axis=1)])


def _found(arrivals: np.ndarray, chances: np.ndarray) -> np.ndarray:
    found, waiting = np.empty_like(arrivals), np.zeros(len(arrivals))
    for year in range(arrivals.shape[1]):
        waiting += arrivals[:, year]
        found[:, year] = waiting * chances[:, year]
        waiting -= found[:, year]
    return found


def _found_with_growth(
    arrivals: np.ndarray, logits: np.ndarray, lag: np.ndarray, unwatched: int
) -> np.ndarray:
    years = arrivals.shape[1]
    found, waiting = np.zeros_like(arrivals), arrivals.copy()
    for age in range(int(min(years, lag.max() + _CERTAIN + unwatched + 2))):
        growth = np.exp(np.minimum(age - lag, _CERTAIN))[:, None]
        caught = waiting[:, : years - age] * expit(logits[:, age:] + growth)
        found[:, age:] += caught
        waiting[:, : years - age] -= caught
    return found
