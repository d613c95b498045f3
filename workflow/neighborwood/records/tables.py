"""The tables of a records entry, over all its scenarios."""

from collections import defaultdict
from collections.abc import Iterable, Mapping
from typing import Any

import pandas as pd
import xarray as xr

from neighborwood.posterior.comparison import compare
from neighborwood.posterior.psis import psis_loo
from neighborwood.posterior.stored import detail
from neighborwood.records.checks import predictive_checks
from neighborwood.records.estimates import draws_by_year, key_estimates, yearly_estimates
from neighborwood.records.series import Series

Swept = Mapping[str, Mapping[str, Any]]
# Models are ranked only among those that explain the same thing.
OBSERVATIONS = {
    "native_proportion": "aliens among each year's records",
    "solow_costello": "aliens recorded each year",
    "naive": "aliens recorded each year",
}


def records_tables(
    series: Series, swept: Swept, fits: Iterable[xr.DataTree]
) -> dict[str, pd.DataFrame]:
    """`estimates`, `yearly`, `predictive_checks` and `comparison`. `fits` follow `swept`."""
    parts: dict[str, dict[str, pd.DataFrame]] = defaultdict(dict)
    scores: dict[str | None, dict[str, pd.DataFrame | None]] = defaultdict(dict)
    for scenario, tree in zip(swept, fits, strict=True):
        converged = bool(tree.attrs["converged"])
        for name, table in {
            "estimates": key_estimates(tree, series),
            "yearly": yearly_estimates(tree, series),
            "predictive_checks": predictive_checks(tree),
        }.items():
            parts[name][scenario] = table.assign(converged=converged)
        observations = OBSERVATIONS.get(detail(tree, "settings")["model"])
        scores[observations][scenario] = _scores(tree, series) if converged else None
    parts["comparison"] = {
        row["scenario"].item(): row.drop(columns="scenario")
        for observations, group in scores.items()
        for _, row in _ranking(observations, group).groupby("scenario", sort=False)
    }
    keys = pd.DataFrame.from_dict(dict(swept), orient="index").convert_dtypes()
    keys = keys.reset_index(names="scenario")
    return {name: _stacked(tables, keys) for name, tables in parts.items()}


def _stacked(tables: Mapping[str, pd.DataFrame], keys: pd.DataFrame) -> pd.DataFrame:
    stacked = pd.concat(table.assign(scenario=scenario) for scenario, table in tables.items())
    return keys.merge(stacked, how="right", on="scenario")


def _scores(tree: xr.DataTree, series: Series) -> pd.DataFrame:
    """A year before introductions began is certain to have no alien."""
    log_likelihood = draws_by_year(tree, "log_likelihood", "aliens")
    counts = series.counts.filter(["aliens", "natives"])
    if detail(tree, "settings")["native_total"]:
        counts = counts[counts.any(axis=1)]
    scores = psis_loo(log_likelihood.to_numpy()).set_axis(log_likelihood.columns)
    scores = scores.reindex(counts.index)
    return scores.fillna({"reliable": True}).fillna(0).astype({"reliable": bool})


def _ranking(observations: str | None, scores: Mapping[str, pd.DataFrame | None]) -> pd.DataFrame:
    if observations:
        return compare(scores).assign(observations=observations)
    # The published model takes a year's records out of the pools that are to predict them.
    table = compare(dict.fromkeys(scores))
    return table.assign(
        verdict="not comparable", converged=[one is not None for one in scores.values()]
    )
