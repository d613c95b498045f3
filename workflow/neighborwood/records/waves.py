"""The smooth part of the log rate: its slope wanders about zero, and it is zero at both ends.

It is a sum of sine waves with that curve's spectrum. A slope that never came back would carry any
decline on to nothing wherever the records say little, as they do of the last years.
"""

from dataclasses import dataclass
from typing import Self

import numpy as np
from scipy.ndimage import gaussian_filter1d
from scipy.signal import lfilter

DECADE = 10
MEMORY_YEARS = 15
_YEARS_A_WAVE, _FEWEST, _MOST = 8, 3, 32


@dataclass(frozen=True)
class Waves:
    """Each has an amount that is normal(0, smooth_sd). They are mixed so that the records measure
    them about independently, which changes the sampler's coordinates and not the model."""

    curves: np.ndarray
    """Of shape (year, wave)."""
    last_slope: np.ndarray
    information: np.ndarray
    """About how precisely the records measure each amount."""
    tilt: np.ndarray
    """The trend that each wave mimics, where there are records."""

    @classmethod
    def none(cls, years: int) -> Self:
        return cls(np.zeros((years, 0)), *np.zeros((3, 0)))

    @classmethod
    def of(cls, aliens: np.ndarray, chance: float, noise: float) -> Self:
        """`chance` is about that of being found in a year, and `noise` the extra variance of a
        log count."""
        span, time = len(aliens) - 1, np.arange(len(aliens))
        count = min(int(np.clip(span / _YEARS_A_WAVE, _FEWEST, _MOST)), span - 1)
        frequency = np.pi * np.arange(1, count + 1) / span
        amplitude = np.sqrt(2 / span / DECADE) / (frequency * np.hypot(frequency, 1 / MEMORY_YEARS))
        curves = amplitude * np.sin(np.outer(time, frequency))
        usual = gaussian_filter1d(aliens.astype(float), max(span / 15, 2)) + 1e-3
        columns = np.column_stack([time**0, time, curves])
        waiting = lfilter([1], [1, chance - 1], usual[:, None] * columns, axis=0)
        felt = waiting / waiting[:, :1] / np.sqrt(1 / usual + noise)[:, None]
        line = np.linalg.lstsq(felt[:, :2], felt[:, 2:])[0]
        rest = felt[:, 2:] - felt[:, :2] @ line
        information, mix = np.linalg.eigh(rest.T @ rest)
        last_slope = amplitude * frequency * np.cos(frequency * span)
        return cls(curves @ mix, last_slope @ mix, np.maximum(information, 0), line[1] @ mix)

    def __len__(self) -> int:
        return self.curves.shape[1]

    def continued(
        self, amounts: np.ndarray, sd: np.ndarray, years: int, rng: np.random.Generator
    ) -> np.ndarray:
        """Of shape (draw, year), with so many more years, in which the slope goes on wandering."""
        turns = rng.normal(0, sd[:, None] / np.sqrt(DECADE), (len(sd), years))
        kept = np.exp(-1 / MEMORY_YEARS)
        turns[:, :1] += kept * (amounts @ self.last_slope)[:, None]
        slopes = lfilter([1], [1, -kept], turns, axis=1) if years else turns
        return np.hstack([amounts @ self.curves.T, slopes.cumsum(axis=1)])
