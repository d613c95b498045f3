"""Whether a model of first records could have produced them, and what in them no model expects."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import xarray as xr
from scipy import stats

from neighborwood.records.estimates import draws_by_year

# A check fails if the observed value lies in this share of the replicates, at either end.
TAIL = 0.01
_NEARBY_YEARS = 10
_BASELINE_YEARS = 15
_LONGEST_LAG = 10


class Lull(NamedTuple):
    first_year: int
    records: int
    usual: float
    """The records that as many years brought just before."""


def predictive_checks(tree: xr.DataTree) -> pd.DataFrame:
    """A row a statistic. `p` is the share of replicates above the observed value, ties halved."""
    replicates = draws_by_year(tree, "posterior_predictive", "aliens").to_numpy()
    counts = np.vstack([tree["observed_data"]["aliens"].to_numpy(), replicates])
    # The floor keeps a year in which no replicate has a record from outweighing all others.
    residuals = (counts - replicates.mean(axis=0)) / np.maximum(replicates.std(axis=0), 0.1)
    statistics = {
        "scatter about the fit": (residuals**2).mean(axis=1),
        "runs above or below the fit": (residuals[:, 1:] * residuals[:, :-1]).sum(axis=1),
        "years without an alien": (counts == 0).sum(axis=1),
        "most aliens in a year": counts.max(axis=1),
        "aliens in the last five fitted years": counts[:, -5:].sum(axis=1),
    }
    rows = []
    for name, statistic in statistics.items():
        (observed,), replicated = np.split(statistic, [1])
        p = ((replicated > observed).mean() + (replicated >= observed).mean()) / 2
        low, high = np.quantile(replicated, [TAIL, 1 - TAIL])
        rows.append((name, observed, low, high, p, TAIL <= p <= 1 - TAIL))
    return pd.DataFrame(rows, columns=["statistic", "observed", "q1", "q99", "p", "passed"])


def spikes(counts: pd.Series) -> pd.Series:
    """The years with four times the records of those around them, and beyond chance."""
    window = counts.rolling(2 * _NEARBY_YEARS + 1, center=True, min_periods=1)
    nearby, years = window.sum() - counts, window.count()
    chance = stats.binom.sf(counts - 1, window.sum(), 1 / years)
    return counts[(counts >= 4 * nearby / (years - 1)) & (chance < 0.05 / len(counts))]


def collapsing_tail(counts: pd.Series) -> Lull | None:
    """The last years, if they bring under half the records of those before, and beyond chance."""
    lulls = {}
    for length in range(1, min(_LONGEST_LAG, len(counts) // 3) + 1):
        tail, before = counts.iloc[-length:], counts.iloc[:-length].tail(_BASELINE_YEARS)
        # A checklist among the years before must not make ordinary ones look empty.
        before = before.drop(spikes(counts).index, errors="ignore")
        lull = Lull(int(tail.index[0]), int(tail.sum()), float(before.mean() * length))
        share = length / (length + len(before))
        chance = stats.binom.cdf(lull.records, lull.records + before.sum(), share)
        if lull.records < lull.usual / 2 and chance < TAIL:
            lulls[lull] = chance
    return min(lulls, key=lulls.__getitem__, default=None)
