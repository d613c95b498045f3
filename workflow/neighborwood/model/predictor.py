"""The predictor on the link's scale, from parameters in the user's units."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pandas as pd

from neighborwood.base.study import Study
from neighborwood.config.model import NeighborhoodModel
from neighborwood.model import names
from neighborwood.model.names import Values


def _by_row(values: Values, levels: pd.Series, name: Callable[[str], str]) -> np.ndarray:
    codes, present = pd.factorize(levels)
    return np.column_stack([values[name(level)] for level in present])[:, codes]


def group_part(study: Study, values: Values) -> np.ndarray | float:
    """The sum of each row's group effects, of shape (draw, focal row)."""
    return sum(
        _by_row(values, levels, partial(names.group_effect, str(group)))
        for group, levels in study.groups.items()
    )


def class_parts(
    study: Study, model: NeighborhoodModel, values: Values, crowding: np.ndarray | None
) -> list[np.ndarray]:
    """Effect times crowding for each class of neighbors, of shape (draw, focal row)."""
    if crowding is None:
        return []
    parts = []
    for number, name in enumerate(names.by_class("effect", study)):
        effect, felt = values[name][:, None], crowding[:, :, number]
        felt = np.maximum(felt, 0) if model.adds_sources else felt
        if "effect_group" not in study.focal:
            parts.append(effect * felt)
            continue
        own_name = partial(names.effect_for, class_number=number, study=study)
        own = _by_row(values, study.focal["effect_group"], own_name)
        # The levels' lines cross at mean crowding, where the group intercepts describe them.
        mean = values[names.by_class("crowding_mean", study)[number]][:, None]
        parts.append(own * felt if model.adds_sources else own * felt - (own - effect) * mean)
    return parts


def predictor(
    study: Study, model: NeighborhoodModel, values: Values, crowding: np.ndarray | None
) -> np.ndarray:
    """Of shape (draw, focal row), exposure included. For counts it is the log of the mean.

    `crowding` has the shape (draw, focal row, class), or is None for a model without neighbors.
    """
    intercept = values["intercept"][:, None] + np.zeros(len(study.focal))
    neighbors, groups = sum(class_parts(study, model, values, crowding)), group_part(study, values)
    if model.adds_sources and crowding is not None:
        total = np.log(intercept + neighbors * np.exp(groups))
    else:
        total = (np.log(intercept) if model.adds_sources else intercept) + neighbors + groups
    if study.covariates.shape[1]:
        coef = np.column_stack([values[f"coef[{name}]"] for name in study.covariates])
        total += coef @ study.covariates.to_numpy(float).T
    if "exposure" in study.focal:
        total += np.log(study.focal["exposure"].to_numpy(float))
    return total
