"""The neighborhood posterior written out plainly, sharing no arithmetic with the product.

Densities come from scipy.stats, and every Jacobian from numerical differentiation.
"""

import numpy as np
from scipy import stats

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


def neighbor_masks(study, radius):
    """Every distance, and for each class who is whose neighbor."""
    focal, plants = study.focal, study.plants

    def both(name):
        return focal[name].to_numpy(object)[:, None], plants[name].to_numpy(object)[None, :]

    distance = np.hypot(*(np.subtract(*both(axis)).astype(float) for axis in "xy"))
    near = (distance <= radius) & np.equal(*both("stand")) & np.not_equal(*both("individual"))
    if study.larger_only:
        near &= np.less(*both("size"))
    if "neighbor_class" in plants:
        return distance, [near & (plants["neighbor_class"] == c).to_numpy() for c in study.classes]
    if len(study.classes) == 2:
        same = np.equal(*both("species"))
        return distance, [near & same, near & ~same]
    return distance, [near]


def row_log_likelihood(study, family, linked, p):
    focal = study.focal
    y, chance = focal["response"].to_numpy(), 1 / (1 + np.exp(-linked))
    sigma = p.get("sigma")
    if study.sigma_scales_with_size:
        sigma = sigma * (focal["size"] / stats.gmean(focal["size"])) ** p["sigma_exponent"]
    mean, r = np.exp(linked), p.get("dispersion")
    return {
        "normal": lambda: stats.norm.logpdf(y, linked, sigma),
        "student_t": lambda: stats.t.logpdf(y, p["degrees_of_freedom"], linked, sigma),
        "lognormal": lambda: stats.lognorm.logpdf(y, sigma, scale=mean),
        "bernoulli": lambda: stats.bernoulli.logpmf(y, chance ** focal.get("interval", 1)),
        "binomial": lambda: stats.binom.logpmf(y, focal["trials"], chance),
        "poisson": lambda: stats.poisson.logpmf(y, mean),
        "negative_binomial": lambda: stats.nbinom.logpmf(y, r, r / (r + mean)),
    }[family]()


