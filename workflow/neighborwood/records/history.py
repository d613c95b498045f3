"""Simulated histories of introductions and surveys, for stand-ins, tests and the coverage study."""

import numpy as np
import pandas as pd

from neighborwood.config.records import HistoryDesign


def simulate_history(design: HistoryDesign, rng: np.random.Generator) -> pd.DataFrame:
    """A row a year: the records (`aliens`, `natives`) and the truth (`arrivals`, `undiscovered`).

    A survey finds each waiting species, native or alien, with that year's chance.
    """
    years = np.arange(design.years[0], design.years[1] + 1)
    arrivals = rng.poisson(np.exp(design.log_rate + design.trend * (years - years[0])))
    least, greatest = np.log(design.chance)
    surveyed = rng.random(len(years)) < design.survey_share
    chances = surveyed * np.exp(rng.uniform(least, greatest, len(years)))
    if design.first_chance is not None:
        chances[0] = design.first_chance

    waiting = arrivals + design.initial_stock * (years == years[0])
    history = search(waiting, design.natives, chances, chances, rng).assign(arrivals=arrivals)
    return history.set_axis(pd.Index(years, name="year"))


def search(
    arrivals: np.ndarray,
    natives: int,
    native_chances: np.ndarray,
    alien_chances: np.ndarray,
    rng: np.random.Generator,
) -> pd.DataFrame:
    """A row a year: the `aliens` and `natives` found, and the aliens still `undiscovered`."""
    rows, waiting = [], 0
    for arrived, native_chance, chance in zip(arrivals, native_chances, alien_chances, strict=True):
        found = rng.binomial(waiting + arrived, chance), rng.binomial(natives, native_chance)
        waiting, natives = waiting + arrived - found[0], natives - found[1]
        rows.append((*found, waiting))
    return pd.DataFrame(rows, columns=["aliens", "natives", "undiscovered"])
