"""What a fit of first records says, in an ecologist's terms and with intervals."""

from itertools import starmap

import numpy as np
import pandas as pd
import xarray as xr

from neighborwood.posterior.stored import by_name, detail, values_of
from neighborwood.records.headlines import UNDER_DRIFT, chance_of_rise, headline_draws
from neighborwood.records.series import Series

COMING = "records_in_coming_years"


def draws_by_year(tree: xr.DataTree, group: str, variable: str) -> pd.DataFrame:
    """A row a draw, a column a year."""
    array = tree[group][variable]
    years = array["year"].to_numpy()
    return pd.DataFrame(array.to_numpy().reshape(-1, len(years)), columns=years, dtype=float)


def _intervals(draws: pd.DataFrame) -> pd.DataFrame:
    low, median, high = np.quantile(draws, [0.025, 0.5, 0.975], axis=0)
    return pd.DataFrame({"mean": draws.mean(), "q2.5": low, "q50": median, "q97.5": high})


def yearly_estimates(tree: xr.DataTree, series: Series) -> pd.DataFrame:
    """A row a quantity and year. Up to the last year, `records` are the model's replicates."""
    aliens = series.counts["aliens"]
    recorded = series.earlier_aliens + aliens.cumsum()
    quantities = {name: draws_by_year(tree, "yearly", str(name)) for name in tree["yearly"]}
    records = draws_by_year(tree, "posterior_predictive", "aliens")
    expected = draws_by_year(tree, "posterior_predictive", "expected")
    cumulative = series.earlier_aliens + records.cumsum(axis=1)
    if "predictions" in tree:
        coming = draws_by_year(tree, "predictions", "aliens")
        records = records.join(coming)
        expected = expected.join(draws_by_year(tree, "predictions", "expected"))
        cumulative = cumulative.join(recorded.iloc[-1] + coming.cumsum(axis=1))
    quantities |= {
        "expected_records": expected,
        "records": records,
        "cumulative_records": cumulative,
    }

    observed = {"records": aliens, "cumulative_records": recorded}
    tables = {
        name: _intervals(draws).assign(observed=observed.get(name, np.nan))
        for name, draws in quantities.items()
    }
    table = pd.concat(tables, names=["quantity", "year"]).reset_index()
    return table.assign(forecast=table["year"] > aliens.index[-1])


def key_estimates(tree: xr.DataTree, series: Series) -> pd.DataFrame:
    """A row a quantity. `doubt` says why the records cannot tell it, if they cannot."""
    past = draws_by_year(tree, "yearly", "introductions").loc[:, : series.counts.index[-1]]
    quantities = headline_draws(past.columns.to_numpy(), past.to_numpy(), values_of(tree))
    if "predictions" in tree:
        coming = draws_by_year(tree, "predictions", "aliens")
        quantities[COMING] = coming.sum(axis=1).to_numpy()
    if UNDER_DRIFT in tree:
        drifting = by_name(tree[UNDER_DRIFT].to_dataset())
        quantities |= {f"{name}_{UNDER_DRIFT}": draws for name, draws in drifting.items()}
    rows = [_intervals(pd.DataFrame({name: draws})) for name, draws in quantities.items()]
    table = pd.concat(rows).reset_index(names="quantity")
    doubts = detail(tree, "doubts") if "doubts" in tree.attrs else {}
    table["chance_of_rise"] = list(starmap(chance_of_rise, quantities.items()))
    return table.assign(doubt=[doubts.get(name) for name in table["quantity"]])
