"""From an entry's settings to the study and its audit."""

from collections.abc import Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from neighborwood.base.description import Recipe, Split
from neighborwood.base.errors import InputError
from neighborwood.base.study import (
    CONSPECIFIC_CLASSES,
    ONE_CLASS,
    SOURCE,
    WITH_TOTAL,
    Study,
    has_several_species,
)
from neighborwood.config.model import MEASURED_FAMILIES
from neighborwood.config.tidy_settings import TidySettings
from neighborwood.read.tables import read_table
from neighborwood.tidy import selection, terms
from neighborwood.tidy.audit import audit_table
from neighborwood.tidy.description import describe
from neighborwood.tidy.design import Design, read_design
from neighborwood.tidy.edges import mapped_areas, trim_edges
from neighborwood.tidy.fecundity import read_source_terms
from neighborwood.tidy.foregone import refuse_foregone
from neighborwood.tidy.formulas import multiplied
from neighborwood.tidy.habitat import with_habitat
from neighborwood.tidy.inputs import Inputs, Reader
from neighborwood.tidy.intervals import refuse_odd_intervals
from neighborwood.tidy.places import pairs_below_least_distance
from neighborwood.tidy.responses import refuse_constant, refuse_nonpositive
from neighborwood.tidy.roster import Alteration, Roster
from neighborwood.tidy.structure import read_structure
from neighborwood.tidy.thresholds import refuse_nested_thresholds, threshold_remarks
from neighborwood.tidy.weights import TRAIT

MAX_CLASSES = 20
PLACE = ("x", "y", "plot", "stand", "individual", "size", "species")
FOCAL_COLUMNS = (
    *("response", *PLACE, "unit", "exposure", "trials", "interval", "effect_group", "level"),
    "abundance",
)


def tidy_stem_map(
    settings: Mapping[str, Any], read: Reader = read_table
) -> tuple[Study, pd.DataFrame]:
    return build_study(TidySettings.model_validate(settings), read)


def build_study(settings: TidySettings, read: Reader = read_table) -> tuple[Study, pd.DataFrame]:
    inputs = Inputs(settings, read)
    inputs.refuse_absent_columns()
    with inputs.faults.gathered():
        built = _build(inputs)
    return built


def _build(inputs: Inputs) -> tuple[Study, pd.DataFrame]:
    settings, faults = inputs.settings, inputs.faults
    design = read_design(inputs, with_responses=True)
    focal = design.focal

    structure = read_structure(design, inputs)
    formula, values = structure.formula, structure.values
    with faults.noted():
        refuse_nonpositive(focal, settings)
    if settings.derive:
        faults.ask("odd_intervals", refuse_odd_intervals, focal, settings)
    if not settings.pairs:
        faults.ask("size_thresholds", refuse_nested_thresholds, design.plants)
        design.remarks += threshold_remarks(design.plants)
    selection.refuse_too_few(focal, settings.min_focal)
    before_edges = focal.is_focal
    boundaries, split = trim_edges(design, settings, faults), Split()
    areas, sources = (
        mapped_areas(design, settings, faults),
        read_source_terms(design.plants, settings),
    )
    if settings.by:
        split = selection.skip_small_levels(focal, settings, focal.data["level"][before_edges])
    refuse_constant(focal, settings)
    selection.drop_idle_neighbors(design, settings)

    kept = focal.is_focal
    formula.refuse_unsuited(values[kept])
    coding = terms.coding_of(values[kept])
    columns = terms.columns_of(formula.plain, coding, focal.rows)
    recipe = Recipe(
        *(settings.model_dump(mode="json", exclude_defaults=True), formula.plain, coding),
        multiplied(formula.products, columns),
        values[kept].select_dtypes("number").mean().to_dict(),
        *(list(structure.groups), sources.coding, sources.means),
    )
    covariates = terms.coded(values[kept], recipe, focal.rows)
    for name in terms.redundant(covariates):
        raise InputError(
            f"Among the focal rows, the covariate {name} is constant or follows from the ones "
            "before it. Remove it from `covariates` (log size: add size_covariate: false)."
        )
    if settings.effect_varies_by and focal.data["effect_group"][kept].nunique() == 1:
        raise InputError(f"{settings.effect_varies_by} has one level. Remove `effect_varies_by`.")
    defaults = terms.default_groups(focal, settings)
    size = terms.size_term(focal, formula.plain) if settings.is_implied else None
    sloped = {term: structure.groups[group][kept] for term, group in formula.slopes}
    is_size_stated = size in sloped and sloped[size].equals(focal.data["species"][kept])
    moderators = (
        terms.same_term(focal, term, formula.plain) for term in settings.effect_depends_on
    )
    study = replace(
        assemble(design, settings),
        covariates=covariates,
        groups=terms.chosen_groups(
            structure.groups[kept], defaults[kept], values.loc[kept, list(coding)]
        ),
        classes=(*_classes(design, settings), *settings.neighbor_weights),
        weightings=structure.weightings,
        species_distances=structure.distances,
        moderators=tuple(dict.fromkeys(name for term in moderators for name in columns[str(term)])),
        smooths=tuple(dict.fromkeys(formula.smooths)),
        slopes=tuple(dict.fromkeys(formula.slopes)),
        size_covariate=None if is_size_stated else size,
        mapped_areas=areas,
        is_seed_rain=settings.adds_sources,
    )
    study = sources.added_to(study, settings)
    if settings.is_implied:
        _refuse_unreplicated(study)
    refuse_foregone(study, settings.family, settings.response_name)
    faults.stop_if_any()
    study = with_habitat(study, settings)
    if settings.counts_least_distance:
        _note_least_distance(focal, study)
    audit = audit_table(inputs.tables, design.rosters)
    description = describe(inputs, design, audit, boundaries | areas)
    return replace(study, description=description, recipe=recipe, split=split), audit


