"""Pointwise likelihoods and leave-one-out, against naive versions and ArviZ."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from arviz_stats.base import array_stats
from scipy import stats
from scipy.special import expit, logsumexp

from neighborwood.base.study import units_of
from neighborwood.checks.assessment import assess, leave_one_out
from neighborwood.checks.held_out import own_levels, unit_log_likelihood, with_held_out_units
from neighborwood.condense.check import MAX_GAP
from neighborwood.config.model import ModelSettings
from neighborwood.model.responses import complete_truth
from neighborwood.posterior import fitted as fitted_module
from neighborwood.posterior.comparison import compare, difference, leading_scenario
from neighborwood.posterior.fitted import Fitted
from neighborwood.posterior.psis import psis_loo
from stands import bound_to, posterior_of, stand, with_responses

TRUTH = {"intercept": 0.5, "coef[light]": 0.1, "effect": -0.02, "decay": 0.4, "size_exponent": 0.8}


def naive_crowding(study, radius, values):
    focal, plants = study.focal, study.plants
    distance = np.hypot(*(np.subtract.outer(focal[a].values, plants[a].values) for a in "xy"))
    others = np.not_equal.outer(focal["individual"].values, plants["individual"].values)
    return np.array(
        [
            (np.exp(-decay * distance) * (distance <= radius) * others) @ plants["size"] ** exponent
            for decay, exponent in zip(values["decay"], values["size_exponent"], strict=True)
        ]
    )


def pointwise(fitted):
    own = own_levels(fitted.bound)
    return np.hstack([unit_log_likelihood(fitted, b, own.iloc[b.rows]) for b in fitted.blocks()])


def repeated(study, times, rng):
    """Each plant measured several times, in shuffled rows, with an intercept of its own."""
    rows = rng.permutation(np.tile(study.focal.index, times))
    return replace(
        study,
        focal=study.focal.iloc[rows].assign(unit=rows).reset_index(drop=True),
        covariates=pd.DataFrame({"light": rng.normal(3, 2, len(rows))}),
        groups=pd.DataFrame({"plant": rows.astype(str)}),
    )


@pytest.mark.parametrize("draws", [200, 1000])
def test_psis_equals_arviz_from_light_to_heavy_tails(draws):
    rng = np.random.default_rng(1)
    log_likelihood = -(rng.normal(size=(draws, 150)) ** 2) * np.linspace(0.001, 1, 150)
    elpd, k, p_loo = array_stats.loo(log_likelihood.T[:, None, :])
    ours = psis_loo(log_likelihood)
    np.testing.assert_allclose(ours[["elpd", "pareto_k", "p_loo"]].T, [elpd, k, p_loo], atol=1e-9)
    assert 0 < ours["reliable"].sum() < 150


def test_psis_takes_a_constant_likelihood_and_flags_a_hopeless_one():
    log_likelihood = np.full((400, 2), -3.0)
    log_likelihood[7, 1] = -5000
    scores = psis_loo(log_likelihood)
    assert scores["elpd"][0] == pytest.approx(-3)
    assert np.isfinite(scores["elpd"]).all()
    assert scores["reliable"].tolist() == [True, False]


@pytest.mark.parametrize("family", ["normal", "bernoulli", "poisson"])
def test_pointwise_likelihood_of_a_compressed_fit_equals_the_naive_one(family, monkeypatch):
    rng = np.random.default_rng(2)
    monkeypatch.setattr(fitted_module, "_NUMBERS_A_BLOCK", 1000)
    model = ModelSettings(family=family, radius=6, layout="compressed")
    truth = TRUTH | {"sigma": 0.2, "group_sd[by4]": 0.3}
    study, segments = with_responses(stand(rng, 250, 40, groups=[4]), model, truth, rng)
    posterior = posterior_of(study, segments, model)
    assert posterior.detail("layout") == "compressed"

    fitted = Fitted.of(study, segments, posterior, rng, draws=20)
    values, y = fitted.values, study.focal["response"].values
    linked = (
        values["intercept"][:, None]
        + np.outer(values["coef[light]"], study.covariates["light"])
        + values["effect"][:, None] * naive_crowding(study, 6, values)
        + values["levels of group_sd[by4]"][:, study.groups["by4"].astype(int)]
    )
    if family == "normal":
        naive = stats.norm.logpdf(y, linked, values["sigma"][:, None])
    elif family == "bernoulli":
        naive = stats.bernoulli.logpmf(y, expit(linked))
    else:
        naive = stats.poisson.logpmf(y, np.exp(linked))
    assert fitted.basis is not None
    np.testing.assert_allclose(pointwise(replace(fitted, basis=None)), naive, atol=1e-9)
    assert np.abs(pointwise(fitted) - naive).sum(axis=1).max() < MAX_GAP / 4


@pytest.mark.parametrize(
    ("family", "link", "tolerance"),
    [
        ("normal", None, 1e-6),
        ("student_t", None, 2e-2),
        ("bernoulli", None, 1e-3),
        ("poisson", None, 1e-3),
        ("poisson", "identity", 1e-2),
    ],
)
def test_a_plants_own_intercept_is_integrated_out(family, link, tolerance, monkeypatch):
    monkeypatch.setattr(fitted_module, "_NUMBERS_A_BLOCK", 20)
    rng, model = np.random.default_rng(3), ModelSettings(family=family, link=link, radius=6)
    study = repeated(stand(rng, 30), 3, rng)
    truth = TRUTH | {"sigma": 0.2, "degrees_of_freedom": 4, "group_sd[plant]": 0.9}
    truth |= {"effect": 0.3} if link else {}
    study, segments = with_responses(study, model, truth, rng)
    values, _ = complete_truth(bound := bound_to(study, model), segments, truth, rng)

    own = np.linspace(-6, 6, 6001)[:, None]
    added, y = truth["effect"] * naive_crowding(study, 6, values), study.focal["response"].values
    light = 0.1 * study.covariates["light"].values
    linked = light + own + (np.log(0.5 + added) if link else 0.5 + added)
    by_row = {
        "normal": lambda: stats.norm.logpdf(y, linked, 0.2),
        "student_t": lambda: stats.t.logpdf(y, 4, linked, 0.2),
        "bernoulli": lambda: stats.bernoulli.logpmf(y, expit(linked)),
        "poisson": lambda: stats.poisson.logpmf(y, np.exp(linked)),
    }[family]()
    by_plant = pd.DataFrame(by_row.T).groupby(study.focal["unit"], sort=False).sum().to_numpy().T
    on_a_grid = logsumexp(by_plant + stats.norm.logpdf(own, 0, 0.9), axis=0, b=0.002)
    ours = pointwise(Fitted(bound, segments, values, None))[0]
    np.testing.assert_allclose(ours, on_a_grid, atol=tolerance)

    # With next to no spread the intercepts vanish, however far out the stored ones lie.
    narrow = values | {"group_sd[plant]": np.array([1e-5])}
    ours = pointwise(Fitted(bound, segments, narrow, None))[0]
    np.testing.assert_allclose(ours, by_plant[len(own) // 2], atol=tolerance + 1e-5)


def test_repeated_plants_are_held_out_whole_and_reliably():
    rng = np.random.default_rng(4)
    model = ModelSettings(family="normal", radius=6, kernel="flat", size_exponent="none")
    truth = TRUTH | {"sigma": 0.1, "group_sd[plant]": 0.5}
    study, segments = with_responses(repeated(stand(rng, 80), 2, rng), model, truth, rng)
    posterior = posterior_of(study, segments, model, 500)
    scores = leave_one_out(Fitted.of(study, segments, posterior, rng))
    assert posterior.converged
    assert len(scores) == 80
    assert scores["reliable"].all()
    # Five parameters are shared. With the plants' own intercepts there would be about 80 more.
    assert 3 < scores["p_loo"].sum() < 10
    posterior.tree.attrs["converged"] = 0
    assert assess(study, segments, posterior, seed=1) is None


@pytest.mark.parametrize(("levels", "held_out"), [(30, 30), (5, 90), (90, 90)])
def test_only_many_small_groups_are_held_out_whole(levels, held_out):
    plots = pd.DataFrame({"plot": (np.arange(90) % levels).astype(str)})
    study = replace(stand(np.random.default_rng(6), 90), groups=plots)
    bound = with_held_out_units(bound_to(study, ModelSettings(family="normal", radius=6)))
    assert units_of(bound.study).max() + 1 == held_out
    assert own_levels(bound).all(axis=None) == (levels == held_out)


def test_comparison_calls_ties_and_ranks_no_unconverged_fit():
    base, noise = np.random.default_rng(5).normal(size=(2, 400))
    noise -= noise.mean()
    elpds = {"worse": base + noise - 0.2, "noisy": base + noise - 0.05, "near": base - 0.005}
    scores = {
        name: pd.DataFrame({"elpd": e}) for name, e in (elpds | {"no_neighbors": base}).items()
    }
    table = compare({"failed": None} | scores, {"near": {"radius": 5}})
    assert table["scenario"].tolist() == ["no_neighbors", "near", "noisy", "worse", "failed"]
    assert table["verdict"].tolist() == ["best", "tie", "tie", "worse", "not converged"]
    assert table["elpd_diff"][:4].tolist() == pytest.approx([0, -2, -20, -80])
    assert table["diff_se"][2] == pytest.approx(20 * noise.std(ddof=1))
    assert table.loc[4, ["rank", "elpd"]].isna().all()
    assert leading_scenario(table) == "near"
    assert leading_scenario(compare({"failed": None, "no_neighbors": None})) is None


def test_a_gain_in_one_fold_alone_is_a_tie():
    fold = np.arange(500) // 100
    first, second = pd.DataFrame({"elpd": 1.0 * (fold == 0)}), pd.DataFrame({"elpd": 0.0 * fold})
    assert difference(first, second).is_gain
    assert difference(first.assign(fold=fold), second).is_tie
