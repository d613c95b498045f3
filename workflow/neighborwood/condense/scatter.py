"""How much more or less each species scatters than the others, shrunk toward no difference."""

from dataclasses import replace

import numpy as np
import pandas as pd

from neighborwood.condense.marginal import Marginal, State
from neighborwood.condense.sites import log_average, quadrature
from neighborwood.model.bound import Bound

_STEP = 1e-4
# No species is taken to have less than this share of the variance that it had a step before.
_LEAST_RATIO = 0.01


def with_scatter(marginal: Marginal, state: State) -> Bound:
    """One step toward the factors on sigma under which the other rows predict each row best."""
    bound, values = marginal.bound, state.given.values
    leverage = marginal.leverage(state.doubt or marginal.system.doubt())
    nodes, weights = quadrature(7)
    shifts = nodes * np.sqrt(leverage / state.sites.weight)
    below, above = (
        log_average(
            state.sites.misfit(bound, {**values, "sigma": sigma}, state.mean, shifts), weights
        )
        for sigma in (values["sigma"], values["sigma"] * np.exp(_STEP))
    )
    level, species = pd.factorize(bound.study.focal["species"], sort=True)
    # In the mean, a row's square is its share of the residual degrees of freedom.
    squares, freedom = (above - below) / _STEP + 1 - leverage, np.bincount(level, 1 - leverage)
    ratios = np.maximum(np.bincount(level, squares) / freedom, _LEAST_RATIO)
    is_ample = np.bincount(level)[level] >= min(np.bincount(level).max(), 20)
    noise = (
        np.var((squares / ratios[level] - (1 - leverage))[is_ample])
        * np.bincount(level)
        / freedom**2
    )
    before = dict(bound.model.family.scatter)
    logs = np.log(ratios) + 2 * np.array([before.get(name, 0.0) for name in species])

    # DerSimonian and Laird's estimate of the variance among species.
    trust = 1 / noise
    excess = trust @ (logs - trust @ logs / trust.sum()) ** 2 - (len(logs) - 1)
    among = max(excess / (trust.sum() - trust @ trust / trust.sum()), 0)
    center = np.average(logs, weights=1 / (noise + among))
    shrunk = (logs - center) * among / (noise + among) / 2
    scatter = tuple(zip(species, (shrunk - shrunk[level].mean()).tolist(), strict=True))
    family = replace(bound.model.family, scatter=scatter if among else ())
    return replace(bound, model=replace(bound.model, family=family))
