"""The data block of stan/neighborhood.stan. Each part of the model gives its own slice."""

from typing import Any

import numpy as np

from neighborwood.condense.likelihood import Likelihood
from neighborwood.fit.layouts import layout_data
from neighborwood.fit.levels import Evidence, level_data
from neighborwood.fit.problem import Problem
from neighborwood.model.model import Model
from neighborwood.model.scalars import Ids
from neighborwood.neighbors.segments import Segments

# What stands for the terms that a model does not have.
_COUNTS = """n_covariates n_exposures n_classes n_summaries n_leading n_spreads n_integrated
    n_levered n_sensitive n_far n_columns n_integrated_levels n_products
    n_linear n_gauged n_gauges n_traits n_statuses n_rates"""
_ARRAYS = """coef_id covariates covariate_mean log_exposure effect_id decay_id power_id
    summaries summarize
    summarized_peak spread_id spread_center spread_power spread_slope spread_floor spread_curvature
    drift variance_share term_columns column_sd_id lever grams unexplained_by shared_shift
    effect_coef_id absorbed_share far_center far_felt far_slope far_bend
    linear_id linear_peak linear_share gauge gauged_peak
    fecundity_id status_log_size n_mature n_seen rate_id rate_peak"""
_ABSENT = {
    **dict.fromkeys(_COUNTS.split(), 0),
    **dict.fromkeys(_ARRAYS.split(), np.zeros(0)),
    **dict.fromkeys(["kernel", "shape_id", "size_exponent_id"], 1),
}


def scalar_data(model: Model, ids: Ids) -> dict[str, Any]:
    """After every term has asked for its constants."""
    scalars = model.scalars.values()
    classes = {name: number for term in model.terms for name, number in term.per_class.items()}
    return {
        "n_estimated": len(scalars),
        "n_scalars": len(ids.typical),
        "typical": list(ids.typical.values()),
        "unit": [scalar.unit for scalar in scalars],
        "is_positive": [scalar.positive for scalar in scalars],
        "prior_is_users": [scalar.users_prior is not None for scalar in scalars],
        "priors": [scalar.prior.stan_row for scalar in scalars],
        "about_id": [ids(scalar.about) if scalar.about else 0 for scalar in scalars],
        "per_class": [classes.get(name, -1) + 1 for name in model.scalars],
        "intercept_id": ids("intercept"),
        "adds_sources": model.adds_sources,
    }


def stan_data(
    problem: Problem,
    segments: Segments | None,
    evidence: Evidence,
    likelihood: Likelihood | None,
    parameterization: str = "auto",
) -> dict[str, Any]:
    model, surface = problem.model, evidence.surface
    study, ids = surface.bound.study, Ids(model.scalars.values())
    data: dict[str, Any] = _ABSENT | {"n_rows": surface.bound.n_rows}
    for term in model.terms:
        data |= term.stan_data(study, ids)
    data |= layout_data(surface, segments, problem.route.layout)
    data |= level_data(problem, evidence, parameterization, ids)
    data |= model.family.stan_data(study.select(np.arange(0)) if likelihood else study, ids)
    return data | (likelihood.stan_data(ids) if likelihood else {}) | scalar_data(model, ids)
