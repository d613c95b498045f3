"""A posterior as rows of summary.csv."""

import numpy as np
import pandas as pd
import xarray as xr

from neighborwood.model.names import UNSUMMARIZED
from neighborwood.posterior.stored import by_name


def summarize(tree: xr.DataTree) -> pd.DataFrame:
    """A row for each diagnosed parameter."""
    values = by_name(tree["posterior"].to_dataset())
    diagnostics = tree["diagnostics"].to_dataset().to_dataframe()
    names = [name for name in diagnostics.index if name.partition("[")[0] not in UNSUMMARIZED]
    draws = np.array([values[name] for name in names], dtype=float)
    low, median, high = np.quantile(draws, [0.025, 0.5, 0.975], axis=1)
    return pd.DataFrame(
        {
            "parameter": names,
            "mean": draws.mean(axis=1),
            "sd": draws.std(axis=1, ddof=1),
            "q2.5": low,
            "q50": median,
            "q97.5": high,
            **{column: diagnostics.loc[names, column].to_numpy() for column in diagnostics},
            "divergences": int(tree.attrs["divergences"]),
            "converged": bool(tree.attrs["converged"]),
        }
    )


def quantiles(draws: np.ndarray) -> dict[str, np.ndarray]:
    """Over the first axis."""
    found = np.quantile(draws, [0.5, 0.025, 0.975], axis=0)
    return dict(zip(("median", "low", "high"), found, strict=True))
