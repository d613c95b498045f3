"""The twin of stan/functions/straightening.stan, fitted to draws.

Records tell a slowly found steep rate from a quickly found gentle one only faintly, so the
posterior is a curved ridge. Straightened, it takes the sampler far fewer steps.
"""

from dataclasses import dataclass
from typing import Any, Self

import numpy as np

_RIDGE, _STEPS = 30.0, 6


def _features(keys: np.ndarray) -> np.ndarray:
    squashed = 2.5 * np.tanh(keys / 2.5)
    first, second = np.tril_indices(keys.shape[1])
    return np.hstack([squashed, squashed**3, squashed[:, first] * squashed[:, second]])


def _regress(features: np.ndarray, values: np.ndarray) -> np.ndarray:
    centered = features - features.mean(axis=0)
    precision = centered.T @ centered + _RIDGE * np.eye(features.shape[1])
    return np.linalg.solve(precision, centered.T @ values).T


def _flare(features: np.ndarray, residuals: np.ndarray) -> np.ndarray:
    """By Fisher scoring, for the log of the residuals' sd."""
    flare = np.zeros((residuals.shape[1], features.shape[1]))
    for _ in range(_STEPS):
        squares = (residuals * np.exp(-features @ flare.T)) ** 2
        surprise = np.minimum(squares / squares.mean(axis=0), 10) - 1
        flare = _regress(features, features @ flare.T + surprise / 2)
    return flare


@dataclass(frozen=True)
class Straightening:
    n_keys: int
    center: np.ndarray
    root: np.ndarray
    bend: np.ndarray
    flare: np.ndarray

    @classmethod
    def none(cls) -> Self:
        return cls(0, np.zeros(0), *np.zeros((3, 0, 0)))

    @classmethod
    def of(cls, free: np.ndarray, keys: list[int]) -> tuple[Self, np.ndarray]:
        """And the draws, which have a row each, in its coordinates."""
        center, n = free.mean(axis=0), len(keys)
        order = [*keys, *np.setdiff1d(np.arange(free.shape[1]), keys)]
        root = np.empty((len(order), len(order)))
        root[order] = np.linalg.cholesky(np.cov(free[:, order].T))
        white = np.linalg.solve(root, (free - center).T).T
        features = _features(white[:, :n])
        # The other coordinates are turned toward those whose spread follows the first key.
        rest = (
            white[:, n:] - (features - features.mean(axis=0)) @ _regress(features, white[:, n:]).T
        )
        turn = np.linalg.eigh(rest.T * features[:, 0] @ rest)[1]
        white[:, n:], root[:, n:] = white[:, n:] @ turn, root[:, n:] @ turn
        last_key = np.r_[np.arange(n), np.arange(n), np.tril_indices(n)[0]]
        bend, flare = np.zeros((2, len(order), features.shape[1]))
        for key in range(1, n + 1):
            rows, known = slice(key, key + 1 if key < n else None), last_key < key
            bend[rows, known] = _regress(features[:, known], white[:, rows])
            residuals = white[:, rows] - features @ bend[rows].T
            shift = residuals.mean(axis=0)
            center += root[:, rows] @ shift * (key == n)
            white[:, rows] -= shift * (key == n)
            flare[rows, known] = _flare(features[:, known], residuals - shift)
        straight = (white - features @ bend.T) * np.exp(-features @ flare.T)
        return cls(n, center, root, bend, flare), straight

    def stan_data(self) -> dict[str, Any]:
        sizes = {"n_straightened": len(self.center), "n_features": self.bend.shape[1]}
        return sizes | vars(self)
