"""What one more typical neighbor does to the response, on the response's own scale."""

import numpy as np
import pandas as pd

from neighborwood.base.study import CONSPECIFIC_CLASSES, Study, per_trial
from neighborwood.model.names import spaced
from neighborwood.posterior.fitted import Fitted
from neighborwood.posterior.summary import quantiles

_ROWS, _DRAWS = 100, 1000
_SHARES_OF_RADIUS = np.array([0.02, 0.05, 0.1, 0.15, 0.2, 0.25, *np.linspace(0.3, 1, 8)])
_QUOTED_SHARE = 0.2
CONTRAST = "difference"


def _typical_neighbor(study: Study) -> tuple[float, np.ndarray]:
    """Its size, and the focal rows for which it would count."""
    rows = np.arange(len(study.focal))
    if "size" not in study.plants:
        return 1.0, rows
    sizes = study.plants["size"]
    if not study.larger_only:
        return sizes.median(), rows
    size = sizes[sizes > study.focal["size"].min()].median()
    return size, rows[study.focal["size"] < size]


def one_more_neighbor(fitted: Fitted) -> pd.DataFrame:
    """The change in expected response by class and distance, averaged over focal plants.

    Every class gets a neighbor of the same size, so that the classes can be compared.
    """
    fitted = fitted.widened(_DRAWS)
    term, values = fitted.model.neighbors, fitted.values
    size, rows = _typical_neighbor(fitted.study)
    # Evenly spaced in crowding, a hundred rows give the average of all.
    assert fitted.segments is not None
    rows = rows[np.argsort(fitted.segments.counts[rows].sum(axis=1), kind="stable")]
    _, bound, crowding, linked = fitted.block(np.sort(rows[spaced(len(rows), _ROWS)]))
    study = bound.study

    def average(linked: np.ndarray) -> np.ndarray:
        return per_trial(study, bound.expected(values, linked)).mean(axis=1)

    distances, exponent = term.radius * _SHARES_OF_RADIUS, term.points(values).size_exponent
    added, changes = size ** exponent[:, None] * term.weights(values, distances), {}
    for name, is_class in zip(study.classes, np.eye(len(study.classes)), strict=True):
        crowded = (crowding + np.outer(weight, is_class)[:, None] for weight in added.T)
        after = [average(bound.predictor(values, one)) for one in crowded]
        changes[name] = np.column_stack(after) - average(linked)[:, None]
    if study.classes == CONSPECIFIC_CLASSES:
        changes[CONTRAST] = np.subtract(*changes.values())
    shared = {"distance": distances, "quoted": _SHARES_OF_RADIUS == _QUOTED_SHARE, "size": size}
    return pd.concat(
        pd.DataFrame({"neighbor_class": name, **shared, **quantiles(change)})
        for name, change in changes.items()
    ).reset_index(drop=True)
