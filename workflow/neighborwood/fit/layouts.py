"""The neighbors as data for the Stan program, in each of its layouts."""

from dataclasses import dataclass
from typing import Any

import numpy as np
import pandas as pd

from neighborwood.base.errors import InputError
from neighborwood.base.study import Study
from neighborwood.condense.projection import Projection
from neighborwood.config.model import NeighborhoodModel
from neighborwood.model.crowding import (
    KernelParameters,
    exact_crowding,
    fixed_size_exponent,
    log_sizes,
)
from neighborwood.model.kernels import KERNELS
from neighborwood.neighbors.segments import Segments

# Beyond these a fit takes days, and Stan's gradient tape gigabytes for each chain.
MAX_MATRIX_CELLS = 4_000_000
MAX_SEGMENT_PAIRS = 5_000_000
# Compression holds about 3 kB for each.
MAX_NEIGHBORHOODS = 3_000_000
_CODES = {"matrix": 1, "segment": 2, "compressed": 3}


def refuse_unfit_neighbors(
    study: Study, segments: Segments, model: NeighborhoodModel, layout: str
) -> None:
    """Too few neighbors for an effect to be seen, or too many for the layout."""
    for name, counts in zip(study.classes, segments.counts.T, strict=True):
        kind = "a neighbor" if len(study.classes) == 1 else f"a neighbor of class '{name}'"
        if not counts.any():
            raise InputError(
                f"No focal plant has {kind} within {model.radius:g}. Raise the radius."
            )
        alike = model.kernel == "flat" and fixed_size_exponent(study, model) == 0
        if alike and not np.ptp(counts) and not model.adds_sources:
            raise InputError(
                f"Within {model.radius:g}, every focal plant has {counts[0]} neighbors, so a flat "
                "kernel cannot tell them apart. Lower the radius, or choose another kernel."
            )
    cells = segments.counts.size * len(study.plants)
    way_out = "Use `layout: auto`, which gives the same posterior."
    if layout == "matrix" and cells > MAX_MATRIX_CELLS:
        raise InputError(
            f"The matrix layout would have {cells:,} cells, and its limit is "
            f"{MAX_MATRIX_CELLS:,}. {way_out}"
        )
    if layout == "segment" and segments.size > MAX_SEGMENT_PAIRS:
        raise InputError(
            f"The segment layout would have {segments.size:,} pairs, and its limit is "
            f"{MAX_SEGMENT_PAIRS:,}. {way_out}"
        )
    if segments.counts.size > MAX_NEIGHBORHOODS:
        raise InputError(
            f"Focal rows times classes of neighbors come to {segments.counts.size:,}, and the "
            f"limit is {MAX_NEIGHBORHOODS:,}. Merge classes, or fit in parts with `by`."
        )


def _exact_data(study: Study, segments: Segments, kernel: str, layout: str) -> dict[str, Any]:
    pairs = segments.values()
    # Most pairs occur both ways round, so this halves the kernel's work.
    pair, distance = pd.factorize(KERNELS[kernel].seen(pairs.distance, study.least_distance))
    data = {"distance": distance, "log_size": log_sizes(study)}
    if layout == "matrix":
        cell = np.ones((len(study.classes), len(study.plants), len(study.focal)), dtype=int)
        cell[pairs.neighbor_class, pairs.neighbor, pairs.focal] = pair + 2
        return data | {"cell": cell.reshape(len(cell), -1)}
    return data | {
        "pair": pair + 1,
        "neighbor": pairs.neighbor + 1,
        "position": segments.positions.T,
        "n_neighbors": segments.counts.T,
    }


@dataclass(frozen=True)
class Layout:
    """Without segments, the model has no neighbors."""

    name: str
    study: Study
    model: NeighborhoodModel
    segments: Segments | None
    projection: Projection | None = None

    def crowding(self, points: KernelParameters) -> np.ndarray | None:
        if self.segments is None:
            return None
        if self.projection:
            return self.projection.crowding(points)
        return exact_crowding(self.study, self.segments, self.model.kernel, points)

    def stan_data(self, folded: bool) -> dict[str, Any]:
        arrays = "distance log_size cell pair neighbor position n_neighbors projection vectors"
        data: dict[str, Any] = {name: [] for name in arrays.split()}
        n_coordinates = len(self.study.focal)
        if self.projection:
            nodes = self.projection.nodes
            n_classes, n_coordinates, _ = self.projection.coordinates.shape
            by_node = self.projection.coordinates.reshape(
                n_classes, n_coordinates, len(nodes.log_size), -1
            )
            data |= {
                "distance": nodes.distance,
                "log_size": nodes.log_size,
                "projection": by_node.swapaxes(1, 2).reshape(n_classes, -1, len(nodes.distance)),
                "vectors": [] if folded else self.projection.vectors,
            }
        elif self.segments is not None:
            data |= _exact_data(self.study, self.segments, self.model.kernel, self.name)
        return data | {
            "layout": _CODES[self.name],
            "kernel": list(KERNELS).index(self.model.kernel) + 1,
            "n_classes": 0 if self.segments is None else len(self.study.classes),
            "n_distances": len(data["distance"]),
            "n_sizes": len(data["log_size"]),
            "n_pairs": len(data["pair"]),
            "n_coordinates": n_coordinates,
        }
