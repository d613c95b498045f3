"""Growth and survival from consecutive censuses."""

import numpy as np
import pandas as pd

from neighborwood.base.errors import InputError
from neighborwood.config.tidy_settings import TidySettings
from neighborwood.tidy.individuals import combined_size
from neighborwood.tidy.roster import Roster
from neighborwood.tidy.rows import codes
from neighborwood.tidy.stems import BLANK

LAST_CENSUS = "in the last census, which begins no interval"
MOVED_SPACINGS, MOVED_SHARE = 5, 0.2


def link_censuses(stems: Roster, settings: TidySettings) -> None:
    """Adds `outcome`, the stem's record at the next census or -1, and `fate`, its state there."""
    data = stems.data
    if not data["census"].any():
        raise InputError(
            f"{stems.rows.files}: {settings.derive} needs two censuses. List two files under "
            "`plants`, or under `columns` give two sizes (size: [dbh1, dbh2]) or a census column."
        )
    last = data["census"] == data["census"].groupby(data["series"]).transform("max")
    stems.leave_out(last, LAST_CENSUS)
    slot = _slots(data, "stem")
    data["outcome"] = pd.Index(slot).get_indexer(slot + 1)

    alive = data["state"] == "alive"
    fate = _at_outcome(stems, data["state"]).fillna(BLANK)
    last_seen = data["census"].where(alive).groupby([data["series"], data["stem"]]).transform("max")
    reappears = alive & (fate != "alive") & (last_seen > data["census"])
    vanished = alive & ~last & (fate == BLANK) & ~reappears
    _refuse_respelled(stems, vanished & (data["outcome"] < 0))
    if not settings.vanished:
        _refuse_vanished(stems, vanished)
    if settings.derive == "survival":
        stems.note_altered(reappears, "status", "counted as surviving: a later census has it alive")
    data["fate"] = fate.mask(vanished, settings.vanished).mask(reappears, "alive")


def _slots(data: pd.DataFrame, who: str) -> pd.Series:
    """Numbers that go up by one from each census of a stem or plant to its next."""
    return data["census"] + codes(data["series"], data[who]) * (data["census"].max() + 2)


def _refuse_respelled(stems: Roster, gone: pd.Series) -> None:
    """Spreadsheets drop leading zeros, which would turn survivors into deaths and recruits."""
    data, identity = stems.data, stems.rows.optional("id")
    if identity is None or not gone.any():
        return
    plain = data["id"].str.lower().str.replace(r"\b0+|\s", "", regex=True)
    slot = _slots(data.assign(plain=plain), "plain")
    new = ~data.index.isin(data["outcome"])
    identity.refuse(
        gone & (slot + 1).isin(slot[new]),
        "is in the next census only with other letter case, spaces or leading zeros. "
        "Spell it alike.",
    )


def _refuse_vanished(stems: Roster, vanished: pd.Series) -> None:
    remedy = "Name a status column, or say what that means: add vanished: dead or unmeasured."
    outcome = stems.data["outcome"]
    blank = np.isin(stems.data.index, outcome[vanished])
    if cells := stems.rows.optional("size") or stems.rows.optional("status"):
        cells.refuse(blank, f"follows a census in which the stem was alive. {remedy}")
    if identity := stems.rows.optional("id"):
        identity.refuse(vanished, f"is not in the next census. {remedy}")


def refuse_moved(stems: Roster, spacing: float) -> None:
    """Ids that were given afresh at each census would join different plants."""
    shift = np.hypot(*(_at_outcome(stems, stems.data[axis]) - stems.data[axis] for axis in "xy"))
    moved = shift > MOVED_SPACINGS * spacing
    if moved.sum() > MOVED_SHARE * shift.count():
        stems.rows.required("id", "to follow stems").refuse(
            moved,
            f"stands elsewhere at the next census, as do {moved.sum() / shift.count():.0%} of the "
            "stems. An id must stay with its stem. If it does, keep x and y in one census only.",
        )


