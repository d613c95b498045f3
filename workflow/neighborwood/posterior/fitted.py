"""A posterior applied to a study, a block of rows at a time, so that memory stays small."""

from collections.abc import Iterator
from dataclasses import dataclass, field, replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd

from neighborwood.base.study import Study, units_of
from neighborwood.condense.nodes import Basis
from neighborwood.model import names
from neighborwood.model.bound import Bound
from neighborwood.model.model import Model
from neighborwood.model.names import Values, spaced, take
from neighborwood.neighbors.segments import Segments
from neighborwood.posterior.posterior import Posterior

_NUMBERS_A_BLOCK = 500_000
# Every draw is used on small data. On large data single rows move the posterior so little that
# a few hundred draws give each row's score to many digits.
_FEWEST_DRAWS, _MOST_DRAWS, _ROW_DRAWS = 400, 4000, 2_000_000


class Block(NamedTuple):
    rows: np.ndarray
    bound: Bound
    crowding: np.ndarray
    predictor: np.ndarray

    @property
    def study(self) -> Study:
        return self.bound.study


@dataclass(frozen=True)
class Fitted:
    bound: Bound
    segments: Segments | None
    values: Values
    """Before widening."""
    basis: Basis | None
    widened_scalars: Values = field(default_factory=dict)

    @classmethod
    def of(
        cls,
        study: Study,
        segments: Segments | None,
        posterior: Posterior,
        rng: np.random.Generator,
        draws: int | None = None,
    ) -> Self:
        """The study need not be the fitted one."""
        model, compression = posterior.model, posterior.detail("compression")
        draws = draws or int(np.clip(_ROW_DRAWS // len(study.focal), _FEWEST_DRAWS, _MOST_DRAWS))
        segments, basis = segments if model.has_neighbors else None, None
        bound = Bound.of(model, replace(study, measured=None))
        values, widened = posterior.values(bound, draws, rng)
        # These nodes were checked against the exact likelihood at this posterior's extremes.
        if segments is not None and segments.size and compression.get("passed"):
            points = model.neighbors.points(
                take(widened, spaced(names.count(widened), _FEWEST_DRAWS))
            )
            basis = Basis.of(study, segments, model.neighbors, points, compression["fineness"])
        return cls(bound, segments, values, basis, widened)

    @property
    def study(self) -> Study:
        return self.bound.study

    @property
    def model(self) -> Model:
        return self.bound.model

    @property
    def draws(self) -> int:
        return names.count(self.values)

    def widened(self, draws: int) -> Self:
        """Up to so many draws, as results are reported."""
        values = {**self.values, **self.widened_scalars}
        return replace(self, values=take(values, spaced(self.draws, draws)), widened_scalars={})

    def block(self, rows: np.ndarray) -> Block:
        """Of rows in ascending order."""
        bound = self.bound.select(rows)
        if self.basis:
            crowding = self.basis.crowding(self.model.neighbors.points(self.values), rows)
        else:
            crowding = bound.exact_crowding(
                self.segments and self.segments.select(rows), self.values
            )
        return Block(rows, bound, crowding, bound.predictor(self.values, crowding))

    def blocks(self) -> Iterator[Block]:
        """All rows of a plant or site share a block, and blocks follow the order of `units_of`."""
        units = units_of(self.study)
        block_of_unit = np.bincount(units).cumsum() * self.draws // _NUMBERS_A_BLOCK
        for rows in pd.Series(units).groupby(block_of_unit[units]).indices.values():
            yield self.block(rows)


def crowding_columns(block: Block) -> dict[str, np.ndarray]:
    means = np.maximum(block.crowding.mean(axis=0), 0).T
    return dict(zip(names.by_class("crowding", block.study.classes), means, strict=True))
