"""Pairs of a focal row and a neighbor, handled in chunks so that all never sit in memory."""

from typing import NamedTuple, Self

import numpy as np

CHUNK_PAIRS = 60_000
# Keeps a pair that lies exactly at the radius, however its coordinates were rounded.
REACH = 1 + 1e-7


class Pairs(NamedTuple):
    """Sorted by focal row, class and neighbor. A focal row's pairs are all in one chunk."""

    focal: np.ndarray
    neighbor_class: np.ndarray
    neighbor: np.ndarray
    distance: np.ndarray

    def take(self, rows: np.ndarray) -> Self:
        return type(self)(*(column[rows] for column in self))

    def within(self, radius: float) -> Self:
        return self.take(self.distance <= radius * REACH)

    def segment_starts(self) -> np.ndarray:
        """Where each run of one focal row and class begins."""
        changes = np.diff(self.focal, prepend=-1) | np.diff(self.neighbor_class, prepend=-1)
        return np.flatnonzero(changes)
