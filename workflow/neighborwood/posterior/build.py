"""Draws, their diagnostics and their provenance, put together as a posterior."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import cmdstanpy
import numpy as np
import pandas as pd
import xarray as xr

from neighborwood.model.names import UNSUMMARIZED
from neighborwood.posterior.stored import (
    FORMAT_VERSION,
    THINNED,
    library_versions,
    precision,
    to_dataset,
)
from neighborwood.sampling.diagnostics import Diagnostics
from neighborwood.sampling.engine import Draws

# Above this many numbers, a variable that summary.csv leaves out keeps only some draws a chain.
_HUGE, _MOST_THINNED, _THINNED_DRAWS = 5_000_000, 50_000_000, (25, 125)


def _as_group(table: pd.DataFrame) -> xr.Dataset:
    columns = {column: ("parameter", table[column].to_numpy()) for column in table}
    return xr.Dataset(columns, coords={"parameter": list(table.index)})


def build_posterior(
    draws: Draws,
    parameters: xr.Dataset,
    settings: Mapping[str, Any],
    seed: int,
    further_problems: Sequence[str] = (),
    **details: Any,
) -> xr.DataTree:
    """`details` are kept as JSON."""
    problems = [*draws.problems, *further_problems]
    statistics = to_dataset(draws.run.statistics, {})
    statistics["diverging"] = statistics["diverging"].astype(bool)
    tree = xr.DataTree.from_dict(
        {
            "posterior": parameters,
            "sample_stats": statistics,
            "diagnostics": _as_group(draws.diagnostics.table),
        }
    )
    cmdstan = ".".join(map(str, cmdstanpy.cmdstan_version() or ()))
    details |= {
        "settings": settings,
        "versions": library_versions() | {"cmdstan": cmdstan},
        "problems": problems,
        "sampler": draws.run.settings,
    }
    tree.attrs = {
        "format_version": FORMAT_VERSION,
        "seed": seed,
        "converged": int(not problems),
        "divergences": draws.diagnostics.divergences,
        "attempts": draws.attempts,
        "adapt_delta": draws.start.adapt_delta,
        "sampling_cpu_seconds": draws.seconds,
        **{name: json.dumps(value) for name, value in details.items()},
    }
    return tree


def kept_draws(sizes: Mapping[str, int], chains: int, length: int) -> dict[str, np.ndarray]:
    """By variable, given its number of levels. All that are thinned keep the same draws."""
    huge = {
        variable: levels
        for variable, levels in sizes.items()
        if variable in UNSUMMARIZED and levels * chains * length > _HUGE
    }
    wanted = np.clip(_MOST_THINNED // (chains * sum(huge.values()) + 1), *_THINNED_DRAWS)
    step = max(length // wanted, 1)
    return {variable: np.arange(0, length, step if variable in huge else 1) for variable in sizes}


def add_variable(
    tree: xr.DataTree,
    variable: str,
    dimension: str,
    labels: pd.Index,
    draws: np.ndarray,
    kept: np.ndarray,
) -> None:
    """`draws` has the shape (chain, kept draw, label). What summary.csv shows is diagnosed."""
    group = "posterior" if len(kept) == tree["posterior"].sizes["draw"] else THINNED
    coords = {"chain": np.arange(len(draws)), "draw": kept, dimension: labels}
    array = xr.DataArray(draws.astype(precision(draws.size), copy=False), coords)
    others = tree[group].to_dataset() if group in tree.children else xr.Dataset()
    tree[group] = others.assign({variable: array})
    if variable in UNSUMMARIZED:
        return
    table = tree["diagnostics"].to_dataset().to_dataframe()
    if f"{variable}[{labels[0]}]" not in table.index:
        named = {f"{variable}[{label}]": draws[..., at] for at, label in enumerate(labels)}
        tree["diagnostics"] = _as_group(pd.concat([table, Diagnostics.of(named, 0).table]))
