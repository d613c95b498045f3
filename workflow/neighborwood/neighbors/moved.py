"""Crowding from maps that were moved around a torus, or swapped among plots.

Each map is summed once on a fine grid, so that a placebo costs no search for pairs.
"""

from collections.abc import Callable, Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd
import shapely
from scipy import fft

from neighborwood.base.study import Study, plots_of
from neighborwood.neighbors.classes import class_weights

_CELLS_A_RADIUS, _MOST_CELLS = 20, 600_000
# A plot is moved on its own if it holds so many squares of one radius, and else swapped.
_FEWEST_SQUARES, _FEWEST_SWAPPED = 9, 5
_SIZE_CLASSES, _TRAIT_CLASSES = 6, 24
# The mean distance from the middle of a unit square to its points.
_WITHIN_A_CELL = 0.38


class _Frame(NamedTuple):
    """The least rectangle around a plot."""

    corner: np.ndarray
    edges: np.ndarray

    @property
    def sides(self) -> np.ndarray:
        return np.linalg.norm(self.edges, axis=1)

    def shares(self, places: pd.DataFrame) -> np.ndarray:
        return (places[["x", "y"]].to_numpy(float) - self.corner) @ np.linalg.pinv(self.edges)


def _frame(places: pd.DataFrame) -> _Frame:
    hull = shapely.multipoints(places[["x", "y"]].to_numpy(float)).convex_hull
    corners = shapely.get_coordinates(shapely.oriented_envelope(hull))
    return _Frame(corners[0], corners[[1, 3]] - corners[0] if hull.area else np.zeros((2, 2)))


def _audiences(study: Study, rows: np.ndarray) -> Iterator[np.ndarray]:
    """Places among these focal rows that feel all plants nearly alike."""
    focal, kinds = study.focal.iloc[rows], [one.by for one in study.weightings]
    keys = [np.zeros(len(rows))]
    if study.tells_conspecifics or "species distance" in kinds:
        keys.append(focal["species"].to_numpy())
    compared = {one.column: _TRAIT_CLASSES for one in study.weightings if "difference" in one.by}
    for column, classes in (
        compared | ({"size": _SIZE_CLASSES} if study.larger_only else {})
    ).items():
        keys.append(np.ceil(focal[column].rank(pct=True).to_numpy() * classes))
    yield from focal.groupby(keys).indices.values()


def _shifts(sides: np.ndarray, radius: float, count: int, rng: np.random.Generator) -> np.ndarray:
    """As shares of the sides. As far as can be, each moves every plant by more than the radius."""
    shares = rng.random((8 * count, 2))
    is_near = np.linalg.norm(np.minimum(shares, 1 - shares) * sides, axis=1) <= radius
    return shares[np.argsort(is_near, kind="stable")[:count]]


def moved_crowding(
    study: Study,
    radius: float,
    kernel: Callable[[np.ndarray], np.ndarray],
    size_weight: np.ndarray,
    count: int,
    rng: np.random.Generator,
) -> np.ndarray | None:
    """Of shape (placebo, focal row, class). None if the map is too small, and its plots too few.

    `kernel` gives each class's weight at the distances.
    """
    plants, focal = study.plants, study.focal.assign(plot=plots_of(study))
    maps, rows_of = plants.groupby("stand").indices, focal.groupby("stand").indices
    stands = [stand for stand in rows_of if stand in maps]
    frames = [_frame(pd.concat([plants.iloc[maps[s]], focal.iloc[rows_of[s]]])) for s in stands]
    plot = pd.factorize(focal["plot"].iloc[[rows_of[stand][0] for stand in stands]])[0]
    has_room = (
        np.median([np.maximum(frame.sides / radius, 1).prod() for frame in frames])
        >= _FEWEST_SQUARES
    )
    if not has_room and plot.max() + 1 < _FEWEST_SWAPPED:
        return None
    # All censuses of a plot move alike, and take the maps of one other plot.
    moves = np.array(
        [
            _shifts(frames[at].sides, radius, count, rng)
            for at in np.unique(plot, return_index=True)[1]
        ]
    )
    donors = np.tile(np.arange(len(stands)), (count, 1))
    if not has_room:
        first_stands, orders = (
            np.unique(plot, return_index=True)[1],
            rng.random((count, plot.max() + 1)).argsort(axis=1),
        )
        partners = np.take_along_axis(np.roll(orders, 1, axis=1), orders.argsort(axis=1), axis=1)
        donors = first_stands[partners[:, plot]]
    shares, stand_of_row = np.zeros((len(focal), 2)), np.full(len(focal), -1)
    for at, (stand, frame) in enumerate(zip(stands, frames, strict=True)):
        shares[rows_of[stand]], stand_of_row[rows_of[stand]] = (
            frame.shares(focal.iloc[rows_of[stand]]),
            at,
        )

    weighs = class_weights(study)
    crowding = np.zeros((len(study.classes), len(focal), count), np.float32)
    for at, (stand, frame) in enumerate(zip(stands, frames, strict=True)):
        takes = (donors == at).T
        rows, mapped = (
            np.flatnonzero(takes.any(axis=1)[stand_of_row] & (stand_of_row >= 0)),
            plants.iloc[maps[stand]],
        )
        cell = max(radius / _CELLS_A_RADIUS, np.sqrt(frame.sides.prod() / _MOST_CELLS))
        shape = np.array(
            [fft.next_fast_len(int(side / cell) + 1, real=True) for side in frame.sides]
        )
        apart = np.hypot(
            *np.ix_(*(fft.fftfreq(n) * side for n, side in zip(shape, frame.sides, strict=True)))
        )
        spectra = fft.rfft2(
            (kernel(np.maximum(apart, _WITHIN_A_CELL * cell)) * (apart <= radius)).astype(
                np.float32
            )
        )
        cells = np.ravel_multi_index(
            (frame.shares(mapped) * shape).astype(int).T, shape, mode="clip"
        )
        for audience in _audiences(study, rows):
            some, weight = rows[audience], size_weight[maps[stand]]
            if study.larger_only:
                weight = weight * (mapped["size"].to_numpy() > focal["size"].iloc[some].median())
            places = (shares[some, None] + moves[plot[stand_of_row[some]]]) % 1 * shape
            where = tuple(np.moveaxis(places.astype(np.int32), -1, 0))
            for number, weigh in enumerate(weighs):
                stems = np.bincount(cells, weight * weigh(some[0], maps[stand]), shape.prod())
                summed = fft.rfft2(stems.reshape(shape).astype(np.float32)) * spectra[number]
                crowding[number, some] += (
                    fft.irfft2(summed, shape)[where] * takes[stand_of_row[some]]
                )
    return crowding.T