def assemble(design: Design, settings: TidySettings) -> Study:
    """The chosen records as a study, as yet without covariates, groups and classes."""
    focal, plants = design.focal, design.plants
    focal_data = focal.data.assign(size=focal.data["focal_size"])[focal.is_focal]
    if settings.sites and not settings.pairs and not plants.rows.optional("plot"):
        focal_data["plot"] = plants.data["plot"].iloc[0]
    measured = None
    if design.links is not None:
        site, pair = design.links["site"], design.links["pair"]
        measured = pd.DataFrame(
            {
                "focal": np.cumsum(focal.is_focal)[site] - 1,
                "neighbor": np.cumsum(plants.is_neighbor)[pair] - 1,
                "distance": plants.data["distance"].to_numpy()[pair],
            }
        )
    return Study(
        focal=_complete(focal_data, FOCAL_COLUMNS),
        plants=_complete(
            plants.data[plants.is_neighbor], (*PLACE, "neighbor_class", "seen_mature")
        ),
        measured=measured,
        species_pairs=settings.species_pairs,
        larger_only=settings.larger_only,
        conspecific_only=settings.conspecific_only,
        sigma_scales_with_size=settings.scales_sigma,
        sigma_varies_by_species=settings.is_implied and settings.family in MEASURED_FAMILIES,
        least_distance=settings.least_distance or design.least_distance,
    )


def _complete(data: pd.DataFrame, names: tuple[str, ...]) -> pd.DataFrame:
    """Gaps remain only in columns that the model does not use."""
    traits = [name for name in data if name.startswith((TRAIT, SOURCE))]
    table = data[[name for name in names if name in data] + traits].fillna({"species": "unknown"})
    return table.dropna(axis=1).reset_index(drop=True)


def _classes(design: Design, settings: TidySettings) -> tuple[str, ...]:
    if settings.neighbor_classes is None:
        return ONE_CLASS
    focal, plants = design.focal.data[design.focal.is_focal], design.plants
    column = "species" if settings.tells_conspecifics else "neighbor_class"
    levels = set(plants.data[column][plants.is_neighbor].unique())
    if column == "species":
        focal_species = set(focal["species"].unique())
        if len(levels | focal_species) == 1 or not levels & focal_species:
            lacking = "heterospecific" if levels & focal_species else "conspecific"
            raise InputError(f"No neighbor is {lacking}. Remove `neighbor_classes`.")
        return CONSPECIFIC_CLASSES if settings.neighbor_classes == "conspecific" else WITH_TOTAL
    if not 1 < len(levels) <= MAX_CLASSES:
        raise InputError(
            f"{plants.rows.files}, column '{settings.neighbor_classes}': the neighbors have "
            f"{len(levels):,} levels, and `neighbor_classes` needs 2 to {MAX_CLASSES}. "
            "For an effect of each species, use `species_pairs: true`."
        )
    return tuple(sorted(levels))


def _refuse_unreplicated(study: Study) -> None:
    if "effect_group" in study.focal or not has_several_species(study):
        return
    for name in study.moderators:
        if study.covariates[name].groupby(study.focal["species"]).nunique().max() == 1:
            raise InputError(
                f"{name} is the same for all plants of a species, so species that differ for any "
                "reason would pass for a trend. Add `effect_varies_by` with the species' column."
            )


def _note_least_distance(focal: Roster, study: Study) -> None:
    counts = pairs_below_least_distance(study)
    reason = f"neighbors nearer than {study.least_distance:.3g}, moved there where kernels need it"
    records = np.flatnonzero(focal.is_focal)[counts > 0]
    focal.alterations.append(Alteration(records, "distance", reason, counts[counts > 0]))
