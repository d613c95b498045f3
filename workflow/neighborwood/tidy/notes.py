"""What reports say about the data, and no model reads."""

from typing import Any

from neighborwood.config.tidy_settings import TidySettings
from neighborwood.tidy.design import Design
from neighborwood.tidy.edges import OUTSIDE
from neighborwood.tidy.inputs import Inputs


def describe(inputs: Inputs, design: Design) -> dict[str, Any]:
    settings, focal = inputs.settings, design.focal
    found = {
        role: column.name
        for roster in design.rosters
        for role in inputs.roles
        if (column := roster.rows.optional(role))
    }
    remarks = list(design.remarks)
    if OUTSIDE in focal.reasons and (n := sum(focal.not_focal == focal.reasons.index(OUTSIDE))):
        remarks.append(f"{n:,} rows lie outside the stated boundary. Is that the mapped area?")
    return {
        "response": settings.response_name.replace("_", " ")
        if settings.derive
        else settings.response,
        "response_unit": _response_unit(settings),
        "units": {"distance": settings.units.distance, "size": settings.units.size},
        "columns": found,
        "boundary": _boundary_kind(settings),
        "edge_radius": settings.edge_radius,
        "inputs": inputs.provenance(),
        "remarks": remarks,
    }


def _response_unit(settings: TidySettings) -> str | None:
    growth = settings.units.size and f"{settings.units.size} a year"
    derived = {"growth": growth, "relative_growth": "a year"}.get(settings.derive or "")
    return settings.units.response or derived


def _boundary_kind(settings: TidySettings) -> str:
    if not settings.trims_edges:
        return "none"
    return "hull" if isinstance(settings.boundary, str) else "stated"
