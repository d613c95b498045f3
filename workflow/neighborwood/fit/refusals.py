"""Data from which nothing can be learned, or that are too large to fit."""

import numpy as np

from neighborwood.base.errors import InputError
from neighborwood.fit.layouts import MAX_MATRIX_CELLS, MAX_SEGMENT_PAIRS
from neighborwood.fit.routes import Route
from neighborwood.model.bound import Bound
from neighborwood.model.names import spaced
from neighborwood.neighbors.segments import Segments

# Compression holds about 3 kB for each.
MAX_NEIGHBORHOODS = 3_000_000
# All draws of every sampled level are in memory while they are diagnosed.
MAX_SAMPLED_LEVELS = 100_000
SAMPLED_ROWS = 500


def refuse_uniform_crowding(bound: Bound, segments: Segments) -> None:
    """As in a plantation whose trees all count alike. It is tried on some rows, at two kernels."""
    model, term = bound.model, bound.model.neighbors
    rows = spaced(bound.n_rows, SAMPLED_ROWS)
    kernels = model.standardized(np.outer([0, 0.5], np.ones(len(model.scalars))))
    crowding = bound.select(rows).exact_crowding(segments.select(rows), kernels)
    is_uniform = (crowding.std(axis=1) <= 1e-6 * np.abs(crowding).mean(axis=1)) & crowding.all(
        axis=1
    )
    if is_uniform.all(axis=0).any() and not model.adds_sources:
        raise InputError(
            f"Within {term.radius:g}, every focal plant is equally crowded, so no "
            "kernel can tell them apart. Let neighbors count by their size, or include plants "
            "that were spaced otherwise."
        )


def refuse_too_large(bound: Bound, pairs: float, layout: str, first: Route) -> None:
    study, way_out = bound.study, "Use `layout: auto`, which gives the same posterior."
    neighborhoods = bound.n_rows * len(study.classes) * bound.model.has_neighbors
    if layout == "matrix" and study.weightings and neighborhoods:
        raise InputError(f"The matrix layout cannot weight neighbors. {way_out}")
    if layout == "matrix" and (cells := neighborhoods * len(study.plants)) > MAX_MATRIX_CELLS:
        raise InputError(
            f"The matrix layout would have {cells:,} cells, and its limit is "
            f"{MAX_MATRIX_CELLS:,}. {way_out}"
        )
    if layout == "segment" and pairs > MAX_SEGMENT_PAIRS:
        raise InputError(
            f"The segment layout would have {pairs:,.0f} pairs, and its limit is "
            f"{MAX_SEGMENT_PAIRS:,}. {way_out}"
        )
    if neighborhoods > MAX_NEIGHBORHOODS:
        raise InputError(
            f"Focal rows times classes of neighbors come to {neighborhoods:,}, and the "
            f"limit is {MAX_NEIGHBORHOODS:,}. Merge classes, or fit in parts with `by`."
        )
    sampled = [one for key, one in bound.designs.items() if key not in first.integrated]
    if (levels := sum(len(design.levels) for design in sampled)) > MAX_SAMPLED_LEVELS:
        raise InputError(
            f"{levels:,} levels would be sampled, and the limit is {MAX_SAMPLED_LEVELS:,}. With "
            "`layout: auto` and `parameterization: auto`, they are integrated out instead."
        )


def refuse_unfit(bound: Bound, segments: Segments | None, layout: str, first: Route) -> None:
    study = bound.study
    refuse_too_large(bound, segments.size if segments else 0, layout, first)
    if segments is not None:
        for name, counts in zip(study.classes, segments.counts.T, strict=True):
            if not counts.any():
                kind = "a neighbor" + f" of class '{name}'" * (len(study.classes) > 1)
                radius = bound.model.neighbors.radius
                raise InputError(f"No focal plant has {kind} within {radius:g}. Raise the radius.")
        refuse_uniform_crowding(bound, segments)
    if bound.model.family.is_measured and not np.ptp(study.focal["response"]):
        raise InputError("Every focal plant has the same response, so nothing can be fitted.")
