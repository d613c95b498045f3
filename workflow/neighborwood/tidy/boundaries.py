"""A plot's outline, stated or from its plants, and whether the plants bear it out."""

import numpy as np
import shapely

from neighborwood.base.errors import InputError, suggest
from neighborwood.config.boundary import Shape, ShapeOfEachPlot
from neighborwood.config.tidy_settings import TidySettings
from neighborwood.tidy.faults import Faults
from neighborwood.tidy.outlines import (
    concave_outline,
    holes_in,
    hull_of,
    unfilled_share,
)
from neighborwood.tidy.roster import Roster

type Corners = list[list[float]]


def corners_of(outline: shapely.Geometry) -> Corners:
    """One closed path, which goes round each hole the other way and back."""
    if not outline.area or not shapely.get_num_interior_rings(outline):
        return shapely.get_coordinates(outline).tolist()
    outer, *holes = map(
        shapely.get_coordinates, shapely.get_rings(shapely.orient_polygons(outline))
    )
    return np.vstack([outer, *(np.vstack([hole, outer[:1]]) for hole in holes)]).tolist()


def stated_shapes(focal: Roster, settings: TidySettings, strict: bool) -> dict[str, Shape]:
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
        outline = shapely.box(shape.x[0], shape.y[0], shape.x[1], shape.y[1])
    elif shape.center:
        outline = shapely.Point(shape.center).buffer(shape.radius, quad_segs=32)
    else:
        outline = shapely.Polygon(shape.polygon)
    polygon = shapely.Polygon(outline.exterior, shape.holes)
    if not polygon.is_valid:
        raise InputError(
            f"A polygon in `boundary` crosses itself ({shapely.is_valid_reason(polygon)}). "
            "List its corners in order around it, and keep holes inside it."
        )
    return polygon


def _offered(outline: shapely.Geometry, plot: str, plants: Roster) -> str:
    """As a line of config."""
    digits = max(0, 3 - int(np.log10(np.sqrt(outline.area))))
    outer, *holes = (
        shapely.get_coordinates(ring)[:-1].round(digits).tolist()
        for ring in shapely.get_rings(outline)
    )
    shape = f"{{polygon: {outer}{f', holes: {holes}' * bool(holes)}}}"
    return (
        f"\n  boundary: {{plots: {{{plot!r}: {shape}}}}}\n"
        if plants.rows.optional("plot")
        else f"\n  boundary: {shape}\n"
    )


def _whose(plot: str, plants: Roster) -> str:
    return f"plot {plot!r}" if plants.rows.optional("plot") else "the plants"


def outline_of(
    points: np.ndarray,
    shape: Shape | None,
    plot: str,
    plants: Roster,
    settings: TidySettings,
    faults: Faults | None,
) -> shapely.Geometry:
    outline = _polygon(shape) if shape else hull_of(points)
    if faults and shape and not settings.sites:
        faults.ask("bare_ground", _refuse_unfilled, points, outline, plot, plants)
    if faults and settings.boundary != "hull" and not settings.sites:
        if not shape and not faults.found:
            with faults.noted():
                _refuse_concave(points, outline, plot, plants)
        faults.ask("bare_ground", _refuse_holes, points, outline, plot, plants)
    return outline


def _refuse_unfilled(
    points: np.ndarray, outline: shapely.Geometry, plot: str, plants: Roster
) -> None:
    if share := unfilled_share(points, outline):
        raise InputError(
            f"{plants.rows.files}: {share:.0%} of the stated boundary of {_whose(plot, plants)} "
            "lies beyond all plants. If that was not mapped, plants beside it would seem to have "
            "few neighbors. Correct `boundary`, or remove it to go by the plants."
        )


def _refuse_holes(points: np.ndarray, outline: shapely.Geometry, plot: str, plants: Roster) -> None:
    if holes := holes_in(points, outline):
        holed = shapely.Polygon(
            outline.exterior, [*outline.interiors, *(hole.exterior for hole in holes)]
        )
        raise InputError(
            f"{plants.rows.files}: the map of {_whose(plot, plants)} has a hole of "
            f"{1 - holed.area / outline.area:.0%} of its area. If that was not mapped, plants "
            "beside it would seem to have few neighbors. Then state "
            f"it:{_offered(holed, plot, plants)}"
        )


def _refuse_concave(points: np.ndarray, hull: shapely.Geometry, plot: str, plants: Roster) -> None:
    if (outline := concave_outline(points, hull)) is None:
        return
    pieces = shapely.get_parts(outline)
    remedy = (
        f"State the boundary. This outline follows the plants:{_offered(pieces[0], plot, plants)}"
    )
    if len(pieces) > 1:
        remedy = (
            f"The plants form {len(pieces)} patches. If these were mapped apart, name the column "
            "that tells them apart, as in columns: {plot: site}; or state a `boundary`. "
        )
    raise InputError(
        f"{plants.rows.files}: {1 - outline.area / hull.area:.0%} of the hull of "
        f"{_whose(plot, plants)} is empty ground along its edge. If it was "
        f"not mapped, plants beside it would seem to have few neighbors. {remedy}"
        "If that ground was mapped and is bare, add boundary: hull."
    )
