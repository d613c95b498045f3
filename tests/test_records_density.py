"""stan/discovery.stan and its NumPy twin, against naive versions and exact sums."""

import numpy as np
import pytest
from scipy import stats

import naive_records as naive
from neighborwood.posterior.stored import values_of
from neighborwood.records.observation import log_hypergeometric, observe
from neighborwood.records.process import follow
from neighborwood.records.sampler import stan_data
from neighborwood.sampling.metric import Metric
from neighborwood.sampling.program import Program
from records_cases import COUNTS, design_of, fitted

POOL = {"native_total": 60}
MODELS = {
    "default": POOL,
    "every native found": {"native_total": 27, "introductions": "constant"},
    "covariate": POOL | {"covariates": "trade", "introductions": "linear"},
    "known beginning": POOL | {"introductions_began": 1985},
    "published": POOL | {"model": "published"},
    "naive": {"model": "naive", "covariates": "trade"},
    "constant detection": {"family": "poisson", "initial_stock": "none"},
    "effort": {"detection": "trend", "effort": "trips", "initial_stock": "estimated"},
    "growth from a stock": {"population_growth": True, "initial_stock": "estimated"},
    "growth": {"population_growth": True, "detection": "trend", "introductions_began": 1986},
}


def points_of(design, count):
    size = len(design.parameters) + design.surveyed.sum()
    points = np.random.default_rng(3).normal(0, 0.7, (count, size))
    # The first has its lag inside the series, so that Stan stops following old cohorts.
    points[1:, : len(design.parameters)] += [one.guess for one in design.parameters.values()]
    return points


@pytest.mark.parametrize("case", MODELS)
def test_log_density_and_gradient(case):
    design = design_of(**MODELS[case])
    points = points_of(design, 3)
    metric = Metric.unit(points.shape[1], len(design.parameters))
    density, gradient = Program("discovery", stan_data(design)).log_density(metric, points)
    assert np.ptp(density - [naive.log_density(design, point) for point in points]) < 1e-6
    expected = naive.slopes(lambda point: naive.log_density(design, point), points[0], 1e-3)
    np.testing.assert_allclose(gradient[0], expected, rtol=1e-4, atol=1e-4)


@pytest.mark.parametrize("case", MODELS)
def test_yearly_quantities(case):
    design, rng = design_of(**MODELS[case]), np.random.default_rng(0)
    past = len(design.counts)
    for point in points_of(design, 2):
        values, chances = naive.from_sampler(design, point)
        draws = {name: np.array([value]) for name, value in values.items()}
        process = follow(design, draws, chances[None, design.surveyed], rng)
        assert process.introductions[0, :past] == pytest.approx(naive.introductions(design, values))
        if case != "published":
            given = chances if design.surveyed.any() else None
            records, missed = naive.expected_records(design, values, given)
            assert process.found[0, :past] == pytest.approx(records)
            assert process.undiscovered[0, past - 1] == pytest.approx(missed, abs=1e-9)
        if not design.surveyed.any():
            ours = observe(design, draws, process, rng).log_likelihood
            assert ours.sum() == pytest.approx(naive.yearly_log_likelihood(design, values).sum())


def test_pointwise_likelihood_is_the_hypergeometric_summed_over_the_pool():
    rng, pools = np.random.default_rng(1), np.arange(6000)
    for _ in range(60):
        aliens, natives = rng.choice([1, 2, 9, 60]), rng.choice([0, 1, 7, 90])
        waiting, left = np.exp(rng.uniform(-1, 8)), natives + rng.choice([0, 1, 30, 5000])
        pool = pools[aliens:]
        drawn = stats.hypergeom.logpmf(aliens, pool + left, pool, aliens + natives)
        exact = np.logaddexp.reduce(stats.poisson.logpmf(pool, waiting) + drawn)
        ours = log_hypergeometric(aliens, natives, np.array([waiting]), left)
        assert ours[0] == pytest.approx(exact, abs=2e-3)


def test_default_model_is_sampling_without_replacement():
    """The survey chances that Stan samples must leave the posterior of the exact sum."""
    keys = {"introductions": "constant", "initial_stock": "none"}
    draws = values_of(fitted(draws=3000, **POOL, **keys))
    log_rates = np.linspace(-0.5, 2.7, 65)
    joint = np.array(
        [naive.sum_over_arrivals(COUNTS.aliens, COUNTS.natives, 60, np.exp(x)) for x in log_rates]
    )
    joint *= stats.norm.pdf(log_rates, 0, 3)[:, None]
    margins = {
        "log_rate": (log_rates, joint.sum(1)),
        "undiscovered": (np.arange(250), joint.sum(0)),
    }
    for name, (grid, weights) in margins.items():
        mean = np.average(grid, weights=weights)
        sd = np.sqrt(np.average((grid - mean) ** 2, weights=weights))
        assert draws[name].mean() == pytest.approx(mean, abs=0.05 * sd)
        assert draws[name].std() == pytest.approx(sd, rel=0.05)
