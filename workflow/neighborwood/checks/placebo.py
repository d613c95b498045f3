"""The effect at the fitted kernel: beside placebos, and with and without habitat.

With the kernel held, an estimate is one step of weighted regression, so nothing is sampled again.
"""

from dataclasses import dataclass
from functools import cached_property
from typing import Self

import numpy as np
import pandas as pd

from neighborwood.base.study import DENSITIES, is_mapped
from neighborwood.condense.blocks import Regression
from neighborwood.condense.marginal import Marginal, State
from neighborwood.condense.sites import Sites
from neighborwood.condense.system import System
from neighborwood.effects.one_more import CONTRAST, added_crowding, typical_size
from neighborwood.model.names import spaced
from neighborwood.model.terms.base import Given
from neighborwood.neighbors.classes import typical_weights
from neighborwood.neighbors.lattice import blocks_of
from neighborwood.neighbors.moved import moved_crowding
from neighborwood.posterior.fitted import Fitted

# Odd, so that with the real map the smallest p-value is a round 0.005, or 0.01 on large maps.
_PLACEBOS, _FEWER_PLACEBOS, _MANY_ROWS = 199, 99, 20_000
_CONTRASTED_ROWS = 100
SOURCES = "all sources"


def _central(fitted: Fitted) -> Given:
    """The posterior's median, taken where the effects do not depend on the kernel."""
    model, bound = fitted.model, fitted.bound
    standardized = model.standardize(fitted.values)
    median = {name: np.median(standardized[name], keepdims=True) for name in model.scalars}
    if fitted.basis:
        crowding = fitted.basis.crowding(model.neighbors.points(median))
    else:
        crowding = bound.exact_crowding(fitted.segments, median)
    return bound.given(model.in_units(median | bound.moments(crowding)), crowding)


