"""Draws from stan/discovery.stan."""

from typing import Any

import numpy as np

from neighborwood.base.clock import Clock
from neighborwood.config.records import MODEL_NAMES, POSITIVE_PARAMETERS
from neighborwood.config.sampling import Sampling
from neighborwood.records.design import Design
from neighborwood.records.observation import random_counts
from neighborwood.sampling.engine import ATTEMPTS, Draws, Values, sample
from neighborwood.sampling.metric import Metric
from neighborwood.sampling.program import Mode, Program
from neighborwood.sampling.starts import find_modes, start_near

_SEARCHES = 3
_PLACES = {
    "at_trend": "trend",
    "at_coef": "coef[",
    "at_stock": "initial_stock",
    "at_detection": "detection_logit",
    "at_lag": "growth_lag",
    "at_dispersion": "dispersion",
}


def stan_data(design: Design, keep_chances: bool = True) -> dict[str, Any]:
    counts, parameters = design.counts, design.parameters
    places = {
        place: next((at for at, name in enumerate(parameters, 1) if name.startswith(start)), 0)
        for place, start in _PLACES.items()
    }
    return places | {
        "model_code": MODEL_NAMES.index(design.model.model) + 1,
        "n_years": len(counts),
        "unwatched": design.unwatched,
        "time": (counts.index - counts.index[0]).to_numpy(),
        "aliens": counts["aliens"].to_numpy(),
        "natives": counts["natives"].to_numpy(),
        "native_pool": design.native_pool,
        "linear": int(design.model.introductions == "linear"),
        "n_covariates": design.covariates.shape[1],
        "covariates": design.covariates.to_numpy(float)[: len(counts)],
        "n_detection": design.detection.shape[1],
        "detection_predictors": design.detection.to_numpy(float)[: len(counts)],
        "n_parameters": len(parameters),
        "unit": [parameter.unit for parameter in parameters.values()],
        "positive": [int(name in POSITIVE_PARAMETERS) for name in parameters],
        "priors": [parameter.prior.stan_row for parameter in parameters.values()],
        "keep_chances": int(keep_chances),
    }


def search_modes(
    program: Program, design: Design, rng: np.random.Generator
) -> tuple[list[Mode], Metric]:
    dense, surveys = len(design.parameters), int(design.surveyed.sum())
    guesses = np.zeros((_SEARCHES, dense + surveys))
    guesses[:, :dense] = [parameter.guess for parameter in design.parameters.values()]
    guesses[1:, :dense] += rng.uniform(-1.5, 1.5, (_SEARCHES - 1, dense))
    return find_modes(program, guesses, Metric.unit(dense + surveys, dense))


def describe_mode(design: Design, mode: Mode) -> dict[str, float]:
    """Empty for the models of natives, whose mode depends on how they are sampled."""
    if design.model.native_total:
        return {}
    values = dict(zip(design.parameters, mode.variables["value"].tolist(), strict=True))
    return values | {"log_likelihood": float(mode.variables["log_density"])}


def draw_posterior(
    design: Design,
    sampling: Sampling,
    rng: np.random.Generator,
    clock: Clock,
    threads: int = 1,
    keep_chances: bool = True,
) -> tuple[Draws, dict[str, float]]:
    """The draws, and the mode."""

    def report(variables: Values) -> Values:
        values = {name: variables["value"][..., at] for at, name in enumerate(design.parameters)}
        expected = variables["expected_undiscovered"]
        if design.model.model == "published":
            values["undiscovered"] = expected
        elif design.model.model != "naive":
            # Of Poisson arrivals, those never found are Poisson too, whatever was found.
            values["undiscovered"] = random_counts(expected, rng).astype(float)
        return values

    program = Program("discovery", stan_data(design, keep_chances), threads)
    with clock.stage("starts"):
        modes, metric = search_modes(program, design, rng)
    # No amount of care would sample a posterior that does not exist.
    attempts = 1 if design.unbounded else ATTEMPTS
    draws = sample(program, start_near(modes, metric, rng), report, sampling, rng, clock, attempts)
    return draws, describe_mode(design, modes[0])
