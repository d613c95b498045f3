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

    rows = []
    aliens_waiting, natives_waiting = design.initial_stock, design.natives
    for arrived, chance in zip(arrivals, chances, strict=True):
        aliens = rng.binomial(aliens_waiting + arrived, chance)
        natives = rng.binomial(natives_waiting, chance)
        aliens_waiting += arrived - aliens
        natives_waiting -= natives
        rows.append((aliens, natives, arrived, aliens_waiting))
    columns = ["aliens", "natives", "arrivals", "undiscovered"]
    return pd.DataFrame(rows, columns=columns, index=pd.Index(years, name="year"))
