"""What a user should know of a file's dates before relying on its fit."""

import pandas as pd

from neighborwood.records.checklists import UNDATED
from neighborwood.records.checks import spikes

# A year with this many records, and this share of all, may stand for an unknown date.
_MANY, _PLACEHOLDER_SHARE = 10, 0.03
_WIDE_YEARS, _VAGUE_SHARE = 10, 0.1


def _placeholders(kept: pd.DataFrame, first: int, last: int) -> list[str]:
    exact = kept[kept["earliest"] == kept["latest"]]
    counts = exact["aliens"].groupby(exact["latest"].astype(int)).sum()
    within = counts.reindex(range(first, last + 1), fill_value=0)
    odd = pd.concat([spikes(within), counts[(counts.index < first) | (counts.index > last + 50)]])
    # A year just before the span is like any other.
    odd = odd[odd >= max(_MANY, _PLACEHOLDER_SHARE * counts.sum(), 4 * counts.median())]
    return [
        f"{count:,} aliens ({count / counts.sum():.0%}) are dated {year}. If that stands for an "
        f"unknown date, list it under the file's `missing`; if for 'by then', write <={year}."
        for year, count in odd.items()
    ]


def remarks_on(rows: pd.DataFrame, first: int, last: int) -> list[str]:
    kept = rows[rows["year"].notna()]
    remarks = _placeholders(kept, first, last)
    if undated := (rows["reason"] == UNDATED).sum():
        share = undated / (undated + len(kept))
        remarks.append(f"{undated:,} species ({share:.0%}) have no date, and are in no rate.")
    used = kept[kept["year"].between(first, last)]
    if (share := (used["latest"] - used["earliest"] > _WIDE_YEARS).mean()) > _VAGUE_SHARE:
        remarks.append(
            f"{share:.0%} of the dates allow more than {_WIDE_YEARS} years. Each got one year from "
            "its range, so the rate's course is less certain than it is drawn."
        )
    return remarks
