"""Coordinates: whether they can be trusted, and how close plants stand."""

from dataclasses import replace

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from scipy.special import bdtr

from neighborwood.base.study import Study
from neighborwood.config.tidy_settings import TidySettings
from neighborwood.tidy.roster import Roster

# In degrees this is about 100 m; in meters, no one maps plants a millimeter apart.
DEGREE_SPACING = 1e-3
LEAST_DISTANCE_SHARE = 0.1
# A stray lies beyond the bulk of its plot by this many times that bulk's length.
_STRAY_SPANS, _FEWEST_SPOTS = 0.75, 25
_PLACING = "to place it on the map, unless `polar` does"


def read_coordinates(roster: Roster, settings: TidySettings) -> None:
    """Sites that have x and y of their own keep them, however the plants were mapped."""
    polar, origin, is_site = settings.polar, settings.origin, "stem" not in roster.data
    is_polar = polar and not (is_site and roster.rows.optional("x"))
    if polar and is_polar:
        names = {"x": polar.distance, "y": polar.azimuth}
        for name in names.values():
            roster.rows.named(name, "polar")
        roster.rows = replace(
            roster.rows, roles=roster.rows.roles | {k: [v] for k, v in names.items()}
        )
    columns = [roster.rows.required(axis, _PLACING) for axis in "xy"]
    x, y = (column.numbers() for column in columns)
    if polar and is_polar:
        columns[0].refuse(x < 0, "is a negative distance.")
        columns[1].refuse(
            (y < 0) | (y > polar.full_circle),
            f"is no azimuth from 0 to {polar.full_circle:g}. See `full_circle`.",
        )
        angle = 2 * np.pi * y / polar.full_circle
        x, y = x * np.sin(angle), x * np.cos(angle)
    if origin and not (is_site and not roster.rows.find(str(origin.code or origin.x))):
        if origin.code:
            east, north = divmod(roster.rows.named(origin.code, "origin").counts(), 100)
        else:
            east, north = (
                roster.rows.named(str(n), "origin").numbers() for n in (origin.x, origin.y)
            )
        x, y = x + origin.times * east, y + origin.times * north
    roster.data["x"], roster.data["y"] = x, y


def refuse_strays(roster: Roster) -> None:
    """One mistyped coordinate would stretch the map over ground that was never searched."""
    places = roster.data.loc[roster.is_neighbor, ["plot", "x", "y"]].dropna()
    spots = places.drop_duplicates()
    by_plot = spots.groupby("plot")
    low, high = (
        by_plot.quantile(share, "nearest").reindex(places["plot"]).to_numpy()
        for share in (0.04, 0.96)
    )
    beyond = np.maximum(low - places[["x", "y"]], places[["x", "y"]] - high)
    is_far = beyond.gt(_STRAY_SPANS * (high - low).max(axis=1), axis=0)
    is_far = is_far[places["plot"].map(by_plot.size()) >= _FEWEST_SPOTS]
    for axis in "xy":
        roster.rows.required(axis, _PLACING).refuse(
            roster.data.index.isin(is_far.index[is_far[axis]]),
            "lies far from all the rest of its plot. Correct it, empty the cell, or list a code "
            "for an unknown place under the file's `missing`.",
        )


def _points(*tables: pd.DataFrame) -> tuple[list[np.ndarray], float]:
    """Stands stacked on a third axis, farther apart than the returned span of any of them."""
    places = np.concatenate([table[["x", "y"]] for table in tables])
    span = 2 * float(np.ptp(places, axis=0).sum()) + 1
    stacked = [np.column_stack([one["x"], one["y"], 2 * span * one["stand"]]) for one in tables]
    return stacked, span


def spots_of(places: pd.DataFrame) -> pd.DataFrame:
    """The first row at each spot, with the place of the next spot among them and its distance."""
    spots = places.drop_duplicates(["stand", "x", "y"])
    (points,), span = _points(spots)
    tree = KDTree(points, balanced_tree=False)
    # Asked in the tree's own order, the search stays in the processor's cache.
    distance, nearest = tree.query(points[tree.indices], k=[2], distance_upper_bound=span)
    back = np.argsort(tree.indices)
    return spots.assign(spacing=distance[back, 0], nearest=nearest[back, 0])


