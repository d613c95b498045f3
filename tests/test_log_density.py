"""Stan's log density and gradient, against a naive version and under changes that mean nothing."""

from dataclasses import replace
from typing import get_args

import numpy as np
import pandas as pd
import pytest
from scipy import stats

from naive_neighborhood import NaivePosterior
from neighborwood.base.clock import Clock
from neighborwood.base.study import CONSPECIFIC_CLASSES, WITH_TOTAL, Habitat, Weighting
from neighborwood.condense.nodes import Basis
from neighborwood.condense.projection import Projection
from neighborwood.condense.surface import Surface, kernels_at
from neighborwood.config.model import DISPERSAL_KERNELS, FamilyName, KernelName, ModelSettings
from neighborwood.fit.levels import Evidence
from neighborwood.fit.problem import Problem, end_to_end
from neighborwood.fit.routes import Route
from neighborwood.fit.search import Search
from neighborwood.fit.stan_data import stan_data
from neighborwood.model.terms.identity import LUMPED, Held
from neighborwood.neighbors.segments import segments_of
from neighborwood.sampling.metric import Metric
from neighborwood.sampling.program import Program
from stands import bound_to, posterior_of, stand

LAYOUTS = ("matrix", "segment", "compressed")
USERS_PRIORS = {
    "intercept": "student_t(4, 0.5, 2)",
    "coef": "normal(0.1, 0.4)",
    "effect": "normal(0, 0.05)",
    "decay": "gamma(3, 5)",
    "size_exponent": "half_normal(2)",
    "group_sd": "exponential(3)",
}
USERS_BENDS = {
    "decay[conspecific]": "gamma(3, 5)",
    "crowding_power": "lognormal(-0.5, 0.3)",
    "intercept": "normal(1, 2)",
    "effect": "normal(0, 0.05)",
}
WEIGHTINGS = (
    Weighting("trait", "height", 9.0),
    Weighting("difference", "height"),
    Weighting("absolute difference", "height"),
    Weighting("species distance"),
)
DISTANCES = pd.DataFrame({"oak": [0.0, 2, 5], "ash": [2.0, 0, 3], "elm": [5.0, 3, 0]})
MAPPED = {"all": [[-1, -1], [13, 0], [12, 12], [5, 9], [0, 13], [-1, -1]]}
HELD = Held("exponential", 5, 0.4, 1, 0.7, ("ash", "elm", LUMPED))


def awkward_stand(family, rng, focal=(), covariates=True, **settings):
    """Two stems share a place, and the first and last rows have no neighbors."""
    needed = {"binomial": ["trials"], "poisson": ["exposure"], "negative_binomial": ["exposure"]}
    study = stand(rng, 40, 12, focal=[*focal, *needed.get(family, [])], **settings)
    study = replace(study, species_distances=DISTANCES)
    for table in (study.focal, study.plants):
        table["height"] = 2 * np.sqrt(table["size"])
        table["source vigor"], table["seen_mature"] = np.cos(table["y"]), 1.0 * (table["x"] < 4)
        table["plot"] = "all"
        table.loc[[0, 39], "x"] = [-50.0, 70.0]
        table.loc[2, ["x", "y"]] = table.loc[1, ["x", "y"]]
    if study.is_seed_rain:
        study.focal["individual"] = -1
    counts = {"bernoulli": 1, "binomial": study.focal.get("trials")}.get(family, 9)
    is_measured = family in ("normal", "student_t", "lognormal")
    study.focal["response"] = rng.gamma(3, 1, 40) if is_measured else rng.binomial(counts, 0.6, 40)
    return study if covariates else replace(study, covariates=study.covariates[[]])


