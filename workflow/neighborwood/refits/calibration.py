"""Simulation-based calibration: a truth drawn from the prior ranks uniformly among the draws."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import chisquare

from neighborwood.base.study import Study
from neighborwood.config.model import ModelSettings
from neighborwood.config.priors import parse_prior
from neighborwood.config.sampling import Sampling
from neighborwood.model.bound import Bound
from neighborwood.model.build import build_model
from neighborwood.model.priors import draw_prior
from neighborwood.model.responses import complete_truth
from neighborwood.neighbors.segments import segments_of
from neighborwood.refits.replicates import simulate_and_fit

RANKED_DRAWS = 99
BINS = 10
_PLANTS, _WIDTH = 300, 42.0
# Few levels are sampled, and many are integrated out.
_LEVELS = {"block": 6, "species": 25}
_SAMPLING = Sampling(draws=400, adapt_delta=0.8)
_SHARED = {
    "size_exponent": "normal(1, 0.3)",
    "coef[light]": "normal(0, 0.5)",
    "group_sd[species]": "lognormal(-0.8, 0.4)",
}
# Default priors follow the responses, and so could not have generated them.
_DESIGNS: dict[str, dict[str, Any]] = {
    "normal": {
        "kernel": "exponential",
        "priors": {
            "intercept": "normal(0, 1)",
            "effect": "normal(0, 0.5)",
            "decay": "lognormal(-0.7, 0.4)",
            "sigma": "lognormal(-0.7, 0.3)",
            "group_sd[block]": "lognormal(-1, 0.4)",
        },
    },
    "bernoulli": {
        "kernel": "gaussian",
        "priors": {
            "intercept": "normal(0, 1)",
            "effect": "normal(0, 0.4)",
            "decay": "lognormal(-2, 0.5)",
        },
    },
    "negative_binomial": {
        "kernel": "2dt",
        "priors": {
            "intercept": "lognormal(0, 0.5)",
            "effect": "lognormal(3.5, 0.5)",
            "decay": "lognormal(1.5, 0.4)",
            "shape": "lognormal(0.4, 0.3)",
            "dispersion": "lognormal(1.5, 0.5)",
        },
    },
}


def calibration_model(family: str) -> ModelSettings:
    design = _DESIGNS[family] | {"priors": _DESIGNS[family]["priors"] | _SHARED}
    return ModelSettings.model_validate(
        {"family": family, "radius": 6, "layout": "compressed", **design}
    )


def _random_stand(model: ModelSettings, rng: np.random.Generator) -> Study:
    x, y = rng.uniform(0, _WIDTH, (2, _PLANTS))
    plants = pd.DataFrame({"x": x, "y": y, "size": rng.lognormal(0, 0.4, _PLANTS)})
    plants = plants.assign(stand=0, individual=plants.index)
    blocks = {
        group: (plants.index % levels).astype(str)
        for group, levels in _LEVELS.items()
        if f"group_sd[{group}]" in model.priors
    }
    return Study(
        focal=plants.assign(response=0.0),
        plants=plants,
        covariates=pd.DataFrame({"light": rng.normal(0.5, 1, _PLANTS)}),
        groups=pd.DataFrame(blocks),
    )


def _replicate(model: ModelSettings, rng: np.random.Generator) -> pd.DataFrame:
    study = _random_stand(model, rng)
    segments = segments_of(study, model.radius)
    truth = {name: draw_prior(parse_prior(text), 1, rng)[0] for name, text in model.priors.items()}
    bound = Bound.of(build_model(study, model), study)
    drawn, _ = complete_truth(bound, segments, truth, rng)
    for term in bound.model.gaussians:
        labels = term.labels(bound.designs[term.key].levels)
        truth |= dict(zip(f"{term.variable}[" + labels + "]", drawn[term.key][0], strict=True))
    study, posterior = simulate_and_fit(bound, segments, model, truth, _SAMPLING, rng)
    bound = Bound.of(posterior.model, study)
    draws = posterior.values(bound, RANKED_DRAWS, rng)[0]
    both = {name: np.concatenate([drawn[name], draws[name]]) for name in drawn}
    linked = bound.predictor(both, bound.exact_crowding(segments, both))
    ranked = {name: both[name] for name in model.priors}
    ranked |= {f"one of the {term.title}": both[term.key][:, 0] for term in bound.model.gaussians}
    # A sampler that ignored the data would rank every parameter uniformly, but not this.
    ranked["log likelihood"] = bound.log_likelihood(both, linked).sum(axis=1)
    return pd.DataFrame(
        {
            "quantity": list(ranked),
            "rank": [(one[1:] < one[0]).sum() for one in ranked.values()],
            "converged": posterior.converged,
            "condensed": bool(posterior.detail("condensed")),
        }
    )


def calibration_ranks(family: str, replicates: Iterable[int], seed: int) -> pd.DataFrame:
    """A row for each replicate and quantity. Replicates that did not converge are ranked too."""
    model, design = calibration_model(family), list(_DESIGNS).index(family)
    return pd.concat(
        _replicate(model, np.random.default_rng([seed, design, replicate])).assign(
            family=family, replicate=replicate
        )
        for replicate in replicates
    )


def rank_counts(ranks: pd.Series) -> np.ndarray:
    return np.bincount(ranks * BINS // (RANKED_DRAWS + 1), minlength=BINS)


def uniformity(ranks: pd.DataFrame) -> pd.DataFrame:
    """A chi-squared test for each quantity. Together they err in 5% of sound runs at most."""
    table = ranks.groupby(["family", "quantity"], sort=False).agg(
        replicates=("rank", "size"),
        converged=("converged", "sum"),
        condensed=("condensed", "sum"),
        p_value=("rank", lambda one: chisquare(rank_counts(one)).pvalue),
    )
    return table.assign(uniform=table["p_value"] > 0.05 / len(table)).reset_index()
