"""Responses simulated on a given map, and the model fitted to them."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np
import xarray as xr

from neighborwood.base.study import Study
from neighborwood.config.model import NeighborhoodModel
from neighborwood.config.sampling import Sampling
from neighborwood.fit.neighborhood import fit_neighborhood
from neighborwood.model.responses import simulate_response
from neighborwood.neighbors.segments import Segments


def simulate_and_fit(
    study: Study,
    segments: Segments,
    model: NeighborhoodModel,
    truth: Mapping[str, float],
    sampling: Sampling,
    rng: np.random.Generator,
) -> tuple[Study, xr.DataTree]:
    response = simulate_response(study, segments, model, truth, rng)
    simulated = replace(study, focal=study.focal.assign(response=response))
    return simulated, fit_neighborhood(simulated, segments, model, sampling, seed_from(rng))


def seed_from(rng: np.random.Generator) -> int:
    return int(rng.integers(2**31))
