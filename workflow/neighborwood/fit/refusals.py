"""Data from which nothing can be learned, or that are too large to fit."""

import numpy as np

from neighborwood.base.errors import InputError
from neighborwood.fit.layouts import MAX_MATRIX_CELLS, MAX_SEGMENT_PAIRS
from neighborwood.fit.routes import Route
from neighborwood.model.bound import Bound
from neighborwood.neighbors.segments import Segments

# Compression holds about 3 kB for each.
MAX_NEIGHBORHOODS = 3_000_000
# All draws of every sampled level are in memory while they are diagnosed.
MAX_SAMPLED_LEVELS = 100_000


def _refuse_unfit_neighbors(bound: Bound, segments: Segments, layout: str) -> None:
    study, term = bound.study, bound.model.neighbors
    for name, counts in zip(study.classes, segments.counts.T, strict=True):
        kind = "a neighbor" if len(study.classes) == 1 else f"a neighbor of class '{name}'"
        if not counts.any():
            raise InputError(f"No focal plant has {kind} within {term.radius:g}. Raise the radius.")
        alike = term.kernel == "flat" and term.size_exponent == 0 and name in study.kinds
        if alike and not np.ptp(counts) and not bound.model.adds_sources:
            raise InputError(
                f"Within {term.radius:g}, every focal plant has {counts[0]} neighbors, so a flat "
                "kernel cannot tell them apart. Lower the radius, or choose another kernel."
            )
    cells = segments.counts.size * len(study.plants)
    way_out = "Use `layout: auto`, which gives the same posterior."
    if layout == "matrix" and study.weightings:
        raise InputError(f"The matrix layout cannot weight neighbors. {way_out}")
    if layout == "matrix" and cells > MAX_MATRIX_CELLS:
        raise InputError(
            f"The matrix layout would have {cells:,} cells, and its limit is "
            f"{MAX_MATRIX_CELLS:,}. {way_out}"
        )
    if layout == "segment" and segments.size > MAX_SEGMENT_PAIRS:
        raise InputError(
            f"The segment layout would have {segments.size:,} pairs, and its limit is "
            f"{MAX_SEGMENT_PAIRS:,}. {way_out}"
        )
    if segments.counts.size > MAX_NEIGHBORHOODS:
        raise InputError(
            f"Focal rows times classes of neighbors come to {segments.counts.size:,}, and the "
            f"limit is {MAX_NEIGHBORHOODS:,}. Merge classes, or fit in parts with `by`."
        )


def refuse_unfit(bound: Bound, segments: Segments | None, layout: str, first: Route) -> None:
    if segments is not None:
        _refuse_unfit_neighbors(bound, segments, layout)
    if bound.model.family.is_measured and not np.ptp(bound.study.focal["response"]):
        raise InputError("Every focal plant has the same response, so nothing can be fitted.")
    sampled = [one for key, one in bound.designs.items() if key not in first.integrated]
    if (levels := sum(len(design.levels) for design in sampled)) > MAX_SAMPLED_LEVELS:
        raise InputError(
            f"{levels:,} levels would be sampled, and the limit is {MAX_SAMPLED_LEVELS:,}. With "
            "`layout: auto` and `parameterization: auto`, they are integrated out instead."
        )
