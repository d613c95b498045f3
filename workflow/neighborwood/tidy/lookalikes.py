"""Columns that seem to be a plot or a census, though the entry does not say so.

Left unnamed, they would lay several maps over each other without any other sign.
"""

import re
from collections.abc import Iterator

import pandas as pd

from neighborwood.base.errors import InputError
from neighborwood.config.field_data import Columns
from neighborwood.read.table import folded
from neighborwood.tidy.roster import Roster
from neighborwood.tidy.rows import codes

NAMES = {
    "plot": r"(plot|site|stand|transect|block|parcelle|parcela)(id|no|name|code|number)?",
    "census": r"(census|year|yr|survey|visit|period|date)(id|no|number)?",
}


def refuse_overlaid_maps(stems: Roster, columns: Columns) -> None:
    places = stems.data.loc[stems.is_neighbor, ["stand", "x", "y"]]
    tests = {
        "plot": (_overlap, "cover the same coordinates"),
        "census": (_repeat, "have plants on the same spots"),
    }
    for role, (overlaid, finding) in tests.items():
        if getattr(columns, role) is None or stems.rows.optional(role):
            continue
        for name, levels in _candidates(stems, role):
            if overlaid(places, levels[places.index]):
                raise InputError(
                    f"{stems.rows.files}, column '{name}': its levels {finding}, so each may be "
                    f"a {role} of its own. If so, add columns: {{{role}: {name}}}. If all these "
                    f"plants are neighbors of each other, add columns: {{{role}: null}}."
                )


def _candidates(stems: Roster, role: str) -> Iterator[tuple[str, pd.Series]]:
    for name in dict.fromkeys(stems.rows.headers):
        if re.fullmatch(NAMES[role], folded(name)):
            yield name, stems.rows.named(name, role).keys()


def _overlap(places: pd.DataFrame, levels: pd.Series) -> bool:
    """Whether the levels' rectangles add up to much more than the whole map's."""

    def area(*keys: pd.Series) -> float:
        grouped = places[["x", "y"]].groupby(list(keys))
        return float((grouped.max() - grouped.min()).prod(axis=1).sum())

    return area(places["stand"], levels) > 1.5 * area(places["stand"])


def _repeat(places: pd.DataFrame, levels: pd.Series) -> bool:
    """Whether most spots come again at another level."""
    spots = codes(places["stand"], places["x"], places["y"])
    return bool((levels.groupby(spots).nunique() > 1).mean() > 0.5)
