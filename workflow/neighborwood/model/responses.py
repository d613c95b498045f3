"""Responses drawn from the model: the one simulator behind stand-ins, power, checks and tests."""

from collections.abc import Mapping

import numpy as np

from neighborwood.base.errors import InputError
from neighborwood.base.study import Study
from neighborwood.config.model import NeighborhoodModel
from neighborwood.model import names
from neighborwood.model.crowding import KernelParameters, exact_crowding
from neighborwood.model.families import random_response, typical_size
from neighborwood.model.names import Values
from neighborwood.model.predictor import predictor
from neighborwood.neighbors.segments import Segments


def with_new_levels(
    study: Study, model: NeighborhoodModel, values: Values, rng: np.random.Generator
) -> dict[str, np.ndarray]:
    """The values, and an effect drawn from its population for each level that they lack."""
    complete = dict(values)
    for group, levels in study.groups.items():
        for level in levels.unique():
            if (name := names.group_effect(str(group), level)) not in complete:
                complete[name] = rng.normal(0, values[f"group_sd[{group}]"])
    if "effect_group" not in study.focal or not model.neighbors:
        return complete
    populations = zip(*(names.by_class(v, study) for v in ("effect", "effect_sd")), strict=True)
    for number, (mean, sd) in enumerate(populations):
        for level in study.focal["effect_group"].unique():
            if (name := names.effect_for(level, number, study)) not in complete:
                deviation = rng.normal(0, values[sd])
                multiplied = model.adds_sources
                complete[name] = (
                    values[mean] * np.exp(deviation) if multiplied else values[mean] + deviation
                )
    return complete


def simulate_response(
    study: Study,
    segments: Segments | None,
    model: NeighborhoodModel,
    truth: Mapping[str, float],
    rng: np.random.Generator,
) -> np.ndarray:
    """A response for each focal row. `truth` names parameters as summary.csv does."""
    values = {name: np.array([value], dtype=float) for name, value in truth.items()}
    if study.sigma_scales_with_size:
        values.setdefault("typical_size", np.array([typical_size(study)]))
    try:
        crowding = None
        if segments is not None and model.neighbors:
            points = KernelParameters.of(study, model, values)
            crowding = exact_crowding(study, segments, model.kernel, points)
            for number, name in enumerate(names.by_class("crowding_mean", study)):
                values.setdefault(name, crowding[:, :, number].mean(axis=1))
        values = with_new_levels(study, model, values, rng)
        linked = predictor(study, model, values, crowding)
        return random_response(study, model.family, values, linked, rng)[0]
    except KeyError as missing:
        raise InputError(f"The simulation needs a true value for {missing}.") from None
