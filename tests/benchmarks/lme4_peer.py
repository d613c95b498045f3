"""What the field runs: lme4 on crowding at a fixed kernel, over a grid of decays."""

import subprocess
import tempfile
from dataclasses import replace
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.measure import Measure, one_core
from benchmarks.peer_data import Workload
from neighborwood.base.clock import cpu_seconds
from neighborwood.config.model import ModelSettings
from neighborwood.config.sampling import Sampling
from neighborwood.fit.neighborhood import fit_neighborhood
from neighborwood.model.bound import Bound
from neighborwood.posterior.posterior import Posterior

_GRID = 10
_MOST_COMPARED_ROWS = 200_000


def _fit(bound: Bound, crowding: np.ndarray, rscript: Path, is_quick: bool) -> pd.DataFrame:
    """A row for the intercept, then each covariate and each class's effect per sd of crowding."""
    model, focal = bound.model, bound.study.focal
    felt = pd.DataFrame((crowding - crowding.mean(axis=0)) / crowding.std(axis=0)).add_prefix("c")
    covariates = pd.DataFrame(bound.study.covariates.to_numpy(), focal.index).add_prefix("x")
    rows = covariates.join(felt)
    terms, response, family = (
        list(rows),
        "response",
        "normal" if model.family.is_measured else "binomial",
    )
    rows = rows.join(focal.reindex(columns=["response", "trials", "interval"], fill_value=1))
    for term in model.gaussians:
        rows["level"] = bound.designs[term.key].level[:, 0]
        terms.append(f"(0 + c{term.number} | level)" if term.follows_kernel else "(1 | level)")
    if "interval" in focal:
        response, family, terms = "1 - response", "survival", [*terms, "offset(log(interval))"]
    elif "trials" in focal:
        response = "cbind(response, trials - response)"
    with tempfile.TemporaryDirectory() as folder, one_core():
        given, answer = Path(folder) / "rows.csv", Path(folder) / "answer.csv"
        rows.to_csv(given, index=False)
        arguments = [
            given,
            f"{response} ~ {' + '.join(terms)}",
            family,
            str(int(not is_quick)),
            answer,
        ]
        subprocess.run([rscript, Path(__file__).with_name("lme4.R"), *arguments], check=True)
        return pd.read_csv(answer)


def _largest_gap(workload: Workload, settings: ModelSettings, kernel: dict, rscript: Path) -> float:
    """Between our slopes and lme4's at one kernel, in its standard errors.

    Survival is taken over the whole interval here, as lme4 has no link for our yearly one.
    """
    study = workload.bound.study
    study = replace(study, focal=study.focal.drop(columns="interval", errors="ignore"))
    fixed = {"priors": {"decay": f"lognormal({np.log(kernel['decay'][0]):.9f}, 0.0001)"}}
    fixed["size_exponent"] = float(workload.bound.model.neighbors.points(kernel).size_exponent[0])
    tree = fit_neighborhood(
        study, workload.segments, settings.model_copy(update=fixed), Sampling(), 1
    )
    posterior = Posterior.of(tree, study)
    bound, ours = Bound.of(posterior.model, study), posterior.model.standardize(posterior.scalars)
    theirs = _fit(bound, bound.exact_crowding(workload.segments, kernel)[0], rscript, False)[1:]
    slopes = [*(f"coef[{name}]" for name in study.covariates), *posterior.model.effects]
    return float(
        (([ours[name].mean() for name in slopes] - theirs["estimate"]) / theirs["error"])
        .abs()
        .max()
    )


def measure_lme4(
    workload: Workload, settings: ModelSettings, rscript: Path, searching: float
) -> Measure:
    """It is charged our search for pairs, and then crowding and a fit for each decay."""
    bound = workload.bound
    kernel = {
        name: np.median(workload.values[name], keepdims=True) for name in bound.model.kernel_names
    }
    began = cpu_seconds()
    crowding = bound.exact_crowding(workload.segments, kernel)[0]
    seconds = cpu_seconds() - began + _fit(bound, crowding, rscript, True)["seconds"][0]
    is_compared = bound.n_rows <= _MOST_COMPARED_ROWS
    return Measure(
        ess=np.nan,
        cpu_seconds=searching + _GRID * seconds,
        gradient_seconds=np.nan,
        gradients=np.nan,
        method=f"one fit x {_GRID} decays",
        extrapolated=True,
        compile_seconds=0,
        largest_mean_gap=_largest_gap(workload, settings, kernel, rscript)
        if is_compared
        else np.nan,
    )
