"""Signs that small plants were recorded in some censuses or places and not in others."""

import numpy as np
import pandas as pd

from neighborwood.tidy.roster import Roster

NOTABLE_RATIO = 1.2
CELLS_A_SIDE = 4
BY_CHANCE = 1e-6
CONSEQUENCE = "Where small plants went unrecorded, crowding is understated."
REMEDY = "A common threshold mends that, as in neighbors: {size: {min: %g}}."


def threshold_remarks(stems: Roster) -> list[str]:
    sized = stems.data[["plot", "census", "stand", "x", "y", "size"]].dropna(subset="size")
    mapped = sized.dropna()
    by_stand = mapped[["x", "y"]].groupby(mapped["stand"])
    low, high = by_stand.transform("min"), by_stand.transform("max")
    cells = ((mapped[["x", "y"]] - low) / (high - low) * (CELLS_A_SIDE - 1e-9)).fillna(0) // 1
    findings = {
        "among censuses": _raised(sized, sized["plot"], sized["census"]),
        "among plots": _raised(sized, sized["census"], sized["plot"]),
        "across a plot": _raised(mapped, mapped["stand"], cells["x"] * CELLS_A_SIDE + cells["y"]),
    }
    return [
        f"The smallest recorded size varies {where}, from {found[0]:g} to {found[1]:g}. "
        f"{CONSEQUENCE} {REMEDY % found[1]}"
        for where, found in findings.items()
        if found
    ]


def _raised(plants: pd.DataFrame, whole: pd.Series, part: pd.Series) -> tuple[float, float] | None:
    """The smallest size of a whole and of a part of it, where chance cannot explain the gap."""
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
    raised = parts[unlikely & (parts["size"] > NOTABLE_RATIO * parts["overall"])]
    return (raised["overall"].min(), raised["size"].max()) if len(raised) else None
