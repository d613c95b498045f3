"""The condensed likelihood, as the twin of stan/functions/condensed.stan, which explains it."""

from dataclasses import dataclass, replace
from typing import Any, Self

import numpy as np

from neighborwood.condense.skew import Skew
from neighborwood.condense.slopes import Slopes
from neighborwood.condense.surface import Surface
from neighborwood.model.names import Values
from neighborwood.model.scalars import Ids


def warp(growth: np.ndarray, floor: np.ndarray | float) -> np.ndarray:
    """`growth` is the relative change of a variance."""
    return -3 * np.expm1(np.log1p((1 - floor) * growth) / -3)


def unwarp(warped: np.ndarray, floor: float) -> np.ndarray:
    return ((1 - warped / 3) ** -3 - 1) / (1 - floor)


@dataclass(frozen=True)
class Likelihood:
    """`levels` are the effects of the terms that are sampled."""

    anchored: Surface
    slopes: Slopes | None
    summaries: np.ndarray
    summarize: np.ndarray
    summarized_peak: np.ndarray
    places: np.ndarray
    """Of the spreads, in a point."""
    center: np.ndarray
    power: np.ndarray
    floor: np.ndarray
    slope: np.ndarray
    curvature: np.ndarray
    drift: np.ndarray
    """Of shape (summary, spread)."""
    shares: np.ndarray
    """Of shape (leading summary, leading summary, spread)."""
    absorbed: np.ndarray
    """Like `shares`, but with those of `slopes` too."""
    far_rows: Skew | None = None

    def expected(self, free: np.ndarray, levels: Values) -> np.ndarray:
        return self.anchored.predictor(free, levels) @ self.summarize.T - self.summarized_peak

    def tempered(self, power: float) -> Self:
        """With the summaries' part raised to this power, which below 1 makes it wider."""
        scaled = ("summaries", "summarize", "summarized_peak", "drift")
        return replace(self, **{name: getattr(self, name) * np.sqrt(power) for name in scaled})

    def growth(self, free: np.ndarray) -> np.ndarray:
        return np.expm1(self.power * (free[:, self.places] - self.center))

    def covariance(self, free: np.ndarray) -> np.ndarray:
        """Of the leading summaries, at each point."""
        return np.eye(len(self.shares)) + np.moveaxis(self.shares @ self.growth(free).T, -1, 0)

    def felt(self, free: np.ndarray, expected: np.ndarray) -> np.ndarray:
        """What rows feel of these moves, where variances have grown and effects take up more."""
        n, growth = len(self.shares), np.maximum(self.growth(free), 0)
        root = np.linalg.cholesky(np.eye(n) + np.moveaxis(self.absorbed @ growth.T, -1, 0))
        return np.hstack([np.linalg.solve(root, expected[:, :n, None])[..., 0], expected[:, n:]])

    def at(self, free: np.ndarray, levels: Values) -> np.ndarray:
        expected = self.expected(free, levels)
        skew = self.far_rows(self.felt(free, expected)) if self.far_rows else 0
        return self(free, expected) + skew

    def __call__(self, free: np.ndarray, expected: np.ndarray) -> np.ndarray:
        """Its logarithm at each point, but for the far rows."""
        warped, n = warp(self.growth(free), self.floor), len(self.shares)
        root, moved = np.linalg.cholesky(self.covariance(free)), warped @ self.drift.T
        surprise = self.summaries - expected
        surprise[:, :n] = np.linalg.solve(root, (surprise + moved)[:, :n, None])[..., 0]
        rest = (warped * (self.slope - warped @ self.curvature / 2)).sum(axis=1)
        rest += (expected * moved)[:, n:].sum(axis=1) - np.linalg.slogdet(root)[1]
        if self.slopes:
            rest += self.slopes(self.anchored.given(free, {}), surprise[:, :n])
            surprise = surprise[:, n:]
        return rest - (surprise**2).sum(axis=1) / 2

    def stan_data(self, ids: Ids) -> dict[str, Any]:
        by_spread = ("center", "power", "floor", "slope", "curvature")
        names = [term.sd.name for term in self.slopes.terms] if self.slopes else []
        return {
            **(self.slopes.stan_data(self.anchored.model.places(names) + 1) if self.slopes else {}),
            **(self.far_rows.stan_data(ids) if self.far_rows else {}),
            "n_summaries": len(self.summaries),
            "n_leading": len(self.shares),
            "n_spreads": len(self.places),
            "summaries": self.summaries,
            "summarize": self.summarize,
            "summarized_peak": self.summarized_peak,
            "spread_id": self.places + 1,
            **{f"spread_{name}": getattr(self, name) for name in by_spread},
            "drift": self.drift,
            "variance_share": self.shares.reshape(len(self.shares) ** 2, len(self.places)),
            "absorbed_share": self.absorbed.reshape(len(self.shares) ** 2, len(self.places)),
        }
