"""What each record says about a stem: which it is, in which census, how large, alive or not."""

from string import digits

import numpy as np
import pandas as pd

from neighborwood.base.errors import InputError, suggest
from neighborwood.config.tidy_settings import TidySettings
from neighborwood.read.table import folded
from neighborwood.tidy.roster import Roster, start_roster
from neighborwood.tidy.rows import Column, Rows, codes

# A blank record has neither a size nor a status.
BLANK = "blank"
NOT_ALIVE = {
    "dead": "dead",
    "not_recruited": "not yet recruited",
    "unmeasured": "not measured",
    BLANK: "no size",
}


def read_stems(rows: Rows, settings: TidySettings) -> Roster:
    """Adds size, state and species. Records that are not living plants are left out."""
    stems = start_roster(rows, "id")
    data = stems.data
    needs_size = settings.uses_sizes or settings.larger_only
    if needs_size:
        rows.required("size", "unless `size_exponent` is none")
    data["size"] = read_sizes(rows)
    data["state"] = _states(stems, settings)
    data["size"] = data["size"].where((data["state"] == "alive") & (data["size"] > 0))
    for state, reason in NOT_ALIVE.items():
        stems.leave_out(data["state"] == state, reason)
    if needs_size:
        stems.leave_out(data["size"].isna(), "no size")
    if species := rows.optional("species"):
        data["species"] = species.labels()
    return stems


def read_sizes(rows: Rows) -> pd.Series:
    column = rows.optional("size")
    if column is None:
        return pd.Series(np.nan, index=range(len(rows)))
    sizes = column.numbers()
    column.refuse(
        sizes < 0, "is a negative size. If it is a code, list it under the file's `missing`."
    )
    return sizes


def stated_states(status: Column, settings: TidySettings) -> pd.Series:
    meanings = {code.casefold(): state for state, listed in settings.status for code in listed}
    given = status.keys()
    states = given.str.lower().map(meanings).astype("str")
    unknown = given.notna() & states.isna()
    if unknown.any():
        found = ", ".join(given.value_counts().index[:12])
        status.refuse(
            unknown,
            f"is no known status. {suggest(given[unknown].iloc[0], meanings)} The column holds "
            f"{found}. Say what each means, as in status: {{alive: A, dead: [D, G], "
            "not_recruited: P}, or ignore the column with columns: {status: null}.",
        )
    return states


def _states(stems: Roster, settings: TidySettings) -> pd.Series:
    sizes = stems.data["size"]
    states = pd.Series(index=sizes.index, dtype="str")
    if status := stems.rows.optional("status"):
        states = stated_states(status, settings)
    zero = states.isna() & (sizes == 0)
    if settings.zero_size:
        states[zero] = settings.zero_size
    elif size := stems.rows.optional("size"):
        size.refuse(
            zero,
            "is no size. Name a status column, or say what it means: add zero_size: dead, "
            "not_recruited or unmeasured.",
        )
    listed_means_alive = not (settings.derive and (status or stems.rows.optional("size")))
    present = sizes.notna() | listed_means_alive
    return states.fillna(present.map({True: "alive", False: BLANK}))


def identify_stems(stems: Roster, settings: TidySettings) -> None:
    """Adds integers for series, census, stand, stem and individual.

    A series is a run of censuses, numbered from 0, through which stems are followed: a plot's, or
    with sizes side by side, those of the rows that share a plot and a census column's value.
    """
    rows, data = stems.rows, stems.data
    own = [part for part in rows.parts if not part.joined]
    side_by_side = len(own) > len(settings.plants)
    owner = np.argmax([part.at >= 0 for part in own], axis=0)
    turn, file = pd.Series(np.array([part.census for part in own])[owner]), pd.Series(owner)
    # Files of one census, such as one for each species, may each number their plants from 1.
    file %= len(own) // (turn.max() + 1)
    when = _census_order(rows, ordered=bool(settings.derive) and not side_by_side)
    data["series"] = codes(data["plot"], when) if side_by_side else codes(data["plot"])
    order = turn.groupby([turn, when]).ngroup()
    data["census"] = order.groupby(data["series"]).rank(method="dense").astype(int) - 1
    data["stand"] = codes(data["series"], data["census"])
    is_numbered = when.dtype == float and when.nunique() > 1
    data["turn"] = (
        when if is_numbered else (turn if side_by_side or turn.any() else order).astype(float)
    )

    if settings.derive and not side_by_side and data["census"].any():
        rows.required("id", "to follow stems from one census to the next").refuse(
            data["id"].isna(), "is no id, so the stem cannot be followed. Give it one."
        )
    place = np.max([part.at for part in own], axis=0) if side_by_side else data.index
    nameless = pd.Series(np.where(data["id"].isna(), place, -1))
    data["stem"] = codes(data["plot"], data["id"], nameless, file)

    individual = rows.optional("individual")
    if settings.per == "individual":
        individual = rows.required("individual", "for `per: individual`")
    data["plant"] = individual.keys() if individual else pd.Series(index=data.index, dtype="str")
    data["plant"] = data["plant"].fillna(data["plant"].groupby(data["stem"]).transform("first"))
    alone = data["stem"].where(data["plant"].isna(), -1)
    data["individual"] = codes(data["plot"], data["plant"], alone, file)


