"""What crowding does to the predictor, as twins of stan/functions/neighbors.stan."""

from collections.abc import Callable
from dataclasses import dataclass
from itertools import combinations
from typing import Any, Literal

import numpy as np

from neighborwood.base.study import ONE_CLASS, Study
from neighborwood.model import names
from neighborwood.model.crowding import KernelParameters
from neighborwood.model.kernels import KERNELS
from neighborwood.model.names import Values
from neighborwood.model.scalars import Ids
from neighborwood.model.terms.base import Equation, Given, Term, Units


@dataclass(frozen=True)
class Neighbors(Term):
    """An effect for each class of neighbors, and the kernel by which they are summed."""

    kernel: str
    radius: float
    classes: tuple[str, ...]
    size_exponent: float | None
    """None if it is estimated."""
    least_distance: float
    larger_only: bool

    def by_class(self, variable: str) -> list[str]:
        return names.by_class(variable, self.classes)

    @property
    def effects(self) -> list[str]:
        return self.by_class("effect")

    @property
    def kernel_names(self) -> list[str]:
        """The estimated parameters on which crowding depends."""
        return [one.name for one in self.scalars if one.name in KernelParameters._fields]

    @property
    def standardized_by(self) -> list[str]:
        """What each class's effect is multiplied by, on the sampler's scale."""
        raise NotImplementedError

    @property
    def per_class(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.effects)}

    def points(self, values: Values) -> KernelParameters:
        ones = np.ones(names.count(values))
        fixed = {"decay": ones, "shape": ones, "size_exponent": (self.size_exponent or 0) * ones}
        return KernelParameters(**fixed | {name: values[name] for name in self.kernel_names})

    def weights(self, values: Values, distances: np.ndarray) -> np.ndarray:
        """The kernel, of shape (draw, distance)."""
        kernel, (decay, shape, _) = KERNELS[self.kernel], self.points(values)
        seen = np.tile(kernel.seen(distances, self.least_distance), (len(decay), 1))
        return kernel.weight(seen, decay[:, None], shape[:, None])

    def moments(self, mean: np.ndarray, sd: np.ndarray) -> dict[str, np.ndarray]:
        """Those of crowding by name, from arrays whose last axis is the class."""
        return {
            name: moment[..., number]
            for variable, moment in (("crowding_mean", mean), ("crowding_sd", sd))
            for number, name in enumerate(self.by_class(variable))
        }

    def differences(self, values: Values) -> dict[str, np.ndarray]:
        pairs = combinations(zip(self.classes, self.effects, strict=True), 2)
        return {
            f"effect_difference[{a} - {b}]": values[first] - values[second]
            for (a, first), (b, second) in pairs
        }

    def added(self, given: Given) -> list[np.ndarray]:
        """Effect times crowding, for each class."""
        return [
            given.values[name][:, None] * given.crowding[:, :, number]
            for number, name in enumerate(self.effects)
        ]

    def units(self, standardized: Values) -> Units:
        pairs = zip(self.effects, self.standardized_by, strict=True)
        return Units({effect: 1 / standardized[scale] for effect, scale in pairs})

    def stan_data(self, study: Study, ids: Ids) -> dict[str, Any]:
        return {
            "kernel": list(KERNELS).index(self.kernel) + 1,
            "n_classes": len(self.classes),
            "effect_id": [ids(name) for name in self.effects],
            "decay_id": ids("decay"),
            "shape_id": ids("shape"),
            "size_exponent_id": ids("size_exponent", self.size_exponent or 0.0),
        }

    def _equation(self, effect: str, distance: Callable[[float], str]) -> Equation:
        kind, kernel = "" if self.classes == ONE_CLASS else "[c]", KERNELS[self.kernel]
        power = "size_exponent" if self.size_exponent is None else f"{self.size_exponent:.3g}"
        whom = "larger " * self.larger_only + "neighbors" + " of class c" * bool(kind)
        lines = [
            f"crowding{kind} = Σ over {whom} at distance d ≤ {distance(self.radius)} of "
            f"{f'size^{power} · ' * (self.size_exponent != 0)}{kernel.formula}"
        ]
        if kernel.singular and self.least_distance:
            lines.append(f"d is at least {distance(self.least_distance)}")
        lines += [f"c is one of: {', '.join(self.classes)}"] * bool(kind)
        return Equation(f"{'Σ over c of ' * bool(kind)}{effect}·crowding{kind}", tuple(lines))


@dataclass(frozen=True)
class Crowding(Neighbors):
    """Neighbors add to the predictor, on the link's scale."""

    kind: Literal["crowding"] = "crowding"

    @property
    def standardized_by(self) -> list[str]:
        return self.by_class("crowding_sd")

    def value(self, given: Given) -> np.ndarray | float:
        return sum(self.added(given))

    def units(self, standardized: Values) -> Units:
        factors = super().units(standardized).factors
        pairs = zip(self.effects, self.by_class("crowding_mean"), strict=True)
        at_mean = sum(standardized[e] * factors[e] * standardized[mean] for e, mean in pairs)
        return Units(factors, at_mean)

    def equation(self, distance: Callable[[float], str]) -> Equation:
        return self._equation("effect" if self.classes == ONE_CLASS else "effect[c]", distance)


@dataclass(frozen=True)
class Sources(Neighbors):
    """The mean is a background, the intercept, plus what each source adds."""

    multipliers: tuple[tuple[str, ...], ...]
    """For each class, the keys of the Gaussian effects whose exponentials multiply it."""
    kind: Literal["sources"] = "sources"

    @property
    def standardized_by(self) -> list[str]:
        return self.by_class("crowding_mean")

    def added(self, given: Given) -> list[np.ndarray]:
        # Compression can leave crowding a little below zero.
        parts = [np.maximum(part, 0) for part in super().added(given)]
        for part, keys in zip(parts, self.multipliers, strict=True):
            for key in filter(given.values.__contains__, keys):
                part *= np.exp(given.designs[key].spread(given.values[key]))
        return parts

    def value(self, given: Given) -> np.ndarray:
        return np.log(given.values["intercept"][:, None] + sum(self.added(given)))

    def equation(self, distance: Callable[[float], str]) -> Equation:
        effect = "effect" if self.classes == ONE_CLASS else "effect[c]"
        if any("effect_sd" in key for key in self.multipliers[0]):
            effect = f"effect_for[level{', c' * (self.classes != ONE_CLASS)}]"
        added, definitions = self._equation(effect, distance)
        return Equation(f"log(intercept + {added})", definitions)
