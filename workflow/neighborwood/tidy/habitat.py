"""The scales at which habitat may vary, and what the map itself shows of it.

Both come from the map alone, so that they are the same at every radius and in any unit.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
import shapely

from neighborwood.base.study import OWN_DENSITY, Habitat, Study, is_mapped
from neighborwood.config.tidy_settings import TidySettings
from neighborwood.neighbors.lattice import tents

_SPACINGS_A_CELL, _STEP = 4, 4
# With a field for each of hundreds of species, finer lattices would have millions of nodes.
_MOST_CELLS = 5_000
# How many stems' worth of trust the coarser density gets. The last is for no clumps at all.
_TRUSTS = np.append(2.0 ** np.arange(-1, 9), 1e9)
# Each species borrows so many stems' worth of evidence on its clumping from all species.
_BORROWED = 30
# A logarithm of density that varies less than this is no covariate.
_LEAST_SD = 0.02


def _individuals(study: Study) -> pd.DataFrame:
    """Each plant once, whichever censuses found it."""
    plants = study.plants.assign(species=study.plants.get("species", ""))
    return plants.drop_duplicates(["plot", "individual"])


def _hulls(places: pd.DataFrame) -> pd.Series:
    points = places[["x", "y"]].to_numpy(float)
    by_plot = places.groupby("plot").indices
    return pd.Series(
        {plot: shapely.multipoints(points[at]).convex_hull for plot, at in by_plot.items()}
    )


def _lattices(study: Study, on_sites: bool) -> Habitat:
    plants = _individuals(study)
    sites = study.focal.drop_duplicates(["plot", "x", "y"]) if on_sites else plants[:0]
    hulls = _hulls(pd.concat([plants, sites]))
    areas, corners = shapely.area(hulls), shapely.bounds(hulls)
    finest = _SPACINGS_A_CELL * np.sqrt(areas.sum() / len(plants))
    if on_sites:
        finest = max(finest, np.sqrt(shapely.area(_hulls(sites)).sum() / len(sites)))
    if plants["species"].nunique() > 1:
        finest = max(finest, np.sqrt(areas.max() / _MOST_CELLS))
    extent = (corners[:, 2:] - corners[:, :2]).max()
    spacings = [
        finest * _STEP**at for at in range(8) if finest * _STEP**at <= extent / (1 + (at > 0))
    ]
    origin = corners[:, :2].min(axis=0)
    return Habitat(tuple(filter(None, map(float, spacings))), (origin[0], origin[1]))


def _ground(plants: pd.DataFrame, step: float) -> pd.DataFrame:
    """Even points over each plot, with the area that each stands for."""
    parts = []
    for plot, hull in _hulls(plants).items():
        left, bottom, right, top = hull.bounds
        x, y = np.mgrid[left + step / 2 : right : step, bottom + step / 2 : top : step]
        inside = shapely.contains_xy(hull, x, y)
        share = 1 / max(inside.sum(), 1)
        parts.append(pd.DataFrame({"plot": plot, "x": x[inside], "y": y[inside], "share": share}))
    return pd.concat(parts)


def _smoothed(
    sources: tuple[np.ndarray, np.ndarray], amounts: np.ndarray, at: tuple[np.ndarray, np.ndarray]
) -> np.ndarray:
    """Amounts spread on the nodes around them, and read back at other places."""
    totals = pd.Series((sources[1] * amounts[:, None]).ravel()).groupby(sources[0].ravel()).sum()
    found = totals.reindex(at[0].ravel(), fill_value=0).to_numpy()
    return (found.reshape(at[0].shape) * at[1]).sum(axis=1)


def own_density(mapped: Study, rows: pd.DataFrame) -> np.ndarray:
    """The log density of each row's species where it stands, relative to its mean in that plot.

    From the coarsest lattice to the finest, counts are shrunk toward the density before as far as
    predicts the other plants best. So a species that does not clump has zeros.
    """
    assert mapped.habitat
    plants, origin = _individuals(mapped), mapped.habitat.origin
    rows = rows.assign(species=rows.get("species", ""))
    both, n = pd.concat([plants, rows], ignore_index=True), len(plants)
    ground = _ground(plants, mapped.habitat.spacings[0] / 3)
    plot, plots = pd.factorize(both["plot"])
    species, field = (
        pd.factorize(both["species"])[0],
        both.groupby(["plot", "species"]).ngroup().to_numpy(),
    )
    # A plant says nothing of its own place.
    keys = ["plot", "species", "x", "y"]
    is_mapped_plant = pd.MultiIndex.from_frame(both[keys]).isin(
        pd.MultiIndex.from_frame(
            mapped.plants.assign(species=mapped.plants.get("species", ""))[keys]
        )
    )
    others = np.maximum(
        np.bincount(field[:n], minlength=field.max() + 1)[field] - is_mapped_plant, 0
    )
    relative = np.ones(len(both))
    for spacing in reversed(mapped.habitat.spacings):
        nodes, weights = tents(both, field, origin, spacing)
        counts = _smoothed((nodes[:n], weights[:n]), np.ones(n), (nodes, weights))
        counts = np.maximum(counts - is_mapped_plant * (weights**2).sum(axis=1), 0)
        even = tents(ground, plots.get_indexer(ground["plot"]), origin, spacing)
        shares = _smoothed(even, ground["share"].to_numpy(), tents(both, plot, origin, spacing))
        ratios = (counts + _TRUSTS[:, None]) / (others * shares * relative + _TRUSTS[:, None])
        fits = np.array(
            [np.bincount(species[:n], one, species.max() + 1) for one in np.log(ratios[:, :n])]
        )
        best = (fits + _BORROWED / n * fits.sum(axis=1, keepdims=True)).argmax(axis=0)
        relative *= ratios[best[species], np.arange(len(both))]
    return np.log(relative[n:])


def with_habitat(study: Study, settings: TidySettings) -> Study:
    if settings.habitat == "none":
        return study
    if study.measured is not None or not is_mapped(study):
        return replace(study, habitat=Habitat())
    study = replace(study, habitat=(habitat := _lattices(study, settings.sites is not None)))
    # Seed comes from where its species is dense, so there that is the effect and no habitat.
    has_species = "species" in study.focal or _individuals(study)["species"].nunique() == 1
    if not habitat.spacings or not has_species or settings.adds_sources:
        return study
    density = own_density(study, study.focal)
    if density.std() < _LEAST_SD:
        return study
    covariates = study.covariates.reindex(study.focal.index).assign(**{OWN_DENSITY: density})
    return replace(study, covariates=covariates)
