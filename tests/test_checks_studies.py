"""Folds, power and predictions, on fits to simulated stands."""

from dataclasses import replace

import numpy as np
import pandas as pd
import pytest
from scipy import stats
from scipy.spatial.distance import cdist
from scipy.special import logsumexp

from neighborwood.base.errors import InputError
from neighborwood.config.checks import Power, batches
from neighborwood.config.model import ModelSettings
from neighborwood.config.sampling import Sampling
from neighborwood.effects.prediction import predict
from neighborwood.fit.neighborhood import fit_neighborhood
from neighborwood.model.names import count, spaced, take
from neighborwood.posterior.stored import values_of
from neighborwood.refits import folds
from neighborwood.refits.power import power_replicates, power_table, true_values
from stands import posterior_of, stand, with_responses

MODEL = ModelSettings(family="normal", radius=6, size_exponent=1)
SAMPLING = Sampling(draws=250)
TRUTH = {"intercept": 2, "coef[light]": 0.1, "effect": -0.03, "decay": 0.4, "sigma": 0.2}


@pytest.fixture(scope="module")
def fitted():
    rng = np.random.default_rng(1)
    study, segments = with_responses(stand(rng, 250, 45), MODEL, TRUTH, rng)
    return study, segments, posterior_of(study, segments, MODEL, SAMPLING.draws)


def crowding(study, decay):
    distance = cdist(study.focal[["x", "y"]], study.plants[["x", "y"]])
    return (np.exp(-decay * distance) * (distance > 0) * (distance <= 6)) @ study.plants[
        "size"
    ].values


def naive_means(study, values):
    crowdings = np.array([crowding(study, decay) for decay in values["decay"]])
    light = np.outer(values["coef[light]"], study.covariates["light"])
    return values["intercept"][:, None] + light + values["effect"][:, None] * crowdings


def test_a_fold_is_scored_by_a_fit_that_never_saw_it(fitted, monkeypatch):
    study, segments, _ = fitted
    trained, held_out = rows = folds.split(study, 4, 2, buffer=6)
    # A covariate that only the held-out plants have cannot be learned, and must not stop the fit.
    ridge = np.isin(study.focal.index, held_out).astype(float)
    with_ridge = replace(study, covariates=study.covariates.assign(ridge=ridge))
    seen = []

    def fit(training, *rest):
        seen.extend([training, fit_neighborhood(training, *rest)])
        return seen[1]

    monkeypatch.setattr(folds, "fit_neighborhood", fit)
    scores = folds.score_fold(with_ridge, segments, MODEL, SAMPLING, rows, seed=1)
    assert seen[0].focal["individual"].tolist() == trained.tolist()
    values, tested = values_of(seen[1]), study.select(held_out)
    y, means = tested.focal["response"].values, naive_means(tested, values)
    densities = stats.norm.logpdf(y, means, values["sigma"][:, None])
    np.testing.assert_allclose(scores["elpd"], logsumexp(densities, 0, 1 / len(means)), atol=1e-4)
    np.testing.assert_allclose(scores["squared_error"], (y - means.mean(0)) ** 2, atol=1e-4)


def test_a_scenario_with_one_unconverged_fold_is_not_ranked():
    fold = pd.DataFrame({"elpd": [-1.0, -2.0], "rows": 1, "squared_error": 4.0, "trained": 30})
    sound, failed = fold.assign(converged=True), fold.assign(converged=False, elpd=9.0)
    better = sound.assign(elpd=sound["elpd"] + 3)
    scores = {"a": [sound, failed], "b": [better, better], "no_neighbors": [sound, sound]}
    table = folds.compare_folds(scores, {}).set_index("scenario")
    assert table["verdict"].to_dict() == {
        "b": "best",
        "no_neighbors": "worse",
        "a": "not converged",
    }
    assert table.loc["b", ["gain", "folds_gained", "rmse"]].tolist() == [12, 2, 2]
    assert table.loc["a", ["elpd", "gain", "rmse"]].isna().all()


def test_stated_effects_are_per_sd_of_crowding_and_keep_the_average(fitted):
    study = fitted[0]
    truths = true_values(*fitted, Power(effects=[-0.1], truth={"decay": 0.2}))
    assert list(truths) == [0, -0.1]
    assert truths[-0.1]["effect"] * crowding(study, 0.2).std() == pytest.approx(-0.1)
    for truth in truths.values():
        means = naive_means(study, {name: np.array([value]) for name, value in truth.items()})
        assert means.mean() == pytest.approx(study.focal["response"].mean(), abs=0.01)
    with pytest.raises(InputError, match="Did you mean 'decay'"):
        true_values(*fitted, Power(truth={"decai": 1}))


def test_power_detects_a_large_effect_and_not_an_absent_one(fitted):
    table = power_table(power_replicates(*fitted, Power(effects=[0.3]), range(2), seed=1))
    assert table["converged"].tolist() == [2, 2]
    assert table["detected_clearly"].tolist() == [0, 1]
    assert table["coverage of decay"].isna().tolist() == [True, False]


def test_batches_hold_each_replicate_once():
    assert batches(2) == ["1-2"]
    assert batches(101) == ["1-50", "51-100", "101-101"]


def test_thinning_is_predicted_as_the_naive_model_has_it(fitted):
    study, _, posterior = fitted
    kept = np.arange(0, 250, 2)
    before = study.select(kept)
    thinned = replace(before, plants=study.plants.iloc[kept].reset_index(drop=True))
    plants, change = predict(thinned, study, posterior, seed=1)
    after, earlier = (naive_means(one, posterior.scalars) for one in (thinned, before))
    np.testing.assert_allclose(plants["expected"], after.mean(axis=0), atol=0.003)
    np.testing.assert_allclose(plants["expected_in_fitted_map"], earlier.mean(axis=0), atol=0.003)
    true_change = TRUTH["effect"] * (crowding(thinned, 0.4) - crowding(before, 0.4)).mean()
    assert change["in_both_maps"][0] == 125
    assert 0 < change["change_low"][0] < true_change < change["change_high"][0]
    width = plants["response_q97.5"] - plants["response_q2.5"]
    assert width.mean() == pytest.approx(2 * 1.96 * TRUTH["sigma"], rel=0.15)


def test_a_map_of_equal_sizes_keeps_the_fitted_size_exponent():
    rng, model = np.random.default_rng(2), MODEL.model_copy(update={"size_exponent": "estimated"})
    study, segments = with_responses(stand(rng, 250, 45), model, TRUTH | {"size_exponent": 1}, rng)
    posterior = posterior_of(study, segments, model, 250)
    planted = replace(study, plants=study.plants.assign(size=20.0))
    values = take(posterior.scalars, spaced(count(posterior.scalars), 1000))
    pairs = zip(values["decay"], values["size_exponent"], strict=True)
    naive = np.mean(
        [crowding(planted, decay) * 20 ** (power - 1) for decay, power in pairs], axis=0
    )
    np.testing.assert_allclose(
        predict(planted, study, posterior, 1)[0]["crowding"], naive, rtol=1e-3
    )
