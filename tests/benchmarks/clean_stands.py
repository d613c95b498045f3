"""Simulated studies with nothing wrong in them, at which no check of the files should stop."""

import numpy as np
import pandas as pd

from neighborwood.base.errors import InputError
from neighborwood.config.root import StemMapEntry
from neighborwood.config.tidy_settings import TidySettings
from neighborwood.read.tables import frame_table
from neighborwood.tidy.build import build_study

PATTERNS = ("even", "clumped", "gappy")


def _places(pattern: str, count: int, side: float, rng) -> np.ndarray:
    places = rng.uniform(0, side, (4 * count, 2))
    if pattern == "clumped":
        parents = rng.uniform(-0.1 * side, 1.1 * side, (int(rng.integers(25, 120)), 2))
        spread = side * rng.uniform(0.03, 0.08)
        places = parents[rng.integers(len(parents), size=len(places))] + rng.normal(
            0, spread, places.shape
        )
    for center in rng.uniform(0, side, (int(rng.integers(2, 9)) * (pattern == "gappy"), 2)):
        places = places[np.hypot(*(places - center).T) > side * rng.uniform(0.04, 0.13)]
    return places[((places > 0) & (places < side)).all(axis=1)][:count].round(2)


def clean_study(number: int, rng) -> tuple[pd.DataFrame, dict]:
    """Two to four censuses of one to three plots, with deaths, recruits and idle columns."""
    side, parts, censuses = round(rng.uniform(50, 150)), [], int(rng.integers(2, 5))
    for plot in range(rng.integers(1, 4)):
        places = _places(PATTERNS[number % 3], int(rng.integers(150, 1500)), side, rng)
        count = len(places)
        stems = pd.DataFrame(places, columns=["x", "y"]).assign(
            plot=plot,
            id=np.arange(count),
            species=rng.choice(list("abcdef"), count, p=rng.dirichlet(np.ones(6))),
            quadrat=(places // 20 @ [100, 1]).astype(int),
            crown=rng.integers(1, 4, count),
        )
        # Young and old patches, in half of the studies.
        age = np.sin(places @ rng.normal(0, 6 / side, 2)) * 0.5 * (number % 2)
        size, lives = rng.lognormal(2.3 + age, 0.6), rng.geometric(0.12, count)
        for census in range(censuses):
            days = 1826 * census + rng.integers(0, 150, count)
            dates = (pd.Timestamp("2000-04-01") + pd.to_timedelta(days, "D")).strftime("%Y-%m-%d")
            seen = stems.assign(census=census, date=dates, size=size.round(1))
            parts.append(seen[(size >= 5) & (lives > census)])
            size = size + rng.normal(1, 0.7, count) * (size >= 5) + 1.5 * (size < 5)
    derived = [("growth", "normal"), ("survival", "bernoulli")][number // 3 % 2]
    entry = {"response": {"derive": derived[0]}, "family": derived[1], "vanished": "dead"}
    boundary = {"x": [0, side], "y": [0, side]} if number // 6 % 2 else "auto"
    return pd.concat(parts), entry | {"radius": round(side / 12), "boundary": boundary}


def false_alarm(number: int, seed: int) -> str:
    """What was said of it, if anything. Bays are real in a map whose boundary is not stated."""
    table, keys = clean_study(number, np.random.default_rng([seed, number]))
    settings = TidySettings.of(StemMapEntry(plants="stems", habitat="none", **keys))
    try:
        study, _ = build_study(settings, lambda *_: frame_table(table, "stems"))
        said = study.description.remarks
    except InputError as error:
        said = [line for line in str(error).split("\n") if "stems" in line]
    return " ".join(one for one in said if "along its edge" not in one and "same spot" not in one)


def alarms(number: int, seed: int) -> pd.DataFrame:
    return pd.DataFrame([{"pattern": PATTERNS[number % 3], "said": false_alarm(number, seed)}])
