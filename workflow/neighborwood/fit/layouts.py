"""The neighbors as data for the Stan program, in each of its layouts."""

from typing import Any

import numpy as np
import pandas as pd

from neighborwood.condense.projection import Projection
from neighborwood.condense.surface import Surface
from neighborwood.model.bound import Bound
from neighborwood.model.crowding import ground_of
from neighborwood.model.fecundity import log_sizes, traits_of
from neighborwood.model.kernels import KERNELS
from neighborwood.neighbors.classes import pair_weights
from neighborwood.neighbors.segments import Segments

# Beyond these a fit takes days, and Stan's gradient tape gigabytes for each chain.
MAX_MATRIX_CELLS = 4_000_000
MAX_SEGMENT_PAIRS = 5_000_000
_ARRAYS = """distance log_size traits cell pair pair_weight neighbor position n_neighbors projection
    vectors ring ring_areas source_density audience"""


def _exact_data(bound: Bound, segments: Segments, layout: str) -> dict[str, Any]:
    study, term, pairs = bound.study, bound.model.neighbors, segments.values()
    # Most pairs occur both ways round, so this halves the kernel's work.
    pair, distance = pd.factorize(KERNELS[term.kernel].seen(pairs.distance, term.least_distance))
    data: dict[str, Any] = {"distance": distance, "log_size": log_sizes(study)}
    data["traits"] = traits_of(study)
    if ground := ground_of(study, term):
        data |= {
            "ring": KERNELS[term.kernel].seen(ground.distance, term.least_distance),
            "ring_areas": ground.areas,
            "source_density": np.array([one.toarray() for one in ground.densities]),
            "audience": ground.audience + 1,
            "n_audiences": ground.densities[0].shape[0],
        }
    if layout == "matrix":
        cell = np.ones((len(study.classes), len(study.plants), len(study.focal)), dtype=int)
        cell[pairs.neighbor_class, pairs.neighbor, pairs.focal] = pair + 2
        return data | {"cell": cell.reshape(len(cell), -1)}
    return data | {
        "pair": pair + 1,
        "pair_weight": pair_weights(study)(pairs) if study.weightings else [],
        "neighbor": pairs.neighbor + 1,
        "position": segments.positions.T,
        "n_neighbors": segments.counts.T,
    }


def _compressed_data(projection: Projection) -> dict[str, Any]:
    nodes, (n_classes, n_coordinates, _) = projection.nodes, projection.coordinates.shape
    by_node = projection.coordinates.reshape(n_classes, n_coordinates, len(nodes.log_size), -1)
    return {
        "distance": nodes.distance,
        "log_size": nodes.log_size,
        "traits": nodes.traits,
        "n_coordinates": n_coordinates,
        "projection": by_node.swapaxes(1, 2).reshape(n_classes, -1, len(nodes.distance)),
        "vectors": projection.vectors,
    }


def layout_data(surface: Surface, segments: Segments | None, layout: str) -> dict[str, Any]:
    """Without segments, the model has no neighbors."""
    data: dict[str, Any] = {name: [] for name in _ARRAYS.split()}
    data |= {"n_coordinates": 0, "n_audiences": 0}
    if layout == "compressed" and surface.projection:
        data |= _compressed_data(surface.projection)
    elif segments is not None:
        data |= _exact_data(surface.bound, segments, layout)
    counted = {"matrices": "cell", "segmented": "position", "compressed": "projection"}
    counted |= {
        "distances": "distance",
        "sizes": "log_size",
        "pairs": "pair",
        "rings": "ring",
        "weighted": "pair_weight",
    }
    return data | {f"n_{what}": len(data[name]) for what, name in counted.items()}
