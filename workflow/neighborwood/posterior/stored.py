"""The stored result of a fit, posterior.nc: ArviZ groups, and what the fit was."""

import json
from collections.abc import Mapping
from importlib import metadata
from pathlib import Path
from typing import Any

import numpy as np
import xarray as xr

from neighborwood.base.errors import InputError

FORMAT_VERSION = 2
_LIBRARIES = ("cmdstanpy", "arviz-stats", "numpy", "scipy", "pandas", "snakemake")
# From this many numbers on, a variable is stored in single precision.
_LARGE = 1_000_000
# A variable cannot be both one number and indexed.
_INDEXED_AS = {"decay": "class_decay"}
_NAMED_AS = {stored: name for name, stored in _INDEXED_AS.items()}
THINNED, BEFORE_WIDENING = "thinned", "before_widening"


def library_versions() -> dict[str, str]:
    return {name: metadata.version(name) for name in _LIBRARIES}


def precision(numbers: int) -> type:
    return np.float32 if numbers >= _LARGE else np.float64


def to_dataset(values: Mapping[str, np.ndarray], dimensions: Mapping[str, str]) -> xr.Dataset:
    """Draws named `coef[a]` and `coef[b]` become one variable `coef`, with named coordinates."""
    by_variable: dict[str, dict[str, np.ndarray]] = {}
    for name, draws in values.items():
        variable, _, label = name.partition("[")
        variable = _INDEXED_AS.get(variable, variable) if label else variable
        by_variable.setdefault(variable, {})[label[:-1]] = draws
    chains, length = next(iter(values.values())).shape
    dataset = xr.Dataset(coords={"chain": np.arange(chains), "draw": np.arange(length)})
    for variable, by_label in by_variable.items():
        if "" in by_label:
            dataset[variable] = (("chain", "draw"), by_label[""])
            continue
        dimension = dimensions.get(variable, f"{variable}_of")
        kind = precision(chains * length * len(by_label))
        stacked = np.stack(list(by_label.values()), axis=-1, dtype=kind)
        dataset.coords[dimension] = list(by_label)
        dataset[variable] = (("chain", "draw", dimension), stacked)
    return dataset


def by_name(group: xr.Dataset) -> dict[str, np.ndarray]:
    """Draws by parameter name, such as `coef[dbh]`, with the chains end to end."""
    values = {}
    for variable, draws in group.data_vars.items():
        flat = draws.to_numpy().reshape(-1, *draws.shape[2:])
        if flat.ndim == 1:
            values[str(variable)] = flat
        elif flat.ndim == 2:
            labels, name = draws[draws.dims[2]].to_numpy(), _NAMED_AS.get(str(variable), variable)
            values |= {f"{name}[{label}]": flat[:, at] for at, label in enumerate(labels)}
    return values


def values_of(tree: xr.DataTree) -> dict[str, np.ndarray]:
    """Every parameter, at all the draws for which every parameter was stored."""
    if THINNED not in tree.children:
        return by_name(tree["posterior"].to_dataset())
    thinned = tree[THINNED].to_dataset()
    return by_name(tree["posterior"].to_dataset().sel(draw=thinned["draw"])) | by_name(thinned)


def detail(tree: xr.DataTree, name: str) -> Any:
    """One of the attributes stored as JSON: settings, versions, problems, cpu_seconds, ..."""
    return json.loads(tree.attrs[name])


def save_posterior(tree: xr.DataTree, path: Path) -> None:
    partial = path.with_suffix(".partial")
    tree.to_netcdf(partial, engine="h5netcdf")
    partial.replace(path)


def load_posterior(path: Path, thinned: bool = True) -> xr.DataTree:
    """Without `thinned`, the effects of thousands of levels stay on the disk."""
    with xr.open_datatree(path, engine="h5netcdf") as stored:
        tree = (stored if thinned else stored.drop_nodes(THINNED, errors="ignore")).load()
    if tree.attrs["format_version"] > FORMAT_VERSION:
        raise InputError(f"{path} was written by a later neighborwood. Upgrade to read it.")
    return tree
