"""How parameters are named. They travel as a mapping from these names to numbers or draws."""

from collections.abc import Mapping

import numpy as np

from neighborwood.base.study import ONE_CLASS, Study

Values = Mapping[str, np.ndarray]

# The coordinate of each indexed variable in posterior.nc.
DIMENSIONS = {
    "coef": "covariate",
    "effect": "neighbor_class",
    "effect_sd": "neighbor_class",
    "crowding_mean": "neighbor_class",
    "crowding_sd": "neighbor_class",
    "effect_difference": "contrast",
    "effect_for": "effect_group",
    "group_sd": "group",
    "group_effect": "level",
}


def by_class(variable: str, study: Study) -> list[str]:
    """`effect`, or `effect[conspecific]` and so on where there are classes."""
    if study.classes == ONE_CLASS:
        return [variable]
    return [f"{variable}[{name}]" for name in study.classes]


def group_effect(group: str, level: str) -> str:
    return f"group_effect[{group}={level}]"


def effect_for(level: str, class_number: int, study: Study) -> str:
    """The crowding effect on the focal plants of one level of `effect_group`."""
    if study.classes == ONE_CLASS:
        return f"effect_for[{level}]"
    return f"effect_for[{level}, {study.classes[class_number]}]"


def take(values: Values, draws: np.ndarray | slice) -> dict[str, np.ndarray]:
    return {name: value[draws] for name, value in values.items()}
