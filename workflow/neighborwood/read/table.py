"""A table of text, and checked access to its columns."""

import re
import unicodedata
from dataclasses import dataclass
from functools import cached_property
from typing import NoReturn

import numpy as np
import pandas as pd

from neighborwood.base.errors import InputError, suggest
from neighborwood.config.files import Source
from neighborwood.read import spelling

MISSING = ("", "NA", "N/A", "n/a", "#N/A", "<NA>", "NaN", "nan", "NULL", "null")


def folded(name: str) -> str:
    """A column's name without letter case, spaces and underscores."""
    return re.sub(r"[\s_]+", "", unicodedata.normalize("NFKC", name).casefold())


@dataclass(frozen=True, eq=False)
class Table:
    """Every column comes as a Series with NaN for missing values, indexed by the file's rows."""

    name: str
    cells: pd.DataFrame
    source: Source
    separator: str = ""

    def __len__(self) -> int:
        return len(self.cells)

    @cached_property
    def columns(self) -> list[str]:
        renamed = {folded(old): new for old, new in self.source.rename.items()}
        return [renamed.get(folded(name), name.strip()) for name in self.cells.columns]

    def has(self, column: str) -> bool:
        return folded(column) in map(folded, self.columns)

    def text(self, column: str) -> pd.Series:
        """Cells without surrounding spaces."""
        cells = self.cells.iloc[:, self._place(column)].str.strip()
        if not cells.str.isascii().all():
            cells = cells.str.normalize("NFC").str.replace("[\u00a0\u202f]", " ", regex=True)
        return cells.mask(cells.isin([*MISSING, *self.source.missing])).rename(column)

    def keys(self, column: str) -> pd.Series:
        """Text that identifies something, where 12.0 is 12."""
        return self.text(column).str.replace(r"^(\d+)[.,]0$", r"\1", regex=True)

    def labels(self, column: str) -> pd.Series:
        """The levels of a category. Two that differ in letter case alone are taken for a slip."""
        labels = self.keys(column)
        levels = labels.value_counts().index.to_series()
        plain = levels.str.normalize("NFKC").str.casefold().str.rstrip(".")
        plain = plain.str.replace(r"\s+", " ", regex=True)
        for slip in levels[plain.duplicated()]:
            usual = levels[plain == plain[slip]].iloc[0]
            self.refuse(labels == slip, column, f"is also spelled '{usual}'. Use one spelling.")
        return labels

    def is_numeric(self, column: str) -> bool:
        """Whether most of the column is numbers, so that any text in it is a fault."""
        return bool(self.text(column).dropna().str.fullmatch(spelling.NUMBER_LIKE).mean() >= 0.5)

    def numbers(self, column: str) -> pd.Series:
        """Finite floats. TRUE and FALSE are 1 and 0."""
        numbers = spelling.parse_numbers(self, column)
        codes = pd.to_numeric(pd.Series(self.source.missing, dtype=object), errors="coerce")
        return numbers.mask(numbers.isin(codes))

    def counts(self, column: str) -> pd.Series:
        """Whole numbers from zero up, as floats."""
        counts = self.numbers(column)
        self.refuse((counts < 0) | (counts % 1 > 0), column, "is not a count (0, 1, 2, ...).")
        return counts

    def years(self, column: str) -> pd.Series:
        """Dates, years or day numbers, as decimal years."""
        return spelling.parse_years(self, column)

    def refuse(self, wrong: pd.Series | np.ndarray, column: str, problem: str) -> None:
        """Stop at the first wrong row, if any. `problem` goes on from the cell: "is negative."."""
        places = np.flatnonzero(wrong)
        if len(places):
            self.refuse_row(int(places[0]), column, problem, len(places) - 1)

    def refuse_row(self, place: int, column: str, problem: str, others: int = 0) -> NoReturn:
        cell = self.cells.iloc[place, self._place(column)]
        more = f" (and {others:,} more)" if others else ""
        raise InputError(
            f"{self.name}, column '{column}', row {self.cells.index[place]}{more}: "
            f"{repr(cell[:60]) if cell else 'an empty cell'} {problem}"
        )

    def _place(self, column: str) -> int:
        places = [at for at, name in enumerate(self.columns) if name == column] or [
            at for at, name in enumerate(self.columns) if folded(name) == folded(column)
        ]
        if not places:
            known = filter(None, self.columns)
            raise InputError(f"{self.name} has no column '{column}'. {suggest(column, known)}")
        if len(places) > 1:
            raise InputError(f"{self.name} has {len(places)} columns named '{column}'. Rename one.")
        return places[0]
