"""Effects of neighbors that depend on the focal plant's covariates."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any, Literal, Self

import numpy as np

from neighborwood.base.study import Study
from neighborwood.model.bends import Bend
from neighborwood.model.names import Values
from neighborwood.model.scalars import Ids, Scalar
from neighborwood.model.terms.base import Equation, Given, Term, Units


def _name(covariate: str, bend: Bend) -> str:
    return f"effect_coef[{covariate}{', ' * bool(bend.suffix)}{bend.suffix[1:-1]}]"


@dataclass(frozen=True)
class Sensitivity(Term):
    """`effect` stays that of a plant with mean covariates, and the lines cross at mean crowding."""

    means: dict[str, float]
    bends: tuple[Bend, ...]
    kind: Literal["sensitivity"] = "sensitivity"

    varies_effect = True

    @classmethod
    def of(cls, study: Study, unit: float, bends: tuple[Bend, ...]) -> Self:
        columns = study.covariates.filter(study.moderators)
        scalars = tuple(
            Scalar.normal(_name(str(name), bend), 0.0, unit / sd, 0.5)
            for name, sd in columns.std(ddof=0).items()
            for bend in bends
        )
        return cls(scalars, columns.mean().to_dict(), bends)

    @property
    def per_class(self) -> dict[str, int]:
        return {_name(n, bend): at for n in self.means for at, bend in enumerate(self.bends)}

    def value(self, given: Given) -> np.ndarray | float:
        centered = np.array([given.study.covariates[n] - mean for n, mean in self.means.items()])
        return sum(
            np.column_stack([given.values[_name(name, bend)] for name in self.means])
            @ centered
            * (bend(given.values, given.crowding[:, :, at]) - bend.center(given.values)[:, None])
            for at, bend in enumerate(self.bends)
        )

    def units(self, standardized: Values) -> Units:
        return Units(
            {n: 1 / self.bends[at].spread(standardized) for n, at in self.per_class.items()}
        )

    def stan_data(self, study: Study, ids: Ids) -> dict[str, Any]:
        by_class = [
            [ids(_name(str(n), bend), 0.0) for n in study.covariates] for bend in self.bends
        ]
        return {"n_sensitive": len(by_class), "effect_coef_id": by_class}

    def equation(self, distance: Callable[[float], str]) -> Equation:
        kind = ", c" * bool(self.bends[0].suffix)
        slopes = " + ".join(f"effect_coef[{n}{kind}]·({n} − its mean)" for n in self.means)
        return Equation(f"{'Σ over c of ' * bool(kind)}({slopes})·{self.bends[0].centered_symbol}")
