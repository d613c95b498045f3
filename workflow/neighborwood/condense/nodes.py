"""Crowding as a matrix of data times the kernel at fixed nodes, whatever the number of pairs.

The kernel is interpolated in log distance and size^exponent in log size, both at Chebyshev nodes.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.polynomial.chebyshev import chebpts1, chebvander
from scipy.sparse import csr_array

from neighborwood.base.study import Study
from neighborwood.model.crowding import KernelParameters, log_sizes
from neighborwood.model.kernels import KERNELS
from neighborwood.model.terms.neighbors import Neighbors
from neighborwood.neighbors.classes import pair_weights
from neighborwood.neighbors.segments import Segments

_SKETCH_ROWS = 1500


@dataclass(frozen=True)
class _Axis:
    """Interpolation on a logarithmic scale, between `low` and `high`."""

    low: float
    high: float
    size: int

    @property
    def nodes(self) -> np.ndarray:
        return self.low + (self.high - self.low) * (chebpts1(self.size) + 1) / 2

    @property
    def to_nodes(self) -> np.ndarray:
        """Turns Chebyshev polynomials into the weights of the nodes."""
        return np.linalg.inv(chebvander(chebpts1(self.size), self.size - 1))

    def polynomials(self, logs: np.ndarray) -> np.ndarray:
        return chebvander(2 * (logs - self.low) / (self.high - self.low) - 1, self.size - 1)


def _size_weights(
    study: Study, exponent: float | None, fineness: float
) -> tuple[np.ndarray, np.ndarray]:
    """The log sizes at the nodes, and each plant's weight on each node."""
    log_size = log_sizes(study)
    if exponent is not None:
        return np.zeros(1), np.exp(exponent * log_size)[:, None]
    count = max(round(fineness * (5 + 1.4 * np.ptp(log_size))), 2)
    axis = _Axis(log_size.min(), log_size.max() + 1e-3, count)
    return axis.nodes, axis.polynomials(log_size) @ axis.to_nodes


@dataclass(frozen=True)
class Nodes:
    kernel: str
    distance: np.ndarray
    log_size: np.ndarray

    def factors(self, points: KernelParameters) -> tuple[np.ndarray, np.ndarray]:
        """The size weights with a row a point, and such kernel weights for each decay."""
        distance = np.tile(self.distance, (*points.decay.shape, 1))
        decay, shape, exponent = (np.asarray(parameter)[..., None] for parameter in points)
        return np.exp(exponent * self.log_size), KERNELS[self.kernel].weight(distance, decay, shape)

    def weights(self, points: KernelParameters) -> np.ndarray:
        """Of shape (class or 1, point, size node × distance node)."""
        by_size, by_distance = self.factors(points)
        return (by_size[..., None] * by_distance[:, :, None]).reshape(*points.decay.shape, -1)


@dataclass(frozen=True)
class Basis:
    nodes: Nodes
    sums: np.ndarray
    """Of shape (class, focal row, size node × distance node)."""

    @classmethod
    def of(cls, study: Study, segments: Segments, term: Neighbors, fineness: float = 1.0) -> Self:
        """`fineness` multiplies the number of nodes on each axis."""
        kernel = KERNELS[term.kernel]
        # The offset keeps distance zero on the scale, and most nodes where kernels bend.
        offset = 0.0 if kernel.singular else term.radius / 30
        extremes = np.array([(p.distance.min(), p.distance.max()) for p in segments.chunks()])
        extremes = kernel.seen(extremes, term.least_distance)
        axis = _Axis(
            np.log(extremes.min() + offset),
            np.log(extremes.max() + offset) + 1e-3,
            max(round(32 * fineness), 2) if kernel.decay_prior else 1,
        )
        size_nodes, size_weights = _size_weights(
            study, term.size_exponent, fineness * (1.25 if term.is_bent else 1)
        )
        n_focal, n_classes = segments.counts.shape
        sums = np.zeros((n_classes, n_focal, len(size_nodes), axis.size))
        to_nodes, weigh = axis.to_nodes, pair_weights(study)
        for pairs in segments.chunks():
            distance = kernel.seen(pairs.distance, term.least_distance)
            polynomials = axis.polynomials(np.log(distance + offset))
            weights = size_weights.take(pairs.neighbor, axis=0).T
            weights *= weigh(pairs)
            starts = pairs.segment_starts()
            bounds = pairwise([*starts.tolist(), len(distance)])
            products = np.array([weights[:, a:b] @ polynomials[a:b] for a, b in bounds])
            sums[pairs.neighbor_class[starts], pairs.focal[starts]] = products @ to_nodes
        nodes = Nodes(term.kernel, np.exp(axis.nodes) - offset, size_nodes)
        return cls(nodes, sums.reshape(n_classes, n_focal, -1))

    @cached_property
    def sketch(self) -> np.ndarray:
        """The centered sums with rows added up at random, which nearly keeps every length."""
        n_focal, rng = self.sums.shape[1], np.random.default_rng(0)
        places = (rng.permutation(n_focal) % _SKETCH_ROWS, np.arange(n_focal))
        adding = csr_array((rng.choice([-1.0, 1.0], n_focal), places))
        return np.array(
            [adding @ sums - np.outer(adding.sum(axis=1), sums.mean(axis=0)) for sums in self.sums]
        )

    def crowding(
        self, points: KernelParameters, rows: np.ndarray | slice = slice(None)
    ) -> np.ndarray:
        """Of shape (point, focal row, class), like `exact_crowding`."""
        return np.moveaxis(self.nodes.weights(points) @ self.sums[:, rows].mT, 0, -1)
