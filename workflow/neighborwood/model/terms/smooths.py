"""A covariate's departure from a straight line."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Self

import numpy as np
import pandas as pd

from neighborwood.base.study import Study
from neighborwood.model.scalars import Scalar
from neighborwood.model.terms.base import Design, Equation, Gaussian

_WAVES = np.arange(1, 11)


def _waves(values: np.ndarray, low: float, high: float) -> np.ndarray:
    shares = np.clip((values - low) / (high - low), 0, 1)
    return np.sin(np.pi * np.outer(shares, _WAVES)) / _WAVES**2


@dataclass(frozen=True)
class Smooth(Gaussian):
    """A cubic smoothing spline, in its leading sine waves. Beyond the data it is straight."""

    covariate: str
    low: float
    high: float
    slopes: tuple[float, ...]
    levels: tuple[float, ...]
    """Of the straight line through each wave, which is left to `coef` and the intercept."""
    kind: Literal["smooth"] = "smooth"

    variable = "smooth_effect"

    @classmethod
    def of(cls, study: Study, covariate: str, unit: float) -> Self:
        values = study.covariates[covariate].to_numpy()
        low, high = float(values.min()), float(values.max())
        sd = Scalar.half_normal(f"smooth_sd[{covariate}]", 2 * unit)
        slopes, levels = np.polyfit(values - low, _waves(values, low, high), 1)
        return cls((sd,), covariate, low, high, tuple(slopes), tuple(levels))

    @property
    def title(self) -> str:
        return f"waves of the smooth of {self.covariate}"

    @property
    def partners(self) -> tuple[str, ...]:
        return ()

    def columns(self, values: np.ndarray) -> np.ndarray:
        return (
            _waves(values, self.low, self.high)
            - np.outer(values - self.low, self.slopes)
            - self.levels
        )

    def design(self, study: Study) -> Design:
        columns = self.columns(study.covariates[self.covariate].to_numpy())
        return Design.of(np.tile(_WAVES, len(columns)), columns)

    def labels(self, levels: pd.Index) -> pd.Index:
        return f"{self.covariate}, " + levels.astype(str)

    def equation(self, distance: Callable[[float], str]) -> Equation:
        definition = (
            f"smooth({self.covariate}) = Σ over k ≤ {len(_WAVES)} of b[k]·sin(π·k·u)/k², less its "
            f"linear trend, with u from 0 to 1 over its range and b ~ normal(0, {self.sd.name})"
        )
        return Equation(f"smooth({self.covariate})", (definition,))
