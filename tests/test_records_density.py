"""stan/discovery.stan and its NumPy twin, against naive versions and exact sums."""

import numpy as np
import pytest
from scipy import stats

import naive_records as naive
from neighborwood.posterior.stored import values_of
from neighborwood.records.observation import log_hypergeometric, observe
from neighborwood.records.process import follow
from neighborwood.records.sampler import free_size, stan_data
from neighborwood.records.straightening import Straightening, _features
from neighborwood.records.waves import Waves
from neighborwood.sampling.metric import Metric
from neighborwood.sampling.program import Program
from records_cases import COUNTS, design_of, fitted

POOL = {"native_total": 60}
MODELS = {
    "default": POOL,
    "equal": POOL | {"detectability": "equal", "introductions": "exponential"},
    "drifting": POOL | {"detectability": "drifting", "source_pool": 70},
    "a source pool": {"source_pool": 40, "priors": {"initial_stock": "lognormal(3, 1.5)"}},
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
    points = np.random.default_rng(3).normal(0, 0.7, (count, free_size(design)))
    for at, name in enumerate(design.parameters):
        points[0, at] -= 3 * (name == "smooth_sd")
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
        process = follow(design, draws, chances[:1, design.surveyed], rng)
        assert process.introductions[0, 1:past] == pytest.approx(naive.arrivals(design, values)[1:])
        if case != "published":
            given = chances[0] if design.surveyed.any() else None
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


def test_a_year_that_may_favor_aliens_has_the_likelihood_of_all_its_favors():
    design, rng = design_of(**POOL), np.random.default_rng(0)
    values, chances = naive.from_sampler(design, points_of(design, 2)[1])
    draws = {name: np.array([one]) for name, one in (values | {"detectability_sd": 2.0}).items()}
    process = follow(design, draws, chances[:1, design.surveyed], rng)
    at, favors = np.flatnonzero(design.surveyed), np.linspace(-10, 10, 801)[:, None]
    waiting = (process.found + process.undiscovered)[0, at] * np.exp(
        naive.usual_favor(design, values)[at]
    )
    each = log_hypergeometric(
        *design.counts.to_numpy()[at].T, waiting * np.exp(favors), design.natives_waiting[at]
    )
    exact = np.log(np.trapezoid(np.exp(each) * stats.norm.pdf(favors, 0, 2), favors, axis=0))
    np.testing.assert_allclose(
        observe(design, draws, process, rng).log_likelihood[0], exact, atol=0.02
    )


def test_the_smooth_curve_is_a_wandering_slope_pinned_at_both_ends():
    rng, sd = np.random.default_rng(2), 0.02
    waves = Waves.of(rng.poisson(np.linspace(1, 30, 121)), 0.1, 0.1)
    slopes = rng.normal(0, sd / np.sqrt(10), (20_000, 241))
    for year in range(1, 241):
        slopes[:, year] += np.exp(-1 / 15) * slopes[:, year - 1]
    walks = slopes[:, 100:].cumsum(axis=1)
    walks -= walks[:, :1]
    walks -= walks[:, [120]] * np.arange(141) / 120
    ours = waves.continued(rng.normal(0, sd, (20_000, len(waves))), np.full(20_000, sd), 20, rng)
    some = [10, 40, 60, 110, 130, 140]
    # The waves let the slope stray a little further at the ends, and so in the forecast.
    np.testing.assert_allclose(ours[:, some].std(axis=0), walks[:, some].std(axis=0), rtol=0.35)
    assert ours[:, 60].std() == pytest.approx(walks[:, 60].std(), rel=0.1)
    np.testing.assert_allclose(
        np.corrcoef(ours[:, some].T), np.corrcoef(walks[:, some].T), atol=0.15
    )


def test_straightening_changes_coordinates_and_not_the_posterior():
    design, rng = design_of(), np.random.default_rng(4)
    free = points_of(design, 601)[1:]
    free[:, 0] = free[:, 0] * np.exp(free[:, 4] / 4) + np.sin(2 * free[:, 4])
    free[:, 3] += rng.normal(0, 0.1, 600) + (free[:, 2] + 4.5) ** 2
    fitted, straight = Straightening.of(free, [4, 2, 3])
    metric, data = Metric.unit(free.shape[1]), stan_data(design)
    plain = Program("discovery", data).log_density(metric, free[:5])[0]
    bent = Program("discovery", data | fitted.stan_data()).log_density(metric, straight[:5])[0]
    keys = np.linalg.solve(fitted.root, (free[:5] - fitted.center).T).T
    # The map is triangular, so its Jacobian is the product of how each coordinate was scaled.
    moved = (keys - _features(keys[:, :3]) @ fitted.bend.T) / straight[:5]
    assert np.ptp(np.log(moved).sum(axis=1)) > 0.05
    np.testing.assert_allclose(bent - plain, np.log(moved).sum(axis=1), atol=1e-6)


def test_default_model_is_sampling_without_replacement():
    """The survey chances that Stan samples must leave the posterior of the exact sum."""
    keys = {"introductions": "constant", "initial_stock": "none", "detectability": "equal"}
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
