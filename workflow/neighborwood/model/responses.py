"""Responses drawn from the model: the one simulator behind stand-ins, power, checks and tests."""

from collections.abc import Mapping

import numpy as np
import pandas as pd

from neighborwood.base.errors import InputError
from neighborwood.model.bound import Bound
from neighborwood.neighbors.segments import Segments


def complete_truth(
    bound: Bound, segments: Segments | None, truth: Mapping[str, float], rng: np.random.Generator
) -> tuple[dict[str, np.ndarray], np.ndarray]:
    """The truth as one draw, with an effect for each level that it does not name, and crowding.

    `truth` names parameters as summary.csv does.
    """
    model, values = bound.model, {name: np.array([float(value)]) for name, value in truth.items()}
    # What a truth does not mention is as in the plainest model.
    for name, scalar in model.scalars.items():
        if scalar.about in values or name.startswith("crowding_power"):
            values.setdefault(name, values[scalar.about] if scalar.about else np.ones(1))
    if missing := [name for name in model.scalars if name not in values]:
        raise InputError(f"The simulation needs a true value for '{missing[0]}'.")
    crowding = bound.exact_crowding(segments, values)
    stated = {
        variable: pd.DataFrame(
            {
                name.removeprefix(f"{variable}[")[:-1]: value
                for name, value in values.items()
                if name.startswith(f"{variable}[")
            },
            index=[0],
        )
        for variable in {term.variable for term in model.gaussians}
    }
    return bound.with_effects(bound.moments(crowding) | values, stated, rng), crowding


def simulate_response(
    bound: Bound, segments: Segments | None, truth: Mapping[str, float], rng: np.random.Generator
) -> np.ndarray:
    """A response for each focal row."""
    values, crowding = complete_truth(bound, segments, truth, rng)
    return bound.random(values, bound.predictor(values, crowding), rng)[0]