def unit_remarks(stems: Roster) -> list[str]:
    ratios = (_at_outcome(stems, stems.data["size"]) / stems.data["size"]).dropna()
    typical = ratios.groupby(stems.data["stand"]).median()
    return [
        f"Sizes typically change {ratio:.2g}-fold from one census to the next. Did the unit change?"
        for ratio in typical[~typical.between(0.2, 5)].head(1)
    ]


def _at_outcome(stems: Roster, values: pd.Series) -> pd.Series:
    return pd.Series(values.array.take(stems.data["outcome"].to_numpy(), allow_fill=True))


def derive_response(stems: Roster, settings: TidySettings) -> None:
    data = stems.data
    if settings.derive == "survival":
        data["response"] = _survived(stems, settings)
        stems.bar_as_focal(data["response"].isna(), "fate unknown at the next census")
        data["interval"] = _intervals(stems, settings)
        return
    stems.rows.required("size", "for growth")
    after = _at_outcome(stems, data["size"])
    before, after = data["size"].where(after.notna()), after.where(data["size"].notna())
    if settings.per == "individual":
        before, after = (combined_size(stems, sizes, settings) for sizes in (before, after))
    change = after - before if settings.derive == "growth" else np.log(after / before)
    stems.bar_as_focal(change.isna() & (data["fate"] == "dead"), "died in the interval")
    stems.bar_as_focal(change.isna(), "not measured at both ends of the interval")
    data["response"] = change / _intervals(stems, settings)


def _survived(stems: Roster, settings: TidySettings) -> pd.Series:
    data = stems.data
    survived = data["fate"].map({"alive": 1.0, "dead": 0.0})
    if settings.per == "stem":
        return survived
    alive = data["state"] == "alive"
    slot = _slots(data, "individual")
    # A stem that is new at the next census keeps its plant alive too.
    any_alive = (slot + 1).isin(slot[alive]) | slot.isin(slot[alive & (survived == 1)])
    any_unknown = slot.isin(slot[alive & survived.isna()])
    return any_alive.astype(float).mask(any_unknown & ~any_alive)


def _intervals(stems: Roster, settings: TidySettings) -> pd.Series:
    """Years to the next census. The dead often have no date, and take their census's median."""
    data = stems.data
    years = _stated_intervals(stems, settings) if settings.interval else _dated_intervals(stems)
    usual = years.where(years > 0).groupby(data["stand"]).transform("median")
    lacking = stems.is_focal & years.isna()
    if (lacking & usual.isna()).any():
        first = data[lacking & usual.isna()].iloc[0]
        raise InputError(
            f"{stems.rows.files}: no stem of plot '{first['plot']}' has dates or an interval from "
            f"census {first['census'] + 1} to the next. An interval belongs on the later row."
        )
    stems.note_altered(lacking, "interval", "unknown, so set to the median of its plot and census")
    return years.fillna(usual)


def _stated_intervals(stems: Roster, settings: TidySettings) -> pd.Series:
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
            later = _at_outcome(stems, own)
            used = np.isin(census.index, stems.data["outcome"][stems.is_focal & applies])
            if later.isna().all():
                later, used = own, stems.is_focal & applies
            column.refuse(used & (own <= 0), "is no length of time. Correct it.")
            years[applies] = later
        else:
            years[applies] = given
    return years


def _dated_intervals(stems: Roster) -> pd.Series:
    column = stems.rows.optional("date") or stems.rows.optional("census")
    if column is None or (column.is_numeric() and column.numbers().max() < 1500):
        raise InputError(
            f"{stems.rows.files}: the years between censuses are unknown. Name a date column "
            "under `columns`, or add `interval` with a number of years or a column."
        )
    dates = column.years()
    years = _at_outcome(stems, dates) - dates
    column.refuse(
        stems.is_focal & (years <= 0),
        "is not before the stem's date at the next census. Correct it, or the censuses' order.",
    )
    return years
