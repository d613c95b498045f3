"""What each level's own rows say of its effect, which stan/functions/groups.stan builds on.

It only chooses the sampler's coordinates: a rough guess costs speed, and never changes a result.
"""

from dataclasses import dataclass, replace
from typing import Any

import numpy as np
from scipy import sparse

from neighborwood.fit.layouts import Layout
from neighborwood.fit.problem import Problem
from neighborwood.model.crowding import KernelParameters
from neighborwood.model.families import log_likelihood
from neighborwood.model.names import Values
from neighborwood.model.parameters import response_scale
from neighborwood.model.predictor import class_parts, group_part, predictor


@dataclass(frozen=True)
class LevelEvidence:
    """A level's rows measure its effect as (score - what the predictor explains) / information."""

    information: np.ndarray
    score: np.ndarray
    intercept_information: np.ndarray
    """Zero for the levels that vary an effect."""
    covariate_sums: np.ndarray
    """Times `coef`, what the covariates explain."""
    crowding_weights: list[sparse.csr_array]
    """For each class, of shape (level, focal row). See `explained_by_crowding`."""
    overlaps: sparse.csr_array
    """Times the levels' effects, what coarser groups explain."""

    def stan_data(self, layout: Layout) -> dict[str, Any]:
        blocks = self.crowding_weights
        if blocks and layout.projection:
            pairs = zip(blocks, layout.projection.vectors, strict=True)
            blocks = [sparse.csr_array(weights @ vectors) for weights, vectors in pairs]
        sums = sparse.hstack(blocks or [sparse.csr_array((len(self.score), 1))], format="csr")
        dense = {name: part for name, part in vars(self).items() if isinstance(part, np.ndarray)}
        return dense | _sparse_data("summand", sums) | _sparse_data("overlap", self.overlaps)


def _sparse_data(name: str, matrix: sparse.csr_array) -> dict[str, Any]:
    return {
        f"n_{name}s": matrix.nnz,
        name: matrix.data,
        f"{name}_column": matrix.indices + 1,
        f"first_{name}": matrix.indptr + 1,
    }


def _leverage_matrix(problem: Problem, leverages: list[np.ndarray]) -> sparse.csr_array:
    """The slope of each row's predictor in each level's effect, of shape (level, focal row)."""
    n_focal = len(problem.study.focal)
    matrix = sparse.csr_array((problem.n_levels, n_focal))
    for term, levels, leverage in zip(problem.terms, problem.level_slices, leverages, strict=True):
        places = (levels.start + term.level_of_row, np.arange(n_focal))
        matrix += sparse.csr_array((leverage, places), shape=matrix.shape)
    return matrix


def _varies_intercept(problem: Problem) -> np.ndarray:
    varies = np.zeros(problem.n_levels)
    for term, levels in zip(problem.terms, problem.level_slices, strict=True):
        varies[levels] = term.varied_class is None
    return varies


def _newton_step(
    problem: Problem, values: Values, linked: np.ndarray, leverage: sparse.csr_array
) -> tuple[LevelEvidence, sparse.csr_array]:
    """The evidence of a change in each effect, and each row's weight in an intercept's score."""
    study, family = problem.study, problem.model.family
    sigma = values["sigma"][0] if "sigma" in values else 1.0
    step = 1e-3 * sigma
    below, at, above = (
        log_likelihood(study, family, values, linked + shift)[0] for shift in (-step, 0, step)
    )
    slope = (above - below) / (2 * step) * sigma**2
    curvature = np.maximum((2 * at - above - below) / step**2 * sigma**2, 1e-4)
    if family == "student_t":
        # An outlier's own curvature is negative, though its level is as well measured as any.
        curvature[:] = curvature.mean()
    information = leverage**2 @ curvature + 1e-9
    # Far from the answer, a Newton step on a log or logit scale overshoots.
    limit = 3 * response_scale(study, family)[1] * information
    score, varies = np.clip(leverage @ slope, -limit, limit), _varies_intercept(problem)
    weights = sparse.csr_array(leverage * curvature * varies[:, None])
    no_sums = np.zeros((problem.n_levels, study.covariates.shape[1]))
    no_overlaps = sparse.csr_array((problem.n_levels, problem.n_levels))
    return LevelEvidence(
        information, score, information * varies, no_sums, [], no_overlaps
    ), weights


def first_evidence(problem: Problem) -> LevelEvidence:
    """Before any fit, from a model with nothing but the response's average."""
    study = problem.study
    values = {name: np.array([scalar.typical]) for name, scalar in problem.estimated.items()}
    values["typical_size"] = np.ones(1)
    linked = np.full((1, len(study.focal)), response_scale(study, problem.model.family)[0])
    linked += np.log(np.asarray(study.focal.get("exposure", 1.0)))
    leverage = _leverage_matrix(problem, [np.ones(len(study.focal))] * len(problem.terms))
    evidence, _ = _newton_step(problem, values, linked, leverage)
    return replace(evidence, score=evidence.score * _varies_intercept(problem))


def evidence_at(problem: Problem, layout: Layout, variables: Values) -> LevelEvidence:
    """At one point, given as the Stan program's variables."""
    if not problem.terms:
        return first_evidence(problem)
    study, model, values = problem.study, problem.model, problem.values(variables)
    crowding = layout.crowding(KernelParameters.of(study, model, values))
    effect = np.array([values[name][0] for name in problem.effects])
    center, of_intercept = variables.get("crowding_mean", effect), np.ones(len(study.focal))
    of_effects, felt = np.zeros((2, len(study.focal), len(effect)))
    if crowding is not None and model.adds_sources:
        added = np.concatenate(class_parts(study, model, values, crowding)).T
        added *= np.exp(np.ravel(group_part(study, values)))[:, None]
        of_effects = added / (values["intercept"] + added.sum(axis=1, keepdims=True))
        of_intercept = of_effects.sum(axis=1)
    elif crowding is not None:
        felt = crowding[0] - center
        of_effects = felt / variables["crowding_sd"]
    varied = [term.varied_class for term in problem.terms]
    leverage = _leverage_matrix(
        problem, [of_intercept if one is None else of_effects[:, one] for one in varied]
    )
    linked = predictor(study, model, values, crowding)
    step, weights = _newton_step(problem, values, linked, leverage)

    covariates = study.covariates.reindex(study.focal.index)
    covariate_sums = weights @ (covariates - covariates.mean()).to_numpy(float)
    coef = np.array([values[f"coef[{name}]"][0] for name in covariates])
    score = step.score + step.information * variables["level_effect"]
    score += covariate_sums @ coef + weights @ (felt @ effect)
    # Levels are numbered from the coarsest grouping to the finest.
    of_intercepts = sparse.csr_array(leverage * _varies_intercept(problem)[:, None])
    overlaps = sparse.tril(weights @ of_intercepts.T, k=-1, format="csr")
    score += overlaps @ variables["level_effect"]
    by_class = [weights] * len(effect)
    if crowding is not None and model.adds_sources:
        # A weighted mean of each row's sources relative to what they are at this point.
        sources = np.maximum(crowding[0] @ effect, 1e-9 * center @ effect)
        relative = sparse.csr_array(weights * (of_intercept / sources) / step.information[:, None])
        by_class = [relative * share for share in effect * center]
    return replace(
        step,
        score=score,
        covariate_sums=covariate_sums,
        crowding_weights=by_class,
        overlaps=overlaps,
    )
