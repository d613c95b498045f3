"""Simulation-based calibration: a truth drawn from the prior ranks uniformly among the draws."""

from collections.abc import Iterable
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import chisquare

from neighborwood.base.study import Study
from neighborwood.config.model import NeighborhoodModel
from neighborwood.config.priors import parse_prior
from neighborwood.config.sampling import Sampling
from neighborwood.model.crowding import KernelParameters, exact_crowding
from neighborwood.model.families import log_likelihood
from neighborwood.model.names import take
from neighborwood.model.predictor import predictor
from neighborwood.model.prior_draws import draw_prior
from neighborwood.model.responses import with_new_levels
from neighborwood.neighbors.segments import segments_of
from neighborwood.posterior.stored import detail, values_of
from neighborwood.refits.replicates import simulate_and_fit

RANKED_DRAWS = 99
BINS = 10
_PLANTS, _WIDTH = 120, 27.0
_SAMPLING = Sampling(draws=400, adapt_delta=0.8)
_SHARED = {"size_exponent": "normal(1, 0.3)", "coef[light]": "normal(0, 0.5)"}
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


def calibration_model(family: str) -> NeighborhoodModel:
    design = _DESIGNS[family] | {"priors": _DESIGNS[family]["priors"] | _SHARED}
    return NeighborhoodModel.model_validate(
        {"family": family, "radius": 6, "layout": "compressed", **design}
    )


def _random_stand(model: NeighborhoodModel, rng: np.random.Generator) -> Study:
    x, y = rng.uniform(0, _WIDTH, (2, _PLANTS))
    plants = pd.DataFrame({"x": x, "y": y, "size": rng.lognormal(0, 0.4, _PLANTS)})
    plants = plants.assign(stand=0, individual=plants.index)
    blocks = {"block": (plants.index % 6).astype(str)} if "group_sd[block]" in model.priors else {}
    return Study(
        focal=plants.assign(response=0.0),
        plants=plants,
        covariates=pd.DataFrame({"light": rng.normal(0.5, 1, _PLANTS)}),
        groups=pd.DataFrame(blocks),
    )


def _replicate(model: NeighborhoodModel, rng: np.random.Generator) -> pd.DataFrame:
    study = _random_stand(model, rng)
    segments = segments_of(study, model.radius)
    drawn = {name: draw_prior(parse_prior(text), 1, rng) for name, text in model.priors.items()}
    drawn = with_new_levels(study, model, drawn, rng)
    truth = {name: float(value[0]) for name, value in drawn.items()}
    study, tree = simulate_and_fit(study, segments, model, truth, _SAMPLING, rng)
    draws = values_of(tree)
    draws = take(draws, np.linspace(0, len(draws["intercept"]) - 1, RANKED_DRAWS).astype(int))
    both = {name: np.append(drawn[name], draws[name]) for name in drawn}
    points = KernelParameters.of(study, model, both)
    linked = predictor(study, model, both, exact_crowding(study, segments, model.kernel, points))
    # A sampler that ignored the data would rank every parameter uniformly, but not this.
    ranked = {name: both[name] for name in model.priors}
    ranked["log likelihood"] = log_likelihood(study, model.family, both, linked).sum(axis=1)
    return pd.DataFrame(
        {
            "quantity": list(ranked),
            "rank": [(one[1:] < one[0]).sum() for one in ranked.values()],
            "converged": bool(tree.attrs["converged"]),
            "layout": detail(tree, "layout"),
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
        compressed=("layout", lambda layouts: (layouts == "compressed").sum()),
        p_value=("rank", lambda one: chisquare(rank_counts(one)).pvalue),
    )
    return table.assign(uniform=table["p_value"] > 0.05 / len(table)).reset_index()
