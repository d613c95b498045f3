"""The intercept, the covariates and the exposure."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np

from neighborwood.base.errors import InputError
from neighborwood.base.study import DENSITIES, Study
from neighborwood.model.names import Values
from neighborwood.model.scalars import Ids, Scalar
from neighborwood.model.terms.base import Equation, Given, Term, Units


@dataclass(frozen=True)
class Intercept(Term):
    """If it is positive, it is a rate: the background of seed rain, in a model with no sources."""

    kind: Literal["intercept"] = "intercept"

    def value(self, given: Given) -> np.ndarray:
        intercept = given.values["intercept"][:, None]
        return np.log(intercept) if self.scalars[0].positive else intercept

    def equation(self, distance: Callable[[float], str]) -> Equation:
        return Equation("log(intercept)" if self.scalars[0].positive else "intercept")


@dataclass(frozen=True)
class Covariates(Term):
    names: tuple[str, ...]
    means: tuple[float, ...]
    rates: tuple[str, ...]
    """The scalars that covariates multiply, in a model of seed rain."""
    kind: Literal["covariates"] = "covariates"

    @classmethod
    def of(cls, study: Study, unit: float, rates: tuple[str, ...]) -> Self:
        spreads = study.covariates.std(ddof=0)
        if constant := [name for name, spread in spreads.items() if not spread > 0]:
            raise InputError(f"The covariate '{constant[0]}' is the same for every focal plant.")
        # Density is not standardized, so that it can do little where a species hardly clumps.
        scalars = [
            Scalar.normal(f"habitat_coef[{name}]", 0.0, unit, 1.0)
            if name in DENSITIES
            else Scalar.normal(f"coef[{name}]", 0.0, unit / sd, 2.5)
            for name, sd in spreads.items()
        ]
        return cls(tuple(scalars), tuple(study.covariates), tuple(study.covariates.mean()), rates)

    def _coef(self, values: Values) -> np.ndarray:
        return np.column_stack([values[scalar.name] for scalar in self.scalars])

    def _columns(self, study: Study) -> np.ndarray:
        return np.array([study.covariates[name] for name in self.names], dtype=float)

    def value(self, given: Given) -> np.ndarray:
        return self._coef(given.values) @ self._columns(given.study)

    def units(self, standardized: Values) -> Units:
        at_means = self._coef(standardized) @ np.array(self.means)
        if self.rates:
            return Units(dict.fromkeys(self.rates, np.exp(-at_means)))
        return Units(offset=at_means)

    def stan_data(self, study: Study, ids: Ids) -> dict[str, Any]:
        return {
            "n_covariates": len(self.names),
            "coef_id": [ids(scalar.name) for scalar in self.scalars],
            "covariates": self._columns(study).T - self.means,
            "covariate_mean": list(self.means),
        }

    def equation(self, distance: Callable[[float], str]) -> Equation:
        named = [f"coef[{name}]·{name}" for name in self.names if name not in DENSITIES]
        density = ("habitat includes habitat_coef·(smooths of the log density of its own species)",)
        return Equation(" + ".join(named), density * (len(named) < len(self.names)))


@dataclass(frozen=True)
class Exposure(Term):
    kind: Literal["exposure"] = "exposure"

    def value(self, given: Given) -> np.ndarray:
        return np.log(given.study.focal["exposure"].to_numpy(float))

    def stan_data(self, study: Study, ids: Ids) -> dict[str, Any]:
        return {"n_exposures": len(study.focal), "log_exposure": np.log(study.focal["exposure"])}

    def equation(self, distance: Callable[[float], str]) -> Equation:
        return Equation("log(exposure)")