def refuse_repeated_ids(stems: Roster) -> None:
    if identity := stems.rows.optional("id"):
        identity.refuse(
            stems.data.duplicated(["stand", "stem"]),
            "is a duplicate id. Remove the repeat or, under `columns`, name what tells the rows "
            "apart: plot, census, or an id of several columns such as id: [tag, stem].",
        )


def convert_sizes(stems: Roster, settings: TidySettings) -> None:
    data = stems.data
    factors = np.array(
        [1 / np.pi if one == "girth" else one for one in settings.size_factor or [1]]
    )
    census = data.get("census", 0) * (len(factors) > 1)
    if len(factors) not in (1, np.max(data.get("census", 0)) + 1):
        raise InputError(
            f"`size_factor` lists {len(factors)} factors. Give one, or one for each census of "
            f"{stems.rows.files}."
        )
    data["size"] *= factors[census]
    if settings.size_factor and (size := stems.rows.optional("size")):
        for name in filter(
            None, ["size", *stems.rows.roles["size"][:1] * (len(stems.rows.roles["size"]) == 1)]
        ):
            stems.rows.computed[folded(name)] = Column(name, size.found, data["size"])


def mark_not_yet_recruited(stems: Roster) -> None:
    """A zero before a stem's first size is no death."""
    data, rows = stems.data, stems.rows
    first = (
        data["census"]
        .where(data["state"] == "alive")
        .groupby([data["series"], data["stem"]])
        .transform("min")
    )
    early = (data["state"] == "dead") & (read_sizes(rows) == 0) & (data["census"] < first)
    data.loc[early, "state"] = "not_recruited"
    stems.not_focal[early] = stems.not_neighbor[early] = 0
    stems.leave_out(early, NOT_ALIVE["not_recruited"])


def _census_order(rows: Rows, ordered: bool) -> pd.Series:
    column = rows.optional("census")
    if column is None:
        return pd.Series(0, index=range(len(rows)))
    labels = column.labels()
    column.refuse(labels.isna(), "names no census. Fill it in on every row.")
    if not ordered:
        return labels
    if column.is_numeric():
        numbers = column.numbers()
        # Years of two digits go on from 99 to 00.
        turns_century = (
            80 < numbers.max() < 100 and numbers.min() < 40 and not numbers.between(40, 60).any()
        )
        return numbers + 100 * (numbers < 40) * turns_century
    if labels.str.fullmatch(r"\D+\d+").all() and labels.str.rstrip(digits).nunique() == 1:
        return labels.str.replace(r"\D", "", regex=True).astype(float)
    column.refuse(
        ~labels.str.contains(r"\d"), "does not put censuses in order. Use numbers, years or dates."
    )
    return column.years()


def fill_from_other_censuses(stems: Roster, names: list[str]) -> None:
    """Later censuses often repeat only a stem's id, not its place or species."""
    data = stems.data
    for name in names:
        if name in data and data[name].isna().any():
            known = data[name].groupby(data["stem"]).transform("first")
            filled = data[name].isna() & known.notna()
            stems.note_altered(filled & stems.is_neighbor, name, "taken from another census")
            data[name] = data[name].fillna(known)
