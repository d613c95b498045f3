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
from neighborwood.records.checklists import UNDATED
from neighborwood.records.dates import place_in_years
from neighborwood.records.history import simulate_history
from neighborwood.records.reading import named_columns, read_rows, read_years
from neighborwood.records.remarks import remarks_on
from neighborwood.records.series import Series

Reader = Callable[[Source, Iterable[str]], Table]
_LONGEST_SILENCE, _MOST_LEVELS = 200, 500


def tidy_records(
    settings: Mapping[str, Any], read: Reader = read_table
) -> tuple[Series, pd.DataFrame]:
    series, audit = build_series(RecordsEntry(**settings["entry"]), settings["seed"], read)
    origin = {"settings": settings["entry"], "checksums": settings["checksums"]}
    levels = {name: replace(level, **origin) for name, level in series.levels.items()}
    return replace(series, levels=levels, **origin), audit


def build_series(
    entry: RecordsEntry, seed: int = 1, read: Reader = read_table
) -> tuple[Series, pd.DataFrame]:
    """The series and its audit. `seed` matters only if the entry is simulated."""
    table = _records_table(entry, seed, read)
    rows, roles = read_rows(table, entry)
    is_kept = rows["reason"] == ""
    if not is_kept.any():
        reasons = "; ".join(f"{why} ({n:,})" for why, n in rows["reason"].value_counts().items())
        raise InputError(f"No row of {table.name} is left: {reasons}.")
    designed = entry.simulate_records and entry.simulate_records.years
    first, last = entry.years or designed or _span_of(table, rows, roles.get("year", "year"))
    kinds = ["level", "aliens"] if "species" in roles else ["level"]
    rows["year"] = pd.concat(
        place_in_years(part, first, last) for _, part in rows[is_kept].groupby(kinds)
    )
    common: dict[str, Any] = {"file": table.name, "columns": named_columns(table), "roles": roles}
    common |= {"drivers": _drivers(entry, table, read), "simulated": bool(designed)}
    series = _series(rows, first, last, common)
    if not series.counts["aliens"].any():
        raise InputError(f"{table.name} records no alien from {first} to {last}.")
    levels = _levels(rows, entry, first, last, common) if entry.by else {}
    audit = _audit(table.name, rows, first, last, roles)
    fates = (audit["role"].str.replace("_", " ") + ": " + audit["reason"]).str.removesuffix(": ")
    remarks = remarks_on(rows, first, last) + _skipped(rows, levels, entry)
    return replace(
        series, levels=levels, fates=dict(fates.value_counts().items()), remarks=remarks
    ), audit


def _series(rows: pd.DataFrame, first: int, last: int, common: dict[str, Any]) -> Series:
    kept = rows[rows["reason"] == ""]
    by_year = kept.groupby(kept["year"].astype(int))[list(kept.filter(["aliens", "natives"]))].sum()
    counts = by_year.reindex(pd.RangeIndex(first, last + 1, name="year"), fill_value=0)
    earlier, later = by_year[by_year.index < first].sum(), by_year[by_year.index > last].sum()
    # Whenever they were found, they are no longer waiting.
    undated_natives = rows[rows["reason"] == UNDATED].filter(["natives"]).to_numpy().sum()
    return Series(
        counts.assign(listed=counts.index.isin(by_year.index)),
        earlier_aliens=int(earlier["aliens"]),
        earlier_natives=int(earlier.get("natives", 0) + undated_natives),
        later_natives=int(later.get("natives", 0)),
        vague=int((kept["year"].between(first, last) & (kept["earliest"] < kept["latest"])).sum()),
        **common,
    )


def _levels(
    rows: pd.DataFrame, entry: RecordsEntry, first: int, last: int, common: dict[str, Any]
) -> dict[str, Series]:
    """Each begins with its own first record, unless the span is given. Marks the skipped rows."""
    parts, levels = rows.groupby("level"), {}
    if len(parts) > _MOST_LEVELS:
        raise InputError(f"{entry.by} has {len(parts):,} levels, and the limit is {_MOST_LEVELS}.")
    for level, part in parts:
        years = part.loc[part["year"].between(first, last) & (part["aliens"] > 0), "year"]
        begins = first if entry.years or years.empty else int(years.min())
        if len(years) >= entry.min_records and begins < last:
            series = _series(part, begins, last, common)
            levels[str(level)] = replace(
                series, level=str(level), remarks=remarks_on(part, begins, last)
            )
    if not levels:
        raise InputError(f"No level of {entry.by} has {entry.min_records} records (`min_records`).")
    is_skipped = (rows["reason"] == "") & ~rows["level"].isin(levels)
    rows.loc[is_skipped, "reason"] = f"its level has fewer than {entry.min_records} records"
    return levels


def _skipped(rows: pd.DataFrame, levels: Mapping[str, Series], entry: RecordsEntry) -> list[str]:
    names = sorted(set(rows.loc[rows["year"].notna(), "level"]) - set(levels)) if entry.by else []
    return [f"Skipped for too few records: {', '.join(names)}."] * bool(names)


def _records_table(entry: RecordsEntry, seed: int, read: Reader) -> Table:
    if entry.simulate_records:
        history = simulate_history(entry.simulate_records, np.random.default_rng(seed))
        found = history[["aliens", "natives"] if entry.simulate_records.natives else ["aliens"]]
        return frame_table(found[found.any(axis=1)].reset_index(), "the simulated history")
    assert entry.records
    expected = [*filter(None, dict(entry.columns).values()), "scientificName", "eventDate"]
    return read(entry.records, expected)


def _span_of(table: Table, rows: pd.DataFrame, column: str) -> tuple[int, int]:
    """A slip such as 199 for 1999 would otherwise add centuries without records."""
    known = rows["earliest"].where(np.isfinite(rows["earliest"]), rows["latest"])
    known = known.where(rows["reason"] == "")
    years = np.unique(known.dropna()).astype(int)
    if len(years) < 2:
        raise InputError(f"{table.name} covers only {years[0]}. A trend needs a series of years.")
    gaps = np.diff(years)
    if gaps.max() > max(_LONGEST_SILENCE, gaps.sum() / 2):
        sides = known > years[gaps.argmax()], known <= years[gaps.argmax()]
        table.refuse(
            min(sides, key=sum),
            column,
            f"is {gaps.max()} years or more from the rest. Correct it, or set the span, as in "
            f"years: {known[max(sides, key=sum)].agg(['min', 'max']).astype(int).tolist()}.",
        )
    if gaps.sum() >= MOST_YEARS or years[0] < 1:
        raise InputError(
            f"{table.name} runs from {years[0]} to {years[-1]}. Set `years` to a span of at most "
            f"{MOST_YEARS:,}, such as [1800, {years[-1]}]."
        )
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


def _audit(
    file: str, rows: pd.DataFrame, first: int, last: int, roles: dict[str, str]
) -> pd.DataFrame:
    is_vague = rows["earliest"] < rows["latest"]
    fates = [
        (rows["reason"] != "", "left_out", rows["reason"]),
        (rows["year"] < first, "already_discovered", f"recorded before {first}"),
        (rows["year"] > last, "left_out", f"recorded after {last}"),
        (is_vague, "used", "its year was drawn from the range of its date"),
    ]
    applies, played, reasons = map(list, zip(*fates, strict=True))
    return pd.DataFrame(
        {
            "file": file,
            "row": rows.index,
            "id": rows["id"].to_numpy(),
            "role": np.select(applies, played, "used"),
            "reason": np.select(applies, reasons, ""),
            "column": np.where(is_vague, roles.get("year", ""), ""),
            "count": 1,
        }
    )