@dataclass(frozen=True)
class HeldKernel:
    fitted: Fitted
    marginal: Marginal
    state: State

    @classmethod
    def of(cls, fitted: Fitted, rng: np.random.Generator) -> Self:
        bound, given = fitted.bound, _central(fitted)
        system = System(list(bound.designs.values()), bound.n_rows, rng)
        marginal = Marginal(bound, system, bound.designs)
        return cls(fitted, marginal, marginal.settle(given, Sites.first(bound, given.values)))

    @property
    def _quantities(self) -> list[str]:
        classes = self.fitted.study.classes
        return [SOURCES] if self.fitted.model.adds_sources else list(classes)

    def _columns(self, crowding: np.ndarray) -> np.ndarray:
        """What a map adds to the predictor, for each quantity and up to a factor."""
        if self.fitted.model.adds_sources:
            return np.asarray(
                self.fitted.model.neighbors.value(
                    self.state.given._replace(crowding=crowding[None])
                )
            )
        values, bends = self.state.given.values, self.fitted.model.neighbors.bends
        columns = crowding.T.astype(float)
        return np.vstack(
            [bend(values, one[None]) for bend, one in zip(bends, columns, strict=True)]
        )

    @cached_property
    def _contrast(self) -> np.ndarray:
        """What a conspecific in place of a heterospecific adds to each column, on average."""
        given, term = self.state.given, self.fitted.model.neighbors
        rows = spaced(len(given.study.focal), _CONTRASTED_ROWS)
        some, size = given.study.select(rows), typical_size(given.study)
        added = (added_crowding(term, given.values, size, typical_weights(some, k)) for k in (0, 1))
        first, second = (self._columns(given.crowding[0, rows] + one[0]) for one in added)
        return (first - second).mean(axis=1)

    @cached_property
    def _real_sds(self) -> np.ndarray:
        return self._columns(self.state.given.crowding[0]).std(axis=1)

    @property
    def _fitted_factors(self) -> np.ndarray:
        model, values = self.fitted.model, self.state.given.values
        return (
            np.ones(1) if model.adds_sources else np.concatenate([values[n] for n in model.effects])
        )

    def _regression(self, marginal: Marginal, state: State, has_habitat: bool) -> Regression:
        study = self.fitted.study
        covariates = study.covariates.drop(
            columns=[] if has_habitat else list(DENSITIES), errors="ignore"
        )
        others = np.array(
            [np.ones(len(study.focal)), *(one - one.mean() for _, one in covariates.items())]
        )
        return Regression.of(marginal, state, others, blocks_of(study) if has_habitat else None)

    def _estimates(
        self, regression: Regression, crowding: np.ndarray, known: np.ndarray | float
    ) -> pd.DataFrame:
        """Per standard deviation of the real map's columns. `known` is what was fitted already."""
        real = self._real_sds
        information, total, scatter = regression.scores(self._columns(crowding) / real[:, None])
        inverse, names, mixes = np.linalg.pinv(information), self._quantities, np.eye(len(real))
        if self.fitted.study.tells_conspecifics and not self.fitted.model.adds_sources:
            mix = self._contrast / real
            names, mixes = [*names, CONTRAST], np.vstack([mixes, mix / mix[0]])
        variances = [
            ((mixes @ one) * mixes).sum(axis=1) for one in (inverse, inverse @ scatter @ inverse)
        ]
        estimates = mixes @ (known * real + inverse @ total)
        return pd.DataFrame(
            {"quantity": names, "estimate": estimates, "error": np.sqrt(np.maximum(*variances))}
        )

    def placebos(self, rng: np.random.Generator) -> pd.DataFrame:
        """A row for each map and quantity. Map 0 is the real one. Empty if no other can be made."""
        study, term, given = self.fitted.study, self.fitted.model.neighbors, self.state.given
        if not (is_mapped(study) and "x" in study.plants):
            return pd.DataFrame()
        moved = moved_crowding(
            study,
            term.radius,
            lambda distance: term.weights(given.values, distance.ravel()).reshape(
                -1, *distance.shape
            ),
            term.points(given.values).of_plants(study)[0],
            _FEWER_PLACEBOS if len(study.focal) > _MANY_ROWS else _PLACEBOS,
            rng,
        )
        if moved is None:
            return pd.DataFrame()
        self.marginal.factor(given, self.state.sites)
        regression = self._regression(self.marginal, self.state, True)
        tables = [self._estimates(regression, given.crowding[0], self._fitted_factors)]
        tables += [self._estimates(regression, crowding, 0.0) for crowding in moved]
        return (
            pd.concat(tables, keys=range(len(tables)), names=["map"])
            .reset_index(level=0)
            .reset_index(drop=True)
        )

    def by_habitat(self) -> pd.DataFrame:
        """The real map's estimates with habitat and without. Empty if the model has none."""
        terms, given = self.fitted.model.gaussians, self.state.given
        if not any(term.is_nuisance for term in terms):
            return pd.DataFrame()
        values = {k: v for k, v in given.values.items() if k not in self.marginal.integrated}
        bare = self.marginal.only([t.key for t in terms if not t.is_nuisance])
        for name in self.fitted.study.covariates.columns.intersection(DENSITIES):
            level = values[f"habitat_coef[{name}]"] * self.fitted.study.covariates[name].mean()
            values |= {f"habitat_coef[{name}]": 0 * level, "intercept": values["intercept"] + level}
        tables = []
        for has_habitat, marginal, point in (
            (True, self.marginal, given),
            (False, bare, given._replace(values=values)),
        ):
            state = marginal.settle(point, self.state.sites)
            table = self._estimates(
                self._regression(marginal, state, has_habitat),
                given.crowding[0],
                self._fitted_factors,
            )
            if not has_habitat and self.fitted.model.family.is_gaussian:
                # Without habitat, sigma would have taken up its variance.
                table["error"] *= np.sqrt(
                    np.mean(state.score * (state.sites.target - state.mean))
                    / np.mean(self.state.score * (self.state.sites.target - self.state.mean))
                )
            tables.append(table.assign(habitat=has_habitat))
        return pd.concat(tables, ignore_index=True)


def placebo_p_value(placebos: pd.DataFrame, of_contrast: bool = False) -> float | None:
    """The share of all maps whose strongest effect is as strong as the real one's."""
    if placebos.empty:
        return None
    chosen = placebos[(placebos["quantity"] == CONTRAST) == of_contrast]
    strongest = (chosen["estimate"] / chosen["error"]).abs().fillna(0).groupby(chosen["map"]).max()
    return float(np.mean(strongest >= strongest[0]))
