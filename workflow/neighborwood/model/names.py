"""Parameters travel as a mapping from their names to their draws."""

from collections.abc import Mapping

import numpy as np

from neighborwood.base.study import ONE_CLASS

type Values = Mapping[str, np.ndarray]
"""A scalar has the shape (draw,). The effects of a Gaussian term have the shape (draw, level)."""

# The coordinate of each indexed variable in posterior.nc.
DIMENSIONS = {
    "coef": "covariate",
    "effect": "neighbor_class",
    "effect_sd": "neighbor_kind",
    "crowding_mean": "neighbor_class",
    "crowding_sd": "neighbor_class",
    "effect_difference": "contrast",
    "effect_for": "effect_group",
    "group_sd": "group",
    "group_effect": "level",
    "slope_sd": "sloped",
    "slope_effect": "slope_level",
    "class_decay": "neighbor_kind",
    "crowding_power": "neighbor_kind",
    "effect_coef": "moderator",
    "smooth_sd": "smoothed",
    "smooth_effect": "wave",
    "identity_sd": "identity_of",
    "identity_effect": "identity",
    "habitat_coef": "density",
    "habitat_sd": "field",
    "habitat": "node",
}
# Stored, but too many or too technical for summary.csv.
UNSUMMARIZED = (
    *("group_effect", "slope_effect", "smooth_effect", "identity_effect", "habitat"),
    *("crowding_mean", "crowding_sd"),
)


def by_class(variable: str, classes: tuple[str, ...]) -> list[str]:
    """`effect`, or `effect[conspecific]` and so on where there are classes."""
    return [variable] if classes == ONE_CLASS else [f"{variable}[{name}]" for name in classes]


def take(values: Values, draws: np.ndarray | slice) -> dict[str, np.ndarray]:
    return {name: value[draws] for name, value in values.items()}


def count(values: Values) -> int:
    """Of draws."""
    return len(next(iter(values.values())))


def spaced(total: int, wanted: int) -> np.ndarray:
    """Up to `wanted` evenly spaced places among `total`."""
    return np.linspace(0, total - 1, min(total, wanted)).astype(int)
