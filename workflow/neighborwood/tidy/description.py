"""What reports say about the data, and no model reads."""

from typing import Literal

import pandas as pd

from neighborwood.base.description import Description
from neighborwood.config.tidy_settings import TidySettings
from neighborwood.tidy.audit import audit_counts
from neighborwood.tidy.boundaries import Corners
from neighborwood.tidy.design import Design
from neighborwood.tidy.edges import OUTSIDE
from neighborwood.tidy.inputs import Inputs


def describe(
    inputs: Inputs, design: Design, audit: pd.DataFrame, boundaries: dict[str, Corners]
) -> Description:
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
    name = settings.response_name
    return Description(
        response=name.replace("_", " ") if settings.derive else name,
        units=settings.units.model_dump() | {"response": _response_unit(settings)},
        columns=found,
        boundary=_boundary_kind(settings),
        boundaries=boundaries,
        edge_radius=settings.edge_radius,
        inputs=inputs.provenance(),
        counts=audit_counts(audit),
        remarks=remarks,
        joined=list(
            {
                part.table.name: None
                for one in design.rosters
                for part in one.rows.parts
                if part.joined
            }
        ),
    )


def _response_unit(settings: TidySettings) -> str | None:
    growth = settings.units.size and f"{settings.units.size} a year"
    derived = {"growth": growth, "relative_growth": "a year"}.get(settings.derive or "")
    return settings.units.response or derived


def _boundary_kind(settings: TidySettings) -> Literal["none", "hull", "stated"]:
    if not (settings.edge_radius or settings.has_ground):
        return "none"
    return "hull" if isinstance(settings.boundary, str) else "stated"
