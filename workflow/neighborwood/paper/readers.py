"""The published R files as the ordinary tables that their entries read."""

from collections.abc import Callable

import numpy as np
import pandas as pd

from neighborwood.plan.published import FILES
from neighborwood.read.r_data import read_r_objects
from neighborwood.read.sources import locate

_ORIGINAL_NAMES = {
    "mu.est": "intercept",
    "beta.est": "coef[seedlings]",
    "alpha.est": "effect",
    "dis.est": "decay",
}


def strangler_fig() -> dict[str, pd.DataFrame]:
    data = read_r_objects(locate(FILES["strangler_fig"][0]))["dat"]
    distances = np.asarray(data["dis"], dtype=float)
    sites = np.arange(1, len(distances) + 1)
    rows, columns = np.nonzero(~np.isnan(distances))
    return {
        "sites": pd.DataFrame({"site": sites, "seedlings": data["x"], "CP": data["CP"]}),
        "pairs": pd.DataFrame({"site": sites[rows], "distance": distances[rows, columns]}),
    }


def germination() -> dict[str, pd.DataFrame]:
    experiment, original_draws = map(locate, FILES["germination"])
    data = read_r_objects(experiment)["SG"]
    sites = np.arange(1, len(data["x"]) + 1)
    columns = {"plot": "plots", "germinated": "x", "seeds": "seeds", "seedlings": "Cseedlings"}
    return {
        "sites": pd.DataFrame({"site": sites} | {new: data[old] for new, old in columns.items()}),
        # The vectors hold each row's neighbors in turn, so the counts alone place them.
        "pairs": pd.DataFrame(
            {"site": sites.repeat(data["am"]), "distance": data["distN"], "size": data["sizeN"]}
        ),
        "original_draws": pd.read_csv(original_draws, usecols=list(_ORIGINAL_NAMES)).rename(
            columns=_ORIGINAL_NAMES
        ),
    }


READERS: dict[str, Callable[[], dict[str, pd.DataFrame]]] = {
    "strangler_fig": strangler_fig,
    "germination": germination,
}
