"""Draws, their diagnostics and their provenance, put together as a posterior."""

import json
from collections.abc import Mapping, Sequence
from typing import Any

import cmdstanpy
import xarray as xr

from neighborwood.base.clock import Clock
from neighborwood.posterior.stored import FORMAT_VERSION, library_versions, to_dataset
from neighborwood.sampling.engine import Draws


def build_posterior(
    draws: Draws,
    settings: Mapping[str, Any],
    seed: int,
    clock: Clock,
    dimensions: Mapping[str, str],
    further_problems: Sequence[str] = (),
    **details: Any,
) -> xr.DataTree:
    """`dimensions` names the coordinate of each indexed variable. `details` are kept as JSON."""
    problems = [*draws.diagnostics.problems, *further_problems]
    statistics = to_dataset(draws.run.statistics, {})
    statistics["diverging"] = statistics["diverging"].astype(bool)
    table = draws.diagnostics.table
    tree = xr.DataTree.from_dict(
        {
            "posterior": to_dataset(draws.values, dimensions),
            "sample_stats": statistics,
            "diagnostics": xr.Dataset(
                {column: ("parameter", table[column].to_numpy()) for column in table},
                coords={"parameter": list(table.index)},
            ),
        }
    )
    cmdstan = ".".join(map(str, cmdstanpy.cmdstan_version() or ()))
    details |= {
        "settings": settings,
        "versions": library_versions() | {"cmdstan": cmdstan},
        "problems": problems,
        "cpu_seconds": clock.seconds,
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
