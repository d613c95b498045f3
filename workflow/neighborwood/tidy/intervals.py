"""The years from each census of a stem to its next."""

from contextlib import suppress

import numpy as np
import pandas as pd

from neighborwood.base.errors import InputError
from neighborwood.config.tidy_settings import TidySettings
from neighborwood.tidy.changes import at_outcome
from neighborwood.tidy.faults import Faults
from neighborwood.tidy.roster import Roster
from neighborwood.tidy.rows import Column

# A stated interval may be off by this factor, and a stem's may differ from its census's by that.
_CONTRADICTS, _ODD = 1.3, 2.0
_RARE, _FEWEST = 0.1, 10


def _to_next_census(stems: Roster, values: pd.Series) -> pd.Series:
    """From the median of a record's plot and census to that of the next."""
    keys = stems.data[["series", "census"]]
    typical = values.groupby([keys["series"], keys["census"]]).median()
    steps = typical.groupby(level=0).shift(-1) - typical
    return pd.Series(steps.reindex(pd.MultiIndex.from_frame(keys)).to_numpy())


def _time_column(stems: Roster) -> Column | None:
    column = stems.rows.optional("date") or stems.rows.optional("census")
    is_counter = column and column.is_numeric() and column.numbers().max() < 1500
    return None if is_counter else column


def read_intervals(stems: Roster, settings: TidySettings, faults: Faults) -> pd.Series:
    """The dead often have no date, and take their census's median."""
    data = stems.data
    if settings.interval:
        years, usual = _stated(stems, settings, faults), np.nan
    else:
        years, usual = _dated(stems)
    usual = years.where(years > 0).groupby(data["stand"]).transform("median").fillna(usual)
    lacking = stems.is_focal & years.isna()
    if (unknown := lacking & ~(usual > 0)).any():
        first = data[unknown].iloc[0]
        raise InputError(
            f"{stems.rows.files}: no stem of plot '{first['plot']}' has dates or an interval from "
            f"census {first['census'] + 1} to the next. An interval belongs on the later row."
        )
    if settings.interval or stems.rows.optional("date"):
        stems.note_altered(
            lacking, "interval", "unknown, so set to the median of its plot and census"
        )
    return years.fillna(usual)


def _stated(stems: Roster, settings: TidySettings, faults: Faults) -> pd.Series:
    census = stems.data["census"]
    if len(settings.interval) not in (1, census.max()):
        raise InputError(
            f"`interval` lists {len(settings.interval)} intervals, but {stems.rows.files} "
            f"has {census.max()}."
        )
    years = pd.Series(np.nan, index=census.index)
    for turn, given in enumerate(settings.interval):
        applies = (census == turn) | (len(settings.interval) == 1)
        if isinstance(given, str):
            column = stems.rows.named(given, "interval")
            own = column.numbers()
            later = at_outcome(stems, own)
            used = np.isin(census.index, stems.data["outcome"][stems.is_focal & applies])
            if later.isna().all():
                later, used = own, stems.is_focal & applies
            column.refuse(used & (own <= 0), "is no length of time. Correct it.")
            years[applies] = later
        else:
            years[applies] = given
    (first, *others), is_accepted = settings.interval, "stated_interval" in settings.accept
    if not (others or is_accepted or isinstance(first, str)):
        years *= _steps(stems, first, faults)
    faults.ask("stated_interval", _refuse_contradicted, stems, years)
    return years


def _steps(stems: Roster, interval: float, faults: Faults) -> pd.Series | float:
    """How many such intervals pass until the next census, where censuses were skipped."""
    turns = np.unique(stems.data["turn"])
    gaps, least = _to_next_census(stems, stems.data["turn"]), np.diff(turns).min(initial=np.inf)
    if np.isinf(least) or (gaps.dropna() == least).all():
        return 1.0
    if np.isclose(least, interval) or np.allclose(np.diff(turns), least):
        stems.note_altered(
            stems.is_focal & (gaps > least), "interval", "lengthened, since a census was skipped"
        )
        return (gaps / least).fillna(1)
    if _time_column(stems) is None:
        faults.ask("stated_interval", _refuse_uneven, stems, turns)
    return 1.0


def _refuse_uneven(stems: Roster, turns: np.ndarray) -> None:
    raise InputError(
        f"{stems.rows.files}: the censuses {', '.join(f'{one:g}' for one in turns[:12])} are "
        "unevenly spaced, but `interval` is one number. Give a list, with the years of each "
        "interval."
    )


def _refuse_contradicted(stems: Roster, years: pd.Series) -> None:
    dates, column = None, _time_column(stems)
    # Dates that cannot be read contradict nothing.
    with suppress(InputError):
        dates = column and column.years()
    if column and dates is not None:
        dated = _to_next_census(stems, dates)
        stated = years.groupby(stems.data["stand"]).transform("median")
        ratio = dated / stated
        if (
            wrong := stems.is_focal & (ratio > 0) & ~ratio.between(1 / _CONTRADICTS, _CONTRADICTS)
        ).any():
            column.refuse(
                wrong,
                f"is {dated[wrong].iloc[0]:.3g} years before the next census, but `interval` says "
                f"{stated[wrong].iloc[0]:g}. Remove `interval` to go by this column.",
            )


def _dated(stems: Roster) -> tuple[pd.Series, pd.Series]:
    """Each stem's own interval, and that of its census."""
    if (column := _time_column(stems)) is None:
        raise InputError(
            f"{stems.rows.files}: the years between censuses are unknown. Name a date column "
            "under `columns`, or add `interval` with a number of years, a list of them or a "
            "column. If the censuses are years of two digits, add interval: with the shortest gap."
        )
    dates = column.years()
    years = at_outcome(stems, dates) - dates
    column.refuse(
        stems.is_focal & (years <= 0),
        "is not before the stem's date at the next census. Correct it, or the censuses' order.",
    )
    return years, _to_next_census(stems, dates)


def refuse_odd_intervals(stems: Roster, settings: TidySettings) -> None:
    """Of those that are still focal, once the filters have had their say."""
    data = stems.data
    by_stand = data["years"].where(stems.is_focal).groupby(data["stand"])
    usual = by_stand.transform("median")
    odd = stems.is_focal & ~(data["years"] / usual).between(1 / _ODD, _ODD)
    odd &= odd.groupby(data["stand"]).transform("sum") <= _RARE * by_stand.transform("count")
    named = [one for one in settings.interval if isinstance(one, str)]
    column = stems.rows.find(named[0]) if named else _time_column(stems)
    if not (odd.any() and column):
        return
    values = column.numbers() if named else column.years()
    off = (values - values.groupby(data["stand"]).transform("median")).abs()
    blamed = np.where(at_outcome(stems, off) > off.fillna(0), data["outcome"], data.index)[odd]
    years, typical = data["years"][odd].iloc[0], usual[odd].iloc[0]
    column.refuse(
        data.index.isin(blamed),
        f"gives an interval such as {years:.2g} years, where its census has {typical:.2g}. Correct "
        f"it, or add focal: {{interval: {{min: {typical / _ODD:.2g}, max: "
        f"{typical * _ODD:.2g}}}}}.",
    )
