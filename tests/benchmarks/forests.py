"""Large simulated forests, as the files of their censuses. No code of the model draws them."""

from pathlib import Path

import numpy as np
import pandas as pd
from scipy.spatial import KDTree
from scipy.special import expit

_ROWS_AT_ONCE = 3000


def crowding(stems: pd.DataFrame, decay: float, radius: float) -> np.ndarray:
    """Of size at an exponential kernel: a column for conspecifics, and one for the others."""
    places, size = stems[["x", "y"]].to_numpy(), stems["size"].to_numpy()
    tree, species, parts = KDTree(places), pd.factorize(stems["species"])[0], []
    for rows in np.array_split(np.arange(len(stems)), -(-len(stems) // _ROWS_AT_ONCE)):
        near = KDTree(places[rows]).sparse_distance_matrix(tree, radius, output_type="ndarray")
        own, other = rows[near["i"]], near["j"]
        weight = size[other] * np.exp(-decay * near["v"]) * (own != other)
        cells = 2 * near["i"] + (species[own] != species[other])
        parts.append(np.bincount(cells, weight, 2 * len(rows)).reshape(-1, 2))
    return np.vstack(parts)


def _stems(count: int, width: float, height: float, species: int, rng) -> pd.DataFrame:
    """Half of each species stands in clumps. They are numbered strip by strip, as in the field."""
    abundance = 1 / np.arange(1, species + 1)
    kind = rng.choice(species, count, p=abundance / abundance.sum())
    centers = rng.random((species, 30, 2)) * (width, height)
    clumped = centers[kind, rng.integers(30, size=count)] + rng.normal(0, 25, (count, 2))
    evenly = rng.random((count, 2)) * (width, height)
    x, y = np.where(rng.random((count, 1)) < 0.5, clumped % (width, height), evenly).round(2).T
    stems = pd.DataFrame({"x": x, "y": y, "size": 1 + rng.lognormal(0.6, 1, count).round(1)})
    stems = stems.assign(species=kind).iloc[np.lexsort([y, x // 20])].reset_index(drop=True)
    return stems.assign(id=stems.index)


def _tropical(share: float, rng) -> pd.DataFrame:
    """This share of 300,000 stems of 800 species on 50 ha, and their survival over five years."""
    stems = _stems(round(300_000 * share), 1000 * share**0.5, 500 * share**0.5, 800, rng)
    felt, species = crowding(stems, 0.25, 20), stems["species"]
    effects = rng.normal((-0.02, -0.004), (0.01, 0.002), (800, 2))[species]
    log_odds = 3 + rng.normal(0, 0.6, 800)[species] + 0.3 * np.log(stems["size"])
    log_odds += (effects * (felt - felt.mean(axis=0))).sum(axis=1)
    survived = rng.random(len(stems)) < expit(log_odds) ** 5
    later = stems.assign(census=2015, status=np.where(survived, "alive", "dead"))
    later["size"] = later["size"].where(survived)
    return pd.concat([stems.assign(census=2010, status="alive"), later])


def _five_censuses(rng) -> pd.DataFrame:
    stems = _stems(50_000, 527, 527, 1, rng).drop(columns="species")
    stems["size"] += 10
    vigor, censuses = rng.normal(0.6, 0.1, len(stems)), [stems.assign(census=2000)]
    for year in range(2005, 2025, 5):
        felt = crowding(censuses[-1].assign(species=0), 0.4, 10)[:, 0]
        growth = vigor - 0.002 * felt + rng.normal(0, 0.12, len(stems))
        size = np.maximum(censuses[-1]["size"] + 5 * growth, 1).round(2)
        censuses.append(stems.assign(census=year, size=size))
    return pd.concat(censuses)


FORESTS = {
    "five_censuses": _five_censuses,
    "tropical_5ha": lambda rng: _tropical(0.1, rng),
    "tropical_50ha": lambda rng: _tropical(1, rng),
}


def write_forest(name: str, folder: Path) -> None:
    FORESTS[name](np.random.default_rng(1)).to_csv(folder / f"{name}.csv", index=False)
