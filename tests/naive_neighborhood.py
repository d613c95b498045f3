"""The neighborhood posterior written out plainly, sharing no arithmetic with the product.

Densities come from scipy.stats, and every Jacobian from numerical differentiation.
"""

import numpy as np
from scipy import sparse, special, stats
from shapely import Polygon

from neighborwood.neighbors.ground import Ground

KERNELS = {
    "gaussian": lambda d, a, _: np.exp(-a * d * d),
    "exponential": lambda d, a, _: np.exp(-a * d),
    "power": lambda d, a, _: d**-a,
    "hyperbolic": lambda d, a, _: 1 / (a + d),
    "flat": lambda d, *_: d * 0 + 1,
    "2dt": lambda d, u, p: p / (np.pi * u * (1 + d * d / u) ** (p + 1)),
    "lognormal": lambda d, m, s: (
        np.exp(-((np.log(d) - np.log(m)) ** 2) / (2 * s * s))
        / (d * s * np.sqrt(2 * np.pi))
        / (2 * np.pi * d)
    ),
    "exponential_power": lambda d, mean, b: exponential_power(d, mean, b),
}
PRIORS = {
    "normal": lambda x, mean, sd: stats.norm.logpdf(x, mean, sd),
    "half_normal": lambda x, sd: stats.halfnorm.logpdf(x, scale=sd),
    "student_t": lambda x, df, mean, sd: stats.t.logpdf(x, df, mean, sd),
    "lognormal": lambda x, mean, sd: stats.lognorm.logpdf(x, sd, scale=np.exp(mean)),
    "exponential": lambda x, rate: stats.expon.logpdf(x, scale=1 / rate),
    "gamma": lambda x, shape, rate: stats.gamma.logpdf(x, shape, scale=1 / rate),
    "flat": lambda x: 0.0,
}


def exponential_power(d, mean, b):
    a = mean * special.gamma(2 / b) / special.gamma(3 / b)
    return b / (2 * np.pi * a**2 * special.gamma(2 / b)) * np.exp(-((d / a) ** b))


def neighbor_masks(study, radius):
    """Every distance, and for each class how much each plant counts as whose neighbor."""
    focal, plants = study.focal, study.plants

    def both(name):
        return focal[name].to_numpy(object)[:, None], plants[name].to_numpy(object)[None, :]

    distance = np.hypot(*(np.subtract(*both(axis)).astype(float) for axis in "xy"))
    near = (distance <= radius) & np.equal(*both("stand")) & np.not_equal(*both("individual"))
    if study.larger_only:
        near &= np.less(*both("size"))
    masks = [near]
    if "neighbor_class" in plants:
        masks = [near & (plants["neighbor_class"] == c).to_numpy() for c in study.kinds]
    elif study.classes[0] == "conspecific":
        same = np.equal(*both("species"))
        masks = [near & same, near if study.classes[1] == "total" else near & ~same]
    for one in study.weightings:
        own, theirs = both(one.column)
        if one.by == "species distance":
            table = study.species_distances.set_axis(study.species_distances.columns)
            masks.append(near * table.loc[own.ravel(), theirs.ravel()].to_numpy())
            continue
        weight = (theirs - (one.mean if one.by == "trait" else own)).astype(float)
        masks.append(near * (abs(weight) if one.by == "absolute difference" else weight))
    return distance, masks


def spread(values):
    """Unlike NumPy's, it can be differentiated with complex steps."""
    return np.sqrt(((values - values.mean()) ** 2).mean())


def bent(felt, power):
    """Bent crowding, its value at mean crowding, and what standardizes it."""
    mean, uneven = felt.mean(), (felt**2).mean() / felt.mean() ** 2

    def curve(x):
        return x * (x**2 + (0.003 * uneven * mean) ** 2) ** ((power - 1) / 2)

    def slope(x, knee=0.003 * uneven * mean):
        return curve(x) * (1 / x + (power - 1) * x / (x**2 + knee**2))

    scale = spread(felt) * uneven ** ((power**2 - 1) / 3)
    return curve(felt) / slope(mean), curve(mean) / slope(mean), scale


