"""The entry's conditions on focal plants and on neighbors."""

import operator
from collections.abc import Iterator

import pandas as pd

from neighborwood.base.errors import InputError, suggest
from neighborwood.config.field_data import Condition, Filter
from neighborwood.read.spelling import NUMBER_LIKE
from neighborwood.tidy.rows import Column, Rows

_MANY_BETWEEN = 3
BOUNDS = {"min": operator.ge, "max": operator.le, "above": operator.gt, "below": operator.lt}


def failures(
    rows: Rows, conditions: Filter, key: str, strict: bool
) -> Iterator[tuple[pd.Series, str]]:
    """For each condition, the records that fail it and the reason. A missing value fails all but
    `not`. If `strict`, a listed value that occurs nowhere is taken for a misspelling."""
    for name, condition in conditions.items():
        column = rows.named(name, key)
        passes = pd.Series(True, index=range(len(rows)))
        bounds = {word: getattr(condition, word) for word in BOUNDS}
        if any(bound is not None for bound in bounds.values()):
            numbers = column.numbers()
            for word, bound in bounds.items():
                if bound is not None:
                    passes &= BOUNDS[word](numbers, bound)
        if condition.one_of is not None:
            passes &= _is_among(column, condition.one_of, rows, strict)
        if condition.none_of is not None:
            passes &= ~_is_among(column, condition.none_of, rows, strict)
        yield ~passes, f"fails the `{key}` filter on {name} ({_described(condition)})"


def refuse_ranges(rows: Rows, conditions: Filter, key: str) -> None:
    """A list of two numbers keeps those two values, and not the ones between."""
    for name, condition in conditions.items():
        ends, column = (
            pd.to_numeric(pd.Series(condition.one_of or condition.none_of or []), errors="coerce"),
            rows.find(name),
        )
        if len(ends) != 2 or not ends[0] < ends[1] or not (column and column.is_numeric()):
            continue
        numbers = column.numbers()
        between = numbers[numbers.between(*ends, inclusive="neither")]
        is_measured = (between % 1 > 0).any() or not ends.isin(numbers).all()
        if len(between) and (is_measured or between.nunique() > _MANY_BETWEEN):
            raise InputError(
                f"`{key}` names just the two values {ends[0]:g} and {ends[1]:g} of {name}, and "
                f"{len(between):,} rows lie between. For a range, write {name}: {{min: "
                f"{ends[0]:g}, max: {ends[1]:g}}}."
            )


def _is_among(column: Column, listed: list[str], rows: Rows, strict: bool) -> pd.Series:
    numbers = pd.to_numeric(pd.Series(listed), errors="coerce")
    labels = column.labels()
    if numbers.notna().all() and labels.dropna().str.fullmatch(NUMBER_LIKE).all():
        return column.numbers().isin(numbers)
    levels = set(labels.dropna().unique())
    for value in listed:
        if strict and value not in levels:
            raise InputError(
                f"{rows.files}, column '{column.name}': no row holds '{value}', which a filter "
                f"names. {suggest(value, sorted(levels)[:200])}"
            )
    return labels.isin(listed)


def _described(condition: Condition) -> str:
    parts = condition.model_dump(exclude_none=True, exclude={"at"}).items()
    return ", ".join(
        f"{word} {' or '.join(value) if isinstance(value, list) else format(value, 'g')}"
        for word, value in parts
    )
