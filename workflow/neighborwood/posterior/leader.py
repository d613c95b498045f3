"""The fit that power studies and predictions start from."""

from pathlib import Path

import pandas as pd
import xarray as xr

from neighborwood.base.errors import InputError
from neighborwood.posterior.comparison import leading_scenario
from neighborwood.posterior.stored import load_posterior


def load_leader(comparison: Path) -> tuple[str, xr.DataTree]:
    scenario = leading_scenario(pd.read_csv(comparison))
    if scenario is None:
        raise InputError("No scenario converged, so there is no posterior to start from.")
    return scenario, load_posterior(comparison.parent / scenario / "posterior.nc")
