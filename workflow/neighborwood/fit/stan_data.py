"""The data block of stan/neighborhood.stan."""

from typing import Any

import numpy as np

from neighborwood.config.model import MEASURED_FAMILIES
from neighborwood.config.priors import Prior
from neighborwood.fit.layouts import Layout
from neighborwood.fit.levels import LevelEvidence
from neighborwood.fit.problem import Problem
from neighborwood.model.families import FAMILY_CODES, measures, typical_size

_PARAMETERIZATIONS = {"centered": 1, "non_centered": 2, "auto": 3}
_BLOCK_ROWS = 5_000


def _response_data(problem: Problem) -> dict[str, Any]:
    study, family = problem.study, problem.model.family
    observed, nothing = measures(study, family), np.zeros(0)
    is_measured = family in MEASURED_FAMILIES
    interval = np.asarray(study.focal.get("interval", nothing) if family == "bernoulli" else [])
    scaled = is_measured and study.sigma_scales_with_size
    return {
        "family": FAMILY_CODES[family],
        "measure": observed if is_measured else nothing,
        "count": nothing if is_measured else observed.astype(int),
        "trials": study.focal["trials"].astype(int) if family == "binomial" else nothing,
        "interval": interval,
        "years_survived": interval * observed if len(interval) else nothing,
        "died": np.flatnonzero(observed == 0) + 1 if len(interval) else nothing,
        "log_focal_size": np.log(study.focal["size"] / typical_size(study)) if scaled else nothing,
    }


def _takes_shift(problem: Problem) -> np.ndarray:
    """For each term, the scalars that can undo a shift of all its levels."""
    takes = np.zeros((len(problem.terms), len(problem.scalars)), dtype=int)
    for row, term in zip(takes, problem.terms, strict=True):
        if term.varied_class is not None:
            partners = [problem.effects[term.varied_class]]
        else:
            partners = (problem.model.adds_sources and problem.effects) or ["intercept"]
        row[:] = [
            scalar.name in partners and scalar.positive == problem.model.adds_sources
            for scalar in problem.scalars
        ]
    return takes


def parameter_data(problem: Problem) -> dict[str, Any]:
    scalars, terms, slices = problem.scalars, problem.terms, problem.level_slices
    return {
        "n_scalars": len(scalars),
        "n_estimated": len(problem.estimated),
        "estimated": [at for at, scalar in enumerate(scalars, start=1) if scalar.prior],
        "typical": [scalar.typical for scalar in scalars],
        "unit": [scalar.unit for scalar in scalars],
        "is_positive": [scalar.positive for scalar in scalars],
        "prior_is_users": [scalar.users_prior is not None for scalar in scalars],
        "priors": [(scalar.prior or Prior("flat")).stan_row for scalar in scalars],
        "takes_shift": _takes_shift(problem),
        "n_terms": len(terms),
        "n_levels": problem.n_levels,
        "varied_class": [0 if t.varied_class is None else t.varied_class + 1 for t in terms],
        "first_level": [levels.start + 1 for levels in slices],
        "coarsest_first": np.argsort([levels.start for levels in slices]) + 1,
        "term_levels": [len(term.level_names) for term in terms],
        "level": np.array(
            [term.level_of_row + at.start + 1 for term, at in zip(terms, slices, strict=True)]
        ),
    }


def _reduce_rows(columns: np.ndarray, data: dict[str, Any]) -> dict[str, Any]:
    """QR of the columns, the intercept, the levels' indicators and the response, side by side."""
    triangle = np.zeros((0, columns.shape[1] + data["n_levels"] + 2))
    for first in range(0, len(columns), _BLOCK_ROWS):
        rows = slice(first, first + _BLOCK_ROWS)
        indicators = np.zeros((len(columns[rows]), 1 + data["n_levels"]))
        indicators[:, 0] = 1
        for level in data["level"]:
            indicators[np.arange(len(indicators)), level[rows]] = 1
        block = np.column_stack([columns[rows], indicators, data["measure"][rows]])
        triangle = np.linalg.qr(np.vstack([triangle, block]), mode="r")
    return {"columns": triangle[:, :-1], "measure": triangle[:, -1], "level": []}


def _worth_reducing(problem: Problem, n_columns: int) -> bool:
    is_normal = problem.model.family in ("normal", "lognormal")
    # A row costs its columns, and about as much again as ten of them for each grouping.
    unreduced = len(problem.study.focal) * (n_columns + 10 * (1 + len(problem.terms)))
    smaller = (n_columns + problem.n_levels) ** 2 < unreduced
    return is_normal and smaller and not problem.study.sigma_scales_with_size


def stan_data(
    problem: Problem, layout: Layout, evidence: LevelEvidence, parameterization: str = "auto"
) -> dict[str, Any]:
    study, model = problem.study, problem.model
    varies = any(term.varied_class is not None for term in problem.terms)
    # Folding needs crowding to enter the predictor linearly, with one effect for all rows.
    folded = layout.projection is not None and not (model.adds_sources or varies)
    covariates = study.covariates.reindex(study.focal.index).to_numpy(float)
    parts = [covariates - covariates.mean(axis=0)]
    if "exposure" in study.focal:
        parts.append(np.log(study.focal[["exposure"]].to_numpy(float)))
    if layout.projection and folded:
        parts.extend(layout.projection.vectors[:, :, 1:])
    columns = np.hstack(parts)
    data = _response_data(problem) | parameter_data(problem) | layout.stan_data(folded)
    reduced = (folded or not model.neighbors) and _worth_reducing(problem, columns.shape[1])
    data |= _reduce_rows(columns, data) if reduced else {"columns": columns}
    return data | {
        **evidence.stan_data(layout),
        "parameterization": _PARAMETERIZATIONS[parameterization],
        "adds_sources": model.adds_sources,
        "folded": folded,
        "reduced": reduced,
        "covariate_mean": covariates.mean(axis=0),
        "n_focal": len(study.focal),
        "n_rows": data["columns"].shape[0],
        "n_columns": data["columns"].shape[1],
        "n_covariates": covariates.shape[1],
        "n_exposures": int("exposure" in study.focal),
        "n_measures": len(data["measure"]),
        "n_counts": len(data["count"]),
        "n_trials": len(data["trials"]),
        "n_intervals": len(data["interval"]),
        "n_died": len(data["died"]),
        "n_sized": len(data["log_focal_size"]),
    }
