"""What one more typical neighbor does to the response, on the response's own scale."""

import numpy as np
import pandas as pd

from neighborwood.base.study import Study, per_trial
from neighborwood.model.names import Values, spaced
from neighborwood.model.terms.neighbors import QUOTED_SHARE, Neighbors
from neighborwood.neighbors.classes import kind_of, typical_weights
from neighborwood.posterior.fitted import Fitted
from neighborwood.posterior.summary import quantiles

DRAWS = 1000
_ROWS, _ROWS_FOR_SIZES = 100, 30
_SHARES_OF_RADIUS = np.array([0.02, 0.05, 0.1, 0.15, QUOTED_SHARE, 0.25, *np.linspace(0.3, 1, 8)])
CONTRAST = "difference"


def typical_size(study: Study, kind: int | None = None) -> float:
    """The median among plants that could be neighbors: of this kind, or of any."""
    if "size" not in study.plants:
        return 1.0
    sizes = study.plants["size"].to_numpy()
    counts = sizes > study.focal["size"].min() if study.larger_only else np.ones(len(sizes), bool)
    if kind is not None:
        rows = spaced(len(study.focal), _ROWS_FOR_SIZES)[:, None]
        is_of_kind = counts & (kind_of(study)(rows, np.arange(len(sizes))) == kind)
        counts = is_of_kind if is_of_kind.any() else counts
    return float(np.median(np.broadcast_to(sizes, counts.shape)[counts]))


def added_crowding(
    term: Neighbors, values: Values, size: float, weights: np.ndarray, share: float = QUOTED_SHARE
) -> np.ndarray:
    """By one neighbor at this share of the radius. Its `weights` have the shape (row, class)."""
    kernel = term.weights(values, np.array([share * term.radius]))
    return (term.by_size(values, np.array([size])) * kernel[..., 0].T)[:, None] * weights


def _changes(fitted: Fitted, kind: int, size: float) -> np.ndarray:
    """Of shape (draw, distance), averaged over the focal rows for which the neighbor counts."""
    study, term, values = fitted.study, fitted.model.neighbors, fitted.values
    rows = np.arange(len(study.focal))
    rows = rows[study.focal["size"] < size] if study.larger_only else rows
    # Evenly spaced in crowding, a hundred rows give the average of all.
    assert fitted.segments is not None
    rows = rows[np.lexsort(fitted.segments.counts[rows].T[::-1])]
    _, bound, crowding, linked = fitted.block(np.sort(rows[spaced(len(rows), _ROWS)]))
    weights = typical_weights(bound.study, kind)

    def average(linked: np.ndarray) -> np.ndarray:
        return per_trial(bound.study, bound.expected(values, linked)).mean(axis=1)

    added = (added_crowding(term, values, size, weights, share) for share in _SHARES_OF_RADIUS)
    after = [average(bound.predictor(values, crowding + one)) for one in added]
    return np.column_stack(after) - average(linked)[:, None]


def one_more_neighbor(fitted: Fitted) -> pd.DataFrame:
    """The change in expected response by kind of neighbor and distance.

    Each kind has its own typical size. Conspecifics are contrasted with others of the same size.
    """
    fitted, study = fitted.widened(DRAWS), fitted.study
    sizes = {name: typical_size(study, kind) for kind, name in enumerate(study.kinds)}
    changes = {name: _changes(fitted, kind, sizes[name]) for kind, name in enumerate(study.kinds)}
    if study.tells_conspecifics:
        sizes[CONTRAST] = typical_size(study)
        changes[CONTRAST] = np.subtract(*(_changes(fitted, k, sizes[CONTRAST]) for k in (0, 1)))
    distances = fitted.model.neighbors.radius * _SHARES_OF_RADIUS
    shared = {"distance": distances, "quoted": _SHARES_OF_RADIUS == QUOTED_SHARE}
    return pd.concat(
        pd.DataFrame(
            {"neighbor_class": name, **shared, "size": sizes[name], **quantiles(change)}
        ).assign(chance_of_rise=np.mean(change > 0, axis=0))
        for name, change in changes.items()
    ).reset_index(drop=True)
