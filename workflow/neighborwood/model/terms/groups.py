"""Partially pooled intercepts and slopes."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal, Self

import pandas as pd

from neighborwood.base.study import Study
from neighborwood.model.scalars import Scalar
from neighborwood.model.terms.base import Design, Equation, Gaussian, Given


@dataclass(frozen=True)
class Groups(Gaussian):
    group: str
    shifted: tuple[str, ...]
    """The intercept and, in a model of seed rain, the effects."""
    kind: Literal["groups"] = "groups"

    variable = "group_effect"

    @property
    def title(self) -> str:
        return f"intercepts by {self.group}"

    @property
    def partners(self) -> tuple[str, ...]:
        return self.shifted

    def design(self, study: Study) -> Design:
        return Design.of(study.groups[self.group])

    def labels(self, levels: pd.Index) -> pd.Index:
        return f"{self.group}=" + levels.astype(str)

    def equation(self, distance: Callable[[float], str]) -> Equation:
        effect = f"group_effect[{self.group}]"
        return Equation(effect, (f"{effect} ~ normal(0, {self.sd.name})",))


@dataclass(frozen=True)
class Slopes(Gaussian):
    """How each level's slope on a covariate departs from `coef`. The lines cross at its mean."""

    covariate: str
    mean: float
    group: str | None = None
    """None for the focal species."""
    kind: Literal["slopes"] = "slopes"

    variable = "slope_effect"
    is_slope = True

    @classmethod
    def of(cls, study: Study, covariate: str, group: str | None, unit: float) -> Self:
        column, name = study.covariates[covariate], " | ".join(filter(None, (covariate, group)))
        sd = Scalar.half_normal(f"slope_sd[{name}]", unit / column.std(ddof=0) / 2)
        return cls((sd,), covariate, float(column.mean()), group)

    @property
    def title(self) -> str:
        return f"slopes on {self.covariate} by {self.group or 'species'}"

    @property
    def partners(self) -> tuple[str, ...]:
        return (f"coef[{self.covariate}]",)

    def design(self, study: Study) -> Design:
        centered = study.covariates[[self.covariate]].to_numpy(float) - self.mean
        return Design.of(
            study.groups[self.group] if self.group else study.focal["species"], centered
        )

    def labels(self, levels: pd.Index) -> pd.Index:
        return f"{self.covariate} | {self.group or 'species'}=" + levels.astype(str)

    def equation(self, distance: Callable[[float], str]) -> Equation:
        effect = f"slope_effect[{self.covariate} | {self.group or 'species'}]"
        return Equation(
            f"{effect}·({self.covariate} − its mean)", (f"{effect} ~ normal(0, {self.sd.name})",)
        )


@dataclass(frozen=True)
class SourceGroups(Groups):
    """As seed-rain results of format 1 have them: they act within `Sources`."""

    is_linear = False

    def value(self, given: Given) -> float:
        return 0.0

    def equation(self, distance: Callable[[float], str]) -> Equation:
        effect, definitions = super().equation(distance)
        return Equation("", (f"what sources add is multiplied by exp({effect})", *definitions))
