"""The fitted curve of each smooth covariate."""

import numpy as np
import pandas as pd

from neighborwood.model.terms.smooths import Smooth
from neighborwood.posterior.fitted import Fitted
from neighborwood.posterior.summary import quantiles


def smooth_curves(fitted: Fitted) -> pd.DataFrame:
    """What it adds to the predictor, beside its average. Empty if there is none."""
    curves, values = [pd.DataFrame()], fitted.values
    for term in (one for one in fitted.model.gaussians if isinstance(one, Smooth)):
        grid = np.linspace(term.low, term.high, 80)
        centered = grid - fitted.study.covariates[term.covariate].mean()
        added = np.outer(values[f"coef[{term.covariate}]"], centered)
        added += values[term.key] @ term.columns(grid).T
        curves.append(
            pd.DataFrame({"covariate": term.covariate, "value": grid, **quantiles(added)})
        )
    return pd.concat(curves, ignore_index=True)
