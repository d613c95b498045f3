"""The ways to a posterior, and the order in which they are tried."""

from dataclasses import dataclass

from neighborwood.config.model import ModelSettings
from neighborwood.fit.layouts import MAX_SEGMENT_PAIRS
from neighborwood.model.bound import Bound
from neighborwood.neighbors.segments import Segments

# Up to these, sampling everything on all rows takes seconds.
_SMALL_ROWS, _SMALL_LEVELS = 1000, 300
# The sd of so few levels is too uncertain for a likelihood condensed about one value of it.
_FEW_LEVELS = 12
# Each sampled level needs an anchor of its own.
_MOST_ANCHORED_LEVELS = 100
# Rows times entries times the fourth root of the levels. This much takes about an hour.
_MOST_WORK = 5e6


@dataclass(frozen=True)
class Route:
    layout: str
    is_condensed: bool = False
    integrated: frozenset[str] = frozenset()
    """The keys of the Gaussian terms that are not sampled."""


def _condensed(bound: Bound, settings: ModelSettings) -> list[Route]:
    """Or no route, if too many levels would be left to sample."""
    sizes = {key: len(design.levels) for key, design in bound.designs.items()}
    is_free = settings.parameterization == "auto"
    # Levels that overlap in each row cannot be placed one by one, so they mix badly if sampled.
    few = {
        k for k, one in bound.designs.items() if sizes[k] <= _FEW_LEVELS and one.level.shape[1] == 1
    }
    keys = frozenset(
        term.key
        for term in bound.model.gaussians
        if term.is_nuisance or (is_free and term.is_linear and term.key not in few)
    )
    sampled = sum(size for key, size in sizes.items() if key not in keys)
    return [Route("compressed", True, keys)] * (sampled <= _MOST_ANCHORED_LEVELS)


def routes(bound: Bound, segments: Segments | None, settings: ModelSettings) -> list[Route]:
    """Each is taken if the one before fails. One that sums pairs starts from a compressed fit."""
    model, designs = bound.model, bound.designs.values()
    levels = sum(len(design.levels) for design in designs)
    work = bound.n_rows * (1 + sum(d.level.shape[1] for d in designs)) * (1 + levels) ** 0.25
    condensed, all_rows = _condensed(bound, settings), Route("compressed")
    if settings.layout in ("segment", "matrix"):
        first = condensed[0] if model.is_plain and segments else all_rows
        return [first, *[Route(settings.layout)] * bool(segments)]
    is_small = bound.n_rows <= _SMALL_ROWS and levels <= _SMALL_LEVELS
    is_small &= not any(term.is_nuisance for term in model.gaussians)
    found = [] if is_small and settings.layout == "auto" and not model.is_plain else condensed
    if work <= _MOST_WORK or not found:
        found.append(all_rows)
        found += [Route("segment")] * bool(segments and segments.size <= MAX_SEGMENT_PAIRS)
    return found
