"""What every term offers, and what those with Gaussian effects offer besides."""

from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any, ClassVar, NamedTuple, Self

import numpy as np
import pandas as pd
from scipy.sparse import csr_array

from neighborwood.base.study import Study
from neighborwood.model.names import Values
from neighborwood.model.scalars import Ids, Scalar


class Design(NamedTuple):
    """A sparse matrix from a term's levels to the focal rows, with as many entries in each row."""

    levels: pd.Index
    level: np.ndarray
    """Of shape (focal row, entry), ascending within a row."""
    weight: np.ndarray

    @classmethod
    def of(cls, keys: Any, weight: np.ndarray | None = None) -> Self:
        """`keys` name the level of each entry, row after row."""
        codes, levels = pd.factorize(keys, sort=True)
        weight = np.ones((len(codes), 1)) if weight is None else weight
        return cls(pd.Index(levels), codes.astype(np.int32).reshape(weight.shape), weight)

    @property
    def matrix(self) -> csr_array:
        rows, entries = self.level.shape
        starts = np.arange(0, rows * entries + 1, entries, dtype=np.int32)
        parts = (self.weight.ravel(), self.level.ravel(), starts)
        return csr_array(parts, shape=(rows, len(self.levels)))

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(self.levels, self.level[rows], self.weight[rows])

    def spread(self, effects: np.ndarray) -> np.ndarray:
        """From the shape (draw, level) to (draw, focal row)."""
        entries = zip(self.level.T, self.weight.T, strict=True)
        return np.add.reduce([effects[:, level] * weight for level, weight in entries])


class Given(NamedTuple):
    """All that a term's value can depend on."""

    study: Study
    designs: Mapping[str, Design]
    values: Values
    crowding: np.ndarray
    """Of shape (draw, focal row, class)."""


class Units(NamedTuple):
    """What takes a term's scalars from the standardized scale to the user's."""

    factors: Mapping[str, np.ndarray] = {}
    offset: np.ndarray | float = 0.0
    """Is taken from the intercept."""


class Equation(NamedTuple):
    summand: str
    definitions: tuple[str, ...] = ()
    """Of what the summand names. Terms may share one."""


@dataclass(frozen=True)
class Term:
    scalars: tuple[Scalar, ...]

    varies_effect: ClassVar[bool] = False
    """Whether it is an effect of neighbors that averages zero."""

    def value(self, given: Given) -> np.ndarray | float:
        """What it adds to the predictor, in a shape that broadcasts to (draw, focal row)."""
        raise NotImplementedError

    def equation(self, distance: Callable[[float], str]) -> Equation:
        raise NotImplementedError

    def units(self, standardized: Values) -> Units:
        return Units()

    def log_evidence(self, values: Values) -> np.ndarray | float:
        """The log likelihood of any data of its own. It counts as part of the prior."""
        return 0.0

    @property
    def per_class(self) -> dict[str, int]:
        """Its scalars that are standardized by crowding, and by which class's."""
        return {}

    def stan_data(self, study: Study, ids: Ids) -> dict[str, Any]:
        return {}


@dataclass(frozen=True)
class Gaussian(Term):
    """An effect for each of its levels, drawn from a normal distribution about zero.

    Its one scalar is their standard deviation. Where `Values` lack its effects, they count as zero.
    """

    variable: ClassVar[str]
    """Where posterior.nc keeps its effects."""
    follows_kernel: ClassVar[bool] = False
    """Whether what an effect does to a row depends on crowding."""
    is_slope: ClassVar[bool] = False
    """Whether its effects multiply a column, so that its levels are measured very unevenly."""
    is_linear: ClassVar[bool] = True
    """Whether the predictor is linear in its effects, so that they can be integrated out."""
    is_nuisance: ClassVar[bool] = False
    """Whether its standard deviation is of no interest itself, and so may be found roughly."""

    @property
    def sd(self) -> Scalar:
        return self.scalars[0]

    @property
    def key(self) -> str:
        """The name of its effects among `Values`."""
        return f"levels of {self.sd.name}"

    @property
    def title(self) -> str:
        """Its effects, for provenance and the methods text."""
        raise NotImplementedError

    @property
    def partners(self) -> tuple[str, ...]:
        """The scalars that can undo a shift of all its levels."""
        raise NotImplementedError

    def design(self, study: Study) -> Design:
        raise NotImplementedError

    def labels(self, levels: pd.Index) -> pd.Index:
        """The levels, as the coordinates of `variable`."""
        raise NotImplementedError

    def scale(self, values: Values) -> np.ndarray:
        """The standard deviation of its effects as `Values` hold them."""
        return values[self.sd.name]

    def leverage(self, given: Given) -> np.ndarray | float:
        """What multiplies each row of its design, at one point."""
        return 1.0

    def to_stored(self, effects: np.ndarray, values: Values) -> np.ndarray:
        return effects

    def from_stored(self, stored: np.ndarray, values: Values) -> np.ndarray:
        return stored

    def at_rows(self, given: Given) -> np.ndarray | float:
        has_effects = self.key in given.values
        return given.designs[self.key].spread(given.values[self.key]) if has_effects else 0.0

    def value(self, given: Given) -> np.ndarray | float:
        return self.at_rows(given)
