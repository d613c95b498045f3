"""The parameters that a study and a model have, with their priors.

Default priors follow the data's own scales, so that no result depends on units.
"""

from dataclasses import dataclass, replace

import numpy as np
from scipy.special import logit

from neighborwood.base.errors import InputError, suggest
from neighborwood.base.study import Study
from neighborwood.config.model import MEASURED_FAMILIES, NeighborhoodModel
from neighborwood.config.priors import Prior, parse_prior
from neighborwood.model import names
from neighborwood.model.crowding import fixed_size_exponent
from neighborwood.model.families import measures
from neighborwood.model.kernels import KERNELS

_CROWDING_PARAMETERS = ("effect", "effect_sd", "decay", "shape", "size_exponent")


@dataclass(frozen=True)
class Scalar:
    """On the sampler's scale it is `typical * exp(free)` if positive, else `typical + unit * free`.

    A default prior on the intercept is for an average plant, and one on an effect is per standard
    deviation of crowding (per mean, where sources add). A user's prior is in the user's units.
    """

    name: str
    default_prior: Prior | None
    """None if the model does not estimate it."""
    typical: float
    unit: float = 1.0
    users_prior: Prior | None = None

    @property
    def prior(self) -> Prior | None:
        return self.users_prior or self.default_prior

    @property
    def positive(self) -> bool:
        return any(prior and prior.positive for prior in (self.default_prior, self.users_prior))

    def to_free(self, value: np.ndarray) -> np.ndarray:
        return np.log(value / self.typical) if self.positive else (value - self.typical) / self.unit

    def from_free(self, free: np.ndarray) -> np.ndarray:
        return self.typical * np.exp(free) if self.positive else self.typical + self.unit * free


def _normal(name: str, mean: float, unit: float, width: float) -> Scalar:
    return Scalar(name, Prior("normal", (mean, width * unit)), mean, unit)


def _lognormal(name: str, median: float, log_sd: float) -> Scalar:
    return Scalar(name, Prior("lognormal", (float(np.log(median)), log_sd)), median)


def _kernel_scalar(name: str, prior: Prior | None) -> Scalar:
    is_lognormal = prior and prior.distribution == "lognormal"
    return Scalar(name, prior, float(np.exp(prior.arguments[0])) if prior and is_lognormal else 1.0)


def response_scale(study: Study, family: str) -> tuple[float, float]:
    """The response's average on the link's scale, and the size of a large difference there."""
    observed = measures(study, family)
    if family in MEASURED_FAMILIES:
        if not np.ptp(observed):
            raise InputError("Every focal plant has the same response, so nothing can be fitted.")
        return float(observed.mean()), float(observed.std())
    total = observed.sum() + 0.5
    if family in ("bernoulli", "binomial"):
        share = total / (np.sum(study.focal.get("trials", len(observed))) + 1)
        return float(logit(share ** (1 / np.mean(study.focal.get("interval", 1.0))))), 1.0
    return float(np.log(total / np.sum(study.focal.get("exposure", len(observed))))), 1.0


def _noise_scalars(study: Study, family: str, unit: float) -> list[Scalar]:
    sigma, exponent = Scalar("sigma", None, 1.0), Scalar("sigma_exponent", None, 0.0)
    if family in MEASURED_FAMILIES:
        sigma = Scalar("sigma", Prior("exponential", (1 / unit,)), unit)
        if study.sigma_scales_with_size:
            exponent = _normal("sigma_exponent", 0.0, 1.0, 1.0)
    tails = {
        "student_t": Scalar("degrees_of_freedom", Prior("gamma", (2.0, 0.1)), 5.0),
        "negative_binomial": _lognormal("dispersion", 3.0, 1.5),
    }
    return [sigma, exponent, tails.get(family, Scalar("dispersion", None, 1.0))]


def _defaults(study: Study, model: NeighborhoodModel) -> list[Scalar]:
    average, unit = response_scale(study, model.family)
    kernel = KERNELS[model.kernel if model.neighbors else "flat"]
    exponent = fixed_size_exponent(study, model) if model.neighbors else 0.0
    effects = names.by_class("effect", study) if model.neighbors else []
    if model.adds_sources:
        rate = float(np.exp(average))
        intercept = _lognormal("intercept", rate / 5 if effects else rate, 1.5)
        effect_scalars = [_lognormal(name, rate / 2 / len(effects), 1.5) for name in effects]
    else:
        intercept = _normal("intercept", average, unit, 2.5)
        effect_scalars = [_normal(name, 0.0, unit, 1.0) for name in effects]
    spreads = study.covariates.std(ddof=0)
    if constant := [name for name, spread in spreads.items() if not spread > 0]:
        raise InputError(f"The covariate '{constant[0]}' is the same for every focal plant.")
    group_sds = [(f"group_sd[{group}]", unit) for group in study.groups]
    if effects and "effect_group" in study.focal:
        group_sds += [(name, unit / 2) for name in names.by_class("effect_sd", study)]
    return [
        intercept,
        _kernel_scalar("decay", kernel.decay_prior(model.radius) if kernel.decay_prior else None),
        _kernel_scalar("shape", kernel.shape_prior),
        _normal("size_exponent", 1.0, 1.0, 0.75)
        if exponent is None
        else Scalar("size_exponent", None, exponent),
        *_noise_scalars(study, model.family, unit),
        *(_normal(f"coef[{name}]", 0.0, unit / spread, 2.5) for name, spread in spreads.items()),
        *effect_scalars,
        *(Scalar(name, Prior("half_normal", (scale,)), scale / 2) for name, scale in group_sds),
    ]


def _with_users_prior(scalar: Scalar, priors: dict[str, str]) -> Scalar:
    text = priors.get(scalar.name) or priors.get(scalar.name.partition("[")[0])
    if not text or not scalar.default_prior:
        return scalar
    chosen = replace(scalar, users_prior=parse_prior(text))
    if chosen.positive and not scalar.positive:
        if scalar.name == "intercept":
            raise InputError(
                f"priors: the intercept may be negative under this link, which {text} forbids. "
                "Use normal or student_t."
            )
        return replace(chosen, typical=scalar.typical or scalar.unit / 4)
    return chosen


def scalars_of(study: Study, model: NeighborhoodModel) -> list[Scalar]:
    """Every parameter but the levels' effects, in the order of `scalars` in the Stan program."""
    defaults = _defaults(study, model)
    known = {scalar.name for scalar in defaults if scalar.default_prior}
    known |= {name.partition("[")[0] for name in known}
    # Other scenarios of the entry may have the kernel's parameters, though this one does not.
    known |= {"decay", "shape"}
    for name in model.priors:
        is_absent_on_purpose = name.startswith(_CROWDING_PARAMETERS) and not model.neighbors
        if name not in known and not is_absent_on_purpose:
            raise InputError(
                f"priors: this model has no parameter '{name}'. {suggest(name, sorted(known))}"
            )
    return [_with_users_prior(scalar, model.priors) for scalar in defaults]
