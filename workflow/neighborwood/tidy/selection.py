"""Which records become neighbors, and which focal rows."""

import numpy as np
import pandas as pd

from neighborwood.base.description import Split
from neighborwood.base.errors import InputError
from neighborwood.config.field_data import Condition
from neighborwood.config.tidy_settings import TidySettings
from neighborwood.read.table import folded
from neighborwood.tidy.changes import at_outcome
from neighborwood.tidy.design import Design
from neighborwood.tidy.filters import failures
from neighborwood.tidy.responses import read_effort
from neighborwood.tidy.roster import Roster
from neighborwood.tidy.rows import codes
from neighborwood.tidy.terms import read_labels, size_term

_FEW_LEVELS = 12


def select_neighbors(design: Design, settings: TidySettings, strict: bool) -> None:
    plants = design.plants
    for fails, reason in failures(plants.rows, settings.neighbors, "neighbors", strict):
        plants.bar_as_neighbor(fails, reason)
    if settings.tells_conspecifics or settings.conspecific_only or settings.species_pairs:
        for roster in design.rosters:
            roster.rows.required("species", "to tell conspecifics from others")
            roster.leave_out(roster.data["species"].isna(), "no species")
    if settings.neighbor_classes and not settings.tells_conspecifics:
        column = plants.rows.named(str(settings.neighbor_classes), "neighbor_classes")
        plants.data["neighbor_class"] = column.labels()
        plants.bar_as_neighbor(plants.data["neighbor_class"].isna(), f"no value of {column.name}")


def _refuse_continuous(focal: Roster, name: str) -> None:
    column = focal.rows.find(name)
    if not column or not column.is_numeric():
        return
    labels = column.labels()[focal.is_focal].dropna()
    is_measured = size_term(focal, [name]) or not labels.str.fullmatch(r"[^.,]*").all()
    if (levels := labels.nunique()) > _FEW_LEVELS and (is_measured or 3 * levels > len(labels)):
        raise InputError(
            f"`effect_varies_by` needs a category, and {name} is a number with {levels:,} "
            f"distinct values. Use `effect_depends_on: [{name}]`."
        )


def _over_the_interval(
    focal: Roster, name: str, condition: Condition, fails: pd.Series, settings: TidySettings
) -> pd.Series:
    """Sizes and times are those at the start: choosing by the outcome would bias the fit."""
    rows, column = focal.rows, focal.rows.named(name, "focal")
    is_told = (column.keys() if column.computed is None else column.computed).notna()
    at_end, at = at_outcome(focal, (fails & is_told).astype(float)) == 1, condition.at
    roles = [one for role, names in rows.roles.items() for one in (role, *names) if one]
    if at is None and folded(name) not in {*map(folded, roles), *rows.computed}:
        only_end = (at_end & focal.is_focal).any() and not (fails & focal.is_focal).any()
        if not is_told[focal.is_focal].any():
            at = "end"
        elif settings.derive != "survival" and (only_end or condition.none_of):
            at = "both"
        elif only_end:
            raise InputError(
                f"The `focal` filter on {name} removes no plant at the start of an interval, but "
                f"{(at_end & focal.is_focal).sum():,} at its end. That could remove those that "
                f"died. Add `at: start` or `at: both` to it."
            )
    if at == "end":
        return at_outcome(focal, fails.astype(float)).fillna(float(not condition.none_of)) == 1
    return fails | at_end if at == "both" else fails


def select_focal(focal: Roster, settings: TidySettings, strict: bool) -> None:
    data = focal.data
    found = failures(focal.rows, settings.focal, "focal", strict)
    for (name, condition), (fails, reason) in zip(settings.focal.items(), found, strict=True):
        if "outcome" in data:
            fails = _over_the_interval(focal, name, condition, fails, settings)
        focal.bar_as_focal(fails, reason)
    read_effort(focal, settings)
    if settings.larger_only or settings.sigma_scales_with_size:
        focal.rows.required("size", "for `larger_only` and `sigma_scales_with_size`")
        focal.bar_as_focal(data["focal_size"].isna(), "no size")
    if settings.effect_varies_by:
        _refuse_continuous(focal, settings.effect_varies_by)
        data["effect_group"] = read_labels(focal, settings.effect_varies_by, "effect_varies_by")
    if settings.by:
        data["level"] = read_labels(focal, settings.by, "by")


def refuse_too_few(focal: Roster, needed: int) -> None:
    if (remaining := focal.is_focal.sum()) < needed:
        raise InputError(
            f"{focal.rows.files}: {remaining} focal rows remain, and a fit needs {needed} "
            f"(`min_focal`). Not focal: {focal.why_not_focal() or 'none'}."
        )


def skip_small_levels(focal: Roster, settings: TidySettings, eligible: pd.Series) -> Split:
    """Under `by`."""
    levels = focal.data["level"]
    counts = levels[focal.is_focal].value_counts().reindex(sorted(eligible.unique()), fill_value=0)
    enough = counts >= settings.min_focal
    if not enough.any():
        raise InputError(
            f"No level of {settings.by} has {settings.min_focal} focal rows (`min_focal`). "
            f"The most is {counts.max()}, in '{counts.idxmax()}'."
        )
    reason = f"its level of {settings.by} has fewer than {settings.min_focal} focal rows"
    focal.bar_as_focal(levels.isin(counts.index[~enough]), reason)
    return Split(counts[enough].to_dict(), counts[~enough].to_dict())


def drop_idle_neighbors(design: Design, settings: TidySettings) -> None:
    """Leaves out the plants that can be no focal row's neighbor, whatever the radius."""
    focal, plants = design.focal, design.plants
    if settings.conspecific_only:
        both = pd.concat([focal.data[["stand", "species"]], plants.data[["stand", "species"]]])
        stands = codes(*(column.reset_index(drop=True) for _, column in both.items()))
        focal.data["stand"], plants.data["stand"] = np.split(stands, [len(focal.data)])
    idle = ~plants.data["stand"].isin(focal.data["stand"][focal.is_focal])
    kind = "of its species " if settings.conspecific_only else ""
    plants.bar_as_neighbor(idle, f"nothing focal {kind}in its plot and census")
    if (links := design.links) is not None:
        own = focal.data["stand"].array[links["site"]] == plants.data["stand"].array[links["pair"]]
        links = links[focal.is_focal[links["site"]] & own]
        plants.bar_as_neighbor(~plants.data.index.isin(links["pair"]), "at no focal site")
        design.links = links[plants.is_neighbor[links["pair"]]]
    if not plants.is_neighbor.any():
        raise InputError(f"{plants.rows.files}: no plant is left as a neighbor. See `neighbors`.")
