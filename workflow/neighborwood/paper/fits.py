"""A published study's fits, as its figures and claims read them."""

from collections.abc import Iterable
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from neighborwood.posterior.stored import detail, load_posterior, values_of
from neighborwood.posterior.summary import summarize


@dataclass
class Fit:
    dataset: str
    scenario: str
    tree: xr.DataTree

    def __getitem__(self, parameter: str) -> np.ndarray:
        return self.values[parameter]

    @cached_property
    def values(self) -> dict[str, np.ndarray]:
        return values_of(self.tree)

    @cached_property
    def settings(self) -> dict[str, Any]:
        return detail(self.tree, "settings")

    @cached_property
    def summary(self) -> pd.DataFrame:
        return summarize(self.tree).set_index("parameter")

    @property
    def converged(self) -> bool:
        return bool(self.tree.attrs["converged"])

    @property
    def columns(self) -> dict[str, Any]:
        """What identifies its rows among a figure's numbers."""
        return {"dataset": self.dataset, "scenario": self.scenario, "converged": self.converged}

    @property
    def sampling_seconds(self) -> float:
        return float(self.tree.attrs["sampling_cpu_seconds"])

    @property
    def seconds_per_1000(self) -> float:
        """CPU seconds of sampling for 1,000 effective draws of the slowest parameter."""
        return 1000 * self.sampling_seconds / self.summary["ess_bulk"].min()

    @property
    def published_time_per_ess(self) -> float:
        """The case study's formula, here over the model's parameters alone."""
        return self.sampling_seconds / (1000 * self.summary["ess_bulk"].sum())


def load_fits(files: Iterable[str]) -> list[Fit]:
    """From paths of the form results/<dataset>/<scenario>/posterior.nc."""
    paths = map(Path, files)
    return [Fit(path.parts[-3], path.parts[-2], load_posterior(path)) for path in paths]


def having(fits: Iterable[Fit], **settings: Any) -> list[Fit]:
    return [fit for fit in fits if settings.items() <= fit.settings.items()]
