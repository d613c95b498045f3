"""Saves a fit with a small record of how it came about, which needs no NetCDF reader."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import xarray as xr

from neighborwood.base.version import VERSION
from neighborwood.posterior.stored import detail, save_posterior


def with_origin(
    tree: xr.DataTree, entry: Mapping[str, Any], checksums: Mapping[str, str | None]
) -> xr.DataTree:
    versions = {"neighborwood": VERSION} | detail(tree, "versions")
    details = {"entry": entry, "input_checksums": checksums, "versions": versions}
    tree.attrs |= {name: json.dumps(value) for name, value in details.items()}
    return tree


def save_fit(tree: xr.DataTree, path: Path) -> None:
    """Write posterior.nc, and provenance.json beside it."""
    save_posterior(tree, path)
    record = {key: _plain(value) for key, value in tree.attrs.items()}
    path.with_name("provenance.json").write_text(json.dumps(record, indent=1))


def _plain(value: Any) -> Any:
    """NetCDF attributes hold NumPy values, and JSON text where they are nested."""
    if isinstance(value, str) and value.startswith(("{", "[", '"')):
        return json.loads(value)
    return value.tolist() if hasattr(value, "tolist") else value
