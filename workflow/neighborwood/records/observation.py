"""Each year's alien records given the process: their mean, replicates and log-likelihood."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from numpy.polynomial.hermite_e import hermegauss
from scipy.special import betaln, expit, gammaln, logit, xlogy

from neighborwood.records.design import Design
from neighborwood.records.process import Process, predictor

# NumPy's hypergeometric takes pools below 1e9. Only a fit gone astray comes near.
_HUGE = 1e8
_NODES, _WEIGHTS = hermegauss(9)
_WEIGHTS /= _WEIGHTS.sum()


@dataclass(frozen=True)
class Observed:
    """Arrays of shape (draw, year), for the years that the model explains."""

    years: np.ndarray
    expected: np.ndarray
    replicates: np.ndarray
    log_likelihood: np.ndarray


def random_counts(
    mean: np.ndarray, rng: np.random.Generator, dispersion: np.ndarray | None = None
) -> np.ndarray:
    if dispersion is not None:
        mean = rng.gamma(dispersion[:, None], mean / dispersion[:, None])
    return rng.poisson(np.fmin(mean, _HUGE))


def observe(
    design: Design, values: Mapping[str, np.ndarray], process: Process, rng: np.random.Generator
) -> Observed:
    """The models that use natives explain the aliens among a year's records, given their total."""
    aliens, natives = design.counts.to_numpy().T
    total = aliens + natives
    uses_natives = design.model.native_total is not None
    at = np.flatnonzero(total) if uses_natives else np.arange(design.unwatched, len(total))
    aliens, natives, total = aliens[at], natives[at], total[at]
    found, left = process.found[:, at], process.undiscovered[:, at]
    natives_waiting = design.natives_waiting[at]

    if design.model.model == "native_proportion":
        # A survey that favors aliens sees as if more of them were waiting.
        waiting = (found + left) * np.exp(predictor(design.favor, values))
        surveys = (aliens, natives, natives_waiting)
        spread = np.reshape(values.get("detectability_sd", 0.0), (-1, 1))
        seen = (waiting * np.exp(spread * node) for node in _NODES)
        shares = sum(
            w * one / (one + natives_waiting) for one, w in zip(seen, _WEIGHTS, strict=True)
        )
        expected = np.maximum(total * shares, total - natives_waiting)
        favored = waiting * np.exp(spread * rng.standard_normal(waiting.shape))
        pool = np.maximum(random_counts(favored, rng), total - natives_waiting)
        replicates = rng.hypergeometric(pool, natives_waiting, total)
        log_likelihood = _log_favored(*surveys, waiting, spread)
    elif design.model.model == "published":
        left, natives_left = np.maximum(left, 1e-12), natives_waiting - natives
        expected = total * left / (left + natives_left)
        replicates = rng.binomial(total, rng.beta(left, natives_left))
        log_likelihood = betaln(aliens + left, natives + natives_left) - betaln(left, natives_left)
        log_likelihood += _log_choose(total, aliens)
    else:
        expected, dispersion = found, values.get("dispersion")
        replicates = random_counts(expected, rng, dispersion)
        log_likelihood = _log_counts(aliens, expected, dispersion)
    return Observed(design.years[at], expected, replicates, log_likelihood)


def _log_choose(n: np.ndarray, k: np.ndarray) -> np.ndarray:
    return -np.log1p(n) - betaln(n - k + 1, k + 1)


def _log_counts(counts: np.ndarray, mean: np.ndarray, dispersion: np.ndarray | None) -> np.ndarray:
    if dispersion is None:
        return xlogy(counts, mean) - mean - gammaln(counts + 1)
    size = dispersion[:, None]
    ways = _log_choose(counts + size - 1, counts)
    return ways + xlogy(counts, mean / (mean + size)) - size * np.log1p(mean / size)


def _log_favored(
    aliens: np.ndarray,
    natives: np.ndarray,
    natives_waiting: np.ndarray,
    waiting: np.ndarray,
    spread: np.ndarray,
) -> np.ndarray:
    """With each survey's favor integrated out, by quadrature about its binomial peak."""
    if not spread.any():
        return log_hypergeometric(aliens, natives, waiting, natives_waiting)
    peak, log_odds = np.zeros(waiting.shape), np.log(waiting / np.maximum(natives_waiting, 1e-9))
    for _ in range(12):
        share = expit(log_odds + spread * peak)
        precision = 1 + spread**2 * (aliens + natives) * share * (1 - share)
        step = (spread * (aliens - (aliens + natives) * share) - peak) / precision
        peak += np.clip(step, -1 / spread, 1 / spread)
    integral = np.full(waiting.shape, -np.inf)
    for node, weight in zip(_NODES, _WEIGHTS, strict=True):
        at = peak + node / np.sqrt(precision)
        height = log_hypergeometric(aliens, natives, waiting * np.exp(spread * at), natives_waiting)
        integral = np.logaddexp(integral, height + (node**2 - at**2) / 2 + np.log(weight))
    return integral - np.log(precision) / 2


def log_hypergeometric(
    aliens: np.ndarray, natives: np.ndarray, waiting: np.ndarray, natives_waiting: np.ndarray
) -> np.ndarray:
    """Of drawing these species from the natives and a Poisson(`waiting`) number of aliens.

    This is the integral over a survey's chance of stan/functions/surveys.stan, by the trapezoid
    rule on the logit scale, with steps that widen away from the peak.
    """
    total, missed = aliens + natives, natives_waiting - natives + 1
    linear = total + missed + waiting
    peak = logit(2 * total / (linear + np.sqrt(linear**2 - 4 * waiting * total)))
    width = np.sqrt(1 / total + 1 / missed) / 2
    nodes, step = np.linspace(-4, 4, 41, retstep=True)

    def height(log_odds: np.ndarray) -> np.ndarray:
        chance = expit(log_odds)
        return (total + missed) * np.log(chance) - missed * log_odds - waiting * chance

    top = height(peak)
    heights = (np.cosh(node) * np.exp(height(peak + width * np.sinh(node)) - top) for node in nodes)
    integral = top + np.log(step * width * sum(heights))
    constants = np.log(total) + _log_choose(natives_waiting, natives) - gammaln(aliens + 1)
    return integral + constants + xlogy(aliens, waiting)
