"""Stands of many species, simulated with none of the product's code."""

import re

import numpy as np
import pandas as pd
import yaml
from scipy.spatial import KDTree

from project import REPOSITORY


def documented(name):
    """An entry of the manual's page of published models."""
    text = (REPOSITORY / "docs" / "published-models.md").read_text("utf-8")
    blocks = re.findall(r"```yaml\n(.*?)```", text, re.DOTALL)
    return {key: entry for block in blocks for key, entry in yaml.safe_load(block).items()}[name]


def community(rng, count, width, species=8):
    """The species' shares fall as one over their rank."""
    names, share = (
        np.array(["acru", *(f"s{k:02}" for k in range(1, species))]),
        1 / np.arange(1, species + 1),
    )
    return pd.DataFrame(rng.uniform(0, width, (count, 2)), columns=["x", "y"]).assign(
        id=np.arange(count),
        size=rng.lognormal(2.8, 0.45, count),
        species=rng.choice(names, count, p=share / share.sum()),
    )


class Neighborhoods:
    """Every pair within the radius. `own` and `other` have a row a pair."""

    def __init__(self, stems, radius):
        places = stems[["x", "y"]].to_numpy()
        pairs = KDTree(places).query_pairs(radius, output_type="ndarray")
        self.focal, neighbor = np.vstack([pairs, pairs[:, ::-1]]).T
        self.own, self.other = (
            stems.iloc[one].reset_index(drop=True) for one in (self.focal, neighbor)
        )
        self.distance = np.hypot(*(places[self.focal] - places[neighbor]).T)
        self.size, self.count = self.other["size"], len(stems)
        self.is_conspecific = self.own["species"] == self.other["species"]

    def sum(self, weights):
        return np.bincount(self.focal, weights, self.count)

    def exponential(self, reach, weights=1):
        return self.sum(self.size * np.exp(-self.distance / reach) * weights)


def misses(summary, truth, errors=3.3):
    """The parameters that lie further from their truth than chance allows, or are too vague to."""
    assert summary["converged"].all()
    rows = summary.set_index("parameter").loc[list(truth)].assign(truth=truth)
    is_off = (rows["mean"] - rows["truth"]).abs() > errors * rows["sd"]
    is_vague = (rows["sd"] > rows["truth"].abs() / 2.5) & (rows["truth"] != 0)
    return rows.loc[is_off | is_vague, ["truth", "mean", "sd"]].to_dict("index")
