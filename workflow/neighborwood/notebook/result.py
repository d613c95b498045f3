"""A dataset's data and fits, in memory."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
import xarray as xr

from neighborwood.base.errors import InputError, suggest
from neighborwood.base.study import Study
from neighborwood.effects.dispersal import dispersal
from neighborwood.neighbors.segments import segments_of
from neighborwood.plan.kinds import KINDS
from neighborwood.posterior.estimates import read_summary
from neighborwood.posterior.fitted import Fitted
from neighborwood.posterior.posterior import Posterior
from neighborwood.posterior.stored import load_posterior
from neighborwood.records.series import Series


@dataclass(frozen=True, repr=False)
class Result:
    summary: pd.DataFrame
    """As summary.csv."""
    fits: dict[str, xr.DataTree]
    """ArviZ data, by scenario."""
    audit: pd.DataFrame
    """As audit.csv."""
    data: Study | Series
    """The tidy tables."""

    @property
    def scenarios(self) -> dict[str, dict[str, Any]]:
        """The swept values of each."""
        rows = self.summary.drop_duplicates("scenario").set_index("scenario")
        swept = rows.iloc[:, : rows.columns.get_loc("parameter")].convert_dtypes()
        return {str(name): row.dropna().to_dict() for name, row in swept.iterrows()}

    def dispersal(self, scenario: str | None = None, seed: int = 1) -> pd.DataFrame:
        """As dispersal.csv, for one scenario of seed rain. The only one need not be named."""
        scenario = scenario or (next(iter(self.fits)) if len(self.fits) == 1 else "")
        if scenario not in self.fits:
            raise InputError(f"Name one of the scenarios. {suggest(scenario, self.fits)}")
        study, tree = self.data, self.fits[scenario]
        if isinstance(study, Series) or not Posterior.of(tree, study).model.adds_sources:
            raise InputError(f"{scenario} is no model of seed rain.")
        if not tree.attrs["converged"]:
            raise InputError(f"{scenario} did not converge, so it has no estimates.")
        posterior, rng = Posterior.of(tree, study), np.random.default_rng(seed)
        segments = segments_of(study, posterior.settings.radius)
        return dispersal(Fitted.of(study, segments, posterior, rng)).quantities

    def __repr__(self) -> str:
        marks = {
            name: "" if fit.attrs["converged"] else " (NOT CONVERGED)"
            for name, fit in self.fits.items()
        }
        return "\n  ".join(["Result of", *(name + mark for name, mark in marks.items())])


def load_result(folder: str | Path) -> Result:
    """What the workflow built in a folder such as `results/stand` or `results/stand/by/acru`."""
    folder = Path(folder)
    if not (folder / "summary.csv").is_file():
        raise InputError(f"{folder} has no summary.csv. Name a dataset's folder, once it is built.")
    summary = read_summary(folder / "summary.csv")
    if "level" in summary:
        raise InputError(f"{folder} was fitted by level. Name one of the folders in {folder}/by.")
    kind = next(kind for kind in KINDS.values() if (folder / kind.folder).is_dir())
    return Result(
        summary,
        {
            name: load_posterior(folder / name / "posterior.nc")
            for name in summary["scenario"].unique()
        },
        pd.read_csv(folder / "audit.csv", low_memory=False),
        kind.load(folder / kind.folder),
    )
