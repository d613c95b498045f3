"""Stan's log density and gradient, against a naive version and under changes that mean nothing."""

from dataclasses import replace
from typing import get_args

import numpy as np
import pytest

from naive_neighborhood import NaivePosterior
from neighborwood.base.study import CONSPECIFIC_CLASSES
from neighborwood.condense.nodes import Basis
from neighborwood.condense.projection import Projection
from neighborwood.config.model import FamilyName, KernelName, NeighborhoodModel
from neighborwood.fit.layouts import Layout
from neighborwood.fit.levels import evidence_at, first_evidence
from neighborwood.fit.problem import Problem
from neighborwood.fit.ranges import points_at
from neighborwood.fit.stan_data import stan_data
from neighborwood.model.crowding import KernelParameters
from neighborwood.model.families import log_likelihood
from neighborwood.model.predictor import predictor
from neighborwood.neighbors.segments import segments_of
from neighborwood.sampling.metric import Metric
from neighborwood.sampling.program import Program
from stands import stand

LAYOUTS = ("matrix", "segment", "compressed")
USERS_PRIORS = {
    "intercept": "student_t(4, 0.5, 2)",
    "coef": "normal(0.1, 0.4)",
    "effect": "normal(0, 0.05)",
    "decay": "gamma(3, 5)",
    "size_exponent": "half_normal(2)",
    "group_sd": "exponential(3)",
}


def awkward_stand(family, rng, focal=(), covariates=True, **settings):
    """Two stems share a place, and the first and last rows have no neighbors."""
    needed = {"binomial": ["trials"], "poisson": ["exposure"], "negative_binomial": ["exposure"]}
    study = stand(rng, 40, 12, focal=[*focal, *needed.get(family, [])], **settings)
    for table in (study.focal, study.plants):
        table.loc[[0, 39], "x"] = [-50.0, 70.0]
        table.loc[2, ["x", "y"]] = table.loc[1, ["x", "y"]]
    counts = {"bernoulli": 1, "binomial": study.focal.get("trials")}.get(family, 9)
    is_measured = family in ("normal", "student_t", "lognormal")
    study.focal["response"] = rng.gamma(3, 1, 40) if is_measured else rng.binomial(counts, 0.6, 40)
    return study if covariates else replace(study, covariates=study.covariates[[]])


def stan_program(problem, name, points, evidence=None):
    study, model = problem.study, problem.model
    segments = segments_of(study, model.radius) if model.neighbors else None
    projection = None
    if name == "compressed":
        basis = Basis.of(study, segments, model, fineness=1.5)
        projection = Projection.of(basis, points_at(problem, points), 1e-9)
    layout = Layout(name, study, model, segments, projection)
    evidence = evidence or first_evidence(problem)
    data = stan_data(problem, layout, evidence, problem.parameterization)
    return Program("neighborhood", data), layout


def stan_density(problem, name, points, evidence=None):
    program, _ = stan_program(problem, name, points, evidence)
    return program.log_density(Metric.unit(points.shape[1]), points)


def random_points(problem, rng):
    """Those after the first two only widen the projection, as a gradient needs."""
    points = rng.normal(0, 0.4, (2, len(problem.estimated) + problem.n_levels))
    return np.concatenate([points, points[0] + rng.normal(0, 0.05, (20, points.shape[1]))])


def assert_agrees_with_naive(study, model, rng, layouts=LAYOUTS):
    problem = Problem.of(study, model)
    points, evidence = random_points(problem, rng), first_evidence(problem)
    if problem.terms:
        program, layout = stan_program(problem, "segment", points)
        mode = program.optimize(Metric.unit(points.shape[1]), points[:1])[0]
        evidence = evidence_at(problem, layout, mode.variables)
    naive = NaivePosterior(problem, evidence)
    difference = naive.log_density(points[1]) - naive.log_density(points[0])
    gradient = naive.gradient(points[0])
    for layout in layouts:
        density, gradients = stan_density(problem, layout, points, evidence)
        assert density[1] - density[0] == pytest.approx(difference, rel=1e-6, abs=1e-6), layout
        np.testing.assert_allclose(gradients[0], gradient, rtol=1e-5, atol=1e-5, err_msg=layout)


@pytest.mark.parametrize("kernel", get_args(KernelName))
@pytest.mark.parametrize("family", get_args(FamilyName))
def test_every_layout_kernel_and_family(family, kernel):
    rng = np.random.default_rng(1)
    model = NeighborhoodModel(family=family, kernel=kernel, radius=5)
    assert_agrees_with_naive(awkward_stand(family, rng), model, rng)


