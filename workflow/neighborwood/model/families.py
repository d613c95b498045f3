"""The response's distribution given the predictor, as the twin of stan/functions/families.stan.

A predictor has the shape (draw, focal row), and so has what is computed from it.
"""

from dataclasses import dataclass
from typing import Any, Self, get_args

import numpy as np
from scipy.special import expit, gammaln, logit

from neighborwood.base.errors import InputError
from neighborwood.base.study import Study
from neighborwood.config.model import MEASURED_FAMILIES, FamilyName
from neighborwood.config.priors import Prior
from neighborwood.model.names import Values
from neighborwood.model.scalars import Ids, Scalar

# Near certain death, or a mean of zero, information falls too fast for any search to follow.
_HIGHEST_HAZARD, _LEAST_SIGNAL = 6.0, 0.7
FAMILY_CODES = {name: code for code, name in enumerate(get_args(FamilyName), start=1)}
# The power of each parameter that adds to the response's variance.
VARIANCE_POWERS = {"sigma": 2.0, "dispersion": -1.0, "degrees_of_freedom": -1.0}
_EQUATIONS = {
    "normal": ("mean", "normal(mean, {sigma})"),
    "student_t": ("mean", "student_t(degrees_of_freedom, mean, {sigma})"),
    "lognormal": ("log(median)", "lognormal(log(median), {sigma})"),
    "bernoulli": ("logit(p)", "bernoulli({p})"),
    "binomial": ("logit(p)", "binomial(trials, p)"),
    "poisson": ("log(rate)", "poisson(rate)"),
    "negative_binomial": ("log(rate)", "negative_binomial(rate, dispersion)"),
}


def _log_expit(x: np.ndarray) -> np.ndarray:
    """SciPy's takes five times as long."""
    return np.minimum(x, 0) - np.log1p(np.exp(-np.abs(x)))


def _column(study: Study, name: str) -> np.ndarray:
    return study.focal[name].to_numpy(float) if name in study.focal else np.ones(len(study.focal))


def measures(study: Study, family: str) -> np.ndarray:
    """The response, on the scale where a measured family's errors are symmetric."""
    response = _column(study, "response")
    return np.log(response) if family == "lognormal" else response


