"""Each file format, read into grids of text whose index is the row number that users see."""

import csv
import gzip
import io
import re
import warnings
from collections import Counter
from pathlib import Path

import numpy as np
import pandas as pd
import pyarrow as pa
from charset_normalizer import from_bytes

from neighborwood.base.errors import InputError
from neighborwood.config.files import Source
from neighborwood.read.r_data import read_r_objects

HEAD_ROWS = 60
MAX_TEXT_BYTES = 1_000_000_000
R_SUFFIXES = (".rda", ".rdata", ".rds")
SEPARATORS = ("\t", ";", ",", "|")


def read_text(path: Path, source: Source) -> tuple[pd.DataFrame, str]:
    """The grid of a delimited file, and its separator."""
    with (gzip.open if path.suffix.lower() == ".gz" else open)(path, "rb") as file:
        raw = file.read(MAX_TEXT_BYTES + 1)
    if len(raw) > MAX_TEXT_BYTES:
        raise InputError(f"{source.name} holds over 1 GB of text. Remove the unused columns.")
    encodings = [source.encoding] if source.encoding else ["utf_8", "utf_16", "cp1252"]
    # Any bytes pass for Windows-1252, and its `best` match can be that even for valid UTF-8.
    matches = from_bytes(raw, cp_isolation=encodings, threshold=100, preemptive_behaviour=False)
    decoded = min(matches, key=lambda match: match.encoding == "cp1252", default=None)
    text = str(decoded or "").removeprefix("\ufeff")
    if decoded is None or "\0" in text:
        raise InputError(
            f"{source.name} is not text in {' or '.join(encodings)}. Name its `encoding`, or save "
            "it as CSV, xlsx or R data under a name that ends accordingly."
        )
    head = [line for line in text[:500_000].splitlines()[:HEAD_ROWS] if line.strip()]
    if not head:
        raise InputError(f"{source.name} is empty.")
    widths = {
        separator: [len(row) for row in csv.reader(head, delimiter=separator)]
        for separator in SEPARATORS
    }
    separator = max(SEPARATORS, key=lambda one: _regularity(widths[one]))
    try:
        grid = pd.read_csv(
            io.BytesIO(text.encode()),
            sep=separator,
            names=range(max(widths[separator]) + 1),
            dtype="str",
            na_filter=False,
            skip_blank_lines=False,
            skipinitialspace=True,
        )
    except pd.errors.ParserError as error:
        raise InputError(
            f"{source.name}: {str(error).rpartition('error: ')[2].strip()}. "
            f"Look there for a stray quote or {separator!r}."
        ) from None
    return grid.set_axis(grid.index + 1), separator


def _regularity(widths: list[int]) -> tuple[int, int]:
    """How many lines a separator splits into equally many cells, and how many it splits at all."""
    split = Counter(width for width in widths if width > 1)
    return max(split.values(), default=0), split.total()


def read_workbook(path: Path) -> dict[str, pd.DataFrame]:
    """A grid for each sheet. Cells that hold errors, such as #DIV/0!, keep them as text."""
    from openpyxl import load_workbook  # Slow to import.

    with path.open("rb") as file, warnings.catch_warnings(action="ignore"):
        grids = {}
        for sheet in load_workbook(file, read_only=True, data_only=True).worksheets:
            sheet.reset_dimensions()
            rows = [["" if cell is None else str(cell) for cell in row] for row in sheet.values]
            grids[sheet.title] = pd.DataFrame(rows, range(1, len(rows) + 1), dtype="str").fillna("")
    return grids


def read_r_tables(path: Path, encoding: str | None) -> dict[str, pd.DataFrame]:
    """The data frames of an R file. A bare vector is a table of one column, named after it."""
    tables = {}
    for name, value in read_r_objects(path, encoding).items():
        if isinstance(value, pd.DataFrame):
            tables[name] = frame_as_text(value)
        elif not isinstance(value, dict | list) and np.ndim(value) == 1:
            tables[name] = frame_as_text(pd.DataFrame({name: value}))
    return tables


def frame_as_text(frame: pd.DataFrame) -> pd.DataFrame:
    """Numbers get their shortest exact spelling, so 12.0 matches the 12 of a text file."""

    def as_text(column: pd.Series) -> pd.Series:
        if column.dtype.kind == "f":
            numbers = pa.array(column).to_pandas()
            # Long ids would otherwise get an exponent.
            whole = numbers.where((numbers % 1 == 0) & (numbers.abs() < 2**53)).astype("Int64")
            column = whole.astype("str").fillna(pa.array(column).cast(pa.string()).to_pandas())
        return column.astype("str").fillna("").set_axis(range(1, len(frame) + 1))

    columns = [as_text(column) for _, column in frame.items()]
    return pd.concat(columns, axis=1).set_axis(list(map(str, frame.columns)), axis=1)


def refuse_unreadable_format(source: Source) -> None:
    if re.search(r"\.(xls|xlsb|ods|numbers|zip|shp|dbf|parquet)$", source.name, re.IGNORECASE):
        raise InputError(f"{source.name} is in a format we do not read. Save it as CSV or xlsx.")
