"""The metric's estimates, the diagnostics, and retries."""

import numpy as np
import pytest

from neighborwood.base.clock import Clock
from neighborwood.config.sampling import Sampling
from neighborwood.sampling.diagnostics import Diagnostics
from neighborwood.sampling.engine import sample
from neighborwood.sampling.metric import Metric
from neighborwood.sampling.program import Run
from neighborwood.sampling.starts import Start


def test_draws_correct_a_metric_however_narrow_the_posterior():
    rng = np.random.default_rng(0)
    covariance = 1e-8 * np.array([[1, 9.9], [9.9, 100]])
    draws = rng.multivariate_normal([3, -2], covariance, (4, 1000))
    metric = Metric(np.zeros(2), 1e-4 * np.eye(2), np.zeros(0)).with_draws(draws)
    np.testing.assert_allclose(np.cov(metric.to_white(draws).reshape(-1, 2).T), np.eye(2), atol=0.1)


def test_noise_leaves_a_good_metric_alone():
    draws = np.random.default_rng(0).normal(size=(4, 75, 100))
    assert np.linalg.cond(Metric.unit(100).with_draws(draws).rotation) < 1.5


@pytest.mark.parametrize(
    ("spoil", "problem"),
    [
        (lambda draws: draws + np.array([[0], [0], [0], [0.5]]), "R-hat"),
        (lambda draws: np.repeat(draws[:, :50], 20, axis=1), "ESS"),
        (lambda draws: draws * np.nan, "R-hat"),
    ],
)
def test_diagnostics_name_the_parameter_at_fault(spoil, problem):
    good = np.random.default_rng(0).normal(size=(4, 1000))
    assert Diagnostics.of({"a": good}, 0).problems == []
    found = Diagnostics.of({"a": good, "b": spoil(good)}, 0).problems
    assert any(text.startswith(f"{problem} of b") for text in found)


class DivergentProgram:
    """Diverges below a given adapt_delta."""

    def __init__(self, needed):
        self.needed = needed

    def nuts(self, metric, starts, seed, iter_sampling, adapt_delta, **_):
        draws = np.random.default_rng(seed).normal(size=(4, iter_sampling))
        statistics = {"diverging": np.array([adapt_delta < self.needed]), "step_size": np.ones(1)}
        return Run(draws[..., None], {"a": draws}, statistics, {})


@pytest.mark.parametrize(("needed", "attempts", "passes"), [(0.99, 3, True), (1, 4, False)])
def test_a_miss_is_retried_with_more_care_and_then_reported(needed, attempts, passes):
    start = Start(Metric.unit(1), np.zeros((4, 1)), step_size=1.0)
    rng = np.random.default_rng(0)
    draws = sample(DivergentProgram(needed), start, dict, Sampling(), rng, Clock())
    assert draws.attempts == attempts
    assert draws.diagnostics.problems == ([] if passes else ["1 divergent transitions"])
