"""The values that a model's terms need. Records that lack one are not focal."""

from copy import copy
from dataclasses import dataclass, replace

import pandas as pd

from neighborwood.base.study import Study, Weighting
from neighborwood.config.field_data import SPECIES_DISTANCE
from neighborwood.config.tidy_settings import TidySettings
from neighborwood.tidy import selection, terms
from neighborwood.tidy.design import Design, offer_abundance, offer_computed
from neighborwood.tidy.filters import refuse_ranges
from neighborwood.tidy.formulas import Formula
from neighborwood.tidy.inputs import Inputs
from neighborwood.tidy.roster import Roster
from neighborwood.tidy.weights import read_distances, read_weightings


@dataclass(frozen=True)
class Structure:
    formula: Formula
    values: pd.DataFrame
    """Of the formula's plain terms."""
    groups: pd.DataFrame
    """Those that the entry names."""
    weightings: tuple[Weighting, ...]
    distances: pd.DataFrame | None


def read_weights(
    design: Design, inputs: Inputs, settings: TidySettings, fitted: Study | None = None
) -> tuple[tuple[Weighting, ...], pd.DataFrame | None]:
    weightings = read_weightings(
        design, settings.neighbor_weights, fitted.weightings if fitted else ()
    )
    if not (settings.species_distances and SPECIES_DISTANCE in settings.neighbor_weights):
        return weightings, None
    return weightings, read_distances(design, inputs.table(settings.species_distances))


def _read(design: Design, inputs: Inputs, settings: TidySettings) -> Structure:
    focal = design.focal
    offer_abundance(design)
    selection.select_neighbors(design, settings, strict=True)
    offer_computed(focal, settings, with_responses=True)
    for roster, key in ((focal, "focal"), (design.plants, "neighbors")):
        inputs.faults.ask("two_values", refuse_ranges, roster.rows, getattr(settings, key), key)
    selection.select_focal(focal, settings, strict=True)
    formula = terms.formula_of(focal, settings)
    values = terms.read_covariates(focal, formula.plain)
    named = [*settings.groups, *(group for _, group in formula.slopes)]
    groups = {term: terms.read_labels(focal, term, "groups") for term in named}
    return Structure(
        formula,
        values,
        pd.DataFrame(groups, focal.data.index),
        *read_weights(design, inputs, settings),
    )


def _sharing_bars(roster: Roster) -> Roster:
    shared = copy(roster)
    shared.data, shared.alterations = roster.data.copy(), []
    return shared


def read_structure(design: Design, inputs: Inputs) -> Structure:
    """Variants are compared, so all get the same focal rows and the same groups."""
    own = _read(design, inputs, inputs.settings)
    for rival in inputs.settings.rivals:
        rosters = [_sharing_bars(roster) for roster in design.rosters]
        other = replace(design, focal=rosters[0], plants=rosters[-1])
        groups = _read(other, inputs, inputs.settings.model_copy(update=rival)).groups
        own = replace(own, groups=own.groups.assign(**groups))
    return own
