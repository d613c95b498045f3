"""Changes from one census to the next that are more likely the file's than the plants'."""

import numpy as np
import pandas as pd

from neighborwood.base.errors import InputError
from neighborwood.tidy.roster import Roster

MOVED_SPACINGS, MOVED_SHARE = 5, 0.2
_FEWEST, _SHRINKING, _RENEWED = 15, 0.8, 0.9
# Growth that doubles all sizes spreads them too, beyond this interquartile range of the log ratio.
_JUMP, _ALIKE = 2.0, 0.35
_FACTORS = {
    "girth": np.pi,
    "inches": 2.54,
    "tenfold": 10.0,
    "hundredfold": 100.0,
    "thousandfold": 1000.0,
}
_LOST_DEATHS = 0.2


def at_outcome(stems: Roster, values: pd.Series) -> pd.Series:
    return pd.Series(values.array.take(stems.data["outcome"].to_numpy(), allow_fill=True))


def refuse_moved(stems: Roster, spacing: float) -> None:
    """Ids that were given afresh at each census would join different plants."""
    shift = np.hypot(*(at_outcome(stems, stems.data[axis]) - stems.data[axis] for axis in "xy"))
    moved = shift > MOVED_SPACINGS * spacing
    if moved.sum() > MOVED_SHARE * shift.count():
        stems.rows.required("id", "to follow stems").refuse(
            moved,
            f"stands elsewhere at the next census, as do {moved.sum() / shift.count():.0%} of the "
            "stems. An id must stay with its stem. If it does, keep x and y in one census only. If "
            "the files are no censuses, add files: species or files: plots.",
        )


def _log_ratios(stems: Roster) -> pd.Series:
    return np.log(at_outcome(stems, stems.data["size"]) / stems.data["size"]).dropna()


def _jumps(ratios: pd.Series, stand: pd.Series) -> pd.Series:
    """The median log ratio of each stand in which all sizes jump alike."""
    by_stand = ratios.groupby(stand)
    is_alike = by_stand.quantile(0.75) - by_stand.quantile(0.25) < _ALIKE
    typical = by_stand.median()
    return typical[
        (by_stand.size() >= _FEWEST) & (typical.abs() > np.log(np.where(is_alike, _JUMP, 8)))
    ]


def refuse_size_jumps(stems: Roster) -> None:
    data, ratios = stems.data, _log_ratios(stems)
    for stand, jump in _jumps(ratios, data["stand"]).head(1).items():
        is_theirs = (data["stand"] == stand) & data.index.isin(ratios.index)
        # Growth has added a little to the ratio.
        name = min(
            _FACTORS, key=lambda one: abs(np.sign(jump) * np.log(_FACTORS[one]) - jump + 0.08)
        )
        census, factors = data["census"][is_theirs].iloc[0], ["1"] * (data["census"].max() + 1)
        is_later = (jump > 0) != (name == "inches")
        factor = {"girth": "girth", "inches": "2.54"}.get(name, f"{1 / _FACTORS[name]:g}")
        factors[census + is_later] = factor
        stems.rows.required("size", "for growth").refuse(
            is_theirs,
            f"and the other sizes of its plot change {np.exp(jump):.2g}-fold by the next census. "
            f"Did the unit change ({name}, perhaps)? If so, add size_factor: "
            f"[{', '.join(factors)}].",
        )


def refuse_shrinking(stems: Roster) -> None:
    data, ratios = stems.data, _log_ratios(stems)
    ratios = ratios[
        (ratios != 0) & ~data["stand"].isin(_jumps(ratios, data["stand"]).index)[ratios.index]
    ]
    shrank = (ratios < 0).groupby(data["census"]).agg(["mean", "size"])
    for census, share in (
        shrank.query("size >= @_FEWEST and mean >= @_SHRINKING")["mean"].head(1).items()
    ):
        stems.rows.required("size", "for growth").refuse(
            (data["census"] == census) & data.index.isin(ratios.index[ratios < 0]),
            f"is smaller at the next census, as are {share:.0%} of the stems that changed. Are the "
            "censuses swapped? List them from the earliest to the latest.",
        )


def refuse_new_ids(stems: Roster) -> None:
    data = stems.data
    alive = data["state"] == "alive"
    is_gone, is_new = alive & (data["outcome"] < 0), alive & ~data.index.isin(data["outcome"])
    table = pd.DataFrame({"alive": alive, "gone": is_gone, "new": is_new})
    counts = table.groupby([data["series"], data["census"]]).sum()
    coming = counts["new"].groupby(level=0).shift(-1)
    renewed = (counts["gone"] >= np.maximum(_RENEWED * counts["alive"], _FEWEST)) & (
        2 * coming >= counts["gone"]
    )
    if renewed.any() and (identity := stems.rows.optional("id")):
        identity.refuse(
            is_gone
            & pd.MultiIndex.from_frame(data[["series", "census"]]).isin(counts.index[renewed]),
            "is not in the next census, which has new ids for nearly all plants. Were they issued "
            "afresh? If so, give each run of censuses a name in a column, and make that part of "
            "the plot, as in columns: {plot: [plot, run]}.",
        )


def refuse_lost_deaths(stems: Roster) -> None:
    """A map of the survivors has no place for those that died."""
    data = stems.data[stems.data["state"] == "alive"]
    lost = data[["x", "y"]].isna().any(axis=1).groupby(data["fate"]).agg(["mean", "sum"])
    lost = lost.reindex(["dead", "alive"], fill_value=0)
    dead, living = lost["mean"]
    if lost.loc["dead", "sum"] >= 5 and dead > max(_LOST_DEATHS, 2 * living):
        raise InputError(
            f"{stems.rows.files}: {dead:.0%} of the stems that died have no coordinates, against "
            f"{living:.0%} of the others. Without them, survival and crowding would be wrong."
        )


def ended_plot_remarks(stems: Roster) -> list[str]:
    ends = stems.data["turn"].groupby(stems.data["plot"]).max()
    ended = ends.index[ends < ends.max()]
    is_common_end = 2 * len(ended) <= len(ends)
    return [
        f"The last census has no row for plot {', '.join(ended[:10])}. If all its plants died, "
        "give them rows that say so: as it is, it counts as not visited."
    ] * bool(len(ended) and is_common_end)
