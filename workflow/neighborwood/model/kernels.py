"""The kernels, as twins of stan/functions/kernels.stan and in the order of its codes."""

from collections.abc import Callable
from dataclasses import dataclass, replace

import numpy as np
from scipy.special import gammaln

from neighborwood.config.model import SINGULAR_KERNELS
from neighborwood.config.priors import Prior
from neighborwood.model.travel import Burr, Lognormal, Stretched, Travel

Number = float | np.ndarray


@dataclass(frozen=True)
class Kernel:
    formula: str
    weight: Callable[[np.ndarray, Number, Number], np.ndarray]
    """Of distance, decay and shape."""
    decay_prior: Callable[[float], Prior] | None = None
    """The default, given the radius, so that it follows the unit of distance."""
    shape_prior: Prior | None = None
    travel: Callable[[np.ndarray, np.ndarray], Travel] | None = None
    """Of decay and shape: how its weight over the plane is spread, if that has a total."""
    singular: bool = False

    def seen(self, distance: np.ndarray, least_distance: float) -> np.ndarray:
        """The distances that this kernel is evaluated at."""
        return np.maximum(distance, least_distance) if self.singular else distance


def _around(median: float, log_sd: float) -> Prior:
    return Prior("lognormal", (float(np.log(median)), log_sd))


def _two_dt(distance: np.ndarray, decay: Number, shape: Number) -> np.ndarray:
    return shape / (np.pi * decay) * np.exp(-(shape + 1) * np.log1p(distance**2 / decay))


def _lognormal(distance: np.ndarray, decay: Number, shape: Number) -> np.ndarray:
    bell = np.exp(-0.5 * (np.log(distance / decay) / shape) ** 2)
    return bell / ((2 * np.pi) ** 1.5 * shape * distance**2)


def scale_of(mean: Number, shape: Number) -> np.ndarray:
    return mean * np.exp(gammaln(2 / shape) - gammaln(3 / shape))


def _exponential_power(distance: np.ndarray, decay: Number, shape: Number) -> np.ndarray:
    scale = scale_of(decay, shape)
    return np.exp(-((distance / scale) ** shape)) / Stretched(scale, shape).area


KERNELS = {
    "gaussian": Kernel(
        "exp(−decay·d²)",
        lambda distance, decay, _: np.exp(-decay * distance**2),
        lambda radius: _around(6 / radius**2, 1.5),
        travel=lambda decay, _: Stretched(decay**-0.5, 2.0),
    ),
    "exponential": Kernel(
        "exp(−decay·d)",
        lambda distance, decay, _: np.exp(-decay * distance),
        lambda radius: _around(3 / radius, 1.0),
        travel=lambda decay, _: Stretched(1 / decay, 1.0),
    ),
    "power": Kernel(
        "d^(−decay)",
        lambda distance, decay, _: np.exp(-decay * np.log(distance)),
        lambda _: Prior("gamma", (2.0, 2.0)),
    ),
    "hyperbolic": Kernel(
        "1/(decay + d)",
        lambda distance, decay, _: 1 / (decay + distance),
        lambda radius: _around(radius / 5, 1.25),
    ),
    "flat": Kernel("1", lambda distance, *_: np.ones_like(distance)),
    "2dt": Kernel(
        "shape/(π·decay·(1 + d²/decay)^(shape + 1))",
        _two_dt,
        lambda radius: _around((radius / 4) ** 2, 1.5),
        _around(1.5, 0.6),
        Burr,
    ),
    "lognormal": Kernel(
        "exp(−log(d/decay)²/(2·shape²))/((2π)^1.5·shape·d²)",
        _lognormal,
        lambda radius: _around(radius / 4, 0.8),
        _around(0.9, 0.35),
        Lognormal,
    ),
    "exponential_power": Kernel(
        "shape·exp(−(d/a)^shape)/(2π·a²·Γ(2/shape)), with a = decay·Γ(2/shape)/Γ(3/shape)",
        _exponential_power,
        lambda radius: _around(radius / 3, 0.8),
        _around(0.9, 0.5),
        lambda decay, shape: Stretched(scale_of(decay, shape), shape),
    ),
}
KERNELS |= {name: replace(KERNELS[name], singular=True) for name in SINGULAR_KERNELS}
