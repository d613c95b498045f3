"""A list of species as it is published: with repeats, regions, statuses and vague dates."""

import re

import numpy as np
import pandas as pd

from neighborwood.base.errors import InputError
from neighborwood.config.records import RecordColumns, RecordsEntry, StatusCodes
from neighborwood.read.table import Table, folded
from neighborwood.records.dates import read_ranges
from neighborwood.tidy.filters import failures
from neighborwood.tidy.rows import Rows

UNDATED = "it has no date"
_USUAL, _CODES = RecordColumns(), StatusCodes()
_DARWIN_CORE = {
    "species": ["scientificName", "taxonID"],
    "year": ["eventDate"],
    "status": ["establishmentMeans"],
}
_STATUS_HEADER = r".*(status|origin|nativ|establishment|provenance|indig|alien|exotic|introduced).*"
_NATIVE_WORD = r"(nati[fv]|ind[ií]g|aut[oó]c|end[eéê]m|(ein)?heimisch|inheems|rodzim)\w*"
_ALIEN_LETTERS = {"a", "e", "i", "x", "al", "ex", "in", "int", "nn", "ni", "nis"}
_MOST_STATUSES = 8


def list_columns(table: Table, given: RecordColumns) -> dict[str, str]:
    """By role. Where the entry names none and the file lacks the usual one, Darwin Core's."""
    found = dict[str, str]()
    for role, others in _DARWIN_CORE.items():
        name = getattr(given, role)
        if name == getattr(_USUAL, role):
            name = next(filter(table.has, [name, *others]), name if role == "year" else None)
        found |= {role: name} if name else {}
    return found


def _statuses(table: Table, column: str, given: StatusCodes, used: pd.Series) -> pd.Series:
    # The user's own codes come last, so that they overrule the usual ones.
    kinds = sorted(dict(given).items(), key=lambda kind: kind[1] != getattr(_CODES, kind[0]))
    meaning = {code.casefold(): kind for kind, codes in kinds for code in codes}
    codes = table.keys(column).fillna("")
    status = codes.str.casefold().map(meaning)
    unknown = used & status.isna()
    table.refuse(
        unknown,
        column,
        f"is neither native nor alien. Unknown are {codes[unknown].unique()[:12].tolist()}. "
        "Say what they mean, as in `status: {alien: [A], native: [N], ignore: [cryptogenic]}`.",
    )
    return status


def _looks_like_a_status(header: str, cells: pd.Series, codes: StatusCodes) -> bool:
    values = set(cells.unique()) - {"", "na"}
    is_few = len(values) <= _MOST_STATUSES
    if values & {code.casefold() for code in codes.native}:
        return True
    if is_few and any(re.fullmatch(_NATIVE_WORD, value) for value in values):
        return True
    if not is_few or cells.nunique() < 2 or cells.isin(map(str.casefold, codes.alien)).all():
        return False
    # N and E could also be north and east, but not beside S or W.
    are_letters = values & {"n", "nat"} and values & _ALIEN_LETTERS and not values & {"s", "w"}
    is_named = re.fullmatch(_STATUS_HEADER, folded(header)) and not re.search(
        "taxonomic|occurrence|nomenclatural|range", folded(header)
    )
    return bool(are_letters or is_named or values & {code.casefold() for code in codes.alien[:6]})


def _refuse_unnamed_status(
    table: Table, codes: StatusCodes, used: pd.Series, read: list[str]
) -> None:
    """Otherwise natives would be counted as aliens."""
    for place, column in enumerate(table.columns):
        cells = table.cells.iloc[:, place][used].str.strip().str.casefold()
        if folded(column) not in map(folded, read) and _looks_like_a_status(column, cells, codes):
            held = ", ".join(
                f"{repr(one)[:30]} {n:,}" for one, n in cells.value_counts().head(6).items()
            )
            raise InputError(
                f"{table.name} has no column 'status', but '{column}' seems to tell natives from "
                f"aliens ({held}). Say `columns: {{status: {column}}}`, or `columns: {{status: "
                "null}` if all are alien."
            )


def _names(table: Table, columns: dict[str, str], used: pd.Series) -> pd.Series:
    column = columns["species"]
    names = table.text(column)
    table.refuse(used & names.isna(), column, "names no species.")
    spelled = names.str.casefold().str.replace(r"[\s_]+", " ", regex=True)
    read = [folded(name) for name in columns.values()]
    if all(folded(name) in read for name in table.columns if name):
        remedy = (
            f"If these are yearly counts, say `columns: {{aliens: {column}}}`."
            if table.is_numeric(column)
            else "Keep only its first record."
        )
        table.refuse(used & spelled.where(used).duplicated(), column, f"is listed twice. {remedy}")
    return spelled


def read_list(table: Table, entry: RecordsEntry, columns: dict[str, str]) -> pd.DataFrame:
    """As `read_rows` gives them. Of a species' rows in one level, the earliest stands for all."""
    rows = pd.DataFrame({"id": table.text(columns["species"]), "reason": "", "level": ""})

    def leave_out(barred: pd.Series | np.ndarray, reason: str) -> pd.Series:
        rows.loc[np.asarray(barred) & (rows["reason"] == ""), "reason"] = reason
        return rows["reason"] == ""

    used = leave_out(np.zeros(len(rows), bool), "")
    for fails, reason in failures(Rows.stacked([table], {}), entry.keep, "keep", True):
        used = leave_out(fails, reason)
    if entry.by:
        rows["level"] = table.labels(entry.by)
        used = leave_out(rows["level"].isna(), f"no value of {entry.by}")
    status = pd.Series("alien", rows.index)
    if "status" in columns:
        status = _statuses(table, columns["status"], entry.status, used)
    elif entry.columns.status:
        _refuse_unnamed_status(table, entry.status, used, list(columns.values()))
    used = leave_out(status == "ignore", "its status is ignored")
    species = _names(table, columns, used)
    rows = rows.join(
        read_ranges(table, columns["year"], entry.date_ranges == "first_to_last", used)
    )

    ordered = rows.assign(species=species, native=status == "native")[used].sort_values(
        ["latest", "earliest"], kind="stable"
    )
    own = ordered.groupby(["level", "species"], sort=False)
    rows["earliest"], rows["latest"] = (own[end].transform("min") for end in ("earliest", "latest"))
    # What is native to a part is native to the whole.
    is_native = own["native"].transform("any").reindex(rows.index, fill_value=False)
    leave_out(
        (own.cumcount() > 0).reindex(rows.index, fill_value=False), "the species has an earlier row"
    )
    leave_out(rows["latest"].isna(), UNDATED)
    rows["aliens"] = (~is_native).astype(int)
    return rows.assign(natives=is_native.astype(int)) if is_native.any() else rows
