"""What is measured of any sampler on any workload."""

import os
from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Self

import numpy as np
from arviz_stats.base import array_stats

from benchmarks.peer_data import Workload


@contextmanager
def one_core() -> Iterator[None]:
    """All that is timed runs on the same core, child processes too."""
    allowed = os.sched_getaffinity(0)
    os.sched_setaffinity(0, [min(allowed)])
    try:
        yield
    finally:
        os.sched_setaffinity(0, allowed)


def slowest_ess(draws: np.ndarray) -> float:
    """`draws` has the shape (chain, draw, parameter)."""
    return float(array_stats.ess(draws, chain_axis=0, draw_axis=1, method="bulk").min())


@dataclass(frozen=True)
class Measure:
    ess: float
    cpu_seconds: float
    gradient_seconds: float
    gradients: float
    """In warm-up and sampling, over all chains."""
    method: str
    extrapolated: bool
    compile_seconds: float
    largest_mean_gap: float
    """Between the peer's posterior means and ours, in our posterior standard deviations."""

    @classmethod
    def of_draws(cls, workload: Workload, draws: np.ndarray | None, **measured: object) -> Self:
        """A peer that was not run is credited with 4,000 independent draws."""
        if draws is None:
            return cls(ess=4000, largest_mean_gap=np.nan, **measured)  # type: ignore[arg-type]
        ours = workload.draws
        gaps = np.abs(draws.mean(axis=(0, 1)) - ours.mean(axis=0)) / ours.std(axis=0)
        found = {"ess": slowest_ess(draws), "largest_mean_gap": float(gaps.max())}
        return cls(**found | measured)  # type: ignore[arg-type]
