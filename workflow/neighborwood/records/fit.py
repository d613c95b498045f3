"""One scenario of a records entry, from its series to its posterior."""

import logging
from collections.abc import Mapping
from typing import Any

import numpy as np
import xarray as xr

from neighborwood.base.clock import Clock
from neighborwood.config.records import RecordsModel
from neighborwood.config.sampling import Sampling
from neighborwood.posterior.build import build_posterior
from neighborwood.posterior.provenance import with_origin
from neighborwood.posterior.stored import to_dataset
from neighborwood.records.design import Design, build_design
from neighborwood.records.headlines import UNDER_DRIFT, Values, doubts_about, headline_draws
from neighborwood.records.observation import observe, random_counts
from neighborwood.records.parameters import family_of
from neighborwood.records.process import WAVES, follow, introduce
from neighborwood.records.sampler import draw_posterior
from neighborwood.records.series import Series
from neighborwood.sampling.engine import Draws
from neighborwood.sampling.program import CHAINS

log = logging.getLogger(__name__)

# A chain's draws of a yearly variable are thinned to at most about this many numbers.
_YEARLY_NUMBERS = 200_000
# A survey whose favor has to be integrated out counts as so many more.
_SURVEY_COST = 5
# A fourth can take many minutes, and without it a direction is only left untold.
_DRIFT_ATTEMPTS = 3


def fit_scenario(series: Series, settings: Mapping[str, Any], threads: int) -> xr.DataTree:
    model, sampling = RecordsModel(**settings["model"]), Sampling(**settings["sampling"])
    tree = fit_records(series, model, sampling, settings["seed"], threads)
    return with_origin(tree, {"data": series.settings, **settings}, series.checksums)


def fit_records(
    series: Series, model: RecordsModel, sampling: Sampling, seed: int, threads: int = 1
) -> xr.DataTree:
    """A fit that misses its diagnostics returns normally, with the attribute `converged` at 0."""
    design = build_design(series, model)
    rng, clock = np.random.default_rng(seed), Clock()
    draws, mode = draw_posterior(design, sampling, rng, clock, threads)
    with clock.stage("yearly"):
        groups = _yearly_groups(design, draws, rng)
    headlines, values = headlines_of(design, draws, rng)
    drifting = under_drift(series, model, sampling, rng, clock, threads)
    if drifting:
        by_chain = {name: one.reshape(CHAINS, -1) for name, one in drifting.items()}
        groups[UNDER_DRIFT] = to_dataset(by_chain, {})
    priors = {name: parameter.prior for name, parameter in design.parameters.items()}
    tree = build_posterior(
        draws,
        to_dataset(draws.values, {"coef": "covariate", "detection_coef": "effort"}),
        model.model_dump(mode="json") | sampling.model_dump(mode="json"),
        seed,
        [f"a flat prior on {name} leaves a mode but no posterior" for name in design.unbounded],
        family=family_of(model),
        priors={name: str(parameter) for name, parameter in design.parameters.items()},
        doubts=doubts_about(design, headlines, values, drifting),
        mode=mode,
        cpu_seconds=clock.seconds,
    )
    for name, group in groups.items():
        tree[name] = group
    if model.model == "published":
        mean, error = np.transpose([prior.arguments for prior in priors.values()])
        tree["constant_data"] = xr.Dataset(
            {"regression_mean": ("coefficient", mean), "regression_se": ("coefficient", error)},
            coords={"coefficient": list(priors)},
        )
    return tree


def _values(draws: Draws, kept: np.ndarray | slice = slice(None)) -> dict[str, np.ndarray]:
    """With the chains end to end."""
    waves = {WAVES: draws.run.variables["wave"]} if "smooth_sd" in draws.values else {}
    return {name: np.concatenate(one[:, kept]) for name, one in (draws.values | waves).items()}


def headlines_of(design: Design, draws: Draws, rng: np.random.Generator) -> tuple[Values, Values]:
    """And the parameters at the same draws."""
    values, years = _values(draws), design.counts.index.to_numpy()
    introductions = introduce(design, values, rng)[0][:, : len(years)]
    return headline_draws(years, introductions, values), values


def under_drift(
    series: Series,
    model: RecordsModel,
    sampling: Sampling,
    rng: np.random.Generator,
    clock: Clock,
    threads: int = 1,
) -> Values | None:
    """The sensitivity analysis's headlines. Empty if there is none, None if it did not converge."""
    if model.model != "native_proportion" or model.detectability == "drifting":
        return {}
    log.info("Fitting again, with a drift in detectability")
    design = build_design(series, model.model_copy(update={"detectability": "drifting"}))
    draws, _ = draw_posterior(design, sampling, rng, clock, threads, False, _DRIFT_ATTEMPTS)
    if draws.problems:
        return None
    headlines, values = headlines_of(design, draws, rng)
    return {**headlines, "detectability_drift": values["detectability_drift"]}


def _yearly_groups(design: Design, draws: Draws, rng: np.random.Generator) -> dict[str, xr.Dataset]:
    chains, length = draws.values["log_rate"].shape
    work = len(design.years) + _SURVEY_COST * design.surveyed.sum() * (
        "detectability_sd" in draws.values
    )
    kept = np.arange(0, length, -(-length * work // _YEARLY_NUMBERS))

    def flat(array: np.ndarray) -> np.ndarray:
        return array[:, kept].reshape(chains * len(kept), *array.shape[2:])

    def group(years: np.ndarray, **arrays: np.ndarray) -> xr.Dataset:
        coords = {"chain": np.arange(chains), "draw": kept, "year": years}
        shape = (chains, len(kept), len(years))
        variables = {
            name: (list(coords), array.reshape(shape).astype(np.float32))
            for name, array in arrays.items()
        }
        return xr.Dataset(variables, coords)

    values = _values(draws, kept)
    chances = draws.run.variables.get("chance", np.empty((chains, length, 0)))
    process = follow(design, values, flat(chances), rng)
    observed = observe(design, values, process, rng)
    past = len(design.counts)

    hidden = {"introductions": process.introductions}
    if design.model.model == "published":
        hidden["undiscovered"] = process.undiscovered
    elif design.model.model != "naive":
        hidden["undiscovered"] = random_counts(process.undiscovered, rng)
        hidden["undiscovered"][:, past - 1] = values["undiscovered"]
    groups = {
        "observed_data": xr.Dataset.from_dataframe(design.counts.loc[observed.years, ["aliens"]]),
        "log_likelihood": group(observed.years, aliens=observed.log_likelihood),
        "posterior_predictive": group(
            observed.years, aliens=observed.replicates, expected=observed.expected
        ),
        "yearly": group(design.years, **hidden),
    }
    if len(design.years) > past:
        expected = process.found[:, past:]
        aliens = random_counts(expected, rng, values.get("dispersion"))
        groups["predictions"] = group(design.years[past:], aliens=aliens, expected=expected)
    return groups
