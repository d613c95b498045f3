"""Whether several files are censuses of one map, or its species or plots."""

from dataclasses import replace
from pathlib import PurePath

import numpy as np
import pandas as pd

from neighborwood.base.errors import InputError
from neighborwood.read.table import Table
from neighborwood.tidy.rows import Roles, Rows, codes

# Of a later census's spots, at least this share had a plant before.
_SHARED_SPOTS = 0.05


def named_after_file(table: Table, column: str) -> Table:
    """With the file's or the sheet's name in that column, unless it has one."""
    name = (
        table.source.sheet or table.source.object or PurePath(table.source.name).name.split(".")[0]
    )
    return (
        table if table.has(column) else replace(table, cells=table.cells.assign(**{column: name}))
    )


def are_parts(tables: list[Table], roles: Roles, is_derived: bool) -> bool:
    """By what the files share."""
    rows = Rows.stacked(tables, roles)
    file = pd.Series(np.repeat(np.arange(len(tables)), list(map(len, tables))))

    def keys(role: str) -> pd.Series | None:
        column = rows.optional(role)
        return column.keys() if column and len(column.found) == len(tables) else None

    def shared(*columns: pd.Series) -> float:
        """The share of the combinations of values that are in several files."""
        return float((file.groupby(codes(*columns)).nunique() > 1).mean())

    species, plot, census = map(keys, ("species", "plot", "census"))
    if any(one is not None and one.notna().all() and not shared(one) for one in (species, plot)):
        return True
    places = [keys(axis) for axis in "xy"]
    repeats_censuses = census is not None and shared(census, file * 0 if plot is None else plot) > 0
    has_other_spots = census is None and not is_derived and all(one is not None for one in places)
    if repeats_censuses or (has_other_spots and shared(*places) < _SHARED_SPOTS):
        finding = (
            "hold the same censuses" if repeats_censuses else "have their plants on other spots"
        )
        raise InputError(
            f"{rows.files} {finding}, so they may not be a file for each census. Say what each "
            "is: add files: species (of one map), files: plots, or files: censuses."
        )
    return False
