"""The files of a simulated entry, as a user would bring them."""

import numpy as np
import pandas as pd

from neighborwood.base.errors import InputError
from neighborwood.config.files import Source
from neighborwood.config.simulate import SimulatedEntry
from neighborwood.config.tidy_settings import TidySettings
from neighborwood.model.bound import Bound
from neighborwood.model.build import build_model
from neighborwood.model.responses import simulate_response
from neighborwood.neighbors.segments import segments_of
from neighborwood.read.table import Table
from neighborwood.read.tables import frame_table
from neighborwood.simulate.designs import draw_design
from neighborwood.tidy.build import build_study


def simulate_tables(entry: SimulatedEntry) -> dict[str, pd.DataFrame]:
    """Tables by the entry's key for them: `plants`, or `sites` and `pairs`."""
    if not isinstance(entry.response, str):
        raise InputError("A simulated entry has one census, so its response is a column's name.")
    rng = np.random.default_rng(entry.simulate.seed)
    tables = draw_design(entry.simulate, rng)
    focal = next(iter(tables.values()))
    # Any valid response will do for tidying, which gives the covariates, groups and classes.
    focal[entry.response] = np.arange(len(focal)) % 2 + (entry.family == "lognormal")

    def read(source: Source, *_: object, **__: object) -> Table:
        key = "pairs" if source == entry.pairs else next(iter(tables))
        return frame_table(tables[key], f"the simulated {key}")

    study, _ = build_study(TidySettings.of(entry), read=read)
    if len(study.focal) < len(focal):
        raise InputError("Some simulated rows can have no response. Is an exposure ever zero?")
    bound = Bound.of(build_model(study, entry.scenario_model()), study)
    segments = segments_of(study, entry.simulate.radius)
    focal[entry.response] = simulate_response(bound, segments, entry.simulate.truth, rng)
    return tables
