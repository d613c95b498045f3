"""Whether near plants have like residuals: Moran's I by distance, with its null envelope."""

import numpy as np
import pandas as pd
from scipy.sparse import csr_array
from scipy.spatial import KDTree

from neighborwood.base.study import Study, plots_of, units_of

_CLASSES = 8
_FLIPS = 499
_FEWEST_PAIRS = 30
_MOST_PAIRS = 1_000_000
_FLIPS_AT_ONCE = 50


def separated(places: pd.DataFrame, plots: pd.Series, distance: float) -> np.ndarray:
    """Points among which those of different plots are further apart than the distance."""
    return np.column_stack([places[["x", "y"]], 2 * distance * pd.factorize(plots)[0]])


def _near_pairs(points: np.ndarray, reach: float, rng: np.random.Generator) -> np.ndarray:
    """Each pair once. On large maps, only the pairs of a random share of the points."""
    tree, order = KDTree(points), rng.permutation(len(points))
    each = tree.query_ball_point(points[order[:200]], reach, return_length=True).mean()
    anchors = order[: int(_MOST_PAIRS / each) + 1]
    pairs = KDTree(points[anchors]).sparse_distance_matrix(tree, reach, output_type="ndarray")
    pairs = pairs[pairs["i"] < np.argsort(order)[pairs["j"]]]
    pairs["i"] = anchors[pairs["i"]]
    return pairs


def correlogram(
    study: Study, residuals: np.ndarray, radius: float, rng: np.random.Generator
) -> pd.DataFrame:
    """A row a class of distances. It is empty if too few plants lie near each other.

    Under the null each residual's sign is random, which allows for unequal variances. The envelope
    is simultaneous: independent residuals leave it anywhere in 5% of datasets.
    """
    table = study.focal[["x", "y"]].assign(plot=plots_of(study), residual=residuals)
    # Stems and repeated measurements of one plant are alike for other reasons than their place.
    plant = np.asarray(study.focal.get("individual", -1))
    by_plant = table.groupby(np.where(plant >= 0, -1 - plant, units_of(study)))
    table = by_plant.agg({"x": "first", "y": "first", "plot": "first", "residual": "mean"})
    by_plot = table.groupby("plot")[["x", "y"]]
    extent = np.hypot(*(by_plot.max() - by_plot.min()).to_numpy().T).max()
    # Sparse sites need longer distances than the radius to have any pairs.
    reach = min(max(2 * radius, 4 * extent / np.sqrt(by_plot.size().max())), extent / 3)
    centered = (table["residual"] - table["residual"].mean()).to_numpy()
    if not reach or not centered.any():
        return pd.DataFrame()
    pairs = _near_pairs(separated(table, table["plot"], reach), reach, rng)
    classes = np.minimum(pairs["v"] / reach * _CLASSES, _CLASSES - 1).astype(int)
    signs = 2 * rng.integers(2, size=(len(table), 1 + _FLIPS), dtype=np.int8) - 1
    signs[:, 0] = 1
    standard = (centered / centered.std()).astype(np.float32)[:, None]
    rows, moran = [], []
    for number in np.flatnonzero(np.bincount(classes) >= _FEWEST_PAIRS):
        near = pairs[classes == number]
        ones = np.ones(len(near), np.float32)
        links = csr_array((ones, (near["i"], near["j"])), shape=(len(table), len(table)))
        sets = (standard * some for some in np.hsplit(signs, (1 + _FLIPS) // _FLIPS_AT_ONCE))
        moran.append(np.hstack([(z * (links @ z)).sum(axis=0) for z in sets]) / len(near))
        rows.append({"distance": near["v"].mean(), "pairs": len(near)})
    if not rows:
        return pd.DataFrame()
    observed, null = np.array(moran)[:, 0], np.array(moran)[:, 1:]
    spread = null.std(axis=1)
    high = spread * np.quantile(np.abs(null / spread[:, None]).max(axis=0), 0.95)
    return pd.DataFrame(rows).assign(moran=observed, low=-high, high=high, above=observed > high)
