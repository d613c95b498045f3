"""Crowding, summed exactly over the pairs."""

from typing import NamedTuple, Self

import numpy as np

from neighborwood.base.study import Study
from neighborwood.config.model import NeighborhoodModel
from neighborwood.model.kernels import KERNELS
from neighborwood.model.names import Values
from neighborwood.neighbors.segments import Segments


def fixed_size_exponent(study: Study, model: NeighborhoodModel) -> float | None:
    """None if it is estimated, which takes neighbors of different sizes."""
    if model.size_exponent == "none" or "size" not in study.plants:
        return 0.0
    if model.size_exponent == "estimated":
        return None if np.ptp(study.plants["size"].to_numpy()) > 0 else 0.0
    return model.size_exponent


def log_sizes(study: Study) -> np.ndarray:
    if "size" not in study.plants:
        return np.zeros(len(study.plants))
    return np.log(study.plants["size"].to_numpy(float))


class KernelParameters(NamedTuple):
    """Arrays of one length: a number for each point at which crowding is wanted."""

    decay: np.ndarray
    shape: np.ndarray
    size_exponent: np.ndarray

    @classmethod
    def of(cls, study: Study, model: NeighborhoodModel, values: Values) -> Self:
        ones = np.ones(len(next(iter(values.values()))))
        if not model.neighbors:
            return cls(ones, ones, ones)
        exponent = fixed_size_exponent(study, model)
        return cls(
            values["decay"] if KERNELS[model.kernel].decay_prior else ones,
            values["shape"] if KERNELS[model.kernel].shape_prior else ones,
            values["size_exponent"] if exponent is None else exponent * ones,
        )


def exact_crowding(
    study: Study, segments: Segments, kernel: str, points: KernelParameters
) -> np.ndarray:
    """Of shape (point, focal row, class), in one pass over the pairs."""
    crowding = np.zeros((len(points.decay), *segments.counts.shape))
    log_size = log_sizes(study)
    for pairs in segments.chunks():
        starts = pairs.segment_starts()
        rows, classes = pairs.focal[starts], pairs.neighbor_class[starts]
        distance = KERNELS[kernel].seen(pairs.distance, study.least_distance)
        neighbor_log_size = log_size[pairs.neighbor]
        for at, (decay, shape, exponent) in enumerate(zip(*points, strict=True)):
            weight = KERNELS[kernel].weight(distance, decay, shape)
            weight *= np.exp(exponent * neighbor_log_size)
            crowding[at, rows, classes] = np.add.reduceat(weight, starts)
    return crowding
