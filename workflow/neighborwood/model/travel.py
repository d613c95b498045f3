"""The distribution of distance that a kernel implies, with a number for each draw."""

from typing import NamedTuple

import numpy as np
from scipy.special import gammaincc, gammaincinv, gammaln, ndtr, ndtri


class Stretched(NamedTuple):
    """Of exp(−(d/scale)^power)."""

    scale: np.ndarray
    power: np.ndarray | float

    @property
    def area(self) -> np.ndarray:
        """Under that curve, over the plane."""
        return 2 * np.pi * self.scale**2 * np.exp(gammaln(2 / self.power)) / self.power

    @property
    def mean(self) -> np.ndarray:
        return self.scale * np.exp(gammaln(3 / self.power) - gammaln(2 / self.power))

    def beyond(self, distance: float) -> np.ndarray:
        return gammaincc(2 / self.power, (distance / self.scale) ** self.power)

    def quantile(self, share: float) -> np.ndarray:
        return self.scale * gammaincinv(2 / self.power, share) ** (1 / self.power)


class Burr(NamedTuple):
    """Of the 2Dt kernel."""

    decay: np.ndarray
    shape: np.ndarray

    @property
    def mean(self) -> np.ndarray:
        ratio = np.exp(gammaln(self.shape - 0.5) - gammaln(self.shape))
        return np.where(self.shape > 0.5, np.sqrt(np.pi * self.decay) / 2 * ratio, np.inf)

    def beyond(self, distance: float) -> np.ndarray:
        return (1 + distance**2 / self.decay) ** -self.shape

    def quantile(self, share: float) -> np.ndarray:
        return np.sqrt(self.decay * np.expm1(-np.log1p(-share) / self.shape))


class Lognormal(NamedTuple):
    median: np.ndarray
    log_sd: np.ndarray

    @property
    def mean(self) -> np.ndarray:
        return self.median * np.exp(self.log_sd**2 / 2)

    def beyond(self, distance: float) -> np.ndarray:
        return ndtr(np.log(self.median / distance) / self.log_sd)

    def quantile(self, share: float) -> np.ndarray:
        return self.median * np.exp(self.log_sd * ndtri(share))


type Travel = Stretched | Burr | Lognormal
