"""What the sources add at every place of a plot, between the sites as well."""

from dataclasses import replace

import numpy as np
import pandas as pd

from neighborwood.base.study import Study
from neighborwood.model import names
from neighborwood.model.crowding import exact_crowding
from neighborwood.model.model import Model
from neighborwood.model.names import Values
from neighborwood.model.terms.base import Given
from neighborwood.neighbors.segments import segments_of

_CELLS, _MOST_PAIRS, _DRAWS = 10_000, 1_000_000, 40


def has_surface(study: Study, model: Model) -> bool:
    """Not where a plant's weight depends on who stands in the place."""
    depends = study.larger_only or study.tells_conspecifics or study.conspecific_only
    return model.adds_sources and study.measured is None and not depends


def _grid(sites: pd.DataFrame, sources: int, cells: int, radius: float) -> pd.DataFrame:
    """Cells over the sites' rectangle, in their last census."""
    low, sides = sites[["x", "y"]].min(), np.maximum(np.ptp(sites[["x", "y"]], axis=0), radius / 10)
    neighbors = 1 + sources * min(np.pi * radius**2 / sides.prod(), 1)
    step = np.sqrt(sides.prod() / min(cells, _MOST_PAIRS * cells / _CELLS / neighbors))
    x, y = np.meshgrid(*(np.arange(0, side + step, step) for side in sides))
    places = pd.DataFrame({"x": low["x"] + x.ravel(), "y": low["y"] + y.ravel()})
    return places.assign(plot=sites["plot"].iloc[0], stand=sites["stand"].max(), individual=-1)


def seed_rain(study: Study, model: Model, values: Values) -> pd.DataFrame:
    """A row a cell: plot, x, y, and the posterior mean of what is `added` to the background."""
    plots, sources = study.focal.groupby("plot"), study.plants["stand"].value_counts()
    term, cells = model.neighbors, max(_CELLS // len(plots), 4)
    grids = [
        _grid(sites, sources.get(sites["stand"].max(), 0), cells, term.radius) for _, sites in plots
    ]
    gridded = replace(
        study,
        focal=pd.concat(grids, ignore_index=True),
        covariates=pd.DataFrame(),
        groups=pd.DataFrame(),
    )
    values = names.take(values, names.spaced(len(values["intercept"]), _DRAWS))
    points = term.points(values)
    crowding = exact_crowding(gridded, segments_of(gridded, term.radius), term, points)
    added = np.sum(term.added(Given(gridded, {}, values, crowding)), axis=0).mean(axis=0)
    return gridded.focal[["plot", "x", "y"]].assign(added=added)
