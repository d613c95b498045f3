"""A posterior applied to a study, a block of rows at a time, so that memory stays small."""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import xarray as xr

from neighborwood.base.study import Study, units_of
from neighborwood.condense.nodes import Basis
from neighborwood.config.model import NeighborhoodModel
from neighborwood.model import names
from neighborwood.model.crowding import KernelParameters, exact_crowding
from neighborwood.model.names import Values, take
from neighborwood.model.predictor import predictor
from neighborwood.model.responses import with_new_levels
from neighborwood.neighbors.segments import Segments
from neighborwood.posterior.stored import detail, values_of

_NUMBERS_A_BLOCK = 500_000
# Every draw is used on small data. On large data single rows move the posterior so little that
# a few hundred draws give each row's score to many digits.
_FEWEST_DRAWS, _MOST_DRAWS, _ROW_DRAWS = 400, 4000, 2_000_000


def model_of(tree: xr.DataTree) -> NeighborhoodModel:
    settings = detail(tree, "settings")
    return NeighborhoodModel(**{key: settings[key] for key in NeighborhoodModel.model_fields})


def spaced(total: int, wanted: int) -> np.ndarray:
    """Up to `wanted` evenly spaced places among `total`."""
    return np.linspace(0, total - 1, min(total, wanted)).astype(int)


class Block(NamedTuple):
    rows: np.ndarray
    study: Study
    crowding: np.ndarray | None
    predictor: np.ndarray


@dataclass(frozen=True)
class Fitted:
    study: Study
    segments: Segments | None
    model: NeighborhoodModel
    values: Values
    basis: Basis | None

    @classmethod
    def of(
        cls,
        study: Study,
        segments: Segments | None,
        tree: xr.DataTree,
        rng: np.random.Generator,
        draws: int | None = None,
    ) -> Self:
        """The study need not be the fitted one: new levels get effects from their population."""
        model, values, compression = model_of(tree), values_of(tree), detail(tree, "compression")
        draws = draws or int(np.clip(_ROW_DRAWS // len(study.focal), _FEWEST_DRAWS, _MOST_DRAWS))
        values = take(values, spaced(len(values["intercept"]), draws))
        segments, basis = segments if model.neighbors else None, None
        # These nodes were checked against the exact likelihood at this posterior's extremes.
        if segments is not None and segments.size and compression.get("passed"):
            basis = Basis.of(study, segments, model, compression["fineness"])
        values = with_new_levels(study, model, values, rng)
        return cls(replace(study, measured=None), segments, model, values, basis)

    @property
    def draws(self) -> int:
        return len(self.values["intercept"])

    def thinned(self, draws: int) -> Self:
        return replace(self, values=take(self.values, spaced(self.draws, draws)))

    def block(self, rows: np.ndarray) -> Block:
        """Of rows in ascending order."""
        study, crowding = self.study.select(rows), None
        if self.segments is not None:
            points = KernelParameters.of(study, self.model, self.values)
            if self.basis:
                crowding = self.basis.crowding(points, rows)
            else:
                segments = self.segments.select(rows)
                crowding = exact_crowding(study, segments, self.model.kernel, points)
        return Block(rows, study, crowding, predictor(study, self.model, self.values, crowding))

    def blocks(self) -> Iterator[Block]:
        """All rows of a plant or site share a block, and blocks follow the order of `units_of`."""
        units = units_of(self.study)
        block_of_unit = np.bincount(units).cumsum() * self.draws // _NUMBERS_A_BLOCK
        for rows in pd.Series(units).groupby(block_of_unit[units]).indices.values():
            yield self.block(rows)


def crowding_columns(block: Block) -> dict[str, np.ndarray]:
    assert block.crowding is not None
    means = np.maximum(block.crowding.mean(axis=0), 0).T
    return dict(zip(names.by_class("crowding", block.study), means, strict=True))
