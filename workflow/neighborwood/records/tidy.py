"""From an entry's files to a series with every calendar year, and an account of every row."""

from collections.abc import Callable, Iterable, Mapping
from dataclasses import replace
from typing import Any

import numpy as np
import pandas as pd

from neighborwood.base.errors import InputError
from neighborwood.config.files import Source
from neighborwood.config.records import MOST_YEARS, RecordsEntry
from neighborwood.read.table import Table
from neighborwood.read.tables import frame_table, read_table
from neighborwood.records.history import simulate_history
from neighborwood.records.reading import named_columns, read_rows, read_years
from neighborwood.records.series import Series

Reader = Callable[[Source, Iterable[str]], Table]
_LONGEST_SILENCE = 200


def tidy_records(
    settings: Mapping[str, Any], read: Reader = read_table
) -> tuple[Series, pd.DataFrame]:
    series, audit = build_series(RecordsEntry(**settings["entry"]), settings["seed"], read)
    return replace(series, settings=settings["entry"], checksums=settings["checksums"]), audit


def build_series(
    entry: RecordsEntry, seed: int = 1, read: Reader = read_table
) -> tuple[Series, pd.DataFrame]:
    """The series and its audit. `seed` matters only if the entry is simulated."""
    table = _records_table(entry, seed, read)
    rows = read_rows(table, entry)
    kept = rows[~rows["ignored"]]
    if kept.empty:
        raise InputError(f"Every species of {table.name} has a status that the entry ignores.")
    designed = entry.simulate_records and entry.simulate_records.years
    first, last = entry.years or designed or _span_of(table, rows, entry.columns.year)

    by_year = kept.groupby("year")[list(kept.filter(["aliens", "natives"]))].sum()
    counts = by_year.reindex(pd.RangeIndex(first, last + 1, name="year"), fill_value=0)
    if not counts["aliens"].any():
        raise InputError(f"{table.name} records no alien from {first} to {last}.")
    earlier, later = by_year[by_year.index < first].sum(), by_year[by_year.index > last].sum()
    series = Series(
        counts.assign(listed=counts.index.isin(by_year.index)),
        _drivers(entry, table, read),
        earlier_aliens=int(earlier["aliens"]),
        earlier_natives=int(earlier.get("natives", 0)),
        later_natives=int(later.get("natives", 0)),
        file=table.name,
        columns=named_columns(table),
        simulated=bool(designed),
    )
    return series, _audit(table.name, rows, first, last)


def _records_table(entry: RecordsEntry, seed: int, read: Reader) -> Table:
    if entry.simulate_records:
        history = simulate_history(entry.simulate_records, np.random.default_rng(seed))
        found = history[["aliens", "natives"] if entry.simulate_records.natives else ["aliens"]]
        return frame_table(found[found.any(axis=1)].reset_index(), "the simulated history")
    assert entry.records
    return read(entry.records, filter(None, dict(entry.columns).values()))


def _span_of(table: Table, rows: pd.DataFrame, column: str) -> tuple[int, int]:
    """A slip such as 199 for 1999 would otherwise add centuries without records."""
    years = np.unique(rows.loc[~rows["ignored"], "year"])
    if len(years) < 2:
        raise InputError(f"{table.name} covers only {years[0]}. A trend needs a series of years.")
    gaps = np.diff(years)
    if gaps.max() > max(_LONGEST_SILENCE, gaps.sum() / 2):
        after = rows["year"] > years[gaps.argmax()]
        table.refuse(
            after if after.mean() < 0.5 else ~after,
            column,
            f"is {gaps.max()} years or more from the rest. Correct it, or set `years`.",
        )
    if gaps.sum() >= MOST_YEARS:
        raise InputError(f"{table.name} spans over {MOST_YEARS:,} years. Set `years` to fewer.")
    return int(years[0]), int(years[-1])


def _drivers(entry: RecordsEntry, records: Table, read: Reader) -> pd.DataFrame:
    if not entry.drivers:
        return pd.DataFrame()
    column = entry.columns.year
    table = read(entry.yearly, [column, *entry.drivers]) if entry.yearly else records
    if entry.yearly and not table.has(column) and table.has("year"):
        column = "year"
    drivers = pd.DataFrame({name: table.numbers(name) for name in entry.drivers})
    years = read_years(table, column)
    table.refuse(
        years.duplicated(),
        column,
        "has an earlier row too. Covariates and effort need a table with one row a year: "
        "name it under `yearly`.",
    )
    return drivers.set_axis(pd.Index(years, name="year")).sort_index()


def _audit(file: str, rows: pd.DataFrame, first: int, last: int) -> pd.DataFrame:
    fates = [
        (rows["ignored"], "left_out", "its status is ignored"),
        (rows["year"] < first, "already_discovered", f"recorded before {first}"),
        (rows["year"] > last, "left_out", f"recorded after {last}"),
    ]
    applies, roles, reasons = map(list, zip(*fates, strict=True))
    return pd.DataFrame(
        {
            "file": file,
            "row": rows.index,
            "id": rows["id"].to_numpy(),
            "role": np.select(applies, roles, "used"),
            "reason": np.select(applies, reasons, ""),
            "column": "",
            "count": 1,
        }
    )
