"""Neighbors and segment vectors from a data frame."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from neighborwood.base.errors import InputError
from neighborwood.base.study import Study
from neighborwood.neighbors.segments import Segments, segments_of
from neighborwood.read.tables import frame_table


class SegmentVectors(NamedTuple):
    """In Stan, row i's neighbors are `segment(distance, positions[i], counts[i])`."""

    distance: np.ndarray
    neighbor: np.ndarray
    """Row numbers from 0, so that `plants["size"].to_numpy()[neighbor]` are their sizes."""
    counts: np.ndarray
    positions: np.ndarray
    """From 1."""


def _segments(
    plants: pd.DataFrame, radius: float, x: str, y: str, plot: str | None, individual: str | None
) -> Segments:
    if not 0 < radius < np.inf or plants.empty:
        raise InputError("Give at least one plant, and a positive radius.")
    table = frame_table(plants, "the data frame")
    given = {"x": (x, table.numbers), "y": (y, table.numbers)}
    given |= {"stand": (plot, table.keys)} if plot else {}
    given |= {"individual": (individual, table.keys)} if individual else {}
    rows = pd.DataFrame({"stand": 0, "individual": np.arange(len(plants))})
    for role, (column, read) in given.items():
        values = read(column)
        if len(values) < len(plants):
            raise InputError("The data frame has rows that are wholly empty. Drop them.")
        table.refuse(values.isna(), column, "is missing.")
        rows[role] = values.to_numpy()
    rows["individual"] = rows.groupby(["stand", "individual"]).ngroup()
    rows["stand"] = pd.factorize(rows["stand"])[0]
    return segments_of(Study(focal=rows, plants=rows), radius)


def find_neighbors(
    plants: pd.DataFrame,
    radius: float,
    x: str = "x",
    y: str = "y",
    plot: str | None = None,
    individual: str | None = None,
) -> pd.DataFrame:
    """A row a pair: `focal` and `neighbor`, as labels of the frame's index, and `distance`.

    Pairs never cross a `plot`, and the stems of one `individual` are no neighbors of each other.
    """
    pairs = _segments(plants, radius, x, y, plot, individual).values()
    labels = {role: plants.index[getattr(pairs, role)] for role in ("focal", "neighbor")}
    return pd.DataFrame(labels | {"distance": pairs.distance})


def segment_vectors(
    plants: pd.DataFrame,
    radius: float,
    x: str = "x",
    y: str = "y",
    plot: str | None = None,
    individual: str | None = None,
) -> SegmentVectors:
    """The pairs of `find_neighbors`, end to end, with each row's count and position."""
    segments = _segments(plants, radius, x, y, plot, individual)
    pairs = segments.values()
    return SegmentVectors(
        pairs.distance, pairs.neighbor, segments.counts.ravel(), segments.positions.ravel()
    )
