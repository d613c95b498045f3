"""Whether the data or the prior decide the kernel's parameters."""

from typing import Literal, NamedTuple

import numpy as np
from arviz_stats.base import array_stats

from neighborwood.model.model import Model
from neighborwood.model.names import Values
from neighborwood.model.priors import draw_prior, log_prior
from neighborwood.model.scalars import Scalar

# The threshold of Kallioinen et al. 2024, and ArviZ's default powers.
SENSITIVE = 0.05
_POWERS = (0.99, 1.01)
NARROW, WIDE = 0.5, 0.75
_PRIOR_DRAWS = 20_000


class Identifiability(NamedTuple):
    parameter: str
    prior: str
    prior_draws: np.ndarray
    """Empty if the prior is flat."""
    draws: np.ndarray
    positive: bool
    width: float
    """The posterior's 90% interval over the prior's, on a log scale if that is lognormal."""
    sensitivity: float
    """To raising this parameter's prior to a power."""

    @property
    def verdict(self) -> Literal["identified", "partly identified", "not identified"]:
        if self.width > WIDE:
            return "not identified"
        leans = self.width > NARROW or self.sensitivity >= SENSITIVE
        return "partly identified" if leans else "identified"


def _sensitivity(draws: np.ndarray, density: np.ndarray) -> float:
    if np.ptp(density) < 1e-6:
        return 0.0
    # Powers this near to 1 give weights so even that they need no smoothing.
    lower, upper = (np.exp((power - 1) * (density - density.mean()))[None] for power in _POWERS)
    return float(array_stats.power_scale_sense(draws[None], lower, upper, *_POWERS))


def _judge(
    scalar: Scalar, model: Model, values: Values, rng: np.random.Generator
) -> Identifiability:
    prior, possible, width = scalar.prior, np.zeros(0), 0.0
    draws = values[scalar.name].astype(float)
    density = log_prior(prior, draws / (values[scalar.about] if scalar.about else 1))
    scaled = np.log if prior.distribution == "lognormal" else np.positive
    if prior.distribution != "flat":
        possible = draw_prior(prior, _PRIOR_DRAWS, rng)
        possible = possible[possible > 0] if scalar.positive else possible
    if scalar.about:
        common = _judge(model.scalars[scalar.about], model, values, rng)
        possible = rng.choice(possible, len(common.prior_draws)) * common.prior_draws
    if len(possible):
        ends = [scaled(np.quantile(one, [0.05, 0.95])) for one in (draws, possible)]
        width = np.ptp(ends[0]) / np.ptp(ends[1])
    sensitivity = _sensitivity(scaled(draws), density)
    return Identifiability(
        scalar.name, scalar.prior_text, possible, draws, scalar.positive, width, sensitivity
    )


def identifiability(
    model: Model, values: Values, rng: np.random.Generator
) -> list[Identifiability]:
    return [_judge(model.scalars[name], model, values, rng) for name in model.shaping_names]
