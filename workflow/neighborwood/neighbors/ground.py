"""The ground around each site whose sources are not summed one by one.

It is off the map, or on it but beyond the radius. Rings about the site add it up.
"""

from typing import NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.polynomial.legendre import leggauss
from scipy.sparse import csr_array

from neighborwood.base.study import Study
from neighborwood.neighbors.classes import class_weights

# In log distance, the near rings span this much within the radius, and the far ones beyond it.
_NEAR_RINGS, _NEAR_SPAN, _FAR_RINGS, _FAR_SPAN = 48, 5.0, 12, 7.0


def _rings(radius: float, has_far_rings: bool) -> tuple[np.ndarray, np.ndarray]:
    """Their distances and areas."""
    step, (nodes, weights) = _NEAR_SPAN / _NEAR_RINGS, leggauss(_FAR_RINGS)
    root = (nodes + 1) / 2
    logs = np.r_[step * np.arange(0.5 - _NEAR_RINGS, 0), _FAR_SPAN * root**2]
    widths = np.r_[np.full(_NEAR_RINGS, step), _FAR_SPAN * root * weights]
    kept = slice(None if has_far_rings else _NEAR_RINGS)
    distance = radius * np.exp(logs[kept])
    return distance, 2 * np.pi * distance**2 * widths[kept]


def _cross(first: np.ndarray, second: np.ndarray) -> np.ndarray:
    return first[..., 0] * second[..., 1] - first[..., 1] * second[..., 0]


def _area(corners: np.ndarray) -> float:
    return abs(_cross(corners[:-1] - corners[0], corners[1:] - corners[0]).sum()) / 2


def share_inside(corners: np.ndarray, places: np.ndarray, distance: np.ndarray) -> np.ndarray:
    """Of each circle about each place: the angle under which it sees the edges that lie beyond."""
    angle = np.zeros((len(places), len(distance)))
    for start, side in zip(corners, np.diff(corners, axis=0), strict=False):
        if not (length := np.hypot(*side)):
            continue
        across = _cross(start - places, side)[:, None] / length
        ends = ((start - places) @ side / length + np.array([[0], [length]]))[..., None]
        chord = np.sqrt(np.maximum(distance**2 - across**2, 0))
        beyond = np.arctan2(ends, abs(across)) - np.arctan2(ends.clip(-chord, chord), abs(across))
        angle += np.sign(across) * (beyond[1] - beyond[0])
    return np.minimum(np.abs(angle) / (2 * np.pi), 1)


class Ground(NamedTuple):
    distance: np.ndarray
    """Of each ring."""
    areas: np.ndarray
    """Of shape (2, focal row, ring): on the map but beyond the radius, and off the map."""
    audience: np.ndarray
    """For each focal row. Those of one audience have the same sources."""
    densities: list[csr_array]
    """For each class, of shape (audience, plant): the plant's part in a unit of area."""

    @classmethod
    def of(cls, study: Study, radius: float, has_far_rings: bool) -> Self:
        focal, (distance, area) = study.focal, _rings(radius, has_far_rings)
        areas, outlines = np.zeros((2, len(focal), len(distance))), study.mapped_areas
        for plot, rows in focal.groupby("plot").indices.items():
            if plot in outlines:
                places, at = np.unique(focal[["x", "y"]].iloc[rows], axis=0, return_inverse=True)
                inside = share_inside(np.array(outlines[str(plot)]), places, distance)[at]
                areas[:, rows] = area * np.array([inside * (distance > radius), 1 - inside])
        keys = ["stand", "plot", *["species"] * study.tells_conspecifics]
        audience = focal.groupby(keys).ngroup().to_numpy()
        firsts, maps = np.unique(audience, return_index=True)[1], study.plants.groupby("stand")
        plants = [maps.indices.get(one, np.zeros(0, int)) for one in focal["stand"].iloc[firsts]]
        counts = list(map(len, plants))
        owner, plant = np.repeat(np.arange(len(firsts)), counts), np.concatenate(plants)
        per_area = pd.Series({plot: 1 / _area(np.array(one)) for plot, one in outlines.items()})
        share = per_area.reindex(focal["plot"].iloc[firsts], fill_value=0).to_numpy()[owner]
        shape = (len(firsts), len(study.plants))
        densities = [
            csr_array((share * member(firsts[owner], plant), (owner, plant)), shape)
            for member in class_weights(study)
        ]
        return cls(distance, areas, audience, densities)

    def per_area(self, weights: np.ndarray) -> np.ndarray:
        """From the plants' weights, of shape (plant, any), to (class, focal row, any)."""
        return np.array([(density @ weights)[self.audience] for density in self.densities])
