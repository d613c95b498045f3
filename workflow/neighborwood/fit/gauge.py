"""The data of stan/functions/gauge.stan, which choose coordinates and never change a result."""

from typing import Any

import numpy as np

from neighborwood.condense.condensed import Condensed

# Beyond the most used summaries, a few random mixes give the length of the rest well enough.
_KEPT, _MIXED = 24, 24


def gauge_data(condensed: Condensed, rng: np.random.Generator) -> dict[str, Any]:
    """Empty where a user's prior would outweigh the likelihood."""
    likelihood, model, peak = condensed.likelihood, condensed.surface.model, condensed.peak.free
    if model.adds_sources:
        rates = ["intercept", *model.effects]
        at_peak = [model.standardized(peak)[name] for name in rates]
        return {"n_rates": len(rates), "rate_id": model.places(rates) + 1, "rate_peak": at_peak}
    names = [
        n for n in model.scalars if n.partition("[")[0] in ("intercept", "coef", "habitat_coef")
    ]
    linear, places = [model.scalars[name] for name in names], model.places(names)
    if any(model.scalars[n].users_prior for n in (*names, *model.effects)):
        return {}
    steps = np.eye(len(peak))[places] / np.array([[one.unit] for one in linear])
    columns = condensed.moves(peak + steps, condensed.held).T
    precision = columns.T @ columns + np.diag([one.prior.arguments[1] ** -2 for one in linear])
    estimate = np.linalg.solve(precision, columns.T)
    left = np.eye(len(columns)) - columns @ estimate
    leading = estimate[:, : len(likelihood.shares)]
    shares = np.einsum("ka,abs,kb->ks", leading, likelihood.absorbed, leading, optimize=True)
    shares /= np.linalg.inv(precision).diagonal()[:, None]
    shares /= np.maximum(shares.sum(axis=1, keepdims=True) / 0.999, 1)

    given, standardized = likelihood.anchored.given(peak[None], {}), model.standardized(peak)
    bends = enumerate(model.neighbors.bends if model.has_neighbors else ())
    crowding = [bend.standardized(given.values, given.crowding[..., at])[0] for at, bend in bends]
    scores = [
        left @ (likelihood.summaries + standardized[name] * likelihood.summarize @ own)
        for name, own in zip(model.effects, crowding, strict=True)
    ]
    sizes, turn = np.linalg.eigh(left)
    measured = turn * np.sqrt(sizes.clip(0)) @ turn.T
    if (rest := len(measured) - _KEPT) > _MIXED:
        mixes = rng.standard_normal((_MIXED, rest)) / np.sqrt(_MIXED)
        measured = np.vstack([measured[:_KEPT], mixes @ measured[_KEPT:]])
    gauge = np.vstack([measured, estimate, *scores]) @ likelihood.summarize
    return {
        "n_linear": len(names),
        "n_gauged": len(crowding),
        "n_gauges": len(gauge),
        "linear_id": places + 1,
        "linear_peak": np.array([standardized[name] for name in names]),
        "linear_share": shares,
        "gauge": gauge,
        "gauged_peak": np.array([gauge @ own for own in crowding]),
    }
