"""What each level's own data say of its effect, which `adaptive_effects_jacobian` builds on."""

from typing import NamedTuple

import numpy as np

from neighborwood.fit.layouts import Layout
from neighborwood.fit.problem import Problem
from neighborwood.model.crowding import KernelParameters
from neighborwood.model.families import log_likelihood
from neighborwood.model.names import Values
from neighborwood.model.parameters import response_scale
from neighborwood.model.predictor import class_parts, group_part, predictor


class LevelEvidence(NamedTuple):
    information: np.ndarray
    score: np.ndarray


def _evidence(
    problem: Problem,
    values: Values,
    linked: np.ndarray,
    leverages: list[np.ndarray | float],
    effects: np.ndarray,
) -> LevelEvidence:
    """One Newton step from `effects`. A leverage is the predictor's slope in a term's effect."""
    study, family = problem.study, problem.model.family
    sigma = values["sigma"][0] if "sigma" in values else 1.0
    step = 1e-3 * sigma
    below, at, above = (
        log_likelihood(study, family, values, linked + shift)[0] for shift in (-step, 0, step)
    )
    slope = (above - below) / (2 * step) * sigma**2
    curvature = np.maximum((2 * at - above - below) / step**2 * sigma**2, 1e-4)
    information, score = np.zeros((2, problem.n_levels))
    for term, levels, leverage in zip(problem.terms, problem.level_slices, leverages, strict=True):
        information[levels] = np.bincount(term.level_of_row, curvature * leverage**2) + 1e-9
        score[levels] = np.bincount(term.level_of_row, slope * leverage)
    # Far from the answer, a Newton step on a log or logit scale overshoots.
    limit = 3 * response_scale(study, family)[1] * information
    return LevelEvidence(information, information * effects + np.clip(score, -limit, limit))


def first_evidence(problem: Problem) -> LevelEvidence:
    """Before any fit, from a model with nothing but the response's average."""
    study = problem.study
    values = {name: np.array([scalar.typical]) for name, scalar in problem.estimated.items()}
    values["typical_size"] = np.ones(1)
    linked = np.full((1, len(study.focal)), response_scale(study, problem.model.family)[0])
    linked += np.log(np.asarray(study.focal.get("exposure", 1.0)))
    leverages: list[np.ndarray | float] = [1.0] * len(problem.terms)
    evidence = _evidence(problem, values, linked, leverages, np.zeros(problem.n_levels))
    for term, levels in zip(problem.terms, problem.level_slices, strict=True):
        if term.varied_class is not None:
            evidence.score[levels] = 0
    return evidence


def evidence_at(problem: Problem, layout: Layout, variables: Values) -> LevelEvidence:
    """At one point, given as the Stan program's variables."""
    study, model = problem.study, problem.model
    if not problem.terms:
        return LevelEvidence(np.zeros(0), np.zeros(0))
    values = problem.values(variables)
    crowding = layout.crowding(KernelParameters.of(study, model, values))
    leverages: list[np.ndarray | float] = [1.0] * len(problem.terms)
    if crowding is not None and model.adds_sources:
        groups = np.exp(group_part(study, values))
        added = np.concatenate([p * groups for p in class_parts(study, model, values, crowding)])
        shares = added / (values["intercept"] + added.sum(axis=0))
        leverages = [
            shares.sum(axis=0) if term.varied_class is None else shares[term.varied_class]
            for term in problem.terms
        ]
    elif crowding is not None:
        standardized = (crowding[0] - variables["crowding_mean"]) / variables["crowding_sd"]
        leverages = [
            1.0 if term.varied_class is None else standardized[:, term.varied_class]
            for term in problem.terms
        ]
    linked = predictor(study, model, values, crowding)
    return _evidence(problem, values, linked, leverages, variables["level_effect"])
