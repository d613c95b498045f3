"""Effects of a class of neighbors that vary among the levels of a column of the focal plants."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from neighborwood.base.study import ONE_CLASS, Study
from neighborwood.model import names
from neighborwood.model.bends import Bend
from neighborwood.model.names import Values
from neighborwood.model.terms.base import Design, Equation, Gaussian, Given, Units
from neighborwood.model.terms.neighbors import Sources


@dataclass(frozen=True)
class Varying(Gaussian):
    """`Values` hold each level's deviation from `effect`, and posterior.nc its own effect."""

    classes: tuple[str, ...]
    number: int
    """Of the class whose effect varies."""

    variable = "effect_for"
    follows_kernel = is_slope = varies_effect = True

    def _own(self, variable: str) -> str:
        return names.by_class(variable, self.classes)[self.number]

    @property
    def _symbols(self) -> tuple[str, str]:
        has_classes = self.classes != ONE_CLASS
        return f"effect_for[level{', c' * has_classes}]", "[c]" * has_classes

    @property
    def title(self) -> str:
        return f"each level's own {self._own('effect')}"

    @property
    def partners(self) -> tuple[str, ...]:
        return (self._own("effect"),)

    def design(self, study: Study) -> Design:
        return Design.of(study.focal["effect_group"])

    def labels(self, levels: pd.Index) -> pd.Index:
        suffix = "" if self.classes == ONE_CLASS else f", {self.classes[self.number]}"
        return levels.astype(str) + suffix


@dataclass(frozen=True)
class VaryingEffect(Varying):
    """The deviations are per standard deviation of crowding, and the lines cross at its mean."""

    bend: Bend
    kind: Literal["varying_effect"] = "varying_effect"

    @property
    def per_class(self) -> dict[str, int]:
        return {self.sd.name: self.number}

    def _spread(self, values: Values) -> np.ndarray:
        return self.bend.spread(values)[:, None]

    def scale(self, values: Values) -> np.ndarray:
        return values[self.sd.name] * self._spread(values)[:, 0]

    def leverage(self, given: Given) -> np.ndarray:
        return self.bend.standardized(given.values, given.crowding[:, :, self.number])

    def value(self, given: Given) -> np.ndarray | float:
        return self.at_rows(given) * self.leverage(given) if self.key in given.values else 0.0

    def units(self, standardized: Values) -> Units:
        return Units({self.sd.name: 1 / self._spread(standardized)[:, 0]})

    def to_stored(self, effects: np.ndarray, values: Values) -> np.ndarray:
        return values[self._own("effect")][:, None] + effects / self._spread(values)

    def from_stored(self, stored: np.ndarray, values: Values) -> np.ndarray:
        return (stored - values[self._own("effect")][:, None]) * self._spread(values)

    def equation(self, distance: Callable[[float], str]) -> Equation:
        own, kind = self._symbols
        return Equation(
            f"{'Σ over c of ' * bool(kind)}({own} − effect{kind})·{self.bend.centered_symbol}",
            (f"{own} ~ normal(effect{kind}, effect_sd{kind})",),
        )


@dataclass(frozen=True)
class VaryingFecundity(Varying):
    """The deviations are of the effect's logarithm, and act within `sources`."""

    sources: Sources
    kind: Literal["varying_fecundity"] = "varying_fecundity"

    is_linear = False

    def leverage(self, given: Given) -> np.ndarray:
        return self.sources.added(given)[self.number] / np.exp(self.sources.value(given))

    def value(self, given: Given) -> float:
        return 0.0

    def to_stored(self, effects: np.ndarray, values: Values) -> np.ndarray:
        return values[self._own("effect")][:, None] * np.exp(effects)

    def from_stored(self, stored: np.ndarray, values: Values) -> np.ndarray:
        return np.log(stored / values[self._own("effect")][:, None])

    def equation(self, distance: Callable[[float], str]) -> Equation:
        own, kind = self._symbols
        return Equation("", (f"{own} ~ lognormal(log(effect{kind}), effect_sd{kind})",))
