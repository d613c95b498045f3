"""Plants near their plot's boundary have unmapped neighbors, and so are not focal."""

import numpy as np
import pandas as pd
import shapely

from neighborwood.base.errors import InputError, suggest
from neighborwood.config.boundary import Shape, ShapeOfEachPlot
from neighborwood.config.tidy_settings import TidySettings
from neighborwood.tidy.design import Design
from neighborwood.tidy.outlines import concave_outline, hull_of, searched_area
from neighborwood.tidy.roster import Roster

OUTSIDE = "outside the boundary"

type Corners = list[list[float]]


def trim_edges(focal: Roster, settings: TidySettings, strict: bool) -> dict[str, Corners]:
    """Returns each plot's boundary, at its first census."""
    radius = settings.edge_radius
    if radius is None:
        return {}
    data = focal.data
    stated = _stated_shapes(focal, settings, strict)
    depth = np.full(len(data), np.inf)
    boundaries: dict[str, Corners] = {}
    places, plots = data[["x", "y"]].to_numpy(), data["plot"].to_numpy()
    # A plot may have been enlarged, so each census has a hull of its own.
    recorded = data.get("state", pd.Series("alive", data.index)).isin(["alive", "dead"])
    on_map, is_focal = recorded.to_numpy() & np.isfinite(places).all(axis=1), focal.is_focal
    for records in data.groupby(["census", "stand", "plot"]).indices.values():
        plot, inner = plots[records[0]], records[is_focal[records]]
        if not len(inner) or (settings.sites and plot not in stated):
            continue
        shape = stated.get(plot)
        if shape:
            outline = _polygon(shape)
        else:
            outline = _hull(places[records[on_map[records]]], plot, focal, settings)
        depth[inner] = _depth(places[inner], outline, shape)
        boundaries.setdefault(plot, shapely.get_coordinates(outline).tolist())

    # Rounding must not decide for a plant that stands exactly one radius in.
    depth += 1e-8 * radius
    _refuse_too_wide(depth[is_focal], radius, settings.min_focal)
    focal.bar_as_focal(depth < 0, OUTSIDE)
    focal.bar_as_focal(depth < radius, f"within {radius:g} of the boundary")
    return boundaries


def mapped_areas(design: Design, settings: TidySettings) -> dict[str, Corners]:
    """Of each plot of sites whose sources span an area, in seed rain."""
    if not settings.has_ground:
        return {}
    sites, plants, areas = design.focal, design.plants, {}
    # Where only the sites name plots, those lie on one map.
    named = sites if plants.rows.optional("plot") else plants
    stated = _stated_shapes(named, settings, True)
    plots = np.resize(named.data["plot"].to_numpy(), len(sites.data))
    for plot, rows in sites.data.groupby(plots).indices.items():
        stands = sites.data["stand"].iloc[rows]
        own, traps = (
            one.data.loc[one.data["stand"].isin(stands), ["x", "y"]].dropna().drop_duplicates()
            for one in (plants, sites)
        )
        if shape := stated.get(str(plot)):
            outline, is_outside = _polygon(shape), np.zeros(len(sites.data), bool)
            is_outside[rows] = _depth(sites.data[["x", "y"]].to_numpy()[rows], outline, shape) < 0
            sites.bar_as_focal(is_outside, OUTSIDE)
            if n_outside := np.sum(_depth(own.to_numpy(), outline, shape) < 0):
                design.remarks.append(
                    f"{n_outside:,} plants lie outside the stated boundary, where seed is allowed "
                    "for as unmapped. Is the boundary the mapped area?"
                )
        else:
            outline = searched_area(pd.concat([own, traps]).to_numpy()) if len(own) else None
        if outline and outline.area > 0:
            areas[str(plot)] = shapely.get_coordinates(outline).tolist()
    return areas


def _stated_shapes(focal: Roster, settings: TidySettings, strict: bool) -> dict[str, Shape]:
    plots = list(focal.data["plot"].unique())
    if isinstance(settings.boundary, ShapeOfEachPlot):
        for plot in settings.boundary.plots.keys() - plots if strict else ():
            raise InputError(
                f"`boundary` names the plot '{plot}', which is not in {focal.rows.files}. "
                f"{suggest(plot, plots)}"
            )
        return settings.boundary.plots
    return dict.fromkeys(plots, settings.boundary) if isinstance(settings.boundary, Shape) else {}


def _polygon(shape: Shape) -> shapely.Geometry:
    if shape.x and shape.y:
        return shapely.box(shape.x[0], shape.y[0], shape.x[1], shape.y[1])
    if shape.center:
        return shapely.Point(shape.center).buffer(shape.radius, quad_segs=32)
    polygon = shapely.Polygon(shape.polygon)
    if not polygon.is_valid:
        raise InputError(
            f"A polygon in `boundary` crosses itself ({shapely.is_valid_reason(polygon)}). "
            "List its corners in order around it."
        )
    return polygon


def _hull(points: np.ndarray, plot: str, focal: Roster, settings: TidySettings) -> shapely.Geometry:
    hull = hull_of(points)
    outline = None if settings.boundary == "hull" else concave_outline(points, hull)
    if outline is None:
        return hull
    named = focal.rows.optional("plot") is not None
    pieces = shapely.get_parts(outline)
    if len(pieces) == 1:
        digits = max(0, 3 - int(np.log10(np.sqrt(hull.area))))
        corners = shapely.get_coordinates(pieces[0].exterior)[:-1].round(digits).tolist()
        shape = f"{{polygon: {corners}}}"
        shape = f"{{plots: {{{plot!r}: {shape}}}}}" if named else shape
        remedy = f"State the boundary. This outline follows the plants:\n  boundary: {shape}\n"
    else:
        remedy = (
            f"The plants form {len(pieces)} patches. If these were mapped apart, name the column "
            "that tells them apart, as in columns: {plot: site}; or state a `boundary`. "
        )
    raise InputError(
        f"{focal.rows.files}: {1 - outline.area / hull.area:.0%} of the hull of "
        f"{f'plot {plot!r}' if named else 'the plants'} is empty ground along its edge. If it was "
        f"not mapped, plants beside it would seem to have few neighbors. {remedy}"
        "If that ground was mapped and is bare, add boundary: hull."
    )


def _depth(points: np.ndarray, outline: shapely.Geometry, shape: Shape | None) -> np.ndarray:
    """The distance to the boundary, negative outside it."""
    if shape and shape.center:
        return shape.radius - np.linalg.norm(points - shape.center, axis=1)
    if outline.area == 0:
        return np.zeros(len(points))
    distance = shapely.distance(shapely.points(points), outline.exterior)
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
        f"boundary, and a fit needs {needed} (`min_focal`). {remedy}"
    )
