"""Crowding as a matrix of data times the kernel at fixed nodes, whatever the number of pairs.

The kernel is interpolated in log distance and size^exponent in log size, both at Chebyshev nodes.
Where more than size decides a plant's weight, a few of the plants themselves are the nodes.
"""

from dataclasses import dataclass
from functools import cached_property
from itertools import pairwise
from typing import Self

import numpy as np
from numpy.polynomial.chebyshev import chebpts1, chebvander
from scipy.linalg import block_diag, qr
from scipy.sparse import csr_array, diags_array

from neighborwood.base.study import Study
from neighborwood.model.crowding import KernelParameters, ground_of
from neighborwood.model.fecundity import log_sizes, traits_of
from neighborwood.model.kernels import KERNELS
from neighborwood.model.terms.neighbors import Neighbors
from neighborwood.neighbors.classes import pair_weights
from neighborwood.neighbors.ground import Ground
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


def skeleton(weights: np.ndarray, tolerance: float) -> tuple[np.ndarray, np.ndarray]:
    """A few columns, and the matrix that gives the weights of all columns from theirs."""
    weights = weights / np.maximum(np.abs(weights).max(axis=1, keepdims=True), 1e-300)
    triangle, order = qr(weights, mode="r", pivoting=True)
    kept = order[: max((np.abs(triangle.diagonal()) > tolerance).sum(), 1)]
    return kept, np.linalg.lstsq(weights[:, kept], weights)[0]


def _plant_nodes(
    study: Study, term: Neighbors, points: KernelParameters, fineness: float
) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
    """The log sizes and traits at the nodes, and each plant's weight on each node."""
    log_size, traits = log_sizes(study), traits_of(study)
    if term.fecundity:
        table, plant = np.unique(np.c_[log_size, traits], axis=0, return_inverse=True)
        weights = points.plant_weights(table[:, 0], table[:, 1:])
        kept, mixes = skeleton(weights[np.isfinite(weights.sum(axis=1))], 1e-5**fineness)
        return table[kept, 0], table[kept, 1:], mixes.T[plant]
    if term.size_exponent is not None:
        return np.zeros(1), np.zeros((1, 0)), np.exp(term.size_exponent * log_size)[:, None]
    count = max(round(fineness * (1.25 if term.is_bent else 1) * (5 + 1.4 * np.ptp(log_size))), 2)
    axis = _Axis(log_size.min(), log_size.max() + 1e-3, count)
    return axis.nodes, np.zeros((count, 0)), axis.polynomials(log_size) @ axis.to_nodes


@dataclass(frozen=True)
class Nodes:
    kernel: str
    distance: np.ndarray
    log_size: np.ndarray
    traits: np.ndarray

    def factors(self, points: KernelParameters) -> tuple[np.ndarray, np.ndarray]:
        """The size weights with a row a point, and such kernel weights for each decay."""
        distance = np.tile(self.distance, (*points.decay.shape, 1))
        weigh, by_size = (
            KERNELS[self.kernel].weight,
            points.plant_weights(self.log_size, self.traits),
        )
        return by_size, weigh(distance, points.decay[..., None], points.shape[:, None])

    def weights(self, points: KernelParameters) -> np.ndarray:
        """Of shape (class or 1, point, size node × distance node)."""
        by_size, by_distance = self.factors(points)
        return (by_size[..., None] * by_distance[:, :, None]).reshape(*points.decay.shape, -1)


def _with_ground(
    nodes: Nodes, sums: np.ndarray, ground: Ground, near: np.ndarray, size_weights: np.ndarray
) -> tuple[Nodes, np.ndarray]:
    """Each far ring is a node, and each source's node has a twin off the map.

    `near` takes the other rings to the nodes.
    """
    far, off_the_map = ground.distance[len(near) :], nodes.traits.copy()
    off_the_map[:, 1:2] = 1
    areas = ground.areas @ block_diag(near, np.eye(len(far)))
    parts = ground.per_area(size_weights)[..., None] * areas[:, None, :, None]
    parts[0, ..., : len(nodes.distance)] += sums
    if not nodes.traits.size:
        return nodes, parts.sum(axis=0)
    both = (np.tile(nodes.log_size, 2), np.vstack([nodes.traits, off_the_map]))
    return Nodes(nodes.kernel, np.append(nodes.distance, far), *both), np.concatenate(parts, axis=2)


