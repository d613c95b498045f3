"""The response's distribution given the predictor, as twins of stan/functions/families.stan.

Each function takes a predictor of shape (draw, focal row), and returns that shape.
"""

from typing import get_args

import numpy as np
from scipy.special import expit, gammaln, log_expit

from neighborwood.base.study import Study
from neighborwood.config.model import MEASURED_FAMILIES, FamilyName
from neighborwood.model.names import Values

FAMILY_CODES = {name: code for code, name in enumerate(get_args(FamilyName), start=1)}


def measures(study: Study, family: str) -> np.ndarray:
    """The response, on the scale where a measured family's errors are symmetric."""
    response = study.focal["response"].to_numpy(float)
    return np.log(response) if family == "lognormal" else response


def _column(study: Study, name: str) -> np.ndarray | float:
    return study.focal[name].to_numpy(float) if name in study.focal else 1.0


def typical_size(study: Study) -> float:
    """Where sigma scales with size, `sigma` is its value at this one: the geometric mean."""
    return float(np.exp(np.log(study.focal["size"]).mean()))


def _sigma(study: Study, values: Values) -> np.ndarray:
    sigma = values["sigma"][:, None]
    if not study.sigma_scales_with_size:
        return sigma
    relative = _column(study, "size") / values["typical_size"][:, None]
    return sigma * relative ** values["sigma_exponent"][:, None]


def _log_success(study: Study, predictor: np.ndarray) -> np.ndarray:
    return _column(study, "interval") * log_expit(predictor)


def log_likelihood(study: Study, family: str, values: Values, predictor: np.ndarray) -> np.ndarray:
    observed = measures(study, family)
    if family in MEASURED_FAMILIES:
        sigma = _sigma(study, values)
        squares = ((observed - predictor) / sigma) ** 2
        if family == "student_t":
            df = values["degrees_of_freedom"][:, None]
            constant = gammaln((df + 1) / 2) - gammaln(df / 2) - np.log(np.sqrt(np.pi * df) * sigma)
            return constant - (df + 1) / 2 * np.log1p(squares / df)
        density = -squares / 2 - np.log(np.sqrt(2 * np.pi) * sigma)
        return density - observed if family == "lognormal" else density
    if family == "bernoulli" and "interval" in study.focal:
        density, died = _log_success(study, predictor), observed == 0
        density[:, died] = np.log(-np.expm1(density[:, died]))
        return density
    if family in ("bernoulli", "binomial"):
        trials = _column(study, "trials")
        ways = gammaln(trials + 1) - gammaln(observed + 1) - gammaln(trials - observed + 1)
        return ways + observed * predictor + trials * log_expit(-predictor)
    if family == "poisson":
        return observed * predictor - np.exp(predictor) - gammaln(observed + 1)
    dispersion = values["dispersion"][:, None]
    odds = predictor - np.log(dispersion)
    ways = gammaln(observed + dispersion) - gammaln(dispersion) - gammaln(observed + 1)
    return ways + observed * odds + (observed + dispersion) * log_expit(-odds)


def expected_response(
    study: Study, family: str, values: Values, predictor: np.ndarray
) -> np.ndarray:
    if family == "lognormal":
        return np.exp(predictor + _sigma(study, values) ** 2 / 2)
    if family in MEASURED_FAMILIES:
        return predictor
    if family in ("bernoulli", "binomial"):
        return _column(study, "trials") * np.exp(_log_success(study, predictor))
    return np.exp(predictor)


def random_response(
    study: Study, family: str, values: Values, predictor: np.ndarray, rng: np.random.Generator
) -> np.ndarray:
    if family == "student_t":
        errors = rng.standard_t(values["degrees_of_freedom"][:, None], predictor.shape)
        return predictor + _sigma(study, values) * errors
    if family in MEASURED_FAMILIES:
        measured = predictor + _sigma(study, values) * rng.standard_normal(predictor.shape)
        return np.exp(measured) if family == "lognormal" else measured
    if family == "bernoulli":
        return (rng.random(predictor.shape) < np.exp(_log_success(study, predictor))).astype(int)
    if family == "binomial":
        return rng.binomial(study.focal["trials"].to_numpy(int), expit(predictor))
    mean = np.exp(predictor)
    if family == "negative_binomial":
        dispersion = values["dispersion"][:, None]
        mean = rng.gamma(dispersion, mean / dispersion)
    return rng.poisson(mean)