def typical_spacing(spots: pd.DataFrame) -> float:
    """The median distance to the next spot, or 0 if no stand has two."""
    spacings = spots["spacing"][np.isfinite(spots["spacing"])]
    return float(spacings.median()) if len(spacings) else 0.0


def refuse_degrees(roster: Roster, spacing: float) -> None:
    x, y = (roster.rows.required(axis, "to place it on the map") for axis in "xy")
    smaller, larger = sorted(roster.data[["x", "y"]].abs().max())
    named = {x.name.lower()[:3], y.name.lower()[:3]} in ({"lon", "lat"}, {"lng", "lat"})
    if (
        smaller <= 90
        and larger <= 360
        and (0 < spacing < DEGREE_SPACING or (named and spacing < 0.1))
    ):
        x.refuse(
            roster.data["x"].notna(),
            f"looks like degrees, with plants typically {spacing:.2g} apart. Distances need a flat "
            "map: project the coordinates to meters, for instance to UTM.",
        )


def shares_a_spot(stems: Roster) -> pd.Series:
    """Which neighbors stand where an earlier one does."""
    places = stems.data.loc[stems.is_neighbor, ["stand", "x", "y"]]
    return places.duplicated().reindex(stems.data.index, fill_value=False)


def refuse_unnamed_individuals(stems: Roster) -> None:
    """Stems at one spot that match in species far more often than next-door plants are one plant.

    Next-door plants set the chance, since species grow in patches and coordinates get rounded.
    """
    data, extra = stems.data, shares_a_spot(stems)
    if "species" not in data or not extra.any():
        return
    living = data.loc[stems.is_neighbor, ["stand", "x", "y", "species"]].dropna()
    spots = spots_of(living)
    spots["next_door"] = spots["species"].reset_index(drop=True).reindex(spots["nearest"]).array
    sharing = living[living.duplicated(["stand", "x", "y"])].merge(
        spots.dropna(), on=["stand", "x", "y"], suffixes=("", "_first")
    )
    if sharing.empty:
        return
    differ = (sharing["species"] != sharing["species_first"]).sum()
    chance = min(
        (sharing["next_door"] != sharing["species_first"]).mean(),
        (spots["next_door"] != spots["species"]).mean(),
    )
    if differ < chance * len(sharing) / 2 and bdtr(differ, len(sharing), chance) < 0.01:
        stems.rows.required("x", "to place it on the map").refuse(
            extra,
            f"puts a stem on the same spot as another. Such stems are of one species in "
            f"{1 - differ / len(sharing):.0%} of cases, against {1 - chance:.0%} for next-door "
            "plants, so they seem to be stems of one plant, which must not crowd itself. Name the "
            "column that they share, as in columns: {individual: treeID}. If each row is a plant "
            "of its own, add shared_coordinates: separate_plants.",
        )


def pairs_below_least_distance(study: Study) -> np.ndarray:
    """For each focal row, how many neighbors a kernel that is infinite at zero moves away."""
    if study.measured is None:
        (focal, plants), span = _points(study.focal, study.plants)
        near = KDTree(focal).sparse_distance_matrix(
            KDTree(plants), min(study.least_distance, span), output_type="ndarray"
        )
        rows, neighbors, distances = near["i"], near["j"], near["v"]
    else:
        rows, neighbors, distances = (study.measured[name].to_numpy() for name in study.measured)

    def of_pairs(name: str) -> tuple[np.ndarray, np.ndarray]:
        return study.focal[name].to_numpy()[rows], study.plants[name].to_numpy()[neighbors]

    moved = (distances < study.least_distance) & np.not_equal(*of_pairs("individual"))
    if study.larger_only:
        moved &= np.less(*of_pairs("size"))
    return np.bincount(rows[moved], minlength=len(study.focal))
