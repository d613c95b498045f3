"""Responses simulated on a given map, and the model fitted to them."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from neighborwood.base.study import Study
from neighborwood.config.model import ModelSettings
from neighborwood.config.sampling import Sampling
from neighborwood.fit.neighborhood import fit_neighborhood
from neighborwood.model.bound import Bound
from neighborwood.model.responses import simulate_response
from neighborwood.neighbors.segments import Segments
from neighborwood.posterior.posterior import Posterior


def simulate_and_fit(
    bound: Bound,
    segments: Segments,
    settings: ModelSettings,
    truth: Mapping[str, float],
    sampling: Sampling,
    rng: np.random.Generator,
) -> tuple[Study, Posterior]:
    study, response = bound.study, simulate_response(bound, segments, truth, rng)
    simulated = replace(study, focal=study.focal.assign(response=response))
    tree = fit_neighborhood(simulated, segments, settings, sampling, seed_from(rng))
    return simulated, Posterior.of(tree, simulated)


def seed_from(rng: np.random.Generator) -> int:
    return int(rng.integers(2**31))