@dataclass(frozen=True)
class Family:
    name: FamilyName
    link: str | None = None
    """If it is not the usual one: `log` of a measure's mean, or `cloglog` of death."""
    scalars: tuple[Scalar, ...] = ()
    typical_size: float | None = None
    """Where sigma scales with size, `sigma` is its value at this one: the geometric mean."""
    scatter: tuple[tuple[str, float], ...] = ()
    """The logarithm of a factor on sigma, for each species that has one."""

    @classmethod
    def of(cls, study: Study, name: FamilyName, link: str | None) -> Self:
        unit, scalars, typical_size = float(measures(study, name).std()) or 1.0, [], None
        if name in MEASURED_FAMILIES:
            scalars.append(Scalar("sigma", Prior("exponential", (1 / unit,)), unit))
        if scalars and study.sigma_scales_with_size:
            scalars.append(Scalar.normal("sigma_exponent", 0.0, 1.0, 1.0))
            typical_size = float(np.exp(np.log(study.focal["size"]).mean()))
        if name == "student_t":
            scalars.append(Scalar("degrees_of_freedom", Prior("gamma", (2.0, 0.1)), 5.0))
        if name == "negative_binomial":
            scalars.append(Scalar.lognormal("dispersion", 3.0, 1.5))
        is_unusual = link == "cloglog" or (link == "log" and name in ("normal", "student_t"))
        return cls(name, link if is_unusual else None, tuple(scalars), typical_size)

    def response_scale(self, study: Study) -> tuple[float, float]:
        """The response's average on the link's scale, and the size of a large difference there."""
        observed = measures(study, self.name)
        if self.is_additive:
            return float(observed.mean()), float(observed.std()) or 1.0
        if self.is_measured:
            if not observed.mean() > 0:
                raise InputError("`link: log` needs a mean response above zero. Remove it.")
            return float(np.log(observed.mean())), 1.0
        total = observed.sum() + 0.5
        if self.is_share:
            share = total / (_column(study, "trials").sum() + 1)
            annual = share ** (1 / _column(study, "interval").mean())
            return float(-np.log(-np.log(annual)) if self.link else logit(annual)), 1.0
        return float(np.log(total / _column(study, "exposure").sum())), 1.0

    @property
    def is_additive(self) -> bool:
        """Whether errors add to the predictor, so that sigma is its unit."""
        return self.is_measured and not self.link

    def _location(self, predictor: np.ndarray) -> np.ndarray:
        return np.exp(predictor) if self.link else predictor

    def _log_annual(self, predictor: np.ndarray) -> np.ndarray:
        """Of the chance of a 1, in one year."""
        return -np.exp(-predictor) if self.link else _log_expit(predictor)

    @property
    def is_measured(self) -> bool:
        return self.name in MEASURED_FAMILIES

    @property
    def is_gaussian(self) -> bool:
        """Whether the log likelihood is quadratic in the predictor."""
        return self.name in ("normal", "lognormal") and not self.link

    @property
    def is_share(self) -> bool:
        return self.name in ("bernoulli", "binomial")

    def _log_scatter(self, study: Study) -> np.ndarray:
        if not self.scatter:
            return np.zeros(len(study.focal))
        return study.focal["species"].map(dict(self.scatter)).fillna(0).to_numpy(float)

    def _sigma(self, study: Study, values: Values) -> np.ndarray:
        sigma = values["sigma"][:, None]
        sigma = sigma * np.exp(self._log_scatter(study)) if self.scatter else sigma
        if self.typical_size is None:
            return sigma
        log_size = np.log(_column(study, "size") / self.typical_size)
        return sigma * np.exp(log_size * values["sigma_exponent"][:, None])

    def log_likelihood(self, study: Study, values: Values, predictor: np.ndarray) -> np.ndarray:
        observed = measures(study, self.name)
        if self.is_measured:
            sigma = self._sigma(study, values)
            squares = ((observed - self._location(predictor)) / sigma) ** 2
            if self.name == "student_t":
                df = values["degrees_of_freedom"][:, None]
                constant = gammaln((df + 1) / 2) - gammaln(df / 2) - np.log(np.pi * df) / 2
                return constant - np.log(sigma) - (df + 1) / 2 * np.log1p(squares / df)
            density = -squares / 2 - np.log(np.sqrt(2 * np.pi) * sigma)
            return density - observed if self.name == "lognormal" else density
        if self.name == "bernoulli":
            density = _column(study, "interval") * self._log_annual(predictor)
            died = np.flatnonzero(observed == 0)
            density[:, died] = np.log(-np.expm1(density[:, died]))
            return density
        if self.name == "binomial":
            trials = _column(study, "trials")
            ways = gammaln(trials + 1) - gammaln(observed + 1) - gammaln(trials - observed + 1)
            return ways + observed * predictor + trials * _log_expit(-predictor)
        if self.name == "poisson":
            return observed * predictor - np.exp(predictor) - gammaln(observed + 1)
        dispersion = values["dispersion"][:, None]
        odds, (counts, places) = predictor - np.log(dispersion), np.unique_inverse(observed)
        ways = gammaln(counts + dispersion) - gammaln(dispersion) - gammaln(counts + 1)
        return ways[:, places] + observed * odds + (observed + dispersion) * _log_expit(-odds)

    def information(self, study: Study, values: Values, predictor: np.ndarray) -> np.ndarray:
        """Fisher's, of each row about its predictor."""
        if self.is_measured:
            df = values["degrees_of_freedom"][:, None] if self.name == "student_t" else np.inf
            slope = np.ones_like(predictor) / self._sigma(study, values)
            slope = np.maximum(slope * np.exp(predictor), _LEAST_SIGNAL) if self.link else slope
            return (1 - 2 / (df + 3)) * slope**2
        predictor = np.clip(predictor, -30, 30)
        if self.is_share:
            years = _column(study, "interval")
            if self.link:
                predictor = np.maximum(predictor, np.log(years / _HIGHEST_HAZARD))
            odds_of_death = np.expm1(np.minimum(-years * self._log_annual(predictor), 30))
            slope = np.exp(-predictor) if self.link else expit(-predictor)
            return _column(study, "trials") * (years * slope) ** 2 / odds_of_death
        inverse_dispersion = 1 / values["dispersion"][:, None] if self.scalars else 0
        return 1 / (np.exp(-predictor) + inverse_dispersion)

    def rough_predictor(self, study: Study) -> np.ndarray:
        """Between each row's own response and the average, where a search can safely start."""
        observed, average = measures(study, self.name), self.response_scale(study)[0]
        if self.is_additive:
            return observed
        if self.is_measured:
            return np.log((np.maximum(observed, 0) + np.exp(average)) / 2)
        if self.name == "bernoulli":
            return np.full(len(observed), average)
        if self.name == "binomial":
            return logit((observed + 2 * expit(average)) / (_column(study, "trials") + 2))
        return np.log((observed + np.exp(average) * _column(study, "exposure")) / 2)

    def expected(self, study: Study, values: Values, predictor: np.ndarray) -> np.ndarray:
        if self.name == "lognormal":
            return np.exp(predictor + self._sigma(study, values) ** 2 / 2)
        if self.is_share:
            years = _column(study, "interval")
            return _column(study, "trials") * np.exp(years * self._log_annual(predictor))
        return predictor if self.is_additive else np.exp(predictor)

    def random(
        self, study: Study, values: Values, predictor: np.ndarray, rng: np.random.Generator
    ) -> np.ndarray:
        if self.name == "student_t":
            errors = rng.standard_t(values["degrees_of_freedom"][:, None], predictor.shape)
            return self._location(predictor) + self._sigma(study, values) * errors
        if self.is_measured:
            errors = self._sigma(study, values) * rng.standard_normal(predictor.shape)
            measured = self._location(predictor) + errors
            return np.exp(measured) if self.name == "lognormal" else measured
        if self.name == "binomial":
            return rng.binomial(study.focal["trials"].to_numpy(int), expit(predictor))
        mean = self.expected(study, values, predictor)
        if self.name == "bernoulli":
            return (rng.random(predictor.shape) < mean).astype(int)
        if self.name == "negative_binomial":
            dispersion = values["dispersion"][:, None]
            mean = rng.gamma(dispersion, mean / dispersion)
        return rng.poisson(mean)

    def stan_data(self, study: Study, ids: Ids) -> dict[str, Any]:
        """A study with no rows gives the empty arrays that go with a condensed likelihood."""
        observed, nothing = measures(study, self.name), np.zeros(0)
        survives = self.name == "bernoulli" and ("interval" in study.focal or bool(self.link))
        interval = _column(study, "interval") if survives else nothing
        size = (
            _column(study, "size") / self.typical_size
            if self.typical_size
            else np.ones(len(observed))
        )
        scaled = slice(None if self.typical_size or self.scatter else 0)
        arrays = {
            "measures": ("measure", observed if self.is_measured else nothing),
            "sized": ("log_focal_size", np.log(size[scaled])),
            "counts": ("count", nothing if self.is_measured else observed.astype(int)),
            "trials": (
                "trials",
                _column(study, "trials").astype(int) if self.name == "binomial" else nothing,
            ),
            "intervals": ("interval", interval),
            "died": ("died", np.flatnonzero(observed == 0) + 1 if survives else nothing),
        }
        return {
            **dict(arrays.values()),
            **{f"n_{what}": len(array) for what, (_, array) in arrays.items()},
            "log_scatter": self._log_scatter(study)[scaled],
            "years_survived": interval * observed if survives else nothing,
            "family": FAMILY_CODES[self.name],
            "is_multiplicative": bool(self.link),
            "sigma_id": ids("sigma"),
            "sigma_exponent_id": ids("sigma_exponent", 0.0),
            "tails_id": ids("degrees_of_freedom" if self.is_measured else "dispersion"),
        }

    def equation(self, study: Study) -> tuple[str, str]:
        """What the predictor stands for, and the response's distribution."""
        linked, distribution = _EQUATIONS[self.name]
        linked = {"log": "log(mean)", "cloglog": "−log(−log(p))"}.get(self.link or "", linked)
        scaled = f"·(size/{self.typical_size:.3g})^sigma_exponent" if self.typical_size else ""
        scaled += "·scatter[species]" * bool(self.scatter)
        years = "^years" * ("interval" in study.focal)
        return linked, distribution.format(sigma=f"sigma{scaled}", p=f"p{years}")
