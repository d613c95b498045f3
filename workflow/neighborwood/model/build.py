"""The model that a study and a scenario's settings call for.

Default priors follow the data's own scales, so that no result depends on units.
"""

from dataclasses import replace
from typing import Any

import numpy as np

from neighborwood.base.errors import InputError, suggest
from neighborwood.base.study import Study, has_several_species
from neighborwood.config.model import ModelSettings
from neighborwood.config.priors import Prior
from neighborwood.model import names
from neighborwood.model.families import Family, response_scale
from neighborwood.model.kernels import KERNELS
from neighborwood.model.model import AnyTerm, Model
from neighborwood.model.scalars import Scalar
from neighborwood.model.terms.fixed import Covariates, Exposure, Intercept
from neighborwood.model.terms.groups import Groups, SpeciesSlopes
from neighborwood.model.terms.habitat import fields
from neighborwood.model.terms.neighbors import Crowding, Sources
from neighborwood.model.terms.varying import VaryingEffect, VaryingFecundity

_CROWDING_PARAMETERS = ("effect", "effect_sd", "decay", "shape", "size_exponent")


def _kernel_scalar(name: str, prior: Prior) -> Scalar:
    is_lognormal = prior.distribution == "lognormal"
    return Scalar(name, prior, float(np.exp(prior.arguments[0])) if is_lognormal else 1.0)


def _size_exponent(study: Study, settings: ModelSettings) -> float | None:
    """None if it is estimated, which takes neighbors of different sizes."""
    if settings.size_exponent == "none" or "size" not in study.plants:
        return 0.0
    if settings.size_exponent == "estimated":
        return None if np.ptp(study.plants["size"].to_numpy()) > 0 else 0.0
    return settings.size_exponent


def _neighbor_terms(study: Study, settings: ModelSettings) -> list[AnyTerm]:
    """With the intercept, which in seed rain is part of the same term."""
    average, unit = response_scale(study, settings.family)
    intercept, rate = Scalar.normal("intercept", average, unit, 2.5), np.exp(min(average, 700))
    if settings.adds_sources:
        intercept = Scalar.lognormal("intercept", rate / 5 if settings.neighbors else rate, 1.5)
    if not settings.neighbors:
        return [Intercept((intercept,))]

    kernel, exponent = KERNELS[settings.kernel], _size_exponent(study, settings)
    priors = {"decay": kernel.decay_prior and kernel.decay_prior(settings.radius)}
    priors["shape"] = kernel.shape_prior
    scalars = [_kernel_scalar(name, prior) for name, prior in priors.items() if prior]
    scalars += [Scalar.normal("size_exponent", 1.0, 1.0, 0.75)] * (exponent is None)
    classes, effects = study.classes, names.by_class("effect", study.classes)
    summed = (settings.kernel, settings.radius, classes, exponent)
    summed_by: tuple[Any, ...] = (*summed, study.least_distance, study.larger_only)
    varied = names.by_class("effect_sd", classes) if "effect_group" in study.focal else []
    varying = [
        VaryingEffect((Scalar.half_normal(name, unit / 2),), classes, number)
        for number, name in enumerate(varied)
    ]
    if not settings.adds_sources:
        slopes = [Scalar.normal(name, 0.0, unit, 1.0) for name in effects]
        return [Intercept((intercept,)), Crowding((*slopes, *scalars), *summed_by), *varying]
    rates = [Scalar.lognormal(name, rate / 2 / len(effects), 1.5) for name in effects]
    multipliers = tuple((term.key,) for term in varying) or ((),) * len(classes)
    sources = Sources((intercept, *rates, *scalars), *summed_by, multipliers=multipliers)  # type: ignore[misc]
    return [sources, *(VaryingFecundity(t.scalars, classes, t.number, sources) for t in varying)]


def _terms(study: Study, settings: ModelSettings) -> list[AnyTerm]:
    unit, terms = response_scale(study, settings.family)[1], _neighbor_terms(study, settings)
    rates: tuple[str, ...] = ()
    if settings.adds_sources:
        rates = ("intercept", *names.by_class("effect", study.classes) * settings.neighbors)
    if study.covariates.shape[1]:
        terms.append(Covariates.of(study, unit, rates))
    if "exposure" in study.focal:
        terms.append(Exposure(()))
    for group in study.groups:
        sd = Scalar.half_normal(f"group_sd[{group}]", unit)
        terms.append(Groups((sd,), str(group), rates or ("intercept",)))
    if study.size_covariate in study.covariates and has_several_species(study):
        size = study.covariates[study.size_covariate]
        sd = Scalar.half_normal(f"slope_sd[{size.name}]", unit / size.std(ddof=0) / 2)
        terms.append(SpeciesSlopes((sd,), str(size.name), float(size.mean())))
    return [*terms, *fields(study, unit, rates or ("intercept",))]


def _refuse_unknown_priors(model: Model, settings: ModelSettings) -> None:
    known = {*model.scalars, *(name.partition("[")[0] for name in model.scalars)}
    # Other scenarios of the entry may have the kernel's parameters, though this one does not.
    known |= {"decay", "shape"}
    for name in settings.priors:
        is_absent_on_purpose = name.startswith(_CROWDING_PARAMETERS) and not settings.neighbors
        if name not in known and not is_absent_on_purpose:
            raise InputError(
                f"priors: this model has no parameter '{name}'. {suggest(name, sorted(known))}"
            )


def build_model(study: Study, settings: ModelSettings) -> Model:
    def with_priors(part: Any) -> Any:
        return replace(part, scalars=tuple(one.with_prior(settings.priors) for one in part.scalars))

    family = with_priors(Family.of(study, settings.family))
    model = Model(family, tuple(map(with_priors, _terms(study, settings))))
    _refuse_unknown_priors(model, settings)
    return model
