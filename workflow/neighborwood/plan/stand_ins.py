"""Simulated entries that stand in for the published field studies when their files cannot be had.

The designs and the true values follow what the publications report, in round numbers.
"""

from typing import Any

from neighborwood.config.root import with_simulated_files
from neighborwood.config.scenarios import STAND_IN, Dataset
from neighborwood.plan.published import published_files

_FIGS = {
    "sites": {"plots": 52, "neighbors": "gamma(0.7, 0.15)"},
    "counts": {"CP": "lognormal(2.6, 0.6)"},
    "radius": 300,
    "truth": {"intercept": 0.02, "effect": 11, "decay": 90, "dispersion": 1.75},
}
_SEEDS = {
    "sites": {"plots": 94, "repeats": 3, "neighbors": "exponential(1.1)"},
    "size": "lognormal(3.6, 0.4)",
    "columns": {"seeds": [5, 15, 45]},
    "counts": {"seedlings": "gamma(0.25, 0.5)"},
    "radius": 10,
    "truth": {
        "intercept": -2.5,
        "coef[seedlings]": -0.8,
        "effect": -0.03,
        "decay": 0.2,
        "group_sd[plot]": 1.4,
    },
}
_FISH = {
    "years": [1927, 2017],
    "natives": 600,
    "initial_stock": 40,
    "log_rate": -0.5,
    "trend": 0.04,
    "survey_share": 0.65,
    "chance": [0.004, 0.04],
    "first_chance": 0.09,
}
_CHANGES: dict[str, dict[str, Any]] = {
    "strangler_fig": {"simulate": _FIGS},
    "germination": {"simulate": _SEEDS},
    "germination_two_intercepts": {"simulate": _SEEDS},
    "medfish": {"simulate_records": _FISH},
}


def stand_in_for(dataset: Dataset) -> Dataset | None:
    """The same entry on simulated data, if it reads published files."""
    if dataset.name not in _CHANGES or not published_files(dataset):
        return None
    name = dataset.name + STAND_IN
    kept = dataset.entry.model_dump(exclude_unset=True, exclude={"sites", "pairs", "records"})
    entry = with_simulated_files(name, kept | _CHANGES[dataset.name])
    return Dataset(name, type(dataset.entry).model_validate(entry), dataset.base_seed)
