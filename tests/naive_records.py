"""The records models by loops and scipy.stats, straight from their definitions."""

import numpy as np
from scipy import stats
from scipy.special import expit

POSITIVE = ("initial_stock", "growth_lag", "dispersion")


def introductions(design, values):
    years = design.counts.index
    means = []
    for year in years:
        time, span, trend = year - years[0], years[-1] - years[0], values.get("trend", 0)
        first, last = np.exp(values["log_rate"]), np.exp(values["log_rate"] + trend * span)
        if design.model.introductions == "linear":
            mean = first + (last - first) * time / span
        else:
            mean = first * np.exp(trend * time)
        for name in design.covariates:
            mean *= np.exp(values[name] * design.covariates.at[year, name])
        means.append(mean)
    return np.array(means)


def arrivals(design, values):
    means = introductions(design, values)
    means[0] += values.get("initial_stock", 0)
    return means


def expected_records(design, values, chances=None):
    """Each cohort followed on its own. Returns the yearly records and those never found."""
    means = arrivals(design, values)
    if design.model.model == "naive":
        return means, 0.0
    logits = design.detection.to_numpy(float) @ [values[name] for name in design.detection]
    records, missed = np.zeros(len(means)), 0.0
    for cohort, waiting in enumerate(means):
        for year in range(max(cohort, design.unwatched), len(means)):
            growth = np.exp(year - cohort - values.get("growth_lag", np.inf))
            chance = expit(logits[year] + growth) if chances is None else chances[year]
            records[year] += waiting * chance
            waiting *= 1 - chance
        missed += waiting
    return records, missed


def from_sampler(design, free):
    """The parameters, and each year's chance, that a point on the sampler's scale stands for."""
    values = {
        name: np.exp(x) if name in POSITIVE else x * one.unit
        for (name, one), x in zip(design.parameters.items(), free, strict=False)
    }
    values["log_rate"] = 0.0
    aliens, natives = design.counts.to_numpy().T
    total = aliens + natives

    def typical(yearly):
        return np.average(np.cumsum(yearly), weights=total)

    if "initial_stock" in values:
        values["initial_stock"] *= typical(introductions(design, values))
    if design.model.model == "published":
        wall = max(np.cumsum(aliens) / np.cumsum(introductions(design, values)))
        values["log_rate"] = np.log(wall) + np.exp(free[0])
    elif design.model.model == "native_proportion":
        values["log_rate"] = free[0] - np.log(typical(arrivals(design, values)))
    else:
        values["log_rate"] = free[0] - np.log(expected_records(design, values)[0].sum())
    if "initial_stock" in values:
        values["initial_stock"] *= np.exp(values["log_rate"])

    chances, waiting, raw = np.zeros(len(total)), 0.0, iter(free[len(values) :])
    for year, arrived in enumerate(arrivals(design, values)):
        waiting += arrived
        if design.model.model == "native_proportion" and total[year]:
            catch = np.logaddexp(0, next(raw) + 2 * np.sqrt(total[year])) ** 2 / 4
            pool = waiting + design.native_pool - natives[:year].sum()
            chances[year] = catch / (catch + pool)
            waiting *= 1 - chances[year]
    return values, chances


def yearly_log_likelihood(design, values, chances=None):
    aliens, natives = design.counts.to_numpy().T
    natives_left = design.native_pool - np.cumsum(natives)
    if design.model.model == "published":
        aliens_left = np.cumsum(introductions(design, values) - aliens)
        return stats.betabinom.logpmf(aliens, aliens + natives, aliens_left, natives_left)
    if design.model.model == "native_proportion":
        means = expected_records(design, values, chances)[0]
        of_natives = stats.binom.logpmf(natives, natives_left + natives, chances)
        return stats.poisson.logpmf(aliens, means) + of_natives
    means, aliens = expected_records(design, values)[0], aliens[design.unwatched :]
    means = means[design.unwatched :]
    if size := values.get("dispersion"):
        return stats.nbinom.logpmf(aliens, size, size / (size + means))
    return stats.poisson.logpmf(aliens, means)


def slopes(function, point, step):
    return np.array(
        [
            (function(point + d) - function(point - d)) / (2 * step)
            for d in step * np.eye(len(point))
        ]
    )


def log_density(design, free):
    """On the sampler's scale, with a numerical Jacobian."""

    def natural(point):
        values, chances = from_sampler(design, point)
        return np.array([*values.values(), *chances[chances > 0]])

    values, chances = from_sampler(design, free)
    density = yearly_log_likelihood(design, values, chances).sum()
    density -= np.log(chances[chances > 0]).sum()
    for name, parameter in design.parameters.items():
        mean, sd = parameter.prior.arguments
        if parameter.prior.distribution == "lognormal":
            density += stats.lognorm.logpdf(values[name], sd, scale=np.exp(mean))
        else:
            density += stats.norm.logpdf(values[name], mean, sd)
    return density + np.linalg.slogdet(slopes(natural, free, 1e-5))[1]


def sum_over_arrivals(aliens, natives, native_total, rate, most=250):
    """The probability of the records and of each final number of waiting aliens, by carrying
    the distribution of that number through Poisson arrivals and hypergeometric draws."""
    counts = np.arange(most)
    weights, arriving = (counts == 0) * 1.0, stats.poisson.pmf(counts, rate)
    for alien, native in zip(aliens, natives, strict=True):
        weights = np.convolve(weights, arriving)[:most]
        weights *= stats.hypergeom.pmf(alien, counts + native_total, counts, alien + native)
        weights = np.append(weights[alien:], np.zeros(alien))
        native_total -= native
    return weights
