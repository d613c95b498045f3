"""The records models by loops and scipy.stats, straight from their definitions."""

import numpy as np
from scipy import stats
from scipy.special import expit, logit

from naive_neighborhood import PRIORS

POSITIVE = ("initial_stock", "growth_lag", "dispersion", "smooth_sd", "detectability_sd")


def introductions(design, values):
    """Before any source pool is used up. Its waves are the product's, tested by themselves."""
    years = design.counts.index
    means = []
    for year in years:
        time, span, trend = year - years[0], years[-1] - years[0], values.get("trend", 0)
        first, last = np.exp(values["log_rate"]), np.exp(values["log_rate"] + trend * span)
        if design.model.introductions == "linear":
            mean = first + (last - first) * time / span
        else:
            mean = first * np.exp(
                trend * time + design.waves.curves[time] @ values["waves"]
                if "waves" in values
                else trend * time
            )
        for name in design.covariates:
            mean *= np.exp(values[name] * design.covariates.at[year, name])
        means.append(mean)
    return np.array(means)


def arrivals(design, values, depletes=True):
    means, left = introductions(design, values), design.source_pool
    means[0] += values.get("initial_stock", 0)
    for year in range(len(means) * bool(depletes and left)):
        means[year] = left * (1 - np.exp(-means[year] / design.source_pool))
        left -= means[year]
    return means


def expected_records(design, values, chances=None, depletes=True):
    """Each cohort followed on its own. Returns the yearly records and those never found."""
    means = arrivals(design, values, depletes)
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
    """The parameters, and each year's chances for aliens and natives, that a point stands for."""
    values = {
        name: np.exp(x) if name in POSITIVE else x * one.unit
        for (name, one), x in zip(design.parameters.items(), free, strict=False)
    }
    values["log_rate"] = 0.0
    raw_waves, rest = np.split(free[len(values) :], [len(design.waves)])
    if len(raw_waves):
        values["waves"] = raw_waves / np.sqrt(values["smooth_sd"] ** -2 + design.waves.information)
        values["trend"] -= design.waves.tilt @ values["waves"]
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
        odds = (natives + 0.5) / (design.natives_waiting - natives + 1) * (total > 0)
        odds *= np.exp(usual_favor(design, values))
        found = expected_records(design, values, odds / (1 + odds), False)[0]
        values["log_rate"] = free[0] - np.log(found.sum())
    else:
        values["log_rate"] = free[0] - np.log(
            expected_records(design, values, None, False)[0].sum()
        )
    if "initial_stock" in values:
        values["initial_stock"] *= np.exp(values["log_rate"])

    chances, waiting = np.zeros((2, len(total))), 0.0
    raw, raw_favor = map(iter, np.split(rest, [design.surveyed.sum()]))
    for year, arrived in enumerate(arrivals(design, values)):
        waiting += arrived
        if design.model.model == "native_proportion" and total[year]:
            catch = np.logaddexp(0, next(raw) + 2 * np.sqrt(total[year])) ** 2 / 4
            pool, favor = (
                design.native_pool - natives[:year].sum(),
                usual_favor(design, values)[year],
            )
            if sd := values.get("detectability_sd"):
                share = waiting * np.exp(favor) / (waiting * np.exp(favor) + pool)
                seen = np.array([aliens[year], natives[year]]) + 0.5
                logs = np.log(seen / (total[year] * np.array([share, 1 - share]) + 0.5))
                trust = sd**2 / (sd**2 + (1 / seen).sum())
                favor += trust * (logs[0] - logs[1]) + sd * np.sqrt(1 - trust) * next(raw_favor)
            odds = catch / (waiting * np.exp(favor) + pool) * np.exp([favor, 0])
            chances[:, year] = odds / (1 + odds)
            waiting *= 1 - chances[0, year]
    return values, chances


def usual_favor(design, values):
    total, years = design.counts.sum(axis=1).to_numpy(), design.counts.index.to_numpy()
    size = np.log(np.maximum(total, 1) / stats.gmean(total[total > 0]))
    since = years - (years[design.unwatched] + years[-1]) / 2
    return (
        values.get("detectability_by_size", 0) * size + values.get("detectability_drift", 0) * since
    )


def yearly_log_likelihood(design, values, chances=None):
    aliens, natives = design.counts.to_numpy().T
    natives_left = design.native_pool - np.cumsum(natives)
    if design.model.model == "published":
        aliens_left = np.cumsum(introductions(design, values) - aliens)
        return stats.betabinom.logpmf(aliens, aliens + natives, aliens_left, natives_left)
    if design.model.model == "native_proportion":
        means = expected_records(design, values, chances[0])[0]
        of_natives = stats.binom.logpmf(natives, natives_left + natives, chances[1])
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

    varies, surveyed = "detectability_sd" in design.parameters, design.surveyed

    def favors(chances):
        return np.subtract(*logit(chances[:, surveyed])) if varies else []

    def natural(point):
        values, chances = from_sampler(design, point)
        return np.hstack([*values.values(), chances[1, surveyed], favors(chances)])

    values, chances = from_sampler(design, free)
    density = yearly_log_likelihood(design, values, chances).sum()
    density -= np.log(chances[1, surveyed]).sum()
    if varies:
        usual = usual_favor(design, values)[surveyed]
        density += stats.norm.logpdf(favors(chances), usual, values["detectability_sd"]).sum()
    density += stats.norm.logpdf(values.get("waves", 0), 0, values.get("smooth_sd", 1)).sum()
    for name, parameter in design.parameters.items():
        per = 1
        if parameter.is_relative:
            found = design.counts["natives"].sum() / max(design.natives_waiting.sum(), 1)
            found += expit(values.get("detection_logit", -np.inf))
            per = introductions(design, values)[0] / (found + 0.02)
        prior = PRIORS[parameter.prior.distribution]
        density += prior(values[name] / per, *parameter.prior.arguments) - np.log(per)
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
