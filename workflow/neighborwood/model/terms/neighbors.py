"""What crowding does to the predictor, as twins of stan/functions/neighbors.stan."""

from collections.abc import Callable
from dataclasses import dataclass, field, replace
from itertools import combinations
from typing import Any, Literal

import numpy as np

from neighborwood.base.study import ONE_CLASS, Study
from neighborwood.model import names
from neighborwood.model.bends import KNEE, Bend
from neighborwood.model.crowding import KernelParameters
from neighborwood.model.fecundity import PARAMETERS, Fecundity
from neighborwood.model.kernels import KERNELS
from neighborwood.model.names import Values
from neighborwood.model.scalars import Ids
from neighborwood.model.terms.base import Equation, Given, Term, Units

# Of the radius. At this distance, results compare neighbors.
QUOTED_SHARE = 0.2
_SHAPING = ("decay", "shape", "size_exponent", "crowding_power", *PARAMETERS)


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
    bends: tuple[Bend, ...]
    decays: tuple[str, ...]
    """The name of each class's decay, or one for all."""
    kinds: tuple[str, ...]
    shape: float | None = field(default=None, kw_only=True)
    """If it is fixed."""
    fecundity: Fecundity | None = field(default=None, kw_only=True)

    def by_class(self, variable: str) -> list[str]:
        return names.by_class(variable, self.classes)

    @property
    def effects(self) -> list[str]:
        return self.by_class("effect")

    @property
    def kernel_names(self) -> list[str]:
        """The estimated parameters on which crowding, or its bend, depends."""
        return [one.name for one in self.scalars if one.name.partition("[")[0] in _SHAPING]

    @property
    def is_bent(self) -> bool:
        """If so, small sums matter as much as large ones, and compression has to be finer."""
        return not all(bend.is_straight for bend in self.bends)

    def spreads(self, values: Values) -> list[np.ndarray]:
        """What each class's effect is multiplied by, on the sampler's scale."""
        raise NotImplementedError

    @property
    def per_class(self) -> dict[str, int]:
        return {name: number for number, name in enumerate(self.effects)}

    def points(self, values: Values) -> KernelParameters:
        ones = np.ones(names.count(values))
        known = {name: values[name] for name in self.kernel_names}
        of_sources = self.fecundity.names if self.fecundity else []
        return KernelParameters(
            np.array([known.get(name, ones) for name in self.decays]),
            known.get("shape", (self.shape or 1) * ones),
            known.get("size_exponent", (self.size_exponent or 0) * ones),
            np.reshape([known.get(name, ones) for name in of_sources], (-1, len(ones))),
        )

    def by_size(self, values: Values, sizes: np.ndarray) -> np.ndarray:
        """The weight of an otherwise average plant, of shape (draw, size)."""
        traits = self.fecundity.average_traits if self.fecundity else np.zeros((1, 0))
        return self.points(values).plant_weights(np.log(sizes), traits)

    def log_evidence(self, values: Values) -> np.ndarray | float:
        return self.fecundity.log_evidence(values) if self.fecundity else 0.0

    def kernels(self, values: Values) -> dict[str, Values]:
        """The values with each class's own decay as `decay`. One kernel for all is called ''."""
        values = {**values, "shape": self.points(values).shape}
        if len(self.decays) == 1:
            return {"": values}
        own = zip(self.classes[: len(self.kinds)], self.decays, strict=False)
        return {name: {**values, "decay": values[decay]} for name, decay in own}

    def weights(self, values: Values, distances: np.ndarray) -> np.ndarray:
        """The kernel, of shape (class, draw, distance)."""
        kernel, (decay, shape, *_) = KERNELS[self.kernel], self.points(values)
        seen = np.tile(kernel.seen(distances, self.least_distance), (*decay.shape, 1))
        weights = kernel.weight(seen, decay[..., None], shape[:, None])
        return np.broadcast_to(weights, (len(self.classes), *weights.shape[1:]))

    def moments(self, mean: np.ndarray, sd: np.ndarray) -> dict[str, np.ndarray]:
        """Those of crowding by name, from arrays whose last axis is the class."""
        return {
            name: moment[..., number]
            for variable, moment in (("crowding_mean", mean), ("crowding_sd", sd))
            for number, name in enumerate(self.by_class(variable))
        }

    def differences(self, values: Values) -> dict[str, np.ndarray]:
        """Between two kinds of neighbor at the quoted distance, per unit of the common kernel."""
        own, common = (
            term.weights(values, np.array([QUOTED_SHARE * self.radius]))[..., 0]
            for term in (self, replace(self, decays=("decay",)))
        )
        effects = [
            values[name] * share for name, share in zip(self.effects, own / common, strict=True)
        ]
        if self.classes[: len(self.kinds)] != self.kinds:
            effects[0] = effects[0] + effects[1]  # A conspecific counts in the total too.
        pairs = combinations(zip(self.kinds, effects, strict=False), 2)
        return {
            f"effect_difference[{a} - {b}]": first - second for (a, first), (b, second) in pairs
        }

    def added(self, given: Given) -> list[np.ndarray]:
        """Effect times bent crowding, for each class."""
        return [
            given.values[name][:, None] * bend(given.values, given.crowding[:, :, number])
            for number, (name, bend) in enumerate(zip(self.effects, self.bends, strict=True))
        ]

    def units(self, standardized: Values) -> Units:
        pairs = zip(self.effects, self.spreads(standardized), strict=True)
        return Units({effect: 1 / spread for effect, spread in pairs})

    def stan_data(self, study: Study, ids: Ids) -> dict[str, Any]:
        return {
            "kernel": list(KERNELS).index(self.kernel) + 1,
            "n_classes": len(self.classes),
            "effect_id": [ids(name) for name in self.effects],
            "decay_id": np.resize([ids(name) for name in self.decays], len(self.classes)),
            "power_id": [
                0 if bend.is_straight else ids(bend.name, bend.fixed_power or 1.0)
                for bend in self.bends
            ],
            **(self.fecundity.stan_data(ids) if self.fecundity else {}),
            "shape_id": ids("shape", self.shape or 1.0),
            "size_exponent_id": ids("size_exponent", self.size_exponent or 0.0),
        }

    def _equation(self, effect: str, distance: Callable[[float], str]) -> Equation:
        kind, kernel = "" if self.classes == ONE_CLASS else "[c]", KERNELS[self.kernel]
        power = "size_exponent" if self.size_exponent is None else f"{self.size_exponent:.3g}"
        formula = kernel.formula.replace("decay", "decay" + "[c]" * (len(self.decays) > 1))
        whom = "larger " * self.larger_only + "neighbors" + " of class c" * bool(kind)
        lines = [
            f"crowding{kind} = Σ over {whom} at distance d ≤ {distance(self.radius)} of "
            f"{f'size^{power} · ' * (self.size_exponent != 0)}"
            f"{self.fecundity.factors if self.fecundity else ''}{formula}"
        ]
        lines += [f"shape is {self.shape:g}"] if self.shape else []
        lines += self.fecundity.definitions(bool(kernel.travel)) if self.fecundity else []
        if not (bend := self.bends[0]).is_straight:
            exponent = (
                f"crowding_power{kind}" if bend.fixed_power is None else f"{bend.fixed_power:g}"
            )
            lines.append(
                f"bend(x) = m·(x/m)^p/p, where m is mean crowding{kind} and p is {exponent}; it "
                f"is straight below x = {KNEE:g}·(m + variance/m)"
            )
        if weighted := self.classes[len(self.kinds) :]:
            lines.append(
                f"for c in {', '.join(weighted)}, each neighbor is multiplied by that (a trait by "
                f"its departure from the mean), the decay is {self.decays[-1]}, and nothing bends"
            )
        if kernel.singular and self.least_distance:
            lines.append(f"d is at least {distance(self.least_distance)}")
        lines += [f"c is one of: {', '.join(self.classes)}"] * bool(kind)
        return Equation(f"{'Σ over c of ' * bool(kind)}{effect}·{bend.symbol}", tuple(lines))


@dataclass(frozen=True)
class Crowding(Neighbors):
    """Neighbors add to the predictor, on the link's scale."""

    kind: Literal["crowding"] = "crowding"

    def spreads(self, values: Values) -> list[np.ndarray]:
        return [bend.spread(values) for bend in self.bends]

    def value(self, given: Given) -> np.ndarray | float:
        return sum(self.added(given))

    def units(self, standardized: Values) -> Units:
        factors = super().units(standardized).factors
        pairs = zip(self.effects, self.bends, strict=True)
        at_mean = sum(standardized[e] * factors[e] * bend.center(standardized) for e, bend in pairs)
        return Units(factors, at_mean)

    def equation(self, distance: Callable[[float], str]) -> Equation:
        return self._equation("effect" if self.classes == ONE_CLASS else "effect[c]", distance)


@dataclass(frozen=True)
class Sources(Neighbors):
    """The mean is a background, the intercept, plus what each source adds."""

    multipliers: tuple[tuple[str, ...], ...]
    """For each class, the keys of the Gaussian effects whose exponentials multiply it."""
    kind: Literal["sources"] = "sources"

    def spreads(self, values: Values) -> list[np.ndarray]:
        return [bend.mean(values) for bend in self.bends]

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
