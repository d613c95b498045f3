"""The condensed path, against dense algebra, quadrature, its Stan twin and exact sampling."""

from dataclasses import replace

import numpy as np
import pytest
from scipy import stats
from scipy.special import expit, logsumexp

from benchmarks import agreement
from neighborwood.base.study import CONSPECIFIC_CLASSES
from neighborwood.condense import check
from neighborwood.condense.marginal import Marginal
from neighborwood.condense.sites import Sites
from neighborwood.condense.system import System
from neighborwood.config.model import ModelSettings
from neighborwood.config.sampling import Sampling
from neighborwood.fit import attempt, routes
from neighborwood.fit.neighborhood import fit_neighborhood
from neighborwood.fit.problem import end_to_end
from neighborwood.posterior.stored import detail, values_of
from neighborwood.posterior.summary import summarize
from neighborwood.sampling.reweighting import pareto_k, resampled
from stands import bound_to, stand, with_responses

TRUTH = {"intercept": 0.3, "coef[light]": 0.1, "sigma": 0.5, "degrees_of_freedom": 4}
TRUTH |= {"dispersion": 2, "decay": 0.5, "size_exponent": 1}


def settled(family, sds, rows, seed=1):
    """The marginal of a model with no neighbors, at the truth."""
    rng, settings = (
        np.random.default_rng(seed),
        ModelSettings(family=family, radius=1, neighbors=False),
    )
    truth = TRUTH | {f"group_sd[by{levels}]": sd for levels, sd in sds.items()}
    study, _ = with_responses(stand(rng, rows, groups=sds), settings, truth, rng)
    bound, values = (
        bound_to(study, settings),
        {name: np.array([one]) for name, one in truth.items()},
    )
    marginal = Marginal(bound, System(list(bound.designs.values()), rows, rng), bound.designs)
    state = marginal.settle(bound.given(values, np.zeros((1, rows, 0))), Sites.first(bound, values))
    return marginal, state, study, 0.3 + 0.1 * study.covariates["light"].to_numpy()


def test_a_normal_marginal_is_the_dense_one_and_probes_find_its_variances():
    sds = {5: 0.7, 20: 0.3, 150: 0.6}
    marginal, state, study, mean = settled("normal", sds, 300)
    levels = {n: study.groups[f"by{n}"].to_numpy(str) for n in sds}
    shared = sum(sd**2 * np.equal.outer(levels[n], levels[n]) for n, sd in sds.items())
    covariance, y = shared + 0.25 * np.eye(300), study.focal["response"].to_numpy()
    assert state.log_likelihood == pytest.approx(
        stats.multivariate_normal.logpdf(y, mean, covariance)
    )
    np.testing.assert_allclose(state.score, np.linalg.solve(covariance, y - mean), atol=1e-9)
    leverage, doubt = np.diag(shared @ np.linalg.inv(covariance)), marginal.system.doubt()
    np.testing.assert_allclose(marginal.leverage(doubt), leverage, rtol=0.25)
    assert doubt.degrees_of_freedom.sum() == pytest.approx(leverage.sum(), rel=0.05)


def test_probes_find_how_the_determinant_follows_a_terms_multipliers():
    marginal, state, study, _ = settled("normal", {5: 0.7, 40: 0.3}, 600)
    system, multipliers = marginal.system, marginal.multipliers(state.given, state.sites)
    change, before = 1e-6 * study.covariates["light"].to_numpy() ** 2, system.log_determinant()
    expected = system.determinant_slope(1) @ change
    system.factor([multipliers[0], multipliers[1] + change])
    assert expected == pytest.approx(system.log_determinant() - before, rel=0.1)


@pytest.mark.parametrize("levels", [20, 400])
@pytest.mark.parametrize("family", ["bernoulli", "poisson", "negative_binomial", "student_t"])
def test_other_marginals_agree_with_integration_on_a_grid(family, levels):
    marginal, state, study, mean = settled(family, {levels: 0.8}, 600)
    grid, y = np.linspace(-5, 5, 2001)[:, None], study.focal["response"].to_numpy()
    by_row = {
        "bernoulli": lambda: stats.bernoulli.logpmf(y, expit(mean + grid)),
        "poisson": lambda: stats.poisson.logpmf(y, np.exp(mean + grid)),
        "negative_binomial": lambda: stats.nbinom.logpmf(y, 2, 2 / (2 + np.exp(mean + grid))),
        "student_t": lambda: stats.t.logpdf(y, 4, mean + grid, 0.5),
    }[family]()
    level = np.unique(study.groups[f"by{levels}"], return_inverse=True)[1]
    by_level = by_row @ np.eye(level.max() + 1)[level] + stats.norm.logpdf(grid, 0, 0.8)
    on_the_grid = logsumexp(by_level, axis=0, b=0.005).sum()
    assert state.log_likelihood + marginal.oversight(state) == pytest.approx(on_the_grid, abs=0.1)


def test_resampling_moves_draws_to_the_weighted_distribution_and_heavy_tails_are_seen():
    rng = np.random.default_rng(1)
    draws = rng.standard_normal((4, 5000))
    moved = np.take_along_axis(draws, resampled(0.5 * draws, rng), axis=1)
    assert (moved.mean(), moved.std()) == pytest.approx((0.5, 1), abs=0.03)
    assert pareto_k(0.5 * draws) < 0.7 < pareto_k(0.48 * draws**2)