class Built:
    """The Stan program on all rows, and points at which to try it."""

    def __init__(self, study, settings, rng, points=None):
        self.settings, self.bound = (
            settings,
            bound_to(study, settings, HELD if study.species_pairs else None),
        )
        self.problem = Problem(self.bound, Route("segment"))
        self.segments = segments_of(study, settings.radius) if settings.neighbors else None
        model, size = self.bound.model, len(self.bound.model.scalars) + self.problem.n_levels
        # Those after the first two only widen the projection, as a gradient needs.
        drawn = rng.normal(0, 0.4, (2, size))
        drawn = np.concatenate([drawn, drawn[0] + rng.normal(0, 0.05, (20, size))])
        self.points, basis, projection = drawn if points is None else points, None, None
        if settings.neighbors:
            free = self.points[:, : len(model.scalars)]
            near = free[0] + np.random.default_rng(0).normal(0, 0.05, (100, free.shape[1]))
            kernels = kernels_at(model, np.vstack([free, near]))
            basis = Basis.of(study, self.segments, model.neighbors, kernels, fineness=1.5)
            projection = Projection.of(basis, kernels, 1e-9)
        with np.errstate(all="ignore"):
            peak = Search(self.bound, np.random.default_rng(0), Clock()).roughly(basis).peak
        self.evidence = Evidence.on_all_rows(Surface(self.bound, projection), peak)

    def data(self, layout):
        problem = Problem(self.bound, Route(layout))
        return stan_data(
            problem, self.segments, self.evidence, None, self.settings.parameterization
        )

    def density(self, layout):
        program = Program("neighborhood", self.data(layout))
        return program.log_density(Metric.unit(self.points.shape[1]), self.points)

    @property
    def naive(self):
        return NaivePosterior(self.problem, self.settings, self.data("segment"))


def assert_agrees_with_naive(study, model, rng, layouts=LAYOUTS):
    built = Built(study, model, rng)
    naive, points = built.naive, built.points
    difference = naive.log_density(points[1]) - naive.log_density(points[0])
    gradient = naive.gradient(points[0])
    for layout in layouts:
        density, gradients = built.density(layout)
        assert density[1] - density[0] == pytest.approx(difference, rel=1e-6, abs=1e-6), layout
        np.testing.assert_allclose(gradients[0], gradient, rtol=1e-5, atol=1e-5, err_msg=layout)


@pytest.mark.parametrize("kernel", get_args(KernelName))
@pytest.mark.parametrize("family", get_args(FamilyName))
def test_every_layout_kernel_and_family(family, kernel):
    rng = np.random.default_rng(1)
    model = ModelSettings(family=family, kernel=kernel, radius=5)
    assert_agrees_with_naive(awkward_stand(family, rng), model, rng)


