"""Dates of first records as checklists write them, each as the range of years that it allows."""

import re

import numpy as np
import pandas as pd
from scipy.ndimage import gaussian_filter1d

from neighborwood.read.table import Table

_DAY = r"(?:-\d\d?(?:-\d\d?(?:[t ][\d:.+z-]*)?)?)?"
_YEAR = rf"(-?\d{{1,6}})(?:[.,]0)?{_DAY}"
_MONTH = r"(?:jan|feb|mar|apr|may|jun|jul|aug|sep|oct|nov|dec)[a-z]*\.?"
_EXACT = (
    rf"(?:ca?\.? ?|~|circa |about )?{_YEAR}\??",
    r"(\d{4})[./]\d\d?[./]\d\d?",
    r"\d\d?[./-]\d\d?[./-](\d{4})",
    rf"(?:\d\d?[ -])?{_MONTH}[ -](?:\d\d?,? )?(\d{{4}})",
)
_LAST_YEAR = 2200
_UNKNOWN = r"\?*|-|unknown|undated|n\.? ?d\.?"
_STEPS, _SMOOTHING_YEARS = 50, 4


def _range(text: str, slash_is_presence: bool) -> tuple[float, float] | None:
    """None if it is no date, and not numbers if the date is unknown."""

    def match(pattern: str) -> list[int] | None:
        found = re.fullmatch(pattern, text)
        return [int(group) for group in found.groups()] if found else None

    if re.fullmatch(_UNKNOWN, text):
        return np.nan, np.nan
    if years := match(r"(\d{4}) ?- ?(\d\d)") or match(r"(\d{4}) ?(?:-|to) ?(\d{4})"):
        first, last = years[0], years[1] + (years[1] < 100) * (years[0] // 100 * 100)
        # 1990-05 is a month.
        if years[1] > 12:
            return (first, last) if first <= last else None
    if years := next(filter(None, map(match, _EXACT)), None):
        # A spreadsheet's day number is no year.
        return (years[0], years[0]) if years[0] < _LAST_YEAR else None
    if years := match(rf"{_YEAR} ?/ ?{_YEAR}"):
        first, last = years
        return (first, first if slash_is_presence else last) if first <= last else None
    if years := match(rf"{_YEAR} ?/ ?(?:\.\.)?"):
        return years[0], years[0] if slash_is_presence else np.inf
    if years := match(r"(?:< ?|before |pre[- ]?)(-?\d{1,6})"):
        return -np.inf, years[0] - 1
    if years := match(rf"(?:<= ?|≤ ?|by |(?:\.\.)?/){_YEAR}"):
        return -np.inf, years[0]
    if years := match(r"(?:> ?|after |post[- ]?)(\d{4})"):
        return years[0] + 1, np.inf
    if years := match(r"(\d{3}0)['’]?s"):
        # The 1800s are a century, but the 2000s a decade.
        return years[0], years[0] + (99 if years[0] % 100 == 0 and years[0] < 2000 else 9)
    if years := match(r"(\d{1,6}) ?bce?"):
        return -years[0], -years[0]
    return None


def read_ranges(
    table: Table, column: str, slash_is_presence: bool, used: pd.Series
) -> pd.DataFrame:
    """`earliest` and `latest`, which may be infinite. Both are missing where there is no date."""
    text = table.text(column).fillna("").str.lower().str.replace("[–—−]", "-", regex=True)
    ranges = {one: _range(one, slash_is_presence) for one in text.unique()}
    table.refuse(
        used & text.isin([one for one, found in ranges.items() if found is None]),
        column,
        "is no calendar year, date or range. Write 1990, 1990-06-30, 1990-1995, 1990s or <1990, "
        "or list it under the file's `missing`.",
    )
    found = [ranges[one] or (np.nan, np.nan) for one in text]
    return pd.DataFrame(found, text.index, ["earliest", "latest"], float)


def place_in_years(ranges: pd.DataFrame, first: int, last: int) -> pd.Series:
    """A year for each, drawn from its range in proportion to how common records are.

    How common they are is found from all the ranges, by Turnbull's self-consistency. A year
    before the span comes as `first` − 1, and one after it as `last` + 1.
    """
    ends = ranges[["earliest", "latest"]].clip(first - 1, last + 1).to_numpy(int) - (first - 1)
    kinds, kind, counts = np.unique(ends, axis=0, return_inverse=True, return_counts=True)
    places = np.arange(last - first + 3)
    allowed = (kinds[:, :1] <= places) & (places <= kinds[:, 1:])
    is_vague, expected = (
        kinds[:, 0] < kinds[:, 1],
        counts @ (allowed / allowed.sum(axis=1)[:, None]),
    )
    for _ in range(_STEPS * is_vague.any()):
        usual = expected + 1e-6
        usual[1:-1] = gaussian_filter1d(usual[1:-1], _SMOOTHING_YEARS)
        expected = usual * (counts / (allowed @ usual) @ allowed)
    # Drawn by kind, the counts do not depend on the order of the rows.
    years, rng = ends[:, 0].copy(), np.random.default_rng(0)
    for number in np.flatnonzero(is_vague):
        chances = allowed[number] * usual
        years[kind == number] = rng.choice(places, counts[number], p=chances / chances.sum())
    return pd.Series(years + first - 1, ranges.index)