class NaivePosterior:
    """Takes from the product's `problem` only the order, scaling and priors of the parameters."""

    def __init__(self, problem, evidence):
        self.problem, self.evidence = problem, evidence
        self.study, self.model = problem.study, problem.model
        self.distance, self.masks = neighbor_masks(self.study, self.model.radius)
        if self.model.kernel in ("power", "lognormal"):
            self.distance = np.maximum(self.distance, self.study.least_distance)
        self.size = self.study.plants["size"].to_numpy()
        self.covariates = {f"coef[{n}]": c.to_numpy() for n, c in self.study.covariates.items()}
        self.terms = list(zip(problem.terms, problem.level_slices, problem.term_sds, strict=True))

    def crowding(self, p):
        if not self.model.neighbors:
            return []
        fixed = 0 if self.model.size_exponent == "none" else self.model.size_exponent
        kernel = KERNELS[self.model.kernel](self.distance, p.get("decay"), p.get("shape"))
        weight = kernel * self.size ** p.get("size_exponent", fixed)
        return [(weight * mask).sum(axis=1) for mask in self.masks]

    def unexplained(self, p):
        evidence, adds = self.evidence, self.model.adds_sources
        left = evidence.score - evidence.covariate_sums @ [p[name] for name in self.covariates]
        if not evidence.crowding_weights:
            return left
        sums = 0
        parts = zip(self.problem.effects, self.crowding(p), evidence.crowding_weights, strict=True)
        for name, felt, weights in parts:
            deviation = felt - felt.mean()
            scaled = (
                felt / felt.mean() if adds else p[name] * deviation / (deviation**2).mean() ** 0.5
            )
            sums = sums + weights @ scaled
        if adds:
            sums = evidence.intercept_information * np.log(np.where(sums.real > 1e-6, sums, 1e-6))
        return left - sums

    def standardized(self, free):
        """The scalars by name, and the levels' effects."""
        problem, adds = self.problem, self.model.adds_sources
        p = {
            name: s.typical * np.exp(value) if s.positive else s.typical + s.unit * value
            for (name, s), value in zip(problem.estimated.items(), free, strict=False)
        }
        raw = free[len(p) :]
        effects, unexplained = raw.copy(), self.unexplained(p)
        for term, at, sd_scalar in sorted(self.terms, key=lambda one: one[1].start):
            sd = p[sd_scalar.name]
            if problem.parameterization != "auto":
                effects[at] *= sd_scalar.typical if problem.parameterization == "centered" else sd
                continue
            information = self.evidence.information[at] / p.get("sigma", 1) ** 2
            measured = unexplained[at] / self.evidence.information[at]
            trust = sd**2 / (sd**2 + 1 / information)
            shift = (trust * (sd * raw[at] - measured)).sum() / trust.sum()
            effects[at] = trust * (measured + shift) + sd * np.sqrt(1 - trust) * raw[at]
            unexplained = unexplained - self.evidence.overlaps[:, at] @ (effects[at] - shift)
            varied = [] if term.varied_class is None else [problem.effects[term.varied_class]]
            for name in varied or (problem.effects if adds else []) or ["intercept"]:
                p[name] = p[name] * np.exp(-shift) if adds else p[name] - shift
        return p, effects

    def in_units(self, p):
        units, adds = dict(p), self.model.adds_sources
        covariate_part = sum(p[name] * column.mean() for name, column in self.covariates.items())
        crowding = self.crowding(p)
        spreads = [np.sqrt(((felt - felt.mean()) ** 2).mean()) for felt in crowding]
        intercept = p["intercept"]
        intercept = intercept / np.exp(covariate_part) if adds else intercept - covariate_part
        for name, felt, spread in zip(self.problem.effects, crowding, spreads, strict=True):
            units[name] = p[name] / (felt.mean() * np.exp(covariate_part) if adds else spread)
            intercept = intercept - (0 if adds else units[name] * felt.mean())
        for term, _, sd in self.terms:
            if term.varied_class is not None and not adds:
                units[sd.name] = p[sd.name] / spreads[term.varied_class]
        return units | {"intercept": intercept}

    def where_priors_apply(self, free):
        p, effects = self.standardized(free)
        units = self.in_units(p)
        scalars = [units[n] if s.users_prior else p[n] for n, s in self.problem.estimated.items()]
        return np.concatenate([scalars, effects])

    def rows(self, free):
        """The log likelihood of each focal row."""
        standardized, effects = self.standardized(free)
        p, adds = self.in_units(standardized), self.model.adds_sources
        by_class = dict.fromkeys([None, *range(len(self.masks))], 0)
        for term, at, _ in self.terms:
            by_class[term.varied_class] += effects[at][term.level_of_row]
        neighbors = 0
        for c, felt in enumerate(self.crowding(p)):
            added = p[self.problem.effects[c]] * felt
            varied = by_class[c] * (felt - felt.mean()) / felt.std()
            neighbors += added * np.exp(by_class[c] + by_class[None]) if adds else added + varied
        linked = p["intercept"] + neighbors + np.zeros(len(self.study.focal))
        linked = np.log(linked) if adds else linked
        linked += 0 if adds and self.model.neighbors else by_class[None]
        linked += sum(p[name] * column for name, column in self.covariates.items())
        linked += np.log(np.asarray(self.study.focal.get("exposure", 1.0)))
        return row_log_likelihood(self.study, self.model.family, linked, p)

    def log_density(self, free):
        values = self.where_priors_apply(free)
        steps = 1e-30j * np.eye(len(free))
        jacobian = [self.where_priors_apply(free + step).imag / 1e-30 for step in steps]
        total = self.rows(free).sum() + np.linalg.slogdet(jacobian)[1]
        for scalar, value in zip(self.problem.estimated.values(), values, strict=False):
            total += PRIORS[scalar.prior.distribution](value, *scalar.prior.arguments)
        p, effects = self.standardized(free)
        for _, at, sd in self.terms:
            total += stats.norm.logpdf(effects[at], 0, p[sd.name]).sum()
        return total

    def gradient(self, free, step=1e-5):
        changes = [
            self.log_density(free + move) - self.log_density(free - move)
            for move in step * np.eye(len(free))
        ]
        return np.array(changes) / (2 * step)
