"""Each year's alien records given the process: their mean, replicates and log-likelihood."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
from scipy.special import betaln, gammaln, log_expit, logit, xlogy

from neighborwood.records.design import Design
from neighborwood.records.process import Process

# NumPy's hypergeometric takes pools below 1e9. Only a fit gone astray comes near.
_HUGE = 1e8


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
        waiting = found + left
        expected = np.maximum(
            total * waiting / (waiting + natives_waiting), total - natives_waiting
        )
        pool = np.maximum(random_counts(waiting, rng), total - natives_waiting)
        replicates = rng.hypergeometric(pool, natives_waiting, total)
        log_likelihood = log_hypergeometric(aliens, natives, waiting, natives_waiting)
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
    integral = np.full(waiting.shape, -np.inf)
    for node in nodes:
        log_odds = peak + width * np.sinh(node)
        log_chance = log_expit(log_odds)
        height = total * log_chance + missed * (log_chance - log_odds)
        height += np.log(step * width * np.cosh(node)) - waiting * np.exp(log_chance)
        integral = np.logaddexp(integral, height)
    constants = np.log(total) + _log_choose(natives_waiting, natives) - gammaln(aliens + 1)
    return integral + constants + xlogy(aliens, waiting)