STRUCTURES = {
    "crossed groups": ("normal", {"groups": (4, 2)}, {}),
    "centered": ("binomial", {"groups": (3,)}, {"parameterization": "centered"}),
    "non-centered": ("poisson", {"groups": (3,)}, {"parameterization": "non_centered"}),
    "classes": ("normal", {"classes": CONSPECIFIC_CLASSES, "larger_only": True}, {}),
    "survival": ("bernoulli", {"focal": ["interval"], "groups": (3,)}, {"size_exponent": 1.0}),
    "scaled sigma": ("normal", {"sigma_scales_with_size": True}, {"size_exponent": "none"}),
    "scaled t": ("student_t", {"sigma_scales_with_size": True, "groups": (2,)}, {}),
    "habitat and slopes": (
        "poisson",
        {"habitat": Habitat((9.0,)), "size_covariate": "light", "groups": (2,)},
        {},
    ),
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
    "a fixed shape": ("poisson", {}, {"kernel": "2dt", "shape": 1.5}),
    "fecundity": (
        "poisson",
        {"source_covariates": ("vigor",), "matures": True, "statuses": ((9.0, 1, 4), (20.0, 5, 6))},
        {"kernel": "exponential_power"},
    ),
    "seed from off the map": (
        "negative_binomial",
        {
            "mapped_areas": MAPPED,
            "is_seed_rain": True,
            "matures": True,
            "classes": CONSPECIFIC_CLASSES,
            "groups": (3,),
        },
        {"kernel": "2dt"},
    ),
    "off the map, with no total": (
        "poisson",
        {"mapped_areas": MAPPED, "is_seed_rain": True},
        {"kernel": "hyperbolic", "link": "identity", "priors": {"effect": "half_normal(5)"}},
    ),
    "allowing for edges": ("normal", {"mapped_areas": MAPPED, "classes": CONSPECIFIC_CLASSES}, {}),
    "a fixed bend": ("poisson", {}, {"crowding_power": 0.4}),
    "one kernel": ("normal", {"classes": CONSPECIFIC_CLASSES}, {"class_kernels": "shared"}),
    "priors on a class's kernel": (
        "normal",
        {"classes": CONSPECIFIC_CLASSES},
        {"priors": USERS_BENDS},
    ),
    "total crowding": ("bernoulli", {"classes": WITH_TOTAL, "focal": ["interval"]}, {}),
    "log link": ("normal", {"sigma_scales_with_size": True}, {"link": "log"}),
    "log link and t": ("student_t", {"groups": (3,)}, {"link": "log"}),
    "hazard": ("bernoulli", {"focal": ["interval"]}, {"link": "cloglog"}),
    "hazard with no interval": ("bernoulli", {}, {"link": "cloglog"}),
    "sensitivity": ("binomial", {"moderators": ("light",)}, {}),
    "sensitivity and levels": (
        "normal",
        {"moderators": ("light",), "classes": CONSPECIFIC_CLASSES, "focal": ["effect_group"]},
        {"priors": {"effect_coef": "normal(0, 0.01)"}},
    ),
    "smooth and slopes": (
        "normal",
        {"smooths": ("light",), "slopes": (("light", "by3"),), "groups": (3,)},
        {},
    ),
    "weights": ("normal", {"classes": ("all", *"abcd"), "weightings": WEIGHTINGS}, {}),
    "weights and total": (
        "poisson",
        {"classes": (*WITH_TOTAL, "a"), "weightings": WEIGHTINGS[2:3]},
        {},
    ),
    "species pairs": ("normal", {"species_pairs": True, "classes": CONSPECIFIC_CLASSES}, {}),
    "no neighbors": ("normal", {"groups": (3,)}, {"neighbors": False}),
    "intercept only": ("normal", {"covariates": False}, {"neighbors": False}),
    "no covariates": ("bernoulli", {"covariates": False}, {}),
    "no sources": ("poisson", {"groups": (3,)}, {"neighbors": False, "link": "identity"}),
}


def structure(name, rng):
    family, design, choices = STRUCTURES[name]
    model = ModelSettings(family=family, radius=5, **choices)
    return awkward_stand(family, rng, **design), model


@pytest.mark.parametrize("name", STRUCTURES)
def test_every_structure(name):
    rng = np.random.default_rng(2)
    study, model = structure(name, rng)
    layouts = LAYOUTS[bool(study.weightings) :] if model.neighbors else ["segment"]
    assert_agrees_with_naive(study, model, rng, layouts)


@pytest.mark.parametrize("name", STRUCTURES)
def test_reported_parameters_give_the_same_likelihood(name):
    rng = np.random.default_rng(3)
    built = Built(*structure(name, rng), rng)
    problem, bound, points = built.problem, built.bound, built.points
    run = Program("neighborhood", built.data("segment")).nuts(
        Metric.unit(points.shape[1]), points[:1], 1, iter_warmup=5, iter_sampling=1, max_treedepth=2
    )
    variables = end_to_end(run.variables)
    values = problem.scalars(variables) | problem.levels(variables)
    linked = bound.predictor(values, bound.exact_crowding(built.segments, values))
    found, expected = bound.log_likelihood(values, linked)[0], built.naive.rows(run.free[0, 0])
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
    family = "poisson" if kernel in DISPERSAL_KERNELS else "normal"
    study = awkward_stand(family, rng, groups=(3,), classes=CONSPECIFIC_CLASSES)
    model = ModelSettings(family=family, kernel=kernel, radius=5)
    # Without an adaptive form, a point means the same whatever peak the search has found.
    model = model.model_copy(update={"parameterization": "non_centered"})
    before = Built(study, model, rng)
    after = Built(*change(study, model, rng), rng, before.points)
    for layout in ("segment", "compressed"):
        assert np.ptp(before.density(layout)[0] - after.density(layout)[0]) < 1e-4