def row_log_likelihood(study, family, linked, p, link=None):
    focal = study.focal
    y, chance = focal["response"].to_numpy(), 1 / (1 + np.exp(-linked))
    if link == "cloglog":
        chance = 1 - stats.gumbel_l.cdf(-linked)
    location = np.exp(linked) if link == "log" else linked
    sigma = p.get("sigma")
    if study.sigma_scales_with_size:
        sigma = sigma * (focal["size"] / stats.gmean(focal["size"])) ** p["sigma_exponent"]
    mean, r = np.exp(linked), p.get("dispersion")
    return {
        "normal": lambda: stats.norm.logpdf(y, location, sigma),
        "student_t": lambda: stats.t.logpdf(y, p["degrees_of_freedom"], location, sigma),
        "lognormal": lambda: stats.lognorm.logpdf(y, sigma, scale=mean),
        "bernoulli": lambda: stats.bernoulli.logpmf(y, chance ** focal.get("interval", 1)),
        "binomial": lambda: stats.binom.logpmf(y, focal["trials"], chance),
        "poisson": lambda: stats.poisson.logpmf(y, mean),
        "negative_binomial": lambda: stats.nbinom.logpmf(y, r, r / (r + mean)),
    }[family]()


class NaivePosterior:
    """Takes from the product only the order, scaling and priors of the parameters, and from the
    Stan program's `data` the numbers that place the levels, which may be any numbers."""

    def __init__(self, problem, settings, data):
        self.problem, self.settings, self.data = problem, settings, data
        self.study, self.scalars = problem.bound.study, problem.model.scalars
        self.distance, self.masks = neighbor_masks(self.study, settings.radius)
        if settings.kernel in ("power", "lognormal", "exponential_power"):
            self.distance = np.maximum(self.distance, self.study.least_distance)
        self.size = self.study.plants["size"].to_numpy()
        self.covariates = {f"coef[{n}]": c.to_numpy() for n, c in self.study.covariates.items()}
        self.suffixes = [f"[{c}]" * (len(self.masks) > 1) for c in self.study.classes]
        self.suffixes *= settings.neighbors
        self.held = next((t.held for t in problem.model.terms if t.kind == "identity"), None)
        self.terms = [(term.sd.name, problem.slices[term.key]) for term in problem.sampled]

    def crowding(self, p):
        """By class: as `bent` gives it."""
        fixed = 0 if self.settings.size_exponent == "none" else self.settings.size_exponent
        kinds, found = self.suffixes[: len(self.study.kinds)], {}
        for c, mask in zip(self.suffixes, self.masks, strict=False):
            own = c if c in kinds or kinds[0] != "[conspecific]" else kinds[1]
            decay = p.get(f"decay{own}", p.get("decay"))
            kernel, shape = KERNELS[self.settings.kernel], p.get("shape", self.settings.fixed_shape)
            weight = self.size ** p.get("size_exponent", fixed) * self.fecundity(p)
            felt = (kernel(self.distance, decay, shape) * weight * mask).sum(axis=1)
            if self.study.mapped_areas:
                felt = felt + self.from_ground(p, c, weight, lambda d: kernel(d, decay, shape))  # noqa: B023
            stated = self.settings.crowding_power if c in kinds else None
            found[c] = bent(felt, p.get(f"crowding_power{c}", stated or 1))
        return found

    @staticmethod
    def maturity(p, size):
        return 1 / (1 + (p["maturation_size"] / size) ** p["maturation_steepness"])

    def fecundity(self, p):
        plants, factor = self.study.plants, 1
        for name in self.study.source_covariates:
            factor = factor * np.exp(
                p[f"fecundity_coef[{name}]"] * plants[f"source {name}"].to_numpy()
            )
        if self.study.matures:
            factor = factor * np.where(plants.get("seen_mature", 0), 1, self.maturity(p, self.size))
        return factor

    def from_ground(self, p, c, weight, kernel):
        """Its rings are the product's, which test_dispersal.py holds against a plain integral."""
        rings = Ground.of(self.study, self.settings.radius, self.settings.kernel == "2dt")
        (corners,) = self.study.mapped_areas.values()
        same = np.equal.outer(
            *(t["species"].to_numpy() for t in (self.study.focal, self.study.plants))
        )
        counts = {"": same | True, "[conspecific]": same, "[heterospecific]": ~same}[c]
        is_singular = self.settings.kernel in ("lognormal", "exponential_power")
        by_ring = kernel(np.maximum(rings.distance, is_singular * self.study.least_distance))
        areas = rings.areas[0] + p.get("unmapped_density", 1) * rings.areas[1]
        return counts @ weight / Polygon(corners).area * (areas @ by_ring)

    def by_identity(self, effects):
        held, names = self.held, list(self.held.species)
        own, theirs = (
            np.array([names.index(one) if one in names else len(names) - 1 for one in t["species"]])
            for t in (self.study.focal, self.study.plants)
        )
        each = effects.reshape(-1, len(names))
        felt = each[np.unique(own, return_inverse=True)[1] * (len(each) > 1)][:, theirs]
        weight = np.exp(-held.decay * self.distance) * self.size**held.size_exponent
        weight = weight * self.masks[-1]
        mean = (felt * weight).sum() / weight.sum() * (len(each) == 1)
        return ((felt - mean) * weight).sum(axis=1)

    def at_rows(self, sd, effects):
        focal, light = self.study.focal, self.covariates.get("coef[light]")
        if sd.startswith("slope_sd"):
            levels = self.study.groups.get(sd[:-1].partition(" | ")[2], focal["species"])
            return effects[np.unique(levels, return_inverse=True)[1]] * (light - light.mean())
        if sd.startswith("smooth_sd"):
            share = (light - light.min()) / np.ptp(light)
            curve = sum(b * np.sin(np.pi * k * share) / k**2 for k, b in enumerate(effects, 1))
            line = np.column_stack([light**0, light])
            return curve - line @ np.linalg.pinv(line) @ curve
        if sd.startswith("identity_sd"):
            return self.by_identity(effects)
        if sd.startswith("habitat_sd"):
            return self.problem.bound.designs[f"levels of {sd}"].matrix @ effects
        group = sd.removeprefix("group_sd[")[:-1]
        column = self.study.groups.get(group, self.study.focal.get("effect_group"))
        return effects[np.unique(column, return_inverse=True)[1]]

    @staticmethod
    def sensitivity(c):
        return f"effect_coef[light, {c[1:]}" if c else "effect_coef[light]"

    def linked(self, standardized, effects):
        """`effects` has those of the terms placed so far, by the name of their sd."""
        p, adds = self.in_units(standardized), self.settings.adds_sources
        at_rows = {sd: self.at_rows(sd, one) for sd, one in effects.items()}
        linked = p["intercept"] + np.zeros(len(self.study.focal))
        for c, (felt, center, scale) in self.crowding(p).items():
            added, own = p[f"effect{c}"] * felt, at_rows.pop(f"effect_sd{c}", 0)
            varied = own * (felt - center) / scale
            if (name := self.sensitivity(c)) in p:
                light = self.covariates["coef[light]"]
                varied = varied + p[name] * (light - light.mean()) * (felt - center)
            linked = linked + (added * np.exp(own) if adds else added + varied)
        linked = (np.log(linked) if adds else linked) + sum(at_rows.values())
        linked = linked + sum(p[name] * column for name, column in self.covariates.items())
        return linked + np.log(np.asarray(self.study.focal.get("exposure", 1.0)))

    def standardized(self, free):
        """The scalars by name, and each term's effects."""
        data, adds = self.data, self.settings.adds_sources
        p = {
            name: s.typical * np.exp(value) if s.positive else s.typical + s.unit * value
            for (name, s), value in zip(self.scalars.items(), free, strict=False)
        }
        raw, effects, unshifted = free[len(p) :], {}, dict(p)
        parts = (data["pull"], data["pull_row"] - 1, data["first_pull"] - 1)
        pull = sparse.csr_array(parts, shape=(len(raw), len(self.study.focal)))
        for (name, at), is_partner in zip(self.terms, data["is_partner"], strict=True):
            sd, partners = p[name], [one for one, flag in zip(p, is_partner, strict=True) if flag]
            if (form := self.settings.parameterization) != "auto":
                effects[name] = raw[at] * (self.scalars[name].typical if form == "centered" else sd)
                continue
            score = data["score"][at] - pull[at] @ self.linked(p, effects)
            for one in partners[:1]:
                score += data["score_per_partner"][at] * (np.log if adds else np.sum)(
                    unshifted[one]
                )
            measured = score / data["information"][at]
            trust = sd**2 / (sd**2 + p.get("sigma", 1) ** 2 / data["information"][at])
            shift = (trust * (sd * raw[at] - measured)).sum() / trust.sum() * bool(partners)
            effects[name] = trust * (measured + shift) + sd * np.sqrt(1 - trust) * raw[at]
            p |= {one: p[one] * np.exp(-shift) if adds else p[one] - shift for one in partners}
        return p, effects

    def in_units(self, p):
        units, adds = dict(p), self.settings.adds_sources
        covariate_part = sum(p[name] * column.mean() for name, column in self.covariates.items())
        intercept = p["intercept"]
        intercept = intercept / np.exp(covariate_part) if adds else intercept - covariate_part
        for c, (_, center, scale) in self.crowding(p).items():
            per = center * np.exp(covariate_part) if adds else scale
            units[f"effect{c}"] = p[f"effect{c}"] / per
            intercept = intercept - (0 if adds else units[f"effect{c}"] * center)
            for name in (f"effect_sd{c}", self.sensitivity(c)):
                if name in p and not adds:
                    units[name] = p[name] / per
        return units | {"intercept": intercept}

    def where_priors_apply(self, free):
        p, effects = self.standardized(free)
        units = self.in_units(p)
        scalars = [units[n] if s.users_prior else p[n] for n, s in self.scalars.items()]
        return np.concatenate([scalars, *effects.values()])

    def rows(self, free):
        """The log likelihood of each focal row."""
        p, effects = self.standardized(free)
        family, link = self.settings.family, self.settings.link
        return row_log_likelihood(self.study, family, self.linked(p, effects), p, link)

    def log_density(self, free):
        values = self.where_priors_apply(free)
        steps = 1e-30j * np.eye(len(free))
        jacobian = [self.where_priors_apply(free + step).imag / 1e-30 for step in steps]
        total = self.rows(free).sum() + np.linalg.slogdet(jacobian)[1]
        p, effects = self.standardized(free)
        for scalar, value in zip(self.scalars.values(), values, strict=False):
            per = p["decay"] if scalar.name.startswith("decay[") and not scalar.users_prior else 1
            total += PRIORS[scalar.prior.distribution](value / per, *scalar.prior.arguments)
            total -= np.log(per)
        for size, mature, seen in self.study.statuses:
            total += stats.binom.logpmf(mature, seen, self.maturity(p, size))
        return total + sum(stats.norm.logpdf(one, 0, p[sd]).sum() for sd, one in effects.items())

    def gradient(self, free, step=1e-5):
        changes = [
            self.log_density(free + move) - self.log_density(free - move)
            for move in step * np.eye(len(free))
        ]
        return np.array(changes) / (2 * step)