@pytest.fixture(scope="module")
def varied():
    """Slopes and intercepts of 20 levels, and a grouping of 3."""
    rng, settings = np.random.default_rng(2), ModelSettings(family="poisson", radius=6)
    study = stand(rng, 1200, 70, groups=(3, 20), classes=CONSPECIFIC_CLASSES)
    study = replace(study, focal=study.focal.assign(effect_group=study.groups["by20"]))
    truth = TRUTH | {"intercept": 2, "group_sd[by3]": 0.4, "group_sd[by20]": 0.4}
    for kind in CONSPECIFIC_CLASSES:
        truth |= {f"effect[{kind}]": -0.02, f"effect_sd[{kind}]": 0.008}
    return *with_responses(study, settings, truth, rng), settings


def test_the_stan_program_samples_what_the_check_judges(varied, monkeypatch):
    made, kept = [], attempt.Attempt
    monkeypatch.setattr(attempt, "Attempt", lambda *given: made.append(kept(*given)) or made[-1])
    tree = fit_neighborhood(*varied, Sampling(draws=400), seed=1)
    problem, condensed, variables = (
        made[-1].problem,
        made[-1].condensed,
        end_to_end(made[-1].draws.run.variables),
    )
    free = problem.free(variables)
    twin = condensed.sampled.at(free, problem.levels(variables))
    assert np.ptp(variables["log_likelihood"] - twin) < 1e-4
    assert len(detail(tree, "condensed")["integrated"]) == 3
    assert summarize(tree)["parameter"].str.startswith("effect_for[").sum() == 40
    assert sum(name.startswith("group_effect[") for name in values_of(tree)) == 23
    assert {"iter_warmup", "max_treedepth", "metric"} < set(detail(tree, "sampler"))


def test_threads_change_no_integrated_effect(varied):
    one, three = (fit_neighborhood(*varied, Sampling(draws=400), 1, threads) for threads in (1, 3))
    assert one["posterior"].equals(three["posterior"])
    assert detail(one, "condensed")["gaps"] == detail(three, "condensed")["gaps"]


def test_far_rows_open_no_way_out_where_a_variance_has_grown(monkeypatch):
    """Hardly any plant of 20 species dies, so the likelihood levels off in the intercept."""
    made, kept = [], attempt.Attempt
    monkeypatch.setattr(attempt, "Attempt", lambda *given: made.append(kept(*given)) or made[-1])
    rng, settings = (
        np.random.default_rng(1),
        ModelSettings(family="bernoulli", radius=6, layout="compressed"),
    )
    truth = TRUTH | {"intercept": 2, "effect": 0, "group_sd[by20]": 0.5}
    study = with_responses(stand(rng, 250, 40, groups=(20,)), settings, truth, rng)
    fit_neighborhood(*study, settings, Sampling(draws=400), seed=1)
    condensed, model = made[0].condensed, made[0].problem.model
    assert condensed.likelihood.far_rows
    points = np.tile(condensed.peak.free, (3, 1))
    points[1:, model.places(["intercept", "group_sd[by20]"])] += [[20, 4], [200, 4]]
    at_peak, far, further = condensed.sampled.at(points, {})
    assert further < far < at_peak


@pytest.mark.parametrize("design", ["normal, varying effects", "poisson, sparse"])
def test_the_condensed_posterior_is_the_exact_one(design, monkeypatch):
    monkeypatch.setattr(agreement, "ROWS", 1200)
    table = agreement.agreement(design, seed=1)
    assert (table["route"] == "condensed").all()
    assert table[["agrees", "converged"]].all(axis=None), table


def test_a_failed_check_leads_to_all_rows_or_to_no_result(monkeypatch):
    rng, settings = (
        np.random.default_rng(3),
        ModelSettings(family="normal", radius=6, layout="compressed"),
    )
    truth = TRUTH | {"effect": -0.03, "group_sd[by20]": 0.4}
    given = (*with_responses(stand(rng, 200, 30, groups=(20,)), settings, truth, rng), settings)
    monkeypatch.setattr(check, "MAX_CONDENSED_GAP", 1e-9)
    tree = fit_neighborhood(*given, Sampling(draws=400), seed=1)
    assert tree.attrs["converged"] and not detail(tree, "condensed")
    assert detail(tree, "condensing_failed")
    monkeypatch.setattr(routes, "_MOST_WORK", 10)
    tree = fit_neighborhood(*given, Sampling(draws=400), seed=1)
    assert not summarize(tree)["converged"].any()
    assert "condensed likelihood failed its check" in detail(tree, "problems")[-1]


@pytest.mark.parametrize(("stems", "layout"), [(300, "auto"), (1500, "segment")])
def test_small_problems_and_the_segment_layout_sample_everything(stems, layout):
    study = stand(np.random.default_rng(4), stems, groups=(50,))
    settings = ModelSettings(family="normal", radius=1, layout=layout)
    ways = routes.routes(bound_to(study, settings), None, settings)
    assert not any(way.is_condensed for way in ways)
