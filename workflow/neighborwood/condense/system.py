"""The sparse linear system that integrates Gaussian effects out.

With standard normal effects x and rows b = A x + standard normal errors, all follows from the
matrix [[I, A'], [A, -I]]. It keeps one pattern of entries, so it is ordered only once.
"""

from collections.abc import Sequence
from copy import copy
from typing import NamedTuple, Self

import numpy as np
import qdldl
from scipy.sparse import csc_matrix

from neighborwood.model.terms.base import Design

_FEWEST_PROBES, _MOST_PROBES, _PROBED_ENTRIES = 8, 32, 500_000


class Doubt(NamedTuple):
    """How uncertain the effects are."""

    shared: np.ndarray
    """For each row, the share of its variance that is due to effects other than `finest`."""
    degrees_of_freedom: np.ndarray
    """How many of each term's effects the data have spent."""


class System:
    """All methods refer to the latest call of `factor`."""

    def __init__(self, designs: Sequence[Design], n_rows: int, rng: np.random.Generator) -> None:
        self.designs, self.n_rows = designs, n_rows
        self.starts = np.cumsum([0, *(len(design.levels) for design in designs)])
        self.n_levels = int(self.starts[-1])
        size = self.n_levels + n_rows
        levels = [design.level + start for design, start in zip(designs, self.starts, strict=False)]
        by_row = np.column_stack([*levels, np.arange(self.n_levels, size)])
        ends = self.n_levels + by_row.shape[1] * np.arange(n_rows + 1)
        indices = np.concatenate([np.arange(self.n_levels), by_row.ravel()])
        parts = (np.ones(len(indices)), indices, np.concatenate([np.arange(self.n_levels), ends]))
        self._upper = csc_matrix(parts, shape=(size, size))
        self._entries[:, -1] = -1
        self._columns = np.cumsum([0, *(design.level.shape[1] for design in designs)])
        self._solver: qdldl.Solver | None = None
        # The same probes every time, so that what they estimate changes smoothly.
        count = np.clip(_PROBED_ENTRIES // by_row.size, _FEWEST_PROBES, _MOST_PROBES)
        self._probes = 2 * rng.integers(2, size=(count, size), dtype=np.int8) - 1

    @property
    def _entries(self) -> np.ndarray:
        return self._upper.data[self.n_levels :].reshape(self.n_rows, -1)

    def twin(self) -> Self:
        """With the same probes, and a factorization of its own."""
        twin = copy(self)
        twin._upper, twin._solver = self._upper.copy(), None
        return twin

    def factor(self, multipliers: Sequence[np.ndarray]) -> None:
        """A is each design with its rows times these. Zeros leave a term out."""
        before = self._entries.copy()
        for at, (design, multiplier) in enumerate(zip(self.designs, multipliers, strict=True)):
            columns = slice(self._columns[at], self._columns[at + 1])
            self._entries[:, columns] = design.weight * multiplier[:, None]
        if self._solver is None:
            self._solver = qdldl.Solver(self._upper, upper=True)
        elif np.array_equal(before, self._entries):
            return
        else:
            self._solver.update(self._upper, upper=True)
        self._log_determinant: float | None = None
        self._active = [at for at, multiplier in enumerate(multipliers) if multiplier.any()]
        groupings = [at for at in self._active if self.designs[at].level.shape[1] == 1]
        # The grouping with the most levels. Given the other effects, its own are independent.
        self.finest = max(
            groupings,
            key=lambda at: (len(self.designs[at].levels), np.median(np.abs(multipliers[at]))),
            default=None,
        )
        self.level, self._entry = np.zeros(self.n_rows, dtype=int), np.zeros(self.n_rows)
        if self.finest is not None:
            self.level = self.designs[self.finest].level[:, 0]
            self._entry = self._entries[:, self._columns[self.finest]].copy()
        self._precision = 1 + np.bincount(self.level, self._entry**2)[self.level]

    def solve(
        self, rows: np.ndarray, prior_mean: np.ndarray | None = None
    ) -> tuple[np.ndarray, np.ndarray]:
        """The effects that explain these rows best, and what they leave of them."""
        assert self._solver
        prior_mean = np.zeros(self.n_levels) if prior_mean is None else prior_mean
        solution = self._solver.solve(np.concatenate([prior_mean, rows], dtype=float))
        return solution[: self.n_levels], -solution[self.n_levels :]

    def by_term(self, effects: np.ndarray) -> list[np.ndarray]:
        return np.split(effects, self.starts[1:], axis=-1)[:-1]

    def log_determinant(self) -> float:
        assert self._solver
        if self._log_determinant is None:
            pivots = self._solver.factors()[1] if self._active else 1.0
            self._log_determinant = float(np.log(np.abs(pivots)).sum())
        return self._log_determinant

    def determinant_slope(self, at: int) -> np.ndarray:
        """Of the log determinant in each row's multiplier of one term, by random probes."""
        own, slope = slice(*self.starts[at : at + 2]), np.zeros(self.n_rows)
        for probe in self._probes[:_FEWEST_PROBES]:
            prior_mean = np.zeros(self.n_levels)
            prior_mean[own] = probe[own]
            left = self.solve(np.zeros(self.n_rows), prior_mean)[1]
            slope -= 2 * left * self.designs[at].spread(prior_mean[None, own])[0]
        return slope / _FEWEST_PROBES

    def noise(self, rng: np.random.Generator) -> np.ndarray:
        """A draw of the effects about their mean."""
        return self.solve(rng.standard_normal(self.n_rows), rng.standard_normal(self.n_levels))[0]

    @property
    def own_spread(self) -> np.ndarray:
        """What one standard deviation of its level of `finest`, given all else, adds to a row."""
        return self._entry / np.sqrt(self._precision)

    def doubt(self) -> Doubt:
        """Exact for one grouping. Otherwise its part is, and random probes estimate the rest."""
        own, spent = self.own_spread**2, np.zeros(len(self.designs))
        if self._active in ([], [self.finest]):
            spent[self._active] = own.sum()
            return Doubt(np.zeros(self.n_rows), spent)
        variance = np.zeros(self.n_rows)
        for probe in self._probes:
            prior_mean, errors = probe[: self.n_levels], probe[self.n_levels :]
            effects, left = self.solve(errors, prior_mean)
            spent += [part @ part for part in self.by_term(prior_mean - effects)]
            fitted = errors - left
            if self.finest is not None:
                pushed = np.bincount(self.level, self._entry * errors)[self.level]
                pushed += prior_mean[self.starts[self.finest] + self.level]
                fitted -= self._entry * pushed / self._precision
            variance += fitted**2
        share = variance / len(self._probes) / (1 - own)
        return Doubt(np.minimum(share, 0.9), spent / len(self._probes))
