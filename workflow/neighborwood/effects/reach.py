"""How far a neighbor's effect reaches, and whether the radius takes it in."""

from collections.abc import Mapping
from typing import Literal, NamedTuple

import numpy as np
import pandas as pd

from neighborwood.config.model import ModelSettings
from neighborwood.model.kernels import KERNELS, scale_of
from neighborwood.model.names import Values
from neighborwood.model.terms.neighbors import Neighbors
from neighborwood.posterior.comparison import Difference, difference
from neighborwood.posterior.posterior import Posterior
from neighborwood.posterior.summary import quantiles

TOLERATED_SHARE = 0.1
_SURE = 0.95
HALVING_DISTANCE = "halving distance"
_LOG_2 = np.log(2)


def share_beyond(model: ModelSettings, values: Values) -> np.ndarray | None:
    """Of the kernel's weight over the plane. None for the kernels whose weight has no total."""
    travel = KERNELS[model.kernel].travel
    return travel(values["decay"], values["shape"]).beyond(model.radius) if travel else None


def halving_distance(kernel: str, values: Values) -> np.ndarray | None:
    """Where the weight has fallen to half of its peak. The power and flat kernels have no peak."""
    match kernel:
        case "gaussian":
            return np.sqrt(_LOG_2 / values["decay"])
        case "exponential":
            return _LOG_2 / values["decay"]
        case "hyperbolic":
            return values["decay"]
        case "2dt":
            return np.sqrt(values["decay"] * np.expm1(_LOG_2 / (values["shape"] + 1)))
        case "lognormal":
            shape = values["shape"]
            return values["decay"] * np.exp(shape * np.sqrt(2 * _LOG_2) - 2 * shape**2)
        case "exponential_power":
            return scale_of(values["decay"], values["shape"]) * _LOG_2 ** (1 / values["shape"])
    return None


def felt_kernels(term: Neighbors, values: Values) -> dict[str, Values]:
    """Those of the classes that have an effect, since the others' are their priors; else all."""
    kernels, effects = term.kernels(values), dict(zip(term.classes, term.effects, strict=True))
    felt = {
        name: own
        for name, own in kernels.items()
        if name and np.prod(np.quantile(values[effects[name]], [0.025, 0.975])) > 0
    }
    return felt or kernels


def widest_share(posterior: Posterior) -> np.ndarray | None:
    """Beyond the radius, of the kernel that reaches furthest."""
    kernels = felt_kernels(posterior.model.neighbors, posterior.scalars).values()
    shares = (share_beyond(posterior.settings, own) for own in kernels)
    return max((one for one in shares if one is not None), key=np.median, default=None)


def radius_for_most(posterior: Posterior) -> float:
    """The one that leaves out the tolerated share of the weight, or 0 if that has no total."""
    travel = KERNELS[posterior.settings.kernel].travel
    kernels = felt_kernels(posterior.model.neighbors, posterior.scalars).values()
    spreads = [travel(own["decay"], own["shape"]) for own in kernels] if travel else []
    return max((float(np.median(one.quantile(1 - TOLERATED_SHARE))) for one in spreads), default=0)


def kernel_curves(term: Neighbors, values: Values) -> pd.DataFrame:
    """A neighbor's weight by distance, relative to its peak."""
    distances = term.radius * np.linspace(0.02 if KERNELS[term.kernel].singular else 0, 1, 80)
    return pd.concat(
        pd.DataFrame(
            {"neighbor_class": name, "distance": distances}
            | quantiles(weights / weights.max(axis=1, keepdims=True))
        )
        for name, weights in zip(
            term.kernels(values), term.weights(values, distances), strict=False
        )
    )


def comparable(posterior: Posterior) -> dict[str, np.ndarray]:
    """Draws of what means the same at every radius."""
    term, values = posterior.model.neighbors, posterior.scalars
    scale = "mean" if posterior.model.adds_sources else "sd"
    quantities: dict[str, np.ndarray | None] = {
        f"{effect}\nper {scale} of crowding": values[effect] * spread
        for effect, spread in zip(term.effects, term.spreads(values), strict=True)
    }
    for name, own in term.kernels(values).items():
        quantities[f"{name}\n{HALVING_DISTANCE}".strip()] = halving_distance(term.kernel, own)
    quantities["size exponent"] = values.get("size_exponent")
    return {name: draws for name, draws in quantities.items() if draws is not None}


class RadiusVerdict(NamedTuple):
    verdict: Literal["too small", "large enough", "uncertain"]
    gain: Difference | None
    """Of the best of the larger radii over this one."""
    share: dict[str, np.ndarray] | None
    """Quantiles of the kernel's weight beyond the radius."""


def judge_radius(
    scenario: str,
    share: np.ndarray | None,
    models: Mapping[str, ModelSettings],
    scores: Mapping[str, pd.DataFrame],
) -> RadiusVerdict:
    """`models` and `scores` are those of the converged scenarios."""
    own = models[scenario]
    larger = [
        difference(scores[name], scores[scenario])
        for name, model in models.items()
        if model.kernel == own.kernel and model.radius > own.radius
    ]
    gain, beyond = max(larger, default=None), None if share is None else quantiles(share)
    if any(one.is_gain for one in larger):
        return RadiusVerdict("too small", gain, beyond)
    chance_of_excess = np.nan if share is None else np.mean(share > TOLERATED_SHARE)
    if chance_of_excess <= 1 - _SURE or (gain and (share is None or not gain.is_tie)):
        return RadiusVerdict("large enough", gain, beyond)
    return RadiusVerdict("too small" if chance_of_excess >= _SURE else "uncertain", gain, beyond)
