"""The predictor as a function of a point on the sampler's scale, with compressed crowding."""

from collections.abc import Collection
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from neighborwood.condense.projection import Projection
from neighborwood.model.bound import Bound
from neighborwood.model.crowding import KernelParameters
from neighborwood.model.model import Model
from neighborwood.model.names import Values
from neighborwood.model.terms.base import Given


def kernels_at(model: Model, free: np.ndarray) -> KernelParameters:
    return model.neighbors.points(model.standardized(free))


def effects_in(model: Model, values: Values) -> dict[str, np.ndarray]:
    return {term.key: values[term.key] for term in model.gaussians if term.key in values}


@dataclass(frozen=True)
class Surface:
    """`free` has the shape (draw, scalar), and `effects` as many draws, or one for all."""

    bound: Bound
    projection: Projection | None
    """None if the model has no neighbors."""

    @property
    def model(self) -> Model:
        return self.bound.model

    def select(self, rows: np.ndarray) -> Self:
        projection = self.projection and self.projection.select(rows)
        return replace(self, bound=self.bound.select(rows), projection=projection)

    def without(self, keys: Collection[str]) -> Self:
        """With these Gaussian terms adding nothing."""
        designs = {
            key: design._replace(weight=np.broadcast_to(0.0, design.weight.shape))
            if key in keys
            else design
            for key, design in self.bound.designs.items()
        }
        return replace(self, bound=replace(self.bound, designs=designs))

    def moments(self, free: np.ndarray) -> dict[str, np.ndarray]:
        if self.projection is None:
            return {}
        return self.model.neighbors.moments(*self.projection.moments(kernels_at(self.model, free)))

    def given(self, free: np.ndarray, effects: Values) -> Given:
        values = self.model.in_units(self.model.standardized(free) | self.moments(free))
        crowding = np.zeros((len(free), self.bound.n_rows, 0))
        if self.projection:
            crowding = self.projection.crowding(kernels_at(self.model, free))
        return self.bound.given({**values, **effects}, crowding)

    def predictor(self, free: np.ndarray, effects: Values) -> np.ndarray:
        given = self.given(free, effects)
        return self.bound.predictor(given.values, given.crowding)

    def log_prior(self, free: np.ndarray) -> np.ndarray:
        return self.model.log_prior(free, self.moments(free))
