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
from neighborwood.model.bends import Bend
from neighborwood.model.families import Family
from neighborwood.model.fecundity import PARAMETERS, Fecundity
from neighborwood.model.kernels import KERNELS
from neighborwood.model.model import AnyTerm, Model
from neighborwood.model.scalars import Scalar
from neighborwood.model.terms.fixed import Covariates, Exposure, Intercept
from neighborwood.model.terms.groups import Groups, Slopes
from neighborwood.model.terms.habitat import fields
from neighborwood.model.terms.identity import Held, identities
from neighborwood.model.terms.neighbors import Crowding, Sources
from neighborwood.model.terms.sensitivity import Sensitivity
from neighborwood.model.terms.smooths import Smooth
from neighborwood.model.terms.varying import VaryingEffect, VaryingFecundity

_CROWDING_PARAMETERS = ("effect", "decay", "shape", "size_exponent", "crowding_power", *PARAMETERS)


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


def _decays(
    study: Study, settings: ModelSettings, common: Scalar
) -> tuple[list[Scalar], list[str]]:
    """The classes' own decays, and the name of each class's."""
    own = names.by_class("decay", study.classes)[: len(study.kinds)]
    if settings.class_kernels == "shared" or len(own) == 1:
        return [], ["decay"]
    is_lognormal = common.prior.distribution == "lognormal"
    ratio = Prior("lognormal", (0.0, (common.prior.arguments[1] if is_lognormal else 0.8) / 2))
    # A weighting tells heterospecifics apart, so it reaches as far as they do.
    weighted = [own[-1] if study.tells_conspecifics else "decay"] * len(study.weightings)
    return [Scalar(name, ratio, common.typical, about="decay") for name in own], own + weighted


def _bends(study: Study, settings: ModelSettings) -> tuple[Bend, ...]:
    power = settings.crowding_power
    if power is None:
        # A straight line through a curve is steeper for those who are less crowded.
        compares = len(study.kinds) > 1 or "effect_group" in study.focal or bool(study.moderators)
        compares |= study.split.level is not None
        power = "estimated" if compares and not settings.adds_sources else 1.0
    fixed = None if power == "estimated" else power
    return tuple(
        Bend(suffix, fixed if number < len(study.kinds) else 1.0)
        for number, suffix in enumerate(names.by_class("", study.classes))
    )


def _neighbor_terms(
    study: Study, settings: ModelSettings, average: float, unit: float
) -> list[AnyTerm]:
    """With the intercept, which in seed rain is part of the same term."""
    intercept, rate = Scalar.normal("intercept", average, unit, 2.5), np.exp(min(average, 700))
    if settings.adds_sources:
        # Where the kernel accounts for seed from off the map, little may be left.
        share = (0.1 if study.mapped_areas else 0.2) if settings.neighbors else 1
        intercept = Scalar.lognormal("intercept", share * rate, 1.5)
    if not settings.neighbors:
        return [Intercept((intercept,))]

    kernel, exponent = KERNELS[settings.kernel], _size_exponent(study, settings)
    priors = {"decay": kernel.decay_prior and kernel.decay_prior(settings.radius)}
    shape = settings.fixed_shape if kernel.shape_prior else None
    priors["shape"] = None if shape else kernel.shape_prior
    scalars = [_kernel_scalar(name, prior) for name, prior in priors.items() if prior]
    own, decays = _decays(study, settings, scalars[0]) if scalars else ([], ["decay"])
    # Seed follows the crown, which goes with diameter squared, or with area or height.
    usual = 1.5 if study.matures else 1.0
    scalars += [*own, *[Scalar.normal("size_exponent", usual, 1.0, 0.75)] * (exponent is None)]
    bends, power = _bends(study, settings), Prior("gamma", (8.0, 8.0))
    scalars += [Scalar(bend.name, power, 1.0) for bend in bends if bend.fixed_power is None]
    classes, effects = study.classes, names.by_class("effect", study.classes)
    summed: tuple[Any, ...] = (settings.kernel, settings.radius, classes, exponent)
    summed += (study.least_distance, study.larger_only, bends, tuple(decays), study.kinds)
    of_kinds = bends[: len(study.kinds)]
    varying = [
        VaryingEffect((Scalar.half_normal(f"effect_sd{bend.suffix}", unit / 2),), classes, at, bend)
        for at, bend in enumerate(of_kinds if "effect_group" in study.focal else ())
    ]
    if not settings.adds_sources:
        slopes = [Scalar.normal(name, 0.0, unit, 1.0) for name in effects]
        crowding = Crowding((*slopes, *scalars), *summed, shape=shape)
        terms: list[AnyTerm] = [Intercept((intercept,)), crowding]
        if set(study.moderators) & set(study.covariates):
            terms.append(Sensitivity.of(study, unit, of_kinds))
        return [*terms, *varying]
    rates = [Scalar.lognormal(name, rate / 2 / len(effects), 1.5) for name in effects]
    multipliers = tuple((term.key,) for term in varying) or ((),) * len(classes)
    fecundity = Fecundity.of(study)
    every = (intercept, *rates, *scalars, *(fecundity.scalars(study) if fecundity else ()))
    sources = Sources(every, *summed, multipliers=multipliers, shape=shape, fecundity=fecundity)  # type: ignore[misc]
    return [sources, *(VaryingFecundity(t.scalars, classes, t.number, sources) for t in varying)]


def _terms(
    study: Study, settings: ModelSettings, family: Family, held: Held | None
) -> list[AnyTerm]:
    average, unit = family.response_scale(study)
    terms = _neighbor_terms(study, settings, average, unit)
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
        terms.append(Slopes.of(study, str(study.size_covariate), None, unit))
    # A level of `by`, or a fold, may have lost a covariate or a group.
    for name, group in study.slopes:
        if name in study.covariates and group in study.groups:
            terms.append(Slopes.of(study, name, group, unit))
    terms += [Smooth.of(study, name, unit) for name in study.smooths if name in study.covariates]
    terms += identities(study, held, unit) if held else []
    return [*terms, *fields(study, unit, rates or ("intercept",))]


def _refuse_unknown_priors(model: Model, study: Study, settings: ModelSettings) -> None:
    known = {*model.scalars, *(name.partition("[")[0] for name in model.scalars)}
    # Other scenarios of the entry may have the kernel's parameters, though this one does not.
    known |= {"decay", "shape", *names.by_class("decay", study.classes)}
    known.update(
        ["identity_sd", "identity_sd[neighbor]", "identity_sd[pair]"] * study.species_pairs
    )
    # A level of `by`, or a fold, may have lost a covariate.
    lost = {*study.moderators, *study.smooths, *dict(study.slopes)} - set(study.covariates)
    for name in settings.priors:
        if lost and name.startswith(("effect_coef", "smooth_sd", "slope_sd")):
            continue
        is_absent_on_purpose = name.startswith(_CROWDING_PARAMETERS) and not settings.neighbors
        if name not in known and not is_absent_on_purpose:
            raise InputError(
                f"priors: this model has no parameter '{name}'. {suggest(name, sorted(known))}"
            )


def build_model(study: Study, settings: ModelSettings, held: Held | None = None) -> Model:
    """Effects of each species are in it only once there is a kernel to hold for them."""

    def with_priors(part: Any) -> Any:
        return replace(part, scalars=tuple(one.with_prior(settings.priors) for one in part.scalars))

    family = with_priors(Family.of(study, settings.family, settings.link))
    model = Model(family, tuple(map(with_priors, _terms(study, settings, family, held))))
    _refuse_unknown_priors(model, study, settings)
    return model
