"""Small simulated studies with known truth, for the tests of the model."""

from dataclasses import replace

import numpy as np
import pandas as pd

from neighborwood.base.study import Study
from neighborwood.config.sampling import Sampling
from neighborwood.fit.neighborhood import fit_neighborhood
from neighborwood.model.bound import Bound
from neighborwood.model.build import build_model
from neighborwood.model.responses import simulate_response
from neighborwood.neighbors.segments import segments_of
from neighborwood.posterior.posterior import Posterior


def stand(rng, stems=60, width=20.0, groups=(), focal=(), **settings):
    """A mapped stand with no responses yet. `focal` names the optional columns to keep."""
    plants = pd.DataFrame(
        {
            "x": rng.uniform(0, width, stems),
            "y": rng.uniform(0, width, stems),
            "stand": 0,
            "individual": np.arange(stems),
            "size": rng.lognormal(2.5, 0.5, stems),
            "species": rng.choice(["ash", "elm", "oak"], stems, p=[0.6, 0.3, 0.1]),
        }
    )
    optional = {
        "exposure": rng.uniform(0.5, 3, stems),
        "trials": rng.integers(1, 20, stems),
        "interval": rng.uniform(2, 6, stems),
        "effect_group": plants["species"],
    }
    levels = {f"by{n}": rng.integers(n, size=stems).astype(str) for n in groups}
    return Study(
        focal=plants.assign(response=1.0, **{name: optional[name] for name in focal}),
        plants=plants,
        covariates=pd.DataFrame({"light": rng.normal(3, 2, stems)}),
        groups=pd.DataFrame(levels),
        least_distance=0.1,
        **settings,
    )


def bound_to(study, settings, held=None):
    return Bound.of(build_model(study, settings, held), study)


def posterior_of(study, segments, settings, draws=400):
    tree = fit_neighborhood(study, segments, settings, Sampling(draws=draws), seed=1)
    return Posterior.of(tree, study)


def with_responses(study, model, truth, rng):
    """The study with responses drawn from the model, and its segments."""
    segments = segments_of(study, model.radius)
    response = simulate_response(bound_to(study, model), segments, truth, rng)
    return replace(study, focal=study.focal.assign(response=response)), segments