def test_the_gauge_changes_coordinates_and_not_the_posterior(monkeypatch):
    rng = np.random.default_rng(6)
    study = stand(rng, 400, 40, groups=(20,), classes=CONSPECIFIC_CLASSES)
    study.focal["response"] = rng.normal(size=400)
    given = []

    def capture(name, data, threads):
        given.append(data)
        raise StopIteration

    monkeypatch.setattr("neighborwood.fit.attempt.Program", capture)
    with pytest.raises(StopIteration):
        posterior_of(
            study,
            segments_of(study, 5),
            ModelSettings(family="normal", radius=5, layout="compressed"),
        )
    (data,) = given
    assert data["n_gauged"] == 2
    empty = ("linear_id", "linear_peak", "linear_share", "gauge", "gauged_peak")
    bare = data | dict.fromkeys(empty, np.zeros(0)) | {"n_linear": 0, "n_gauged": 0, "n_gauges": 0}
    gauged, plain = (Program("neighborhood", one) for one in (data, bare))
    unit, is_positive = Metric.unit(data["n_estimated"]), np.array(data["is_positive"])
    typical = np.array(data["typical"][: data["n_estimated"]])

    def moved(points):
        """A chain that cannot move reports where a point lies."""
        still = {"iter_warmup": 0, "iter_sampling": 1, "adapt_engaged": False, "max_treedepth": 1}
        runs = [gauged.nuts(unit, one[None], 1, step_size=1e-12, **still) for one in points]
        found = np.array([run.variables["scalars"][0, 0, : len(typical)] for run in runs])
        return np.where(
            is_positive,
            np.log(np.abs(found / (typical + 1e-300))),
            (found - typical) / data["unit"],
        )

    points, gaps = rng.normal(0, 0.3, (2, data["n_estimated"])), []
    for point in points:
        at, *beside = moved(np.vstack([point, point + 1e-3 * np.eye(len(point))]))
        assert np.abs(at - point).max() > 0.01
        jacobian = np.linalg.slogdet((beside - at) / 1e-3)[1]
        gaps.append(
            gauged.log_density(unit, point[None])[0]
            - plain.log_density(unit, at[None])[0]
            - jacobian
        )
    assert np.abs(gaps).max() < 0.01


def test_each_species_factor_on_sigma_reaches_the_stan_program():
    rng, factors = np.random.default_rng(5), {"ash": 0.5, "elm": 1.0, "oak": 3.0}
    built = Built(*structure("intercept only", rng), rng)
    model, focal = built.bound.model, built.bound.study.focal
    family = replace(model.family, scatter=tuple((k, np.log(v)) for k, v in factors.items()))
    built.bound = replace(built.bound, model=replace(model, family=family))
    run = Program("neighborhood", built.data("segment")).nuts(
        Metric.unit(2), built.points[:1], 1, iter_warmup=20, iter_sampling=5
    )
    variables = end_to_end(run.variables)
    mean, sigma = variables["scalars"][:, [0]], variables["scalars"][:, [1]]
    naive = stats.norm.logpdf(
        focal["response"], mean, sigma * focal["species"].map(factors).to_numpy()
    )
    assert np.ptp(naive.sum(axis=1)) > 0.1
    assert np.ptp(variables["log_likelihood"] - naive.sum(axis=1)) < 1e-4
