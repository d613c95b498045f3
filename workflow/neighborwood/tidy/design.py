"""The three designs: mapped plants, sites among mapped plants, and sites with measured pairs."""

from dataclasses import dataclass, field

import pandas as pd

from neighborwood.base.errors import InputError
from neighborwood.config.tidy_settings import TidySettings
from neighborwood.read.table import folded
from neighborwood.tidy import changes, places
from neighborwood.tidy.cells import note_faulty_cells
from neighborwood.tidy.censuses import derive_response, link_censuses
from neighborwood.tidy.individuals import choose_main_stems, combined_size
from neighborwood.tidy.inputs import Inputs
from neighborwood.tidy.lookalikes import refuse_overlaid_maps
from neighborwood.tidy.responses import read_response, response_column
from neighborwood.tidy.roster import BY_DESIGN, Roster
from neighborwood.tidy.rows import Column, Rows
from neighborwood.tidy.sites import (
    astray_remarks,
    identify_sites,
    match_stands,
    read_distances,
    read_sites,
)
from neighborwood.tidy.stems import (
    convert_sizes,
    fill_from_other_censuses,
    identify_stems,
    mark_not_yet_recruited,
    read_stems,
    refuse_repeated_ids,
)


@dataclass
class Design:
    focal: Roster
    plants: Roster
    """The same roster as `focal`, where responses were measured on the plants."""
    least_distance: float
    links: pd.DataFrame | None = None
    remarks: list[str] = field(default_factory=list)

    @property
    def rosters(self) -> list[Roster]:
        return [self.focal] if self.focal is self.plants else [self.focal, self.plants]


def read_design(inputs: Inputs, with_responses: bool) -> Design:
    settings = inputs.settings
    if settings.sites is None:
        return _on_plants(inputs, with_responses)
    site_rows = inputs.sites(settings.sites)
    note_faulty_cells(site_rows, settings, inputs.faults, are_plants=False)
    if settings.pairs is None:
        plants, sites = _mapped_plants(inputs), read_sites(site_rows)
        places.read_coordinates(sites, settings)
        inputs.faults.ask("outlying_plants", places.refuse_strays, sites)
        sites.bar_as_focal(sites.data[["x", "y"]].isna().any(axis=1), "no coordinates")
        remarks = match_stands(sites, plants, inputs.faults) + astray_remarks(sites, plants)
        design = Design(sites, plants, _least_distance(plants, inputs, sites), remarks=remarks)
    else:
        pairs, sites = _stems(inputs.pairs(settings.pairs), inputs), read_sites(site_rows)
        convert_sizes(pairs, settings)
        links = read_distances(pairs, sites)
        distances = pairs.data["distance"]
        design = Design(sites, pairs, float(distances[distances > 0].min()), links)
    identify_sites(sites)
    sites.data["focal_size"] = sites.data["size"]
    _add_response(sites, inputs, with_responses)
    # Sites are never neighbors and their plants never focal, which needs no reason in the audit.
    sites.not_neighbor[:] = design.plants.not_focal[:] = BY_DESIGN
    return design


def _stems(rows: Rows, inputs: Inputs) -> Roster:
    note_faulty_cells(rows, inputs.settings, inputs.faults, are_plants=True)
    return read_stems(rows, inputs.settings)


def _mapped_plants(inputs: Inputs) -> Roster:
    settings, stems = inputs.settings, _stems(inputs.plants(), inputs)
    identify_stems(stems, settings)
    convert_sizes(stems, settings)
    if settings.zero_size == "dead":
        mark_not_yet_recruited(stems)
    places.read_coordinates(stems, settings)
    inputs.faults.ask("overlapping_levels", refuse_overlaid_maps, stems, settings)
    refuse_repeated_ids(stems)
    return stems


def _least_distance(plants: Roster, inputs: Inputs, sites: Roster | None = None) -> float:
    fill_from_other_censuses(plants, ["x", "y", "species"])
    if "outcome" in plants.data:
        inputs.faults.ask("unmatched_rows", changes.refuse_lost_deaths, plants)
    plants.leave_out(plants.data[["x", "y"]].isna().any(axis=1), "no coordinates")
    if not plants.is_neighbor.any():
        raise InputError(f"{plants.rows.files} has no usable plant: {plants.why_not_focal()}.")
    mapped = plants.data.loc[plants.is_neighbor, ["stand", "x", "y"]]
    spacing = places.typical_spacing(places.spots_of(mapped))
    if sites and not spacing:
        mapped = pd.concat([mapped, sites.data.loc[sites.is_focal, ["stand", "x", "y"]]])
        spacing = places.typical_spacing(places.spots_of(mapped))
    if not spacing:
        raise InputError(f"{plants.rows.files}: no two plants of a plot differ in x or y.")
    places.refuse_degrees(plants, spacing)
    inputs.faults.ask("outlying_plants", places.refuse_strays, plants)
    if "outcome" in plants.data:
        changes.refuse_moved(plants, spacing)
    return places.LEAST_DISTANCE_SHARE * spacing


