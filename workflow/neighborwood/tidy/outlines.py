"""The hull of a plot's plants, and whether the plot really fills it."""

import numpy as np
import pandas as pd
import shapely
from scipy.spatial import Delaunay
from shapely import affinity

# Lengths are in plant spacings, the side of the square that each plant would have to itself.
GAP_WIDTH = 4.0
BAY_HALF_WIDTH = 1.2
BAY_PLANTS = 20
BAY_SHARE = 0.015
MAX_POINTS = 4000
HOLE_PLANTS, HOLE_SHARE = 60, 0.05
# A rectangle fills this share of a hole, or it takes that share of the plot.
SQUARE_HOLE, HUGE_HOLE = 0.85, 0.18


def hull_of(points: np.ndarray) -> shapely.Geometry:
    # As one line, the points need no Python object each.
    return shapely.convex_hull(shapely.linestrings(np.vstack([points, points[:1]])))


def searched_area(points: np.ndarray) -> shapely.Geometry:
    """The hull, enlarged by as much as it falls short on average (Ripley & Rasson 1977)."""
    hull = hull_of(points)
    factor = (1 - min((shapely.count_coordinates(hull) - 1) / len(points), 0.5)) ** -0.5
    return affinity.scale(hull, factor, factor, origin="centroid")


def _gaps(points: np.ndarray, hull: shapely.Geometry) -> tuple[np.ndarray, float, shapely.Geometry]:
    """Few enough of the points, their spacing, and the ground that they leave empty."""
    points = pd.DataFrame(points).drop_duplicates().to_numpy()
    spacing = np.sqrt(hull.area / min(len(points), MAX_POINTS))
    if len(points) > MAX_POINTS:
        points = points[np.argsort(points.sum(axis=1))]
        points = points[~pd.DataFrame(points // spacing).duplicated()]
    corners = points[Delaunay(points).simplices]
    longest = np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2).max(axis=1)
    return (
        points,
        spacing,
        shapely.union_all(shapely.polygons(corners[longest > GAP_WIDTH * spacing])),
    )


def _empty_box(points: np.ndarray, center: np.ndarray, step: float, most: int) -> shapely.Geometry:
    """Grown from the center, a side at a time, until each touches a plant."""
    box = np.r_[center, center]

    def within(box: np.ndarray, margin: np.ndarray) -> np.ndarray:
        return points[((points > box[:2] + margin) & (points < box[2:] - margin)).all(axis=1)]

    for side in np.tile(np.arange(4), most):
        grown = box + step * np.eye(4)[side] * (1 if side > 1 else -1)
        # The flanks may have overshot into a natural gap, whose end must not stop this side.
        box = box if len(within(grown, 2 * step * np.eye(2)[1 - side % 2])) else grown
    while len(inside := within(box, np.zeros(2))):
        edges = np.tile(inside[0], 2)
        side = np.abs(edges - box).argmin()
        box[side] = edges[side]
    return shapely.box(*box)


def holes_in(points: np.ndarray, outline: shapely.Geometry) -> list[shapely.Geometry]:
    """Empty ground within it that is too square, or too large, for a natural gap."""
    hull = hull_of(points) if len(points) >= 4 * HOLE_PLANTS else None
    if hull is None or hull.area == 0:
        return []
    origin, holes = points.min(axis=0), []
    few, spacing, gaps = _gaps(points - origin, hull)
    for gap in shapely.get_parts(gaps):
        area = _open_area(gap, spacing)
        if (
            area < max(HOLE_PLANTS * spacing**2, HOLE_SHARE * hull.area)
            or gap.distance(hull_of(few).boundary) < spacing / 100
        ):
            continue
        near = few[shapely.intersects_xy(gap.buffer(2 * spacing).envelope, few)]
        box = _empty_box(
            near,
            shapely.get_coordinates(gap.centroid)[0],
            spacing / 3,
            int(3 * gap.length / spacing / 2),
        )
        is_square = box.area > max(SQUARE_HOLE * area, HOLE_PLANTS * spacing**2)
        is_round = area > HUGE_HOLE * hull.area and gap.area > 0.85 * gap.convex_hull.area
        hole = box if is_square else gap.buffer(-spacing / 2).convex_hull.simplify(spacing / 2)
        hole = shapely.transform(hole, lambda xy: xy + origin)
        if (is_square or is_round) and outline.contains(hole):
            holes.append(hole)
    return holes


def unfilled_share(points: np.ndarray, outline: shapely.Geometry) -> float:
    """Of a stated outline, if more lies beyond the plants than clumping explains. Else 0."""
    hull = hull_of(points) if len(points) >= 2 * BAY_PLANTS else None
    if hull is None or hull.area == 0:
        return 0.0
    spacing = np.sqrt(hull.area / len(points))
    frames = [shapely.oriented_envelope(hull), shapely.minimum_bounding_circle(hull)]
    frame = min(frames, key=shapely.area)
    empty = outline.difference(frame.buffer(1.5 * spacing)).area
    # Plants that end at straight or round edges end where the mapping did.
    is_sharp = hull.area > 0.93 * frame.area
    is_much = empty > max(BAY_PLANTS * spacing**2, (0.08 if is_sharp else 0.45) * outline.area)
    return float(outline.difference(hull).area / outline.area) * is_much


def concave_outline(points: np.ndarray, hull: shapely.Geometry) -> shapely.Geometry | None:
    """The hull less its large empty bays, or None if it has none."""
    if len(points) < 2 * BAY_PLANTS or hull.area == 0:
        return None
    origin = points.min(axis=0)
    points, spacing, gaps = _gaps(points - origin, hull)
    whole = hull_of(points)
    bays = [
        gap
        for gap in shapely.get_parts(gaps)
        if gap.distance(whole.boundary) < spacing / 100
        and _open_area(gap, spacing) > max(BAY_PLANTS * spacing**2, BAY_SHARE * hull.area)
    ]
    if not bays:
        return None
    outline = whole.difference(shapely.union_all(bays)).simplify(spacing)
    pieces = [piece for piece in shapely.get_parts(outline) if piece.area > spacing**2]
    if not pieces:  # Nothing but gaps, as between the rows of a plantation.
        return None
    return shapely.transform(shapely.multipolygons(pieces), lambda xy: xy + origin)


def _open_area(gap: shapely.Geometry, spacing: float) -> float:
    """Without the slivers that line any edge."""
    width = BAY_HALF_WIDTH * spacing
    return gap.buffer(-width).buffer(width, join_style="mitre").intersection(gap).area
