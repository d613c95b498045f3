"""The compressed layout: the basis, projected on the few vectors that the posterior needs."""

from dataclasses import dataclass
from typing import Self

import numpy as np

from neighborwood.model.basis import Basis
from neighborwood.model.crowding import KernelParameters

_BLOCK_ROWS = 20_000


def _triangle(sums: np.ndarray, mean: np.ndarray, nodes: np.ndarray) -> np.ndarray:
    """R of the QR decomposition of centered crowding, with a column a point."""
    triangle = np.zeros((0, nodes.shape[1]))
    for first in range(0, len(sums), _BLOCK_ROWS):
        block = sums[first : first + _BLOCK_ROWS] @ nodes - mean @ nodes
        triangle = np.linalg.qr(np.vstack([triangle, block]), mode="r")
    return triangle


def _leading_directions(sums: np.ndarray, nodes: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    """Mixtures of nodes that give orthonormal crowding vectors, the most needed first.

    Also, for each number of them, the worst relative error over the points.
    """
    mean = sums.mean(axis=0)
    triangle = _triangle(sums, mean, nodes)
    lengths = np.linalg.norm(triangle, axis=0)
    usable = lengths > 0
    _, singular, mixtures = np.linalg.svd(triangle[:, usable] / lengths[usable], False)
    shares = (singular[:, None] * mixtures) ** 2
    errors = np.sqrt(shares[::-1].cumsum(axis=0)[::-1].max(axis=1))
    rank = int((singular > 1e-10 * singular[0]).sum())
    directions = (nodes[:, usable] / lengths[usable]) @ mixtures[:rank].T / singular[:rank]
    return directions, np.append(errors[1:rank], 0.0)


@dataclass(frozen=True)
class Projection:
    """Crowding is `vectors @ coordinates @ kernel at the nodes`, for each class."""

    basis: Basis
    vectors: np.ndarray
    """Of shape (class, focal row, rank + 1): ones, then orthogonal vectors of variance 1."""
    coordinates: np.ndarray
    """Of shape (class, rank + 1, size node × distance node)."""

    @classmethod
    def of(cls, basis: Basis, points: KernelParameters, tolerance: float) -> Self:
        """Good to `tolerance` of crowding's standard deviation at each of the points."""
        nodes = basis.at_nodes(points).T
        found = [_leading_directions(sums, nodes) for sums in basis.sums]
        ranks = [int(np.argmax(errors <= tolerance)) + 1 for _, errors in found]
        n_classes, n_focal, n_nodes = basis.sums.shape
        vectors = np.zeros((n_classes, n_focal, max(ranks) + 1))
        coordinates = np.zeros((n_classes, max(ranks) + 1, n_nodes))
        for number, (sums, (directions, _)) in enumerate(zip(basis.sums, found, strict=True)):
            spanning = np.column_stack([np.ones(n_focal), sums @ directions[:, : max(ranks)]])
            orthonormal, triangle = np.linalg.qr(spanning)
            scaled = orthonormal * np.sign(triangle.diagonal()) * np.sqrt(n_focal)
            vectors[number, :, : scaled.shape[1]] = scaled
            coordinates[number, : scaled.shape[1]] = scaled.T @ sums / n_focal
        return cls(basis, vectors, coordinates)

    @property
    def rank(self) -> int:
        return self.vectors.shape[2] - 1

    def crowding(self, points: KernelParameters) -> np.ndarray:
        """Of shape (point, focal row, class), as the Stan program computes it."""
        weights = self.basis.at_nodes(points) @ self.coordinates.mT
        return np.moveaxis(weights @ self.vectors.mT, 0, -1)
