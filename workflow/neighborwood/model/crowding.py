"""Crowding, summed exactly over the pairs."""

from typing import NamedTuple

import numpy as np

from neighborwood.base.study import Study
from neighborwood.model.kernels import KERNELS
from neighborwood.neighbors.classes import pair_weights
from neighborwood.neighbors.segments import Segments


def log_sizes(study: Study) -> np.ndarray:
    if "size" not in study.plants:
        return np.zeros(len(study.plants))
    return np.log(study.plants["size"].to_numpy(float))


class KernelParameters(NamedTuple):
    """Arrays of one length: a number for each point at which crowding is wanted."""

    decay: np.ndarray
    """Of shape (class, point). It has one row if the classes share a kernel."""
    shape: np.ndarray
    size_exponent: np.ndarray


def exact_crowding(
    study: Study, segments: Segments, kernel: str, points: KernelParameters
) -> np.ndarray:
    """Of shape (point, focal row, class), in one pass over the pairs."""
    table = np.vstack([points.decay, points.shape, points.size_exponent])
    distinct, places = np.unique(table, axis=1, return_inverse=True)
    crowding = np.zeros((distinct.shape[1], *segments.counts.shape))
    log_size, weigh = log_sizes(study), pair_weights(study)
    for chunk in segments.chunks():
        for own in range(len(points.decay)):
            pairs = chunk.take(chunk.neighbor_class == own) if len(points.decay) > 1 else chunk
            starts = pairs.segment_starts()
            rows, classes = pairs.focal[starts], pairs.neighbor_class[starts]
            distance = KERNELS[kernel].seen(pairs.distance, study.least_distance)
            neighbor_log_size, counts_for = log_size[pairs.neighbor], weigh(pairs)
            for at, (decay, shape, exponent) in enumerate(distinct[[own, -2, -1]].T):
                weight = KERNELS[kernel].weight(distance, decay, shape)
                weight *= np.exp(exponent * neighbor_log_size)
                if study.weightings:
                    weight *= counts_for
                crowding[at, rows, classes] = np.add.reduceat(weight, starts)
    return crowding[places]
