"""One scenario of a stem map, as the rules and the notebook ask for it."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

import xarray as xr

from neighborwood.base.study import Study
from neighborwood.config.model import ModelSettings
from neighborwood.config.sampling import Sampling
from neighborwood.fit.neighborhood import fit_neighborhood
from neighborwood.neighbors.files import read_segments
from neighborwood.neighbors.segments import segments_of
from neighborwood.posterior.provenance import with_origin


def fit_scenario(
    study: Study, settings: Mapping[str, Any], threads: int, folder: Path | None = None
) -> xr.DataTree:
    """`folder` has the scenario's segments, if they were found before."""
    model, sampling = ModelSettings(**settings["model"]), Sampling(**settings["sampling"])
    segments = None
    if model.neighbors:
        segments = read_segments(folder) if folder else segments_of(study, model.radius)
    tree = fit_neighborhood(study, segments, model, sampling, settings["seed"], threads)
    checksums = {one.file: one.sha256 for one in study.description.inputs}
    return with_origin(tree, {"data": study.recipe.settings, **settings}, checksums)
