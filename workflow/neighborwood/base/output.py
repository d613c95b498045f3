"""Result tables that a spreadsheet opens safely."""

import re
from pathlib import Path

import pandas as pd

_FORMULA = re.compile(r"[=+\-@\t\r](?![\d.]+\Z)")


def _as_text(cell: object) -> object:
    return f"'{cell}" if isinstance(cell, str) and _FORMULA.match(cell) else cell


def write_csv(table: pd.DataFrame, path: Path) -> None:
    """Text that a spreadsheet would run as a formula gets a leading apostrophe."""
    text = table.select_dtypes(exclude=["number", "bool"]).columns
    safe = table.copy()
    for name in text:
        safe[name] = table[name].astype(object).map(_as_text)
    safe.rename(columns=_as_text).to_csv(path, index=False)
