"""The sampler's metric: a center and a spread, estimated from curvature or from draws."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np


def _beyond_noise(spreads: np.ndarray, noise: float) -> np.ndarray:
    """How far each is from 1, less the noise. The floor is for chains that never moved."""
    spreads = np.maximum(spreads, 0.01)
    return spreads / np.clip(spreads, 1 - noise, 1 + noise)


@dataclass(frozen=True)
class Metric:
    """The arguments of `unwhiten` in stan/functions/whitening.stan."""

    origin: np.ndarray
    rotation: np.ndarray
    stretch: np.ndarray

    @classmethod
    def unit(cls, size: int, dense: int | None = None) -> Self:
        dense = size if dense is None else dense
        return cls(np.zeros(size), np.eye(dense), np.ones(size - dense))

    @classmethod
    def of_draws(cls, free: np.ndarray, dense: int) -> Self:
        """From many more draws than dense coordinates."""
        free = free.reshape(-1, free.shape[-1])
        rotation = np.linalg.cholesky(np.atleast_2d(np.cov(free[:, :dense].T)))
        return cls(free.mean(axis=0), rotation, free[:, dense:].std(axis=0))

    @property
    def dense(self) -> int:
        return len(self.rotation)

    @property
    def covariance(self) -> np.ndarray:
        """Of the leading coordinates."""
        return self.rotation @ self.rotation.T

    def stan_data(self) -> dict[str, Any]:
        return {"n_free": len(self.origin), "n_dense": self.dense, **vars(self)}

    def to_free(self, white: np.ndarray) -> np.ndarray:
        leading, others = white[..., : self.dense], white[..., self.dense :]
        return self.origin + np.concatenate([leading @ self.rotation.T, others * self.stretch], -1)

    def to_white(self, free: np.ndarray) -> np.ndarray:
        leading, others = np.split(free - self.origin, [self.dense], axis=-1)
        inverse = np.linalg.inv(self.rotation)
        return np.concatenate([leading @ inverse.T, others / self.stretch], -1)

    def with_curvature(self, hessian: np.ndarray, widest: float = 3.0) -> Self:
        """The Laplace approximation, given minus the Hessian in this metric's coordinates.

        No direction widens by more than `widest`, so a flat one does not run away.
        """
        curvatures, directions = np.linalg.eigh((hessian + hessian.T) / 2)
        spreads = np.maximum(np.abs(curvatures), widest**-2) ** -0.5
        return replace(self, rotation=self.rotation @ (directions * spreads) @ directions.T)

    def with_draws(self, free: np.ndarray) -> Self:
        """This metric, corrected wherever the draws differ from it by more than their noise."""
        free = free.reshape(-1, free.shape[-1])
        centered = replace(self, origin=free.mean(axis=0))
        # Four draws of NUTS tell about as much of a variance as one independent draw.
        independent = len(free) / 4
        # First by direction. Noise alone spreads these over the Marchenko-Pastur range.
        leading = centered.to_white(free)[:, : self.dense]
        variances, directions = np.linalg.eigh(leading.T @ leading / len(leading))
        roots = _beyond_noise(np.sqrt(np.abs(variances)), np.sqrt(self.dense / independent))
        turned = replace(centered, rotation=self.rotation @ (directions * roots) @ directions.T)
        # Then by coordinate, which takes far fewer draws.
        spreads = _beyond_noise(turned.to_white(free).std(axis=0), (2 * independent) ** -0.5)
        leading, others = np.split(spreads, [self.dense])
        return replace(turned, rotation=turned.rotation * leading, stretch=self.stretch * others)