STRUCTURES = {
    "crossed groups": ("normal", {"groups": (4, 2)}, {}),
    "centered": ("binomial", {"groups": (3,)}, {"parameterization": "centered"}),
    "non-centered": ("poisson", {"groups": (3,)}, {"parameterization": "non_centered"}),
    "classes": ("normal", {"classes": CONSPECIFIC_CLASSES, "larger_only": True}, {}),
    "survival": ("bernoulli", {"focal": ["interval"], "groups": (3,)}, {"size_exponent": 1.0}),
    "scaled sigma": ("normal", {"sigma_scales_with_size": True}, {"size_exponent": "none"}),
    "scaled t": ("student_t", {"sigma_scales_with_size": True, "groups": (2,)}, {}),
    "user's priors": ("lognormal", {"groups": (3,)}, {"priors": USERS_PRIORS}),
    "varying effects": (
        "normal",
        {"focal": ["effect_group"], "classes": CONSPECIFIC_CLASSES, "groups": (2,)},
        {"priors": {"effect_sd[conspecific]": "half_normal(0.1)", "intercept": "flat"}},
    ),
    "sources": (
        "negative_binomial",
        {"focal": ["effect_group"], "groups": (3,)},
        {"link": "identity", "priors": USERS_PRIORS | {"effect_sd": "lognormal(-1, 1)"}},
    ),
    "no neighbors": ("normal", {"groups": (3,)}, {"neighbors": False}),
    "intercept only": ("normal", {"covariates": False}, {"neighbors": False}),
    "no covariates": ("bernoulli", {"covariates": False}, {}),
    "no sources": ("poisson", {"groups": (3,)}, {"neighbors": False, "link": "identity"}),
}


def structure(name, rng):
    family, design, choices = STRUCTURES[name]
    model = NeighborhoodModel(family=family, radius=5, **choices)
    return awkward_stand(family, rng, **design), model


@pytest.mark.parametrize("name", STRUCTURES)
def test_every_structure(name):
    rng = np.random.default_rng(2)
    study, model = structure(name, rng)
    assert_agrees_with_naive(study, model, rng, LAYOUTS if model.neighbors else ["segment"])


@pytest.mark.parametrize("name", STRUCTURES)
def test_reported_parameters_give_the_same_likelihood(name):
    rng = np.random.default_rng(3)
    study, model = structure(name, rng)
    problem = Problem.of(study, model)
    points = random_points(problem, rng)
    program, layout = stan_program(problem, "segment", points)
    run = program.nuts(
        Metric.unit(points.shape[1]), points[:1], 1, iter_warmup=5, iter_sampling=1, max_treedepth=2
    )
    values = problem.values(run.variables)
    linked = predictor(
        study, model, values, layout.crowding(KernelParameters.of(study, model, values))
    )
    expected = NaivePosterior(problem, first_evidence(problem)).rows(run.free[0, 0])
    found = log_likelihood(study, model.family, values, linked)[0]
    np.testing.assert_allclose(found, expected, rtol=1e-5, atol=1e-5)


def changed_tables(study, change):
    return replace(study, focal=change(study.focal), plants=change(study.plants))


def shuffled(study, model, rng):
    order = rng.permutation(len(study.focal))
    tables = {name: getattr(study, name) for name in ("focal", "covariates", "groups")}
    tables = {name: table.iloc[order].reset_index(drop=True) for name, table in tables.items()}
    return replace(study, plants=study.plants[::-1].reset_index(drop=True), **tables), model


def in_utm(study, model, _):
    return changed_tables(study, lambda t: t.assign(x=t.x + 425_740, y=t.y + 4_417_849)), model


def in_other_units(study, model, _):
    study = changed_tables(study, lambda t: t.assign(x=t.x * 100, y=t.y * 100, size=t["size"] * 10))
    if model.family == "normal":
        study.focal["response"] *= 10
    study = replace(study, covariates=study.covariates * 1000, least_distance=10.0)
    return study, model.model_copy(update={"radius": model.radius * 100})


@pytest.mark.parametrize("change", [shuffled, in_utm, in_other_units])
@pytest.mark.parametrize("kernel", get_args(KernelName))
def test_density_ignores_row_order_origin_and_units(change, kernel):
    rng = np.random.default_rng(4)
    family = "poisson" if kernel in ("2dt", "lognormal") else "normal"
    study = awkward_stand(family, rng, groups=(3,), classes=CONSPECIFIC_CLASSES)
    model = NeighborhoodModel(family=family, kernel=kernel, radius=5)
    before, after = Problem.of(study, model), Problem.of(*change(study, model, rng))
    points = random_points(before, rng)
    for layout in ("segment", "compressed"):
        gaps = stan_density(before, layout, points)[0] - stan_density(after, layout, points)[0]
        assert np.ptp(gaps) < 1e-4