def _on_plants(inputs: Inputs, with_responses: bool) -> Design:
    settings = inputs.settings
    stems = _mapped_plants(inputs)
    if settings.derive and with_responses:
        link_censuses(stems, settings, inputs.faults)
    design = Design(stems, stems, _least_distance(stems, inputs))
    data, rows = stems.data, stems.rows
    if "outcome" in data:
        inputs.faults.ask("size_jumps", changes.refuse_size_jumps, stems)
        inputs.faults.ask("shrinking", changes.refuse_shrinking, stems)
        inputs.faults.ask("new_ids", changes.refuse_new_ids, stems)
        design.remarks += changes.ended_plot_remarks(stems) if settings.derive == "survival" else []
    if not rows.optional("individual") and settings.shared_coordinates == "ask":
        with inputs.faults.noted():
            places.refuse_unnamed_individuals(stems)
        if n_sharing := places.shares_a_spot(stems).sum():
            design.remarks.append(
                f"{n_sharing:,} stems stand on the same spot as another and count as its "
                "neighbors. If they are stems of one plant, name an `individual` column."
            )

    followed_as_plants = data["census"].any() and not (rows.optional("id") or settings.derive)
    whole = settings.per == "individual" or followed_as_plants
    data["unit"] = data["individual" if whole else "stem"]
    data["unit_name"] = data["plant" if whole else "id"]
    data["focal_size"] = data["size"]
    if settings.per == "individual":
        data["focal_size"] = combined_size(stems, data["size"], settings)
    _add_response(stems, inputs, with_responses)
    if settings.per == "individual":
        choose_main_stems(stems)
    return design


def _add_response(focal: Roster, inputs: Inputs, with_responses: bool) -> None:
    settings = inputs.settings
    if not with_responses:
        focal.data["response"] = 0.0
        if settings.derive == "survival":
            focal.data["interval"] = 1.0
    elif settings.derive:
        derive_response(focal, settings, inputs.faults)
    else:
        read_response(focal, settings)


def offer_abundance(design: Design, fitted: pd.Series | None = None) -> None:
    """The number of plants of the focal species in an average census, unless a file has its own.

    `fitted` has it by species, from the map that was fitted.
    """
    focal, plants = design.focal, design.plants
    if not (species := focal.rows.optional("species")) or "abundance" in focal.data:
        return
    if fitted is None:
        mapped = plants.data[plants.is_neighbor].drop_duplicates(["census", "individual"])
        fitted = mapped["species"].value_counts() / mapped["census"].nunique()
    focal.data["abundance"] = focal.data["species"].map(fitted).astype(float).fillna(0)
    if not focal.rows.find("abundance"):
        focal.rows.computed["abundance"] = Column(
            "abundance", species.found, focal.data["abundance"]
        )


def offer_computed(focal: Roster, settings: TidySettings, with_responses: bool) -> None:
    """Lets the focal filter and covariates name the response, the focal size and the census."""
    rows = focal.rows
    offers: dict[str, tuple[Column, pd.Series]] = {}
    if with_responses:
        response = (response_column(focal, settings), focal.data["response"])
        offers |= dict.fromkeys(["response", settings.response_name], response)
    if size := rows.optional("size"):
        headers = rows.roles["size"] if len(rows.roles["size"]) == 1 else []
        offers |= dict.fromkeys(["size", *filter(None, headers)], (size, focal.data["focal_size"]))
    if "years" in focal.data and not rows.find("interval"):
        offers["interval"] = (Column("interval", []), focal.data["years"])
    if focal.data["census"].any() and not rows.find("census"):
        offers["census"] = (Column("census", []), focal.data["census"] + 1)
    for name, (cells, values) in offers.items():
        rows.computed[folded(name)] = Column(name, cells.found, values)
