"""The two shapes of a records file, each as a row of counts for every row of the file."""

import numpy as np
import pandas as pd

from neighborwood.base.errors import InputError, suggest
from neighborwood.config.records import MOST_SPECIES, RecordColumns, RecordsData, StatusCodes
from neighborwood.read.table import Table

_USUAL = RecordColumns()
_CODES = StatusCodes()


def read_years(table: Table, column: str) -> pd.Series:
    years = table.numbers(column)
    table.refuse(years.isna(), column, "is no year. Give this row its year, or delete it.")
    table.refuse((years % 1 > 0) | (years < 1) | (years > 9999), column, "is no calendar year.")
    return years.astype(int)


def named_columns(table: Table) -> list[str]:
    return [name for name in table.columns if name]


def read_rows(table: Table, data: RecordsData) -> pd.DataFrame:
    """`year`, `aliens`, `id` and, if the file tells of any, `natives`, indexed by the file's rows.

    A species that the entry ignores counts as neither, and has `ignored` set.
    """
    columns, named = data.columns, named_columns(table)
    if columns.aliens != _USUAL.aliens or table.has(columns.aliens):
        rows = _yearly_counts(table, data, columns.aliens)
    elif columns.species != _USUAL.species or table.has(columns.species):
        rows = _species_list(table, data)
    elif len(named) == 1 and not table.has(columns.year):
        rows = _yearly_counts(table, data, named[0])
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
    return rows


def _yearly_counts(table: Table, data: RecordsData, aliens: str) -> pd.DataFrame:
    year, natives = data.columns.year, data.columns.natives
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
    return rows.assign(id=rows["year"].astype(str), ignored=False)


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


def _species_list(table: Table, data: RecordsData) -> pd.DataFrame:
    column = data.columns.species
    names = table.text(column)
    table.refuse(names.isna(), column, "names no species.")
    remedy = (
        f"If these are yearly counts, say `columns: {{aliens: {column}}}`."
        if table.is_numeric(column)
        else "Keep only its first record."
    )
    spelled = names.str.casefold().str.replace(r"[\s_]+", " ", regex=True)
    table.refuse(spelled.duplicated(), column, f"is listed twice. {remedy}")
    rows = pd.DataFrame({"year": read_years(table, data.columns.year), "id": names})
    status_column = data.columns.status
    if status_column == "status" and not table.has(status_column):
        _refuse_unnamed_status(table, data.status)
        status_column = None
    if status_column is None:
        return rows.assign(aliens=1, ignored=False)
    status = _status(table, status_column, data.status)
    rows = rows.assign(aliens=(status == "alien").astype(int), ignored=status == "ignore")
    is_native = status == "native"
    return rows.assign(natives=is_native.astype(int)) if is_native.any() else rows


def _status(table: Table, column: str, given: StatusCodes) -> pd.Series:
    # The user's own codes come last, so that they overrule the usual ones.
    kinds = sorted(dict(given).items(), key=lambda kind: kind[1] != getattr(_CODES, kind[0]))
    meaning = {code.casefold(): kind for kind, codes in kinds for code in codes}
    status = table.keys(column).fillna("").str.casefold().map(meaning)
    table.refuse(
        status.isna(),
        column,
        "is neither native nor alien. Say what it means under `status`, as in "
        "`status: {alien: [A], native: [N], ignore: [cryptogenic]}`.",
    )
    return status


def _refuse_unnamed_status(table: Table, codes: StatusCodes) -> None:
    """Otherwise natives would be counted as aliens."""
    native = [code.casefold() for code in codes.native]
    for place, column in enumerate(table.columns):
        cells = table.cells.iloc[:, place].str.strip().str.casefold()
        if column.casefold() in (*native, "alien") or cells.isin(native).any():
            raise InputError(
                f"{table.name} has no column 'status', but '{column}' seems to tell natives from "
                f"aliens. Say `columns: {{status: {column}}}`, or `status: null` if all are alien."
            )
