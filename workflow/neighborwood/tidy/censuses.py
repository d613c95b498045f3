"""Growth and survival from consecutive censuses."""

import numpy as np
import pandas as pd

from neighborwood.base.errors import InputError
from neighborwood.config.tidy_settings import TidySettings
from neighborwood.tidy.changes import at_outcome
from neighborwood.tidy.faults import Faults
from neighborwood.tidy.individuals import combined_size
from neighborwood.tidy.intervals import read_intervals
from neighborwood.tidy.roster import Roster
from neighborwood.tidy.rows import codes
from neighborwood.tidy.stems import BLANK

LAST_CENSUS = "in the last census, which begins no interval"
_SAME_HEIGHT = 0.01


def link_censuses(stems: Roster, settings: TidySettings, faults: Faults) -> None:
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
    fate = at_outcome(stems, data["state"]).fillna(BLANK)
    last_seen = data["census"].where(alive).groupby([data["series"], data["stem"]]).transform("max")
    reappears = alive & (fate != "alive") & (last_seen > data["census"])
    vanished = alive & ~last & (fate == BLANK) & ~reappears
    _refuse_respelled(stems, vanished & (data["outcome"] < 0))
    if not settings.vanished:
        with faults.noted():
            _refuse_vanished(stems, vanished)
    if settings.derive == "survival":
        stems.note_altered(reappears, "status", "counted as surviving: a later census has it alive")
    data["fate"] = fate.mask(vanished, settings.vanished or "dead").mask(reappears, "alive")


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


def derive_response(stems: Roster, settings: TidySettings, faults: Faults) -> None:
    data = stems.data
    if settings.derive == "survival":
        data["response"] = _survived(stems, settings)
        stems.bar_as_focal(data["response"].isna(), "fate unknown at the next census")
        data["years"] = data["interval"] = read_intervals(stems, settings, faults)
        return
    stems.rows.required("size", "for growth")
    after = at_outcome(stems, data["size"])
    before, after = data["size"].where(after.notna()), after.where(data["size"].notna())
    if settings.per == "individual":
        before, after = (combined_size(stems, sizes, settings) for sizes in (before, after))
    change = after - before if settings.derive == "growth" else np.log(after / before)
    stems.bar_as_focal(change.isna() & (data["fate"] == "dead"), "died in the interval")
    stems.bar_as_focal(change.isna(), "not measured at both ends of the interval")
    _bar_remeasured(stems)
    data["years"] = read_intervals(stems, settings, faults)
    data["response"] = change / data["years"]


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


def _bar_remeasured(stems: Roster) -> None:
    if column := stems.rows.optional("hom"):
        heights = column.numbers()
        moved = (at_outcome(stems, heights) - heights).abs() > _SAME_HEIGHT * heights
        stems.bar_as_focal(moved & (heights > 0), "its height of measurement changed")
