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


def hull_of(points: np.ndarray) -> shapely.Geometry:
    # As one line, the points need no Python object each.
    return shapely.convex_hull(shapely.linestrings(np.vstack([points, points[:1]])))


def searched_area(points: np.ndarray) -> shapely.Geometry:
    """The hull, enlarged by as much as it falls short on average (Ripley & Rasson 1977)."""
    hull = hull_of(points)
    factor = (1 - min((shapely.count_coordinates(hull) - 1) / len(points), 0.5)) ** -0.5
    return affinity.scale(hull, factor, factor, origin="centroid")


def concave_outline(points: np.ndarray, hull: shapely.Geometry) -> shapely.Geometry | None:
    """The hull less its large empty bays, or None if it has none."""
    if len(points) < 2 * BAY_PLANTS or hull.area == 0:
        return None
    origin = points.min(axis=0)
    points = pd.DataFrame(points - origin).drop_duplicates().to_numpy()
    spacing = np.sqrt(hull.area / min(len(points), MAX_POINTS))
    if len(points) > MAX_POINTS:
        points = points[np.argsort(points.sum(axis=1))]
        points = points[~pd.DataFrame(points // spacing).duplicated()]
    corners = points[Delaunay(points).simplices]
    longest = np.linalg.norm(corners - np.roll(corners, 1, axis=1), axis=2).max(axis=1)
    gaps = shapely.union_all(shapely.polygons(corners[longest > GAP_WIDTH * spacing]))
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
