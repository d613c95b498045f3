"""Columns that seem to be a plot or a census, though the entry does not say so.

Left unnamed, they would lay several maps over each other without any other sign.
"""

import re
from collections.abc import Iterator

import numpy as np
import pandas as pd

from neighborwood.base.errors import InputError
from neighborwood.config.tidy_settings import TidySettings
from neighborwood.read.table import folded
from neighborwood.tidy.cells import model_columns
from neighborwood.tidy.roster import Roster
from neighborwood.tidy.rows import codes

NAMES = {
    "plot": r"(sub)?(plot|site|stand|transect|block|parcelle|parcela|quad(rat)?)"
    r"(id|no|name|code|number)?",
    "census": r"(census|year|yr|survey|visit|period|date)(id|no|number)?",
}
# Maps of one size hold about as many plants each: this many or more, and this share of the mean.
_FEWEST_PLANTS, _EVEN = 5, 0.4
_SMALL_MAP_RADII, _FEWEST_UNSORTED = 10, 4
# A column that explains more of the variance of log size describes the plants.
_OF_THE_PLANT = 0.2


def refuse_overlaid_maps(stems: Roster, settings: TidySettings) -> None:
    places = stems.data[stems.is_neighbor & stems.data[["x", "y"]].notna().all(axis=1)]
    for name, column in _candidates(stems, settings):
        levels = column[places.index]
        is_even = _are_even(places, levels)
        is_named = {role: re.fullmatch(pattern, folded(name)) for role, pattern in NAMES.items()}
        is_census = is_named["census"] or (is_even and not stems.rows.optional("individual"))
        lacks_census = settings.columns.census and not stems.rows.optional("census")
        if lacks_census and is_census and _repeat(places, levels):
            raise InputError(
                f"{stems.rows.files}, column '{name}': its levels have plants on the same "
                f"spots, so each may be a census. If so, add columns: {{census: {name}}}."
            )
        is_plain = is_even and not is_named["census"]
        is_plot = is_named["plot"] or (is_plain and _look_like_maps(places, levels, settings))
        if settings.columns.plot and is_plot and overlap(places, levels):
            plot = stems.rows.optional("plot")
            key = f"[{plot.name.replace(':', ', ')}, {name}]" if plot else name
            raise InputError(
                f"{stems.rows.files}, column '{name}': its levels cover the same coordinates, so "
                f"each may have its own origin. If they are separate plots, add columns: {{plot: "
                f"{key}}}. If they are the quadrats of one map, say where each lies, as in origin: "
                f"{{code: {name}, times: 20}}."
            )


def _candidates(stems: Roster, settings: TidySettings) -> Iterator[tuple[str, pd.Series]]:
    """The columns that have no other use."""
    rows = stems.rows
    used = [
        name for role, names in rows.roles.items() if role not in ("site", "date") for name in names
    ]
    taken = {folded(name) for name in [*filter(None, used), *model_columns(settings)]}
    headers = pd.Series(
        [folded(name) for name in dict.fromkeys(rows.headers)], dict.fromkeys(rows.headers)
    )
    for name, plain in headers.drop_duplicates(keep=False).items():
        is_single = all(part.table.columns.count(name) < 2 for part in rows.parts)
        is_named = any(re.fullmatch(pattern, plain) for pattern in NAMES.values())
        if is_single and (
            plain not in taken or (is_named and plain not in map(folded, filter(None, used)))
        ):
            yield str(name), rows.named(str(name), "plot").keys()


def _are_even(places: pd.DataFrame, levels: pd.Series) -> bool:
    counts = levels.value_counts()
    if len(counts) < 2 or levels.isna().any() or counts.mean() < _FEWEST_PLANTS:
        return False
    return bool(counts.quantile(0.25) >= _EVEN * counts.mean())


def _look_like_maps(places: pd.DataFrame, levels: pd.Series, settings: TidySettings) -> bool:
    """Whether the file goes through them in turn, ids start afresh, or the map is oddly small."""
    log_size = np.log(places["size"])
    if log_size.groupby(levels).transform(
        "mean"
    ).var() > _OF_THE_PLANT * log_size.var() + log_size.var() * levels.nunique() / len(levels):
        return False
    if "species" in places and (levels.groupby(places["species"]).nunique() == 1).all():
        return False
    maps = pd.Series(codes(places["stand"], levels))
    is_sorted = (maps.diff() != 0).sum() <= 1.5 * maps.nunique()
    ids_repeat = places.dropna(subset="id").duplicated(["stand", "id"]).mean() > 0.2
    by_stand = places[["x", "y"]].groupby(places["stand"])
    is_small = (by_stand.max() - by_stand.min()).max(axis=None) < _SMALL_MAP_RADII * (
        settings.edge_radius or 0
    )
    return bool(is_sorted or ids_repeat or (is_small and levels.nunique() >= _FEWEST_UNSORTED))


def overlap(places: pd.DataFrame, levels: pd.Series) -> bool:
    """Whether the levels' rectangles add up to much more than the whole map's."""

    def areas(*keys: pd.Series) -> pd.Series:
        grouped = places[["x", "y"]].groupby(list(keys))
        return (grouped.max() - grouped.min()).prod(axis=1)

    each, whole = areas(places["stand"], levels), areas(places["stand"])
    # Slanted strips overlap as rectangles too, but none fills the map.
    return bool(each.sum() > 1.5 * whole.sum() and each.quantile(0.75) > 0.4 * whole.median())


def _repeat(places: pd.DataFrame, levels: pd.Series) -> bool:
    """Whether most spots come again at another level."""
    spots = codes(places["stand"], places["x"], places["y"])
    return bool((levels.groupby(spots).nunique() > 1).mean() > 0.5)
