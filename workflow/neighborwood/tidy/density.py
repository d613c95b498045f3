"""How dense each species is from place to place, which tells where its good ground lies.

Its stems are taken as a Poisson process whose log intensity is a Gaussian process. Given the mode
of that, a count of near neighbors says no more about the ground. A plain kernel smooth leaves
enough over to fake an effect.
"""

from dataclasses import replace
from typing import NamedTuple, Self

import numpy as np
import pandas as pd
import shapely
from scipy.optimize import minimize

from neighborwood.base.study import DENSITIES, Habitat

# The shortest length, in finest cells. Finer clumps cannot be told from neighbors.
_SHORTEST, _LENGTH_STEP = 0.7, 2**0.5
_SDS, _FIRST_SD = (0.4, 0.7, 1.1, 1.8), 0.7
_JUDGED_FIELDS, _FEWEST_STEMS = 10, 5
# In held-out log density, over an even spread.
_LEAST_GAIN = 3.0


class _Axis(NamedTuple):
    """The leading eigenfunctions of the correlation along one side of a plot."""

    grid: np.ndarray
    length: float
    mixtures: np.ndarray

    @classmethod
    def of(cls, low: float, high: float, length: float) -> Self:
        count = int(2 * (high - low) / length) + 3
        grid = low + (np.arange(count) + 0.5) * (high - low) / count
        sizes, shapes = np.linalg.eigh(cls(grid, length, np.eye(count)).at(grid))
        kept = sizes > 1e-3 * sizes[-1]
        return cls(grid, length, shapes[:, kept] / np.sqrt(sizes[kept]))

    def at(self, places: np.ndarray) -> np.ndarray:
        return np.exp(-(((places[:, None] - self.grid) / self.length) ** 2) / 2) @ self.mixtures


class _Ground:
    """One plot, at one length of the correlation."""

    def __init__(self, hull: shapely.Geometry, length: float) -> None:
        left, bottom, right, top = hull.bounds
        self.x, self.y = _Axis.of(left, right, length), _Axis.of(bottom, top, length)
        self.across, self.along = self.x.at(self.x.grid), self.y.at(self.y.grid)
        self.inside = shapely.contains_xy(
            hull.buffer(length / 8), self.x.grid[:, None], self.y.grid
        )

    def log_density(self, stems: np.ndarray, sd: float, places: np.ndarray) -> np.ndarray:
        """At the places, relative to the plot's mean density."""
        if len(stems) < _FEWEST_STEMS or not self.inside.any():
            return np.zeros(len(places))
        counted = sd * self.x.at(stems[:, 0]).T @ self.y.at(stems[:, 1])

        def intensity(amounts: np.ndarray) -> np.ndarray:
            return np.exp(np.minimum(self.across @ (sd * amounts) @ self.along.T, 50)) * self.inside

        def cost(flat: np.ndarray) -> tuple[float, np.ndarray]:
            amounts = flat.reshape(counted.shape)
            total = (cells := intensity(amounts)).sum()
            expected = sd * len(stems) / total * (self.across.T @ cells @ self.along)
            value = len(stems) * np.log(total / self.inside.sum()) + flat @ (
                flat / 2 - counted.ravel()
            )
            return value, (expected - counted + amounts).ravel()

        found = minimize(
            cost,
            np.zeros(counted.size),
            jac=True,
            method="L-BFGS-B",
            options={"ftol": 1e-6, "maxcor": 5},
        )
        amounts = found.x.reshape(counted.shape)
        logs = (self.x.at(places[:, 0]) @ (sd * amounts) * self.y.at(places[:, 1])).sum(axis=1)
        return logs - np.log(intensity(amounts).sum() / self.inside.sum())


def hulls(places: pd.DataFrame) -> pd.Series:
    points, by_plot = places[["x", "y"]].to_numpy(float), places.groupby("plot").indices
    return pd.Series(
        {plot: shapely.multipoints(points[at]).convex_hull for plot, at in by_plot.items()}
    )


def _fields(table: pd.DataFrame) -> dict[tuple[str, str], np.ndarray]:
    """The rows of each plot and species."""
    return table.assign(species=table.get("species", "")).groupby(["plot", "species"]).indices


def with_clumping(habitat: Habitat, plants: pd.DataFrame) -> Habitat:
    """With the length and sd under which half of the commonest species' stems predict the rest."""
    outlines, points = hulls(plants), plants[["x", "y"]].to_numpy(float)
    judged = sorted(_fields(plants).items(), key=lambda field: -len(field[1]))[:_JUDGED_FIELDS]
    # Halves at random, by place rather than by row so that the order of a file does not matter.
    order = np.lexsort(points.T).argsort()
    is_first = (np.random.default_rng(0).random(len(points)) < 0.5)[order]

    def gain(length: float, sd: float) -> float:
        grounds = {
            plot: _Ground(outlines[plot], length) for plot in {plot for (plot, _), _ in judged}
        }
        return sum(
            grounds[plot].log_density(points[rows[half[rows]]], sd, points[rows[~half[rows]]]).sum()
            for (plot, _), rows in judged
            for half in (is_first, ~is_first)
        )

    steps = np.arange(4 * len(habitat.spacings))
    gains = {
        (length, _FIRST_SD): gain(length, _FIRST_SD)
        for length in _SHORTEST * habitat.spacings[0] * _LENGTH_STEP**steps
    }
    length = max(gains, key=gains.__getitem__)[0]
    gains |= {(length, sd): gain(length, sd) for sd in _SDS if sd != _FIRST_SD}
    length, sd = best = max(gains, key=gains.__getitem__)
    return replace(habitat, clumping=(float(length), sd)) if gains[best] > _LEAST_GAIN else habitat


def densities(habitat: Habitat, plants: pd.DataFrame, rows: pd.DataFrame) -> pd.DataFrame:
    """The covariates that stand for the density of each row's own species where it stands.

    A finer smooth and a square let the response choose what the map alone leaves uncertain.
    """
    assert habitat.clumping
    (length, sd), outlines, mapped = habitat.clumping, hulls(plants), _fields(plants)
    points, places = (table[["x", "y"]].to_numpy(float) for table in (plants, rows))
    if "species" not in rows and "species" in plants:
        rows = rows.assign(species=plants["species"].iloc[0])
    logs, fields = np.zeros((2, len(rows))), _fields(rows)
    for log, scale in zip(logs, (length, length / _LENGTH_STEP), strict=True):
        grounds = {plot: _Ground(outline, scale) for plot, outline in outlines.items()}
        for field in fields.keys() & mapped.keys():
            own = fields[field]
            log[own] = grounds[field[0]].log_density(points[mapped[field]], sd, places[own])
    return pd.DataFrame(
        dict(zip(DENSITIES, (logs[0], logs[1] - logs[0], logs[1] ** 2), strict=True))
    )