@dataclass(frozen=True)
class Basis:
    nodes: Nodes
    sums: np.ndarray
    """Of shape (class, set of twins, size node × distance node)."""
    twin: np.ndarray
    """The set of each focal row. Those of a set have the same neighbors."""

    @classmethod
    def of(
        cls,
        study: Study,
        segments: Segments,
        term: Neighbors,
        points: KernelParameters,
        fineness: float = 1.0,
    ) -> Self:
        """`fineness` multiplies the number of nodes. Sources' weights hold only near `points`."""
        first, twin = study.twins
        study, segments, kernel = study.select(first), segments.select(first), KERNELS[term.kernel]
        ground = ground_of(study, term)
        rings = ground.distance[ground.distance < term.radius] if ground else np.zeros(0)
        # The offset keeps distance zero on the scale, and most nodes where kernels bend.
        offset = 0.0 if kernel.singular else term.radius / 30
        extremes = [(p.distance.min(), p.distance.max()) for p in segments.chunks()]
        seen = kernel.seen(np.append(extremes, rings), term.least_distance)
        axis = _Axis(
            np.log(seen.min() + offset),
            np.log(seen.max() + offset) + 1e-3,
            max(round(32 * fineness), 2) if kernel.decay_prior else 1,
        )

        def polynomials_at(distance: np.ndarray) -> np.ndarray:
            return axis.polynomials(np.log(kernel.seen(distance, term.least_distance) + offset))

        log_size, traits, size_weights = _plant_nodes(study, term, points, fineness)
        n_focal, n_classes = segments.counts.shape
        sums = np.zeros((n_classes, n_focal, len(log_size), axis.size))
        to_nodes, weigh = axis.to_nodes, pair_weights(study)
        for pairs in segments.chunks():
            polynomials = polynomials_at(pairs.distance)
            weights = size_weights.take(pairs.neighbor, axis=0).T
            weights *= weigh(pairs)
            starts = pairs.segment_starts()
            bounds = pairwise([*starts.tolist(), len(polynomials)])
            products = np.array([weights[:, a:b] @ polynomials[a:b] for a, b in bounds])
            sums[pairs.neighbor_class[starts], pairs.focal[starts]] = products @ to_nodes
        nodes = Nodes(term.kernel, np.exp(axis.nodes) - offset, log_size, traits)
        if ground:
            near = polynomials_at(rings) @ to_nodes
            nodes, sums = _with_ground(nodes, sums, ground, near, size_weights)
        return cls(nodes, sums.reshape(n_classes, n_focal, -1), twin)

    @cached_property
    def sketch(self) -> np.ndarray:
        """The centered sums with rows added up at random, which nearly keeps every length."""
        n_focal, rng = len(self.twin), np.random.default_rng(0)
        places = (rng.permutation(n_focal) % _SKETCH_ROWS, self.twin)
        adding = csr_array((rng.choice([-1.0, 1.0], n_focal), places))
        counts = np.bincount(self.twin)
        if len(counts) < min(n_focal, _SKETCH_ROWS):
            adding = diags_array(np.sqrt(counts)).tocsr()
        added, means = adding.sum(axis=1), counts @ self.sums / n_focal
        return np.array(
            [adding @ sums - np.outer(added, m) for sums, m in zip(self.sums, means, strict=True)]
        )

    def crowding(
        self, points: KernelParameters, rows: np.ndarray | slice = slice(None)
    ) -> np.ndarray:
        """Of shape (point, focal row, class), like `exact_crowding`."""
        sets, at = np.unique(self.twin[rows], return_inverse=True)
        sums = self.sums if len(sets) == self.sums.shape[1] else self.sums[:, sets]
        return np.moveaxis((self.nodes.weights(points) @ sums.mT)[..., at], 0, -1)
