"""R's data files, with the classes of column that the library does not know."""

import warnings
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd

type Attributes = Mapping[str, Any]


def _floats(values: Any) -> np.ndarray:
    return np.ma.filled(np.ma.asarray(np.asanyarray(values)).astype(float), np.nan)


def _dates(days: Any, _: Attributes) -> np.ndarray:
    return pd.to_datetime(_floats(days), unit="D").to_numpy()


def _listed_dates(fields: Attributes, _: Attributes) -> np.ndarray:
    year, month, day = (_floats(fields[name]) for name in ("year", "mon", "mday"))
    parts = pd.DataFrame({"year": year + 1900, "month": month + 1, "day": day})
    return pd.to_datetime(parts, errors="coerce").to_numpy()


def _factor(codes: Any, attributes: Attributes) -> Any:
    """A level may itself be missing."""
    levels = np.array([None, *attributes["levels"]], dtype=object)
    return levels[np.ma.filled(codes, 0)]


def _integer64(bits: np.ndarray, _: Attributes) -> Any:
    numbers = np.ascontiguousarray(bits).view(np.int64)
    return pd.arrays.IntegerArray(numbers, numbers == np.iinfo(np.int64).min)


def _flat(columns: Any) -> Any:
    """A matrix in a data frame, as `scale()` makes, gives a column for each of its own."""
    if not isinstance(columns, dict):
        return columns
    flat = {}
    for name, column in columns.items():
        if isinstance(column, list) or np.ndim(column) != 2:
            flat[name] = column
            continue
        parts = np.asanyarray(column).T
        flat |= {name + f".{at}" * (len(parts) > 1): part for at, part in enumerate(parts, 1)}
    return flat


def read_r_objects(path: Path, encoding: str | None = None) -> dict[str, Any]:
    """Everything in the file, by name."""
    from rdata import conversion, parser  # Slow to import.

    classes = {
        **conversion.DEFAULT_CLASS_MAP,
        "data.frame": lambda columns, given: conversion.dataframe_constructor(
            _flat(columns), given
        ),
        "factor": _factor,
        "ordered": _factor,
        "integer64": _integer64,
        "Date": _dates,
        "POSIXct": lambda seconds, given: _dates(seconds / 86_400, given),
        "POSIXlt": _listed_dates,
    }
    with warnings.catch_warnings(action="ignore"):
        parsed = parser.parse_file(path)
        # A file saved under the C locale says ASCII, whatever bytes it holds.
        is_unsaid = (parsed.extra.encoding or "").upper() in (
            "",
            "ASCII",
            "US-ASCII",
            "ANSI_X3.4-1968",
        )
        encoding = encoding or ("utf8" if is_unsaid else parsed.extra.encoding)
        found = conversion.convert(parsed, classes, default_encoding=encoding)
    if path.suffix.lower() == ".rds":
        return {path.stem: found}
    return {str(name): value for name, value in found.items()}
