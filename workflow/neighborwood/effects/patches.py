"""The fitted habitat, and whether its patches are much wider than a neighbor's reach."""

from dataclasses import replace
from typing import NamedTuple

import numpy as np
import pandas as pd

from neighborwood.base.study import DENSITIES, Study, plots_of
from neighborwood.effects.reach import felt_kernels
from neighborwood.model.model import Model
from neighborwood.model.names import Values, spaced
from neighborwood.model.terms.base import Given
from neighborwood.model.terms.neighbors import Neighbors

_SAMPLED, _COMMONEST, _BINS = 1200, 5, 24
# Below this share of the sd of what neighbors add, habitat could not pass for them.
_MATERIAL = 0.5


def habitat_part(model: Model, given: Given) -> np.ndarray:
    """What habitat adds to the predictor, of shape (draw, focal row)."""
    total = np.zeros(given.crowding.shape[:2])
    for name in DENSITIES:
        if (coef := f"habitat_coef[{name}]") in model.scalars:
            total += np.outer(given.values[coef], given.study.covariates[name])
    return total + sum(term.value(given) for term in model.gaussians if term.is_nuisance)


def _half_correlation_distance(study: Study, habitat: np.ndarray) -> float:
    """Among plants of one species and plot."""
    table = study.focal[["x", "y"]].assign(value=habitat)
    groups = table.groupby([plots_of(study), study.focal.get("species", plots_of(study))]).indices
    apart, squares = [], []
    for rows in sorted(groups.values(), key=len, reverse=True)[:_COMMONEST]:
        x, y, value = table.iloc[rows[spaced(len(rows), _SAMPLED)]].to_numpy().T
        first, second = np.triu_indices(len(x), 1)
        apart.append(np.hypot(x[first] - x[second], y[first] - y[second]))
        squares.append((value[first] - value[second]) ** 2)
    pairs = pd.DataFrame({"apart": np.concatenate(apart), "square": np.concatenate(squares)})
    pairs = pairs[pairs["apart"] > 0]
    curve = pairs.groupby(pd.cut(np.log(pairs["apart"]), _BINS), observed=True).mean()
    return float(np.interp(pairs["square"].mean() / 2, curve["square"].cummax(), curve["apart"]))


def _half_weight_distance(term: Neighbors, values: Values) -> float:
    """Half of the kernel's weight over the plane, up to the radius, lies within it.

    It is the widest among the classes that have an effect.
    """
    distances = term.radius * np.linspace(0.005, 1, 200)
    common, kernels = replace(term, decays=("decay",)), felt_kernels(term, values).values()
    within = np.cumsum([common.weights(own, distances)[0] * distances for own in kernels], axis=2)
    return float(np.median(distances[(within >= within[..., -1:] / 2).argmax(axis=2)], 1).max())


class Patches(NamedTuple):
    sd: float
    """Of the fitted habitat over the rows, on the link's scale."""
    width: float
    """The distance at which its correlation has fallen to half."""
    reach: float
    """The distance within which half of crowding arises."""
    are_material: bool

    @property
    def match_the_kernel(self) -> bool:
        return self.are_material and self.reach >= self.width / 2


def patches(study: Study, term: Neighbors, values: Values, rows: pd.DataFrame) -> Patches:
    """`rows` has what habitat and what neighbors add to each."""
    habitat = rows["habitat"].to_numpy()
    width = _half_correlation_distance(study, habitat)
    are_material = bool(habitat.std() >= _MATERIAL * rows["crowded"].std())
    return Patches(float(habitat.std()), width, _half_weight_distance(term, values), are_material)
