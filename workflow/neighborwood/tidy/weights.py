"""What neighbors are weighted by: traits, their differences, and distances between species."""

import re
from dataclasses import replace

import numpy as np
import pandas as pd

from neighborwood.base.errors import InputError
from neighborwood.base.study import Weighting
from neighborwood.config.field_data import SPECIES_DISTANCE
from neighborwood.read.table import Table
from neighborwood.tidy.design import Design
from neighborwood.tidy.roster import Roster
from neighborwood.tidy.rows import Part
from neighborwood.tidy.terms import read_term

TRAIT = "trait "
"""Starts the name of a study's column that holds one."""


def _trait(roster: Roster, term: str, is_used: np.ndarray) -> pd.Series:
    values = read_term(roster.rows, term, "neighbor_weights", is_used)
    if values.dtype != float:
        raise InputError(f"`neighbor_weights` needs numbers, and {term} is a category.")
    return values


def _weighting(design: Design, term: str, fitted: Weighting | None) -> Weighting:
    focal, plants = design.focal, design.plants
    compared = re.fullmatch(r"\s*(absolute_)?difference\s*\((.+)\)\s*", term)
    trait = compared[2].strip() if compared else term
    values, column = _trait(plants, trait, plants.is_neighbor), TRAIT + trait
    if not fitted and values[plants.is_neighbor].nunique() < 2:
        raise InputError(f"All neighbors have the same {trait}, so it cannot weight them.")
    mean = fitted.mean if fitted else float(values[plants.is_neighbor].mean())
    # Leaving such a neighbor out would make its surroundings look less crowded.
    plants.note_altered(
        plants.is_neighbor & values.isna(), trait, f"no {trait}, so as a neighbor it has the mean"
    )
    plants.data[column] = values.fillna(mean)
    if not compared:
        return Weighting("trait", column, mean)
    own = _trait(focal, trait, focal.is_focal)
    focal.bar_as_focal(own.isna(), f"no value of {trait}")
    focal.data[column] = own.fillna(mean)
    return Weighting("absolute difference" if compared[1] else "difference", column, mean)


def _square(table: Table) -> pd.DataFrame:
    first = table.columns[0]
    species = table.labels(first)
    table.refuse(species.isna(), first, "names no species.")
    table.refuse(species.duplicated(), first, "occurs twice.")
    table.refuse(
        ~species.map(table.has),
        first,
        "has no column. The table needs the species in its first column, and a column for each.",
    )
    square = pd.DataFrame({name: table.numbers(name) for name in species})
    # One triangle will do, as R prints it.
    square = square.set_axis(square.columns)
    square = square.fillna(square.T).fillna(
        pd.DataFrame(0.0, square.index, square.columns).where(np.eye(len(square)) > 0)
    )
    for name in square.columns[~(square >= 0).all()]:
        table.refuse(~(square[name] >= 0), name, "is no distance. Give a number from 0 up.")
    return square


def read_distances(design: Design, table: Table) -> pd.DataFrame:
    """Among all species of the map. An unlisted one is as far from each as the rest are."""
    square, focal, plants = _square(table), design.focal, design.plants
    for roster in design.rosters:
        roster.rows.required("species", f"for `{SPECIES_DISTANCE}`")
        at = square.columns.get_indexer(roster.data["species"])
        if (at < 0).all():
            raise InputError(
                f"{table.name} has none of the species of {roster.rows.files}, such as "
                f"'{roster.data['species'].dropna().iloc[0]}'. Spell them alike in both."
            )
        roster.rows = replace(roster.rows, parts=[*roster.rows.parts, Part(table, at, joined=True)])
    lacks = f"its species is not in {table.name}"
    is_unlisted = plants.is_neighbor & ~plants.data["species"].isin(square.columns)
    plants.note_altered(
        is_unlisted, "species", f"{lacks}, so as a neighbor it is at the mean distance"
    )
    focal.bar_as_focal(~focal.data["species"].isin(square.columns), lacks)
    mapped = pd.Index(
        pd.concat([one.data["species"] for one in design.rosters]).fillna("unknown").unique()
    )
    typical = square.sum(axis=1) / max(len(square) - 1, 1)
    completed = square.reindex(index=mapped, columns=mapped)
    return completed.where(completed.notna(), typical.reindex(mapped), axis=0).reset_index(
        drop=True
    )


def read_weightings(
    design: Design, terms: list[str], fitted: tuple[Weighting, ...] = ()
) -> tuple[Weighting, ...]:
    """The traits go into the rosters' data. `fitted` are those of the map that was fitted."""
    return tuple(
        Weighting("species distance")
        if term == SPECIES_DISTANCE
        else _weighting(design, term, before)
        for term, before in zip(terms, fitted or [None] * len(terms), strict=True)
    )
