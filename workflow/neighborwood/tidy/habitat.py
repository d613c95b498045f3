"""The scales at which habitat may vary, and what the map itself shows of it.

Both come from the map alone, so that they are the same at every radius and in any unit.
"""

from dataclasses import replace

import numpy as np
import pandas as pd
import shapely
from threadpoolctl import threadpool_limits

from neighborwood.base.study import Habitat, Study, is_mapped
from neighborwood.config.tidy_settings import TidySettings
from neighborwood.tidy.density import densities, hulls, with_clumping

_SPACINGS_A_CELL, _STEP = 4, 4
# With a field for each of hundreds of species, finer lattices would have millions of nodes.
_MOST_CELLS = 5_000


def _individuals(study: Study) -> pd.DataFrame:
    """Each plant once, whichever censuses found it."""
    return study.plants.drop_duplicates(["plot", "individual"])


def _lattices(plants: pd.DataFrame, sites: pd.DataFrame, has_several_species: bool) -> Habitat:
    outlines = hulls(pd.concat([plants, sites]))
    areas, corners = shapely.area(outlines.to_numpy()), shapely.bounds(outlines.to_numpy())
    finest = _SPACINGS_A_CELL * np.sqrt(areas.sum() / len(plants))
    if len(sites):
        finest = max(finest, np.sqrt(shapely.area(hulls(sites).to_numpy()).sum() / len(sites)))
    if has_several_species:
        finest = max(finest, np.sqrt(areas.max() / _MOST_CELLS))
    extent, origin = (corners[:, 2:] - corners[:, :2]).max(), corners[:, :2].min(axis=0)
    coarser = [one for one in finest * _STEP ** np.arange(1, 7) if one <= extent]
    spacings = [finest, *coarser] if 0 < finest <= extent else []
    return Habitat(tuple(map(float, spacings)), (float(origin[0]), float(origin[1])))


def own_densities(mapped: Study, rows: pd.DataFrame) -> pd.DataFrame:
    assert mapped.habitat
    # Sums in BLAS depend on its number of threads, and results must not.
    with threadpool_limits(1):
        return densities(mapped.habitat, _individuals(mapped), rows)


def with_habitat(study: Study, settings: TidySettings) -> Study:
    if settings.habitat == "none":
        return study
    if study.measured is not None or not is_mapped(study):
        return replace(study, habitat=Habitat())
    plants = _individuals(study)
    sites = study.focal.drop_duplicates(["plot", "x", "y"])[: None if settings.sites else 0]
    has_several_species = "species" in plants and plants["species"].nunique() > 1
    habitat = _lattices(plants, sites, has_several_species)
    # Seed comes from where its species is dense, so there that is the effect and no habitat.
    has_own_species = "species" in study.focal or not has_several_species
    if habitat.spacings and has_own_species and not settings.adds_sources:
        with threadpool_limits(1):
            habitat = with_clumping(habitat, plants)
    study = replace(study, habitat=habitat)
    if not habitat.clumping:
        return study
    columns = own_densities(study, study.focal)
    varied = columns.loc[:, columns.std() > 0]
    return replace(study, covariates=study.covariates.reindex(study.focal.index).join(varied))
