"""Finding every pair within a radius."""

from collections.abc import Iterator

import numpy as np
import pandas as pd
from scipy.spatial import KDTree

from neighborwood.base.errors import InputError
from neighborwood.base.study import Study
from neighborwood.neighbors.classes import in_every_class, kind_of
from neighborwood.neighbors.pairs import CHUNK_PAIRS, REACH, Pairs

MAX_PAIRS = 1_000_000_000
Candidates = tuple[np.ndarray, np.ndarray, np.ndarray]


def _places(table: pd.DataFrame, radius: float) -> np.ndarray:
    """Stands are stacked too far apart for any pair to cross from one to another."""
    return np.column_stack([table["x"], table["y"], table["stand"] * 3.0 * radius])


def _mapped_candidates(study: Study, radius: float) -> Iterator[Candidates]:
    focal = _places(study.focal, radius)
    plants = KDTree(_places(study.plants, radius), balanced_tree=False)
    # Neighbors of every so-manieth row foretell the total, and where to cut the chunks.
    stride = max(len(focal) // 2000, 8)
    counts = plants.query_ball_point(focal[::stride], radius, return_length=True)
    expected = counts.mean() * len(focal)
    if expected > MAX_PAIRS:
        enough = 0.9 * radius * np.sqrt(MAX_PAIRS / expected)
        raise InputError(
            f"A radius of {radius:g} means about {expected:.2g} pairs of neighbors, and the limit "
            f"is {MAX_PAIRS:.0g}. Check that it is in the map's unit, try {enough:.2g} or less, "
            "or choose fewer focal plants."
        )
    chunk_of_row = np.cumsum(np.repeat(counts + 1, stride)[: len(focal)]) // CHUNK_PAIRS
    for rows in np.split(np.arange(len(focal)), np.flatnonzero(np.diff(chunk_of_row)) + 1):
        found = KDTree(focal[rows]).sparse_distance_matrix(
            plants, radius * REACH**2, output_type="ndarray"
        )
        yield found["i"] + rows[0], found["j"], found["v"]


def _measured_candidates(measured: pd.DataFrame) -> Iterator[Candidates]:
    pairs_before = measured["focal"].rank(method="min")
    for _, chunk in measured.groupby(pairs_before // CHUNK_PAIRS):
        focal, neighbor = (chunk[name].to_numpy(np.int64) for name in ("focal", "neighbor"))
        yield focal, neighbor, chunk["distance"].to_numpy(float)


def find_pairs(study: Study, radius: float) -> Iterator[Pairs]:
    classify = kind_of(study)
    rules = [("size", np.less)] if study.larger_only else []
    if study.measured is None:
        rules.append(("individual", np.not_equal))  # type: ignore[arg-type]
        candidates = _mapped_candidates(study, radius)
    else:
        candidates = _measured_candidates(study.measured)
    compared = [(study.focal[on].to_numpy(), study.plants[on].to_numpy(), by) for on, by in rules]
    for focal, neighbor, distance in candidates:
        keep = distance <= radius * REACH
        for own, others, holds in compared:
            keep &= holds(own[focal], others[neighbor])
        if not keep.any():
            continue
        classes = classify(focal, neighbor).astype(np.int16)
        pairs = Pairs(focal.astype(np.int32), classes, neighbor.astype(np.int32), distance)
        pairs = in_every_class(study, pairs.take(keep))
        segment = pairs.focal.astype(np.int64) * len(study.classes) + pairs.neighbor_class
        yield pairs.take(np.argsort(segment * len(study.plants) + pairs.neighbor))
