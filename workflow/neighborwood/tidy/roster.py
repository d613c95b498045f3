"""Who may be focal and who a neighbor, with the first reason against each."""

from dataclasses import dataclass, field
from typing import NamedTuple

import numpy as np
import pandas as pd

from neighborwood.tidy.rows import Mask, Rows

ONLY_PLOT = "all"
BY_DESIGN = 1


class Alteration(NamedTuple):
    records: np.ndarray
    column: str
    reason: str
    counts: np.ndarray | int = 1


@dataclass
class Roster:
    rows: Rows
    data: pd.DataFrame
    """What has been worked out for each record so far."""
    alterations: list[Alteration] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.reasons = ["", ""]  # For those not barred, and for those barred by design.
        self.not_focal = np.zeros(len(self.rows), dtype=int)
        self.not_neighbor = np.zeros(len(self.rows), dtype=int)

    @property
    def is_focal(self) -> np.ndarray:
        return self.not_focal == 0

    @property
    def is_neighbor(self) -> np.ndarray:
        return self.not_neighbor == 0

    def bar_as_focal(self, barred: Mask | bool, reason: str) -> None:
        self._bar(self.not_focal, barred, reason)

    def bar_as_neighbor(self, barred: Mask | bool, reason: str) -> None:
        self._bar(self.not_neighbor, barred, reason)

    def leave_out(self, barred: Mask, reason: str) -> None:
        self.bar_as_focal(barred, reason)
        self.bar_as_neighbor(barred, reason)

    def note_altered(self, altered: Mask, column: str, reason: str) -> None:
        self.alterations.append(Alteration(np.flatnonzero(altered), column, reason))

    def why_not_focal(self) -> str:
        """The reasons so far, the commonest first."""
        counts = pd.Series(self.not_focal[~self.is_focal]).value_counts()
        return "; ".join(f"{self.reasons[code]} ({count:,})" for code, count in counts.items())

    def _bar(self, verdicts: np.ndarray, barred: Mask | bool, reason: str) -> None:
        if reason not in self.reasons:
            self.reasons.append(reason)
        verdicts[np.asarray(barred) & (verdicts == 0)] = self.reasons.index(reason)


def start_roster(rows: Rows, identity: str) -> Roster:
    """Each record's plot and id. `identity` is the role that holds the id."""
    data = pd.DataFrame({"plot": ONLY_PLOT}, index=range(len(rows)))
    if plot := rows.optional("plot"):
        data["plot"] = plot.labels()
        plot.refuse(data["plot"].isna(), "names no plot. Fill it in on every row.")
    column = rows.optional(identity)
    data["id"] = column.keys() if column else pd.Series(index=data.index, dtype="str")
    return Roster(rows, data)
