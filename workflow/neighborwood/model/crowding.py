"""Crowding, summed exactly over the pairs."""

from typing import NamedTuple, Protocol

import numpy as np

from neighborwood.base.study import Study
from neighborwood.model.fecundity import fecundities, log_sizes, traits_of
from neighborwood.model.kernels import KERNELS
from neighborwood.neighbors.classes import pair_weights
from neighborwood.neighbors.ground import Ground
from neighborwood.neighbors.segments import Segments


class KernelParameters(NamedTuple):
    """Arrays of one length: a number for each point at which crowding is wanted."""

    decay: np.ndarray
    """Of shape (class, point). It has one row if the classes share a kernel."""
    shape: np.ndarray
    size_exponent: np.ndarray
    fecundity: np.ndarray
    """Of shape (parameter, point), as `Fecundity.names` has them. It has no row without one."""

    def plant_weights(self, log_size: np.ndarray, traits: np.ndarray) -> np.ndarray:
        """Of shape (point, plant)."""
        by_size = np.exp(self.size_exponent[:, None] * log_size)
        if not len(self.fecundity):
            return by_size
        return by_size * fecundities(self.fecundity, log_size, traits)

    def of_plants(self, study: Study) -> np.ndarray:
        return self.plant_weights(log_sizes(study), traits_of(study))


class Summed(Protocol):
    @property
    def kernel(self) -> str: ...

    @property
    def radius(self) -> float: ...


def ground_of(study: Study, term: Summed) -> Ground | None:
    """Only seed comes from beyond the radius, and only under a kernel that has a total."""
    has_total = study.is_seed_rain and KERNELS[term.kernel].travel is not None
    return Ground.of(study, term.radius, has_total) if study.mapped_areas else None


def ground_crowding(study: Study, term: Summed, points: KernelParameters) -> np.ndarray:
    """Of shape (2, point, focal row, class): from beyond the radius, and from off the map."""
    if (ground := ground_of(study, term)) is None:
        return np.zeros((2, len(points.shape), len(study.focal), len(study.classes)))
    kernel, log_size = KERNELS[term.kernel], log_sizes(study)
    seen = np.tile(kernel.seen(ground.distance, study.least_distance), (*points.decay.shape, 1))
    by_ring = kernel.weight(seen, points.decay[..., None], points.shape[:, None])
    weights = (points.plant_weights(log_size, traits_of(study, off)) for off in (False, True))
    parts = zip(ground.areas, weights, strict=True)
    return np.array([(areas @ by_ring.mT * ground.per_area(one.T)).T for areas, one in parts])


def exact_crowding(
    study: Study, segments: Segments, term: Summed, points: KernelParameters
) -> np.ndarray:
    """Of shape (point, focal row, class), in one pass over the pairs."""
    distinct, places = np.unique(np.vstack(points), axis=1, return_inverse=True)
    decays, (shapes, exponents), fecundity = np.split(distinct, len(points.decay) + np.r_[0, 2])
    points, kernel = KernelParameters(decays, shapes, exponents, fecundity), KERNELS[term.kernel]
    first, twin = study.twins
    study, segments = study.select(first), segments.select(first)
    crowding = ground_crowding(study, term, points).sum(axis=0)
    log_size, traits, weigh = log_sizes(study), traits_of(study), pair_weights(study)
    for chunk in segments.chunks():
        for own in range(len(decays)):
            pairs = chunk.take(chunk.neighbor_class == own) if len(decays) > 1 else chunk
            starts = pairs.segment_starts()
            rows, classes = pairs.focal[starts], pairs.neighbor_class[starts]
            distance = kernel.seen(pairs.distance, study.least_distance)
            plants, neighbor = np.unique(pairs.neighbor, return_inverse=True)
            counts_for, by_plant = (
                weigh(pairs),
                points.plant_weights(log_size[plants], traits[plants]),
            )
            for at, (decay, shape) in enumerate(zip(decays[own], shapes, strict=True)):
                weight = kernel.weight(distance, decay, shape) * by_plant[at].take(neighbor)
                if study.weightings:
                    weight *= counts_for
                crowding[at, rows, classes] += np.add.reduceat(weight, starts)
    return crowding[np.ix_(places, twin)]
