"""A first look at every column that an entry names, each by itself."""

import re
from collections.abc import Callable

from neighborwood.config.tidy_settings import TidySettings
from neighborwood.tidy.faults import Faults
from neighborwood.tidy.rows import Column, Rows
from neighborwood.tidy.stems import read_sizes, stated_states


def model_columns(settings: TidySettings) -> list[str]:
    """Those that the model's terms may name, groups aside."""
    terms = [*settings.covariates, *settings.effect_depends_on, *settings.fecundity_covariates]
    terms += [
        *settings.neighbor_weights,
        *settings.focal,
        *settings.neighbors,
        settings.response_name,
    ]
    terms += filter(None, (settings.by, settings.neighbor_classes, settings.effect_varies_by))
    names = [*terms, *(part.strip() for term in terms for part in re.split(r"[():|]", term))]
    return [name for name in dict.fromkeys(names) if name]


def _read_as_it_looks(column: Column) -> None:
    column.numbers() if column.is_numeric() else column.labels()


def note_faulty_cells(rows: Rows, settings: TidySettings, faults: Faults, are_plants: bool) -> None:
    readers: dict[str, Callable[[Column], object]] = {"x": Column.numbers, "y": Column.numbers}
    readers |= {"species": Column.labels, "plot": Column.labels, "size": lambda _: read_sizes(rows)}
    if are_plants:
        readers["status"] = lambda column: stated_states(column, settings)
    for role, read in readers.items():
        with faults.noted():
            if column := rows.optional(role):
                read(column)
    categories = {
        name for term in settings.covariates for name in re.findall(r"categorical\((.+?)\)", term)
    }
    for name in [*settings.covariates, *[settings.response_name] * (not settings.response_codes)]:
        with faults.noted():
            name = re.sub(r"^log\((.+)\)$", r"\1", name)
            if name not in categories and (column := rows.find(name)):
                _read_as_it_looks(column)
