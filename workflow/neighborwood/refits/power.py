"""How often this design would detect an effect: simulate on the user's own map, and refit."""

from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import pandas as pd
from scipy.stats import binomtest
from threadpoolctl import threadpool_limits

from neighborwood.base.errors import InputError, suggest
from neighborwood.base.study import Study
from neighborwood.checks.assessment import leave_one_out
from neighborwood.checks.evidence import needs_gain, weigh_evidence
from neighborwood.checks.placebo import HeldKernel, placebo_p_value
from neighborwood.config.checks import Power
from neighborwood.config.model import ModelSettings
from neighborwood.config.sampling import Sampling
from neighborwood.fit.neighborhood import fit_neighborhood
from neighborwood.model.bound import Bound
from neighborwood.model.model import Model
from neighborwood.neighbors.segments import Segments
from neighborwood.posterior.comparison import Difference, difference
from neighborwood.posterior.fitted import Fitted
from neighborwood.posterior.posterior import Posterior
from neighborwood.refits.replicates import seed_from, simulate_and_fit

_LOO_DRAWS = 1000
_COVERED = ("effect", "decay", "size_exponent")
type Truth = dict[str, float]


def _medians(posterior: Posterior, stated: Mapping[str, float]) -> Truth:
    """Levels are left out, so that each replicate draws its own."""
    values, scalars = posterior.scalars, posterior.model.scalars
    settable = [name for name in scalars if name not in posterior.model.effects]
    for name, value in stated.items():
        if name not in settable:
            raise InputError(f"power: `truth` cannot set '{name}'. {suggest(name, settable)}")
        if scalars[name].positive and value <= 0:
            raise InputError(f"power: the true {name} must be positive, not {value:g}.")
    return {name: float(np.median(values[name])) for name in scalars} | dict(stated)


def true_values(
    study: Study, segments: Segments, posterior: Posterior, settings: Power
) -> dict[float, Truth]:
    """By standardized effect, with none first. Of several classes, it is the strongest's effect.

    The intercept moves with the effect, so that the average response stays what it was.
    """
    model, values, base = posterior.model, posterior.scalars, _medians(posterior, settings.truth)
    point = {name: np.array([base[name]]) for name in base}
    bound, term = Bound.of(model, study), model.neighbors
    point |= bound.moments(bound.exact_crowding(segments, point))
    mean, spread = (
        np.hstack([bend.center(point) for bend in term.bends]),
        np.hstack(term.spreads(point)),
    )
    effects = np.array([values[name] for name in model.effects])
    estimated = np.median(effects * term.spreads(values), axis=1)
    centers = [bend.center(values) for bend in term.bends]
    level = np.median(values["intercept"] + (effects * centers).sum(axis=0))
    strongest = estimated[np.abs(estimated).argmax()]
    sizes = settings.effects or [float(f"{strongest / part:.2g}") for part in (2, 1)]
    if model.adds_sources and min(sizes) < 0:
        raise InputError("power: sources can only add, so `effects` must be positive.")
    truths = {}
    for size in [0.0, *sizes]:
        raw = (size if settings.effects else size * estimated / strongest) / spread
        truth = base | dict(zip(model.effects, raw.tolist(), strict=True))
        if "intercept" not in settings.truth:
            rest = float(level - raw @ mean)
            truth["intercept"] = max(rest, base["intercept"]) if model.adds_sources else rest
        if not size:
            truth |= {
                one.name: 0.0 for part in model.terms if part.varies_effect for one in part.scalars
            }
        truths[size] = truth
    return truths


def _replicate(
    study: Study,
    segments: Segments,
    model: Model,
    settings: ModelSettings,
    truth: Truth,
    sampling: Sampling,
    rng: np.random.Generator,
) -> dict[str, Any]:
    study, posterior = simulate_and_fit(
        Bound.of(model, study), segments, settings, truth, sampling, rng
    )
    posteriors, gain = [posterior], Difference(np.nan, np.nan)
    if needs_gain(model):
        without = settings.model_copy(update={"neighbors": False})
        posteriors.append(
            Posterior.of(fit_neighborhood(study, None, without, sampling, seed_from(rng)), study)
        )
    if not all(one.converged for one in posteriors):
        return {"verdict": "not converged"}
    fits = [Fitted.of(study, segments, one, rng, _LOO_DRAWS) for one in posteriors]
    gain = difference(*map(leave_one_out, fits)) if needs_gain(model) else gain
    values, p_value = posterior.scalars, placebo_p_value(HeldKernel.of(fits[0], rng).placebos(rng))
    row: dict[str, Any] = {"verdict": weigh_evidence(model, values, gain, p_value).verdict}
    has_effect = any(truth[name] for name in model.effects)
    for name, value in truth.items():
        is_effect = name.partition("[")[0] == "effect"
        # Without an effect the kernel has no true value, and a positive effect cannot be 0.
        if name.partition("[")[0] in _COVERED and (
            has_effect or (is_effect and not model.adds_sources)
        ):
            low, high = np.quantile(values[name], [0.025, 0.975])
            row[f"coverage of {name}"] = float(low <= value <= high)
    return row


def power_replicates(
    study: Study,
    segments: Segments,
    posterior: Posterior,
    settings: Power,
    replicates: Iterable[int],
    seed: int,
) -> pd.DataFrame:
    """A row for each replicate and effect."""
    # Every layout gives the same posterior, and `auto` the soonest.
    chosen = posterior.settings.model_copy(update={"layout": "auto", "parameterization": "auto"})
    sampling, rows = Sampling(**posterior.detail("settings")["sampling"]), []
    with threadpool_limits(1):
        truths = true_values(study, segments, posterior, settings)
        for replicate in replicates:
            for number, (size, truth) in enumerate(truths.items()):
                rng = np.random.default_rng([seed, number, replicate])
                found = _replicate(study, segments, posterior.model, chosen, truth, sampling, rng)
                rows.append({"effect": size, "replicate": replicate, **found})
    return pd.DataFrame(rows)


def power_table(replicates: pd.DataFrame) -> pd.DataFrame:
    """A row an effect. A replicate that did not converge counts as one that detected nothing."""
    rows = []
    for size, part in replicates.groupby("effect", sort=False):
        detected = binomtest(part["verdict"].isin(["weak", "clear"]).sum(), len(part))
        low, high = detected.proportion_ci()
        rows.append(
            {
                "effect": size,
                "replicates": len(part),
                "converged": (part["verdict"] != "not converged").sum(),
                "detected": detected.statistic,
                "detected_low": low,
                "detected_high": high,
                "detected_clearly": (part["verdict"] == "clear").mean(),
                **part.filter(like="coverage of ").mean(),
            }
        )
    return pd.DataFrame(rows)
