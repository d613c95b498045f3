"""The tables of a simulated study, before they have a response."""

import numpy as np
import pandas as pd

from neighborwood.config.priors import parse_prior
from neighborwood.config.simulate import Simulation, SiteDesign
from neighborwood.model.priors import draw_prior


def draw(distribution: str, count: int, rng: np.random.Generator) -> np.ndarray:
    return draw_prior(parse_prior(distribution), count, rng)


def _draw_counts(distribution: str, count: int, rng: np.random.Generator) -> np.ndarray:
    return np.floor(draw(distribution, count, rng)).clip(0).astype(int)


def _traits(design: Simulation, count: int, rng: np.random.Generator) -> dict[str, np.ndarray]:
    ranks = np.arange(1, design.species + 1)
    names = np.array([f"sp{rank:0{len(str(design.species))}}" for rank in ranks])
    return {
        "size": draw(design.size, count, rng),
        "species": rng.choice(names, count, p=1 / ranks / np.sum(1 / ranks)),
    }


def _more_columns(
    design: Simulation, count: int, rng: np.random.Generator
) -> dict[str, np.ndarray]:
    columns = {
        name: draw(given, count, rng) if isinstance(given, str) else np.resize(given, count)
        for name, given in design.columns.items()
    }
    return columns | {name: _draw_counts(one, count, rng) for name, one in design.counts.items()}


def _mapped(design: Simulation, rng: np.random.Generator) -> dict[str, pd.DataFrame]:
    assert design.plants and design.width
    count = design.plants
    places = {
        "x": rng.uniform(0, design.width, count),
        "y": rng.uniform(0, design.height or design.width, count),
    }
    columns = places | _traits(design, count, rng) | _more_columns(design, count, rng)
    return {"plants": pd.DataFrame(columns)}


def _measured(
    design: Simulation, layout: SiteDesign, rng: np.random.Generator
) -> dict[str, pd.DataFrame]:
    plots = np.arange(1, layout.plots + 1)
    around = plots.repeat(_draw_counts(layout.neighbors, layout.plots, rng))
    # Sites are usually placed to cover all distances; random ones would have few near plants.
    distance = rng.uniform(0, design.radius, len(around))
    plants = {"plot": around, "distance": distance, "size": draw(design.size, len(around), rng)}
    count = layout.plots * layout.repeats
    keys = pd.DataFrame({"site": np.arange(1, count + 1), "plot": plots.repeat(layout.repeats)})
    return {
        "sites": keys.assign(**_more_columns(design, count, rng)),
        "pairs": keys.merge(pd.DataFrame(plants)).drop(columns="plot"),
    }


def draw_design(design: Simulation, rng: np.random.Generator) -> dict[str, pd.DataFrame]:
    """Tables by the entry's key for them. The first is the one that gets the response."""
    return _measured(design, design.sites, rng) if design.sites else _mapped(design, rng)
