"""A study and a model, with their parameters in the order that the Stan program has them."""

from dataclasses import dataclass
from functools import cached_property
from itertools import combinations
from typing import Self

import numpy as np
import pandas as pd

from neighborwood.base.errors import InputError
from neighborwood.base.study import Study
from neighborwood.config.model import NeighborhoodModel
from neighborwood.model import names
from neighborwood.model.families import typical_size
from neighborwood.model.names import Values
from neighborwood.model.parameters import Scalar, scalars_of
from neighborwood.sampling.metric import Metric

# A dense metric costs its size squared in every gradient.
_MAX_DENSE = 400
# All draws of every level are in memory while they are diagnosed.
MAX_LEVELS = 100_000


@dataclass(frozen=True)
class Term:
    """A grouping whose levels vary the intercept, or the effect of one class of neighbors."""

    level_names: list[str]
    level_of_row: np.ndarray
    varied_class: int | None = None


def _terms(study: Study, model: NeighborhoodModel) -> list[Term]:
    terms = []
    for group, column in study.groups.items():
        codes, levels = pd.factorize(column, sort=True)
        terms.append(Term([names.group_effect(str(group), level) for level in levels], codes))
    if model.neighbors and "effect_group" in study.focal:
        codes, levels = pd.factorize(study.focal["effect_group"], sort=True)
        for number in range(len(study.classes)):
            terms.append(
                Term([names.effect_for(at, number, study) for at in levels], codes, number)
            )
    return terms


@dataclass(frozen=True)
class Problem:
    """A point on the sampler's scale holds the estimated scalars, then the levels."""

    study: Study
    model: NeighborhoodModel
    scalars: list[Scalar]
    terms: list[Term]

    @classmethod
    def of(cls, study: Study, model: NeighborhoodModel) -> Self:
        problem = cls(study, model, scalars_of(study, model), _terms(study, model))
        if problem.n_levels > MAX_LEVELS:
            raise InputError(
                f"The groups have {problem.n_levels:,} levels, and the limit is {MAX_LEVELS:,}. "
                "If each plant is a level, fit one census interval, or each species with `by`."
            )
        return problem

    @cached_property
    def estimated(self) -> dict[str, Scalar]:
        return {scalar.name: scalar for scalar in self.scalars if scalar.prior}

    @cached_property
    def effects(self) -> list[str]:
        return names.by_class("effect", self.study) if self.model.neighbors else []

    @cached_property
    def level_slices(self) -> list[slice]:
        """Each term's place among all levels. Small terms come first, to get the dense metric."""
        sizes = np.array([len(term.level_names) for term in self.terms], dtype=int)
        order = np.argsort(sizes, kind="stable")
        ends = sizes[order].cumsum()[np.argsort(order)].tolist()
        return [slice(end - size, end) for end, size in zip(ends, sizes.tolist(), strict=True)]

    @property
    def parameterization(self) -> str:
        return self.model.parameterization if self.terms else "auto"

    @property
    def n_levels(self) -> int:
        return sum(len(term.level_names) for term in self.terms)

    @property
    def term_sds(self) -> list[Scalar]:
        return self.scalars[len(self.scalars) - len(self.terms) :]

    def place(self, name: str) -> int:
        """Of an estimated scalar, in a point."""
        return list(self.estimated).index(name)

    def rough_metric(self) -> Metric:
        """Scalars are known to about one over the root of the sample size, and levels to one."""
        n_scalars = len(self.estimated)
        ends = [n_scalars + levels.stop for levels in self.level_slices]
        dense = max([n_scalars, *(end for end in ends if end <= _MAX_DENSE)])
        spreads = np.ones(n_scalars + self.n_levels)
        spreads[:n_scalars] = len(self.study.focal) ** -0.5
        for name in {"decay", "shape", "size_exponent", *(sd.name for sd in self.term_sds)}:
            if name in self.estimated:
                spreads[self.place(name)] = 0.3
        return Metric(np.zeros_like(spreads), np.diag(spreads[:dense]), spreads[dense:])

    def report(self, variables: Values) -> dict[str, np.ndarray]:
        """The Stan program's output as parameters in the user's units, by name."""
        values = dict(zip(self.estimated, np.moveaxis(variables["in_units"], -1, 0), strict=True))
        for first, second in combinations(range(len(self.effects)), 2):
            contrast = f"{self.study.classes[first]} - {self.study.classes[second]}"
            difference = values[self.effects[first]] - values[self.effects[second]]
            values[f"effect_difference[{contrast}]"] = difference
        for term, levels in zip(self.terms, self.level_slices, strict=True):
            effects = variables["level_effect"][..., levels]
            if term.varied_class is not None:
                common = values[self.effects[term.varied_class]][..., None]
                spread = variables["crowding_sd"][..., term.varied_class, None]
                multiplies = self.model.adds_sources
                effects = common * np.exp(effects) if multiplies else common + effects / spread
            values |= dict(zip(term.level_names, np.moveaxis(effects, -1, 0), strict=True))
        return values

    def scales(self, variables: Values) -> dict[str, np.ndarray]:
        """What crowding and size were measured against, which predictions need as well."""
        scales = {
            name: variables[moment][..., number]
            for moment in ("crowding_mean", "crowding_sd")
            for number, name in enumerate(names.by_class(moment, self.study))
            if self.model.neighbors
        }
        if self.study.sigma_scales_with_size:
            shape = variables["in_units"].shape[:-1]
            scales["typical_size"] = np.full(shape, typical_size(self.study))
        return scales

    def values(self, variables: Values) -> dict[str, np.ndarray]:
        """Everything the NumPy model needs, with the chains end to end."""
        named = self.report(variables) | self.scales(variables)
        return {name: np.ravel(value) for name, value in named.items()}
