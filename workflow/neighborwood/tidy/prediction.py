"""Another stem map, such as the stand after thinning, read like the one that was fitted."""

from dataclasses import replace

import numpy as np
import pandas as pd

from neighborwood.base.errors import InputError
from neighborwood.base.study import Study
from neighborwood.config.files import Source
from neighborwood.config.tidy_settings import TidySettings
from neighborwood.read.table import folded
from neighborwood.read.tables import read_table
from neighborwood.tidy import selection, terms
from neighborwood.tidy.audit import audit_table
from neighborwood.tidy.build import assemble
from neighborwood.tidy.description import describe
from neighborwood.tidy.design import offer_abundance, offer_computed, read_design
from neighborwood.tidy.edges import trim_edges
from neighborwood.tidy.fecundity import read_source_terms
from neighborwood.tidy.habitat import own_densities
from neighborwood.tidy.inputs import Inputs, Reader
from neighborwood.tidy.roster import Roster
from neighborwood.tidy.rows import BY_CENSUS
from neighborwood.tidy.structure import read_weights

NEW_LEVEL = "(new)"


def study_for_prediction(
    settings: TidySettings, source: Source, fitted: Study, read: Reader = read_table
) -> tuple[Study, pd.DataFrame]:
    """The fitted study's terms on another map, with responses of 0. Sites stay where they were.

    Focal rows also have their `id`, and the `row` of their file. Groups may have new levels.
    """
    settings = _for_map(settings, source, read)
    inputs = Inputs(settings, read)
    with inputs.faults.gathered():
        design = read_design(inputs, with_responses=False)
    focal, plants = design.focal, design.plants

    if "abundance" in fitted.focal:
        offer_abundance(design, fitted.focal.groupby("species")["abundance"].first())
    selection.select_neighbors(design, settings, strict=False)
    if "neighbor_class" in plants.data:
        plants.rows.named(str(settings.neighbor_classes), "neighbor_classes").refuse(
            plants.is_neighbor & ~plants.data["neighbor_class"].isin(fitted.kinds),
            "is a class that was not fitted, so its effect is unknown.",
        )
    offer_computed(focal, settings, with_responses=False)
    selection.select_focal(focal, settings, strict=False)
    if fitted.split.level is not None:
        focal.bar_as_focal(focal.data["level"] != fitted.split.level, "of another level")
    values = terms.read_covariates(focal, fitted.recipe.covariates)
    for term, levels in fitted.recipe.coding.items():
        focal.bar_as_focal(~values[term].isin(levels), f"a level of {term} that was not fitted")
    groups = _groups(focal, settings, fitted)
    weightings, distances = read_weights(design, inputs, settings, fitted)
    selection.refuse_too_few(focal, settings.min_focal)
    boundaries = trim_edges(design, settings, None)
    read_source_terms(plants, settings, fitted.recipe)
    selection.drop_idle_neighbors(design, settings)

    kept = focal.is_focal
    study = assemble(design, settings)
    table, at, *_ = focal.rows.parts[0]
    identified = study.focal.assign(
        row=table.cells.index[at[kept]], id=focal.data["id"].fillna("").to_numpy()[kept]
    )
    if "effect_group" not in fitted.focal:
        identified = identified.drop(columns="effect_group", errors="ignore")
    audit = audit_table(inputs.tables, design.rosters)
    covariates = terms.coded(values[kept], fitted.recipe, focal.rows)
    if fitted.habitat and fitted.habitat.clumping:
        # Thinning does not change the ground, so it is the fitted map that tells of it.
        covariates = own_densities(fitted, identified).join(covariates)
    return replace(
        study,
        focal=identified,
        covariates=covariates[list(fitted.covariates)],
        groups=groups[kept].reset_index(drop=True),
        classes=fitted.classes,
        weightings=weightings,
        species_distances=distances,
        source_covariates=fitted.source_covariates,
        matures=fitted.matures,
        mapped_areas=fitted.mapped_areas,
        is_seed_rain=fitted.is_seed_rain,
        habitat=fitted.habitat,
        least_distance=fitted.least_distance,
        description=describe(inputs, design, audit, boundaries),
        recipe=fitted.recipe,
        split=fitted.split,
    ), audit


def _for_map(settings: TidySettings, source: Source, read: Reader) -> TidySettings:
    """The map is one census, whose columns are named like those of the first."""
    if settings.pairs:
        raise InputError("Predictions need a map, and this entry has measured `pairs` instead.")
    first = {role: (getattr(settings.columns, role) or [])[:1] for role in BY_CENSUS}
    table = read(source, [settings.columns.x, settings.columns.y])
    on_response = ("response", "interval", folded(settings.response_name))
    # Thinning leaves gaps on purpose.
    boundary = "hull" if settings.boundary == "auto" else settings.boundary
    changes = {
        "plants": [source],
        "coordinates": None if table.has(settings.columns.x) else settings.coordinates,
        "columns": settings.columns.model_copy(update=first),
        "focal": {
            name: it for name, it in settings.focal.items() if folded(name) not in on_response
        },
        "boundary": boundary,
        "interval": [],
        "files": None,
        "size_factor": settings.size_factor[:1],
        "min_focal": 1,
    }
    return settings.model_copy(update=changes)


def _groups(focal: Roster, settings: TidySettings, fitted: Study) -> pd.DataFrame:
    """A group that the map lacks, such as the year, is a level not seen before."""
    defaults = terms.default_groups(focal, settings)
    groups = {}
    for name in map(str, fitted.groups):
        if name not in (*settings.groups, *fitted.recipe.groups):
            unit = name.removeprefix("repeated_")
            labels = defaults[unit if unit in defaults else defaults.columns[0]]
            groups[name] = labels.mask(labels.str.contains("#"), NEW_LEVEL)
        elif focal.rows.find(name) or all(map(focal.rows.find, name.split(":"))):
            groups[name] = terms.read_labels(focal, name, "groups")
        else:
            groups[name] = pd.Series(np.full(len(focal.data), NEW_LEVEL))
    return pd.DataFrame(groups, index=focal.data.index)
