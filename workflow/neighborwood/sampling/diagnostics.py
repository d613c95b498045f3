"""The checks that every fit has to pass."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Self

import numpy as np
import pandas as pd
from arviz_stats.base import array_stats

MAX_R_HAT = 1.01
MIN_ESS = 400


@dataclass(frozen=True)
class Diagnostics:
    table: pd.DataFrame
    """ess_bulk, ess_tail and r_hat, by parameter."""
    divergences: int

    @classmethod
    def of(cls, values: Mapping[str, np.ndarray], divergences: int) -> Self:
        """`values` are draws of shape (chain, draw)."""
        with np.errstate(all="ignore"):
            rows = {
                name: {
                    "ess_bulk": float(array_stats.ess(draws, method="bulk")),
                    "ess_tail": float(array_stats.ess(draws, method="tail", prob=(0.05, 0.95))),
                    "r_hat": float(array_stats.rhat(draws)),
                }
                for name, draws in values.items()
            }
        return cls(pd.DataFrame.from_dict(rows, orient="index"), divergences)

    @property
    def mixing_problems(self) -> list[str]:
        problems = []
        r_hat = self.table["r_hat"].fillna(np.inf)
        if r_hat.max() > MAX_R_HAT:
            problems.append(f"R-hat of {r_hat.idxmax()} is {r_hat.max():.3f}, above {MAX_R_HAT}")
        ess = self.table[["ess_bulk", "ess_tail"]].fillna(0).min(axis=1)
        if ess.min() < MIN_ESS:
            problems.append(f"ESS of {ess.idxmin()} is {ess.min():.0f}, below {MIN_ESS}")
        return problems

    @property
    def problems(self) -> list[str]:
        diverged = [f"{self.divergences} divergent transitions"] if self.divergences else []
        return self.mixing_problems + diverged
