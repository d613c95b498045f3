"""Small records entries, on tables in memory."""

import numpy as np
import pandas as pd

from neighborwood.config.records import RecordsEntry
from neighborwood.config.sampling import Sampling
from neighborwood.read.tables import frame_table
from neighborwood.records.design import build_design
from neighborwood.records.fit import fit_records
from neighborwood.records.tidy import build_series

COUNTS = pd.DataFrame(
    {
        "year": np.arange(1990, 2002),
        "aliens": [2, 0, 0, 1, 3, 0, 0, 2, 5, 0, 1, 4],
        "natives": [9, 0, 3, 0, 6, 0, 0, 4, 2, 1, 0, 2],
        "trade": [10, 14, 11, 19, 25, 22, 30, 28, 41, 39, 52, 47],
        "trips": [8, 0, 2, 1, 7, 1, 0, 5, 6, 2, 1, 5],
    }
)


def tidied(table=COUNTS, **keys):
    entry = RecordsEntry(records="records.csv", **keys)
    series, _ = build_series(entry, read=lambda source, expect: frame_table(table, source.name))
    return series, entry


def design_of(table=COUNTS, **keys):
    series, entry = tidied(table, **keys)
    return build_design(series, entry.scenario_model())


def fitted(table=COUNTS, draws=500, seed=1, **keys):
    series, entry = tidied(table, **keys)
    return fit_records(series, entry.scenario_model(), Sampling(draws=draws), seed)
