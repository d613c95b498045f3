"""Signs that small plants were recorded in some censuses or places and not in others."""

import numpy as np
import pandas as pd
from scipy.special import bdtr

from neighborwood.base.errors import InputError
from neighborwood.tidy.roster import Roster

NOTABLE_RATIO = 1.2
CELLS_A_SIDE, RINGS = 4, 5
BY_CHANCE = 1e-6
CONSEQUENCE = "Where small plants went unrecorded, crowding is understated."
REMEDY = "A common threshold mends that, as in neighbors: {size: {min: %g}}."
# By design, this share of a plot has one threshold, to within this factor.
_DESIGNED_SHARE, _SAME = 0.3, 1.08
# Above a threshold, sizes begin at once. A cohort's own lower tail is twice as long as this.
_LEAK, _SHARP = 0.02, 0.3


def _placed(stems: Roster, chosen: np.ndarray) -> pd.DataFrame:
    """With each one's `cell` and `ring` in its plot."""
    plants = stems.data.loc[chosen, ["plot", "census", "stand", "x", "y", "size"]].dropna()
    by_stand = plants[["x", "y"]].groupby(plants["stand"])
    low, high = by_stand.transform("min"), by_stand.transform("max")
    within = ((plants[["x", "y"]] - low) / (high - low)).fillna(0)
    cells, outward = within * (CELLS_A_SIDE - 1e-9) // 1, 4 * ((within - 0.5) ** 2).sum(axis=1)
    rings = np.minimum(outward * RINGS // 1, RINGS - 1)
    return plants.assign(cell=cells["x"] * CELLS_A_SIDE + cells["y"], ring=rings, whole=0)


def _said(where: str, raised: pd.DataFrame) -> str:
    low, high = raised["overall"].min(), raised["size"].max()
    return (
        f"The smallest recorded size varies {where}, from {low:g} to {high:g}. {CONSEQUENCE} "
        f"{REMEDY % high}"
    )


def _nested_threshold(plants: pd.DataFrame) -> float | None:
    """The same parts of all plots, with one sharp threshold, are a design and not a stand."""
    sizes = np.sort(plants["size"])
    for part in ("ring", "cell") * bool(len(plants)):
        by_part = plants["size"].groupby(plants[part])
        # A plot's outline is only roughly known, so a few small plants seem to stand further out.
        edge = by_part.quantile(_LEAK, "lower")
        raised = edge[edge > NOTABLE_RATIO * edge.min()]
        # The most parts that share one threshold.
        likes = (raised[raised.between(one, _SAME * one)] for one in raised)
        alike = max(likes, key=len, default=raised)
        if len(alike) < max(_DESIGNED_SHARE * len(edge), 2):
            continue
        outer = plants["size"][plants[part].isin(alike.index)]
        least, low, middle = outer.quantile([_LEAK, 0.1, 0.5], "lower")
        chance = bdtr(int(_LEAK * len(outer)), len(outer), np.mean(sizes < least))
        if chance < BY_CHANCE**2 and low - least < _SHARP * (middle - low):
            return float(outer[outer > alike.min() / 1.03].min())
    return None


def refuse_nested_thresholds(stems: Roster) -> None:
    neighbors = _placed(stems, stems.is_neighbor)
    if (threshold := _nested_threshold(neighbors)) is None:
        return
    # Small plants that a filter leaves out still show that such plants were recorded.
    least, stands = neighbors["size"].min(), stems.data["stand"].isin(neighbors["stand"])
    if _nested_threshold(_placed(stems, (stands & (stems.data["size"] >= least)).to_numpy())):
        found = pd.DataFrame({"overall": [least], "size": threshold})
        raise InputError(f"{stems.rows.files}: {_said('across a plot, as in nested plots', found)}")


def threshold_remarks(stems: Roster) -> list[str]:
    plants = _placed(stems, stems.is_neighbor)
    # Stems that were there before have outgrown the threshold, so newcomers have to show it too.
    stem = stems.data["stem"][plants.index]
    fresh = plants[plants["census"] == plants["census"].groupby(stem).transform("min")]

    def among(whole: str, part: str) -> pd.DataFrame:
        raised, newly = (_raised(one, one[whole], one[part]) for one in (plants, fresh))
        return raised[raised.index.isin(newly.index)]

    findings = {
        "among censuses": among("plot", "census"),
        "among plots": among("census", "plot"),
        "across a plot": _raised(plants, plants["stand"], plants["cell"]),
    }
    return [_said(where, raised) for where, raised in findings.items() if len(raised)]


def _raised(plants: pd.DataFrame, whole: pd.Series, part: pd.Series) -> pd.DataFrame:
    """The smallest `size` of each part where chance cannot explain its gap to the `overall` one."""
    sizes = plants["size"].groupby(whole)
    parts = (
        pd.DataFrame(
            {
                "size": plants["size"],
                "overall": sizes.transform("min"),
                "smaller": (sizes.rank(method="min") - 1) / sizes.transform("size"),
            }
        )
        .assign(n=1)
        .groupby([whole, part])
        .agg({"size": "min", "overall": "min", "smaller": "min", "n": "sum"})
    )
    unlikely = parts["n"] * np.log1p(-parts["smaller"]) < np.log(BY_CHANCE)
    low, middle = (plants["size"].groupby([whole, part]).quantile(share) for share in (0.1, 0.5))
    is_sharp = low - parts["size"] < _SHARP * (middle - low)
    return parts[unlikely & is_sharp & (parts["size"] > NOTABLE_RATIO * parts["overall"])]
