"""Plants near their plot's boundary have unmapped neighbors, and so are not focal."""

import numpy as np
import pandas as pd
import shapely

from neighborwood.base.errors import InputError
from neighborwood.config.boundary import Shape
from neighborwood.config.tidy_settings import TidySettings
from neighborwood.tidy.boundaries import Corners, corners_of, outline_of, stated_shapes
from neighborwood.tidy.design import Design
from neighborwood.tidy.faults import Faults
from neighborwood.tidy.outlines import (
    searched_area,
)
from neighborwood.tidy.roster import Roster

OUTSIDE = "outside the boundary"
_FEWEST_SOURCES, _FEW_SITES = 20, 0.05


def trim_edges(design: Design, settings: TidySettings, faults: Faults | None) -> dict[str, Corners]:
    """Returns each plot's boundary, at its first census. Without `faults`, nothing is doubted."""
    focal, plants, radius = design.focal, design.plants, settings.edge_radius
    if radius is None:
        return {}
    data, stated = focal.data, stated_shapes(focal, settings, faults is not None)
    depth, is_guessed = np.full(len(data), np.inf), np.zeros(len(data), bool)
    boundaries: dict[str, Corners] = {}
    places, mapped = data[["x", "y"]].to_numpy(), _mapped(plants)
    maps, own_places = mapped.groupby("stand").indices, mapped[["x", "y"]].to_numpy()
    # A plot may have been enlarged, so each census has a hull of its own.
    for (*_, stand, plot), records in data.groupby(["census", "stand", "plot"]).indices.items():
        inner, points = records[focal.is_focal[records]], own_places[maps.get(stand, [])]
        shape = stated.get(plot)
        if not len(inner) or (settings.sites and not shape and len(points) < _FEWEST_SOURCES):
            continue
        if shape or not settings.sites:
            doubts = None if shape and plot in boundaries else faults
            outline = outline_of(points, shape, plot, plants, settings, doubts)
        else:
            outline, is_guessed[inner] = searched_area(points), settings.boundary != "hull"
        depth[inner] = _depth(places[inner], outline, shape)
        boundaries.setdefault(plot, corners_of(outline))

    # Rounding must not decide for a plant that stands exactly one radius in.
    depth += 1e-8 * radius
    _refuse_sites_at_the_edge(focal, is_guessed & (depth < radius), radius)
    _refuse_too_wide(depth[focal.is_focal], radius, settings.min_focal)
    focal.bar_as_focal(depth < 0, OUTSIDE)
    focal.bar_as_focal(depth < radius, f"within {radius:g} of the boundary")
    return boundaries


def _mapped(plants: Roster) -> pd.DataFrame:
    data = plants.data
    return data.loc[data["state"].isin(["alive", "dead"]), ["stand", "x", "y"]].dropna()


def _refuse_sites_at_the_edge(sites: Roster, is_near: np.ndarray, radius: float) -> None:
    """A few are trimmed unasked. The hull of a few sources may say little of where was searched."""
    if is_near.sum() > _FEW_SITES * sites.is_focal.sum():
        sites.rows.required("x", "to place it on the map").refuse(
            is_near,
            f"lies within {radius:g} of the edge of the mapped plants, so that some of its "
            "neighbors may be unmapped. Add edges: allow to allow for those, or boundary: hull to "
            "leave such sites out. If more ground was searched, state the `boundary`. If nothing "
            "grows beyond the map, add boundary: none.",
        )


def mapped_areas(design: Design, settings: TidySettings, faults: Faults) -> dict[str, Corners]:
    """Of each plot whose plants span an area, where the ground beyond is allowed for."""
    if not settings.has_ground:
        return {}
    focal, plants, areas = design.focal, design.plants, {}
    # Where only the sites name plots, those lie on one map.
    named, mapped = focal if plants.rows.optional("plot") else plants, _mapped(plants)
    stated = stated_shapes(named, settings, True)
    plots = np.resize(named.data["plot"].to_numpy(), len(focal.data))
    for plot, rows in focal.data.groupby(plots).indices.items():
        stands, shape = focal.data["stand"].iloc[rows], stated.get(str(plot))
        own, sites = (
            one.loc[one["stand"].isin(stands), ["x", "y"]].dropna().drop_duplicates().to_numpy()
            for one in (mapped, focal.data[: None if settings.sites else 0])
        )
        outline = None
        if len(own) and (shape or not settings.sites):
            # Sources of one species may well fill only a corner of the searched ground.
            outline = outline_of(
                own, shape, str(plot), plants, settings, None if settings.sites else faults
            )
        if outline and shape:
            is_outside = np.zeros(len(focal.data), bool)
            is_outside[rows] = _depth(focal.data[["x", "y"]].to_numpy()[rows], outline, shape) < 0
            focal.bar_as_focal(is_outside, OUTSIDE)
            if n_outside := np.sum(_depth(own, outline, shape) < 0):
                design.remarks.append(
                    f"{n_outside:,} plants lie outside the stated boundary, where unmapped ones "
                    "are allowed for too. Is the boundary the mapped area?"
                )
        elif len(own):
            outline = searched_area(np.vstack([own, sites]))
        if outline and outline.area > 0:
            areas[str(plot)] = corners_of(outline)
    return areas


def _depth(points: np.ndarray, outline: shapely.Geometry, shape: Shape | None) -> np.ndarray:
    """The distance to the boundary, negative outside it."""
    if shape and shape.center and not shape.holes:
        return shape.radius - np.linalg.norm(points - shape.center, axis=1)
    if outline.area == 0:
        return np.zeros(len(points))
    distance = shapely.distance(shapely.points(points), outline.boundary)
    return np.where(shapely.intersects_xy(outline, points), distance, -distance)


def _refuse_too_wide(depth: np.ndarray, radius: float, needed: int) -> None:
    remaining = np.sum(depth >= radius)
    if remaining >= needed:
        return
    widest = np.sort(depth)[-needed]
    if widest > 1e-6 * radius:
        step = 10 ** (np.floor(np.log10(widest)) - 1)
        remedy = f"A radius of {np.floor(widest / step) * step:g} or less would leave {needed}."
    else:
        remedy = "No radius would help: check `boundary`, and the columns x, y and plot."
    raise InputError(
        f"Only {remaining} of {len(depth):,} possible focal rows lie {radius:g} or more inside the "
        f"boundary, and a fit needs {needed} (`min_focal`). {remedy} `edges: allow` keeps them all."
    )
