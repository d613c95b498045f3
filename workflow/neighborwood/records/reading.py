"""The two shapes of a records file, each as a row of counts for every row of the file."""

import numpy as np
import pandas as pd

from neighborwood.base.errors import InputError, suggest
from neighborwood.config.records import MOST_SPECIES, RecordColumns, RecordsData, RecordsEntry
from neighborwood.read.table import Table
from neighborwood.records.checklists import list_columns, read_list

_USUAL = RecordColumns()


def read_years(table: Table, column: str) -> pd.Series:
    years = table.numbers(column)
    table.refuse(years.isna(), column, "is no year. Give this row its year, or delete it.")
    table.refuse((years % 1 > 0) | (years < 1) | (years > 9999), column, "is no calendar year.")
    return years.astype(int)


def named_columns(table: Table) -> list[str]:
    return [name for name in table.columns if name]


def read_rows(table: Table, entry: RecordsEntry) -> tuple[pd.DataFrame, dict[str, str]]:
    """A row for each of the file's, and what the file calls each column that was read.

    It has `id`, `level`, the `earliest` and `latest` year, `aliens`, `natives` if the file tells of
    any, and the `reason` why it is left out, if it is.
    """
    columns, named = entry.columns, named_columns(table)
    listed = list_columns(table, columns)
    if columns.aliens != _USUAL.aliens or table.has(columns.aliens):
        rows, roles = _yearly_counts(table, entry, columns.aliens)
    elif "species" in listed:
        rows, roles = read_list(table, entry, listed), listed
    elif len(named) == 1 and not table.has(columns.year):
        rows, roles = _yearly_counts(table, entry, named[0])
    else:
        raise InputError(
            f"{table.name} has no column 'aliens' (yearly counts) or 'species' (a list of first "
            f"records). Name yours under `columns`. {suggest('aliens', named)}"
        )
    if rows.filter(["aliens", "natives"]).to_numpy().sum() > MOST_SPECIES:
        raise InputError(
            f"{table.name} holds over {MOST_SPECIES:,} first records. Count each species once, "
            "in the year it was first recorded."
        )
    return rows, roles


def _yearly_counts(
    table: Table, data: RecordsData, aliens: str
) -> tuple[pd.DataFrame, dict[str, str]]:
    year, natives = data.columns.year, data.columns.natives
    if data.by or data.keep:
        raise InputError(f"`by` and `keep` need a list of species, and {table.name} has counts.")
    if len(named_columns(table)) == 1:
        rows = pd.DataFrame({"year": _consecutive_years(table, data)}, index=table.cells.index)
    else:
        rows = pd.DataFrame({"year": read_years(table, year)})
        table.refuse(rows["year"].duplicated(), year, "has an earlier row too. Keep one a year.")
    given = {"aliens": aliens}
    if natives != _USUAL.natives or table.has(natives):
        given["natives"] = natives
    for name, column in given.items():
        counts = table.counts(column)
        table.refuse(counts.isna(), column, "is no count. Write 0 for a year with no records.")
        table.refuse(counts > MOST_SPECIES, column, "is too many species for one year.")
        rows[name] = counts.astype(int)
    _refuse_running_totals(table, rows, given)
    years = rows.pop("year")
    rows = rows.assign(id=years.astype(str), level="", reason="", earliest=years, latest=years)
    return rows, ({"year": year} if table.has(year) else {}) | given


def _consecutive_years(table: Table, data: RecordsData) -> np.ndarray:
    if data.years is None:
        raise InputError(f"{table.name} has no year column. Give the entry `years: [first, last]`.")
    years = np.arange(data.years[0], data.years[1] + 1)
    if len(years) != len(table):
        raise InputError(
            f"{table.name} has no year column and {len(table)} counts, but `years` spans "
            f"{len(years)} years. Correct `years`, or add the column."
        )
    return years


def _refuse_running_totals(table: Table, rows: pd.DataFrame, given: dict[str, str]) -> None:
    for name, column in given.items():
        steps = rows.sort_values("year")[name].diff().dropna()
        # Yearly counts are noisy, so they do not rise this often and never fall.
        if (steps > 0).sum() >= 12 and (steps >= 0).all():
            raise InputError(
                f"{table.name}, column '{column}' never falls, so it looks like a running total. "
                "Give the number of species first recorded in each year."
            )
