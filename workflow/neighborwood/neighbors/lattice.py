"""Square lattices over a map, and the blocks into which it is cut."""

import numpy as np
import pandas as pd

from neighborwood.base.study import Study, is_mapped, plots_of, units_of

FEWEST_BLOCKS = 16
# A node's number has this many bits for each of its two places, and above them its field's.
PLACE_BITS = 15
_CELLS_A_BLOCK = 4


def tents(
    places: pd.DataFrame, field: np.ndarray, origin: tuple[float, float], spacing: float
) -> tuple[np.ndarray, np.ndarray]:
    """The numbers of the four nodes around each place, ascending, and their bilinear weights."""
    cell, within = np.divmod((places[["x", "y"]].to_numpy(float) - origin) / spacing, 1)
    corners = np.array([(0, 0), (0, 1), (1, 0), (1, 1)])
    column, row = np.moveaxis((cell.astype(np.int64)[:, None] + corners) % 2**PLACE_BITS, -1, 0)
    nodes = (field.astype(np.int64)[:, None] << PLACE_BITS | column) << PLACE_BITS | row
    weights = np.where(corners, within[:, None], 1 - within[:, None]).prod(axis=2)
    order = np.argsort(nodes, axis=1)
    return np.take_along_axis(nodes, order, axis=1), np.take_along_axis(weights, order, axis=1)


def blocks_of(study: Study) -> np.ndarray | None:
    """Each row's block, from 0: parts of the study that are about independent of each other.

    None under `habitat: none`, and where there cannot be enough of them.
    """
    if study.habitat is None or units_of(study).max() < 2 * FEWEST_BLOCKS:
        return None
    plot = pd.factorize(plots_of(study))[0]
    if plot.max() + 1 >= FEWEST_BLOCKS:
        return plot
    if not is_mapped(study):
        return None
    places = study.focal[["x", "y"]]
    offsets = places - places.groupby(plot).transform("min")
    sides = offsets.groupby(plot).transform("max").to_numpy() * (1 + 1e-9) + 1e-12
    widest = min([sides.max(), *(_CELLS_A_BLOCK * one for one in study.habitat.spacings)])
    for width in widest * 0.9 ** np.arange(60):
        cells = offsets.to_numpy() / sides * np.maximum(np.round(sides / width), 1) // 1
        block = pd.MultiIndex.from_arrays([plot, *cells.T]).factorize()[0]
        if block.max() + 1 >= FEWEST_BLOCKS:
            return block
    return None
