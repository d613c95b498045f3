"""What became of every row of every input file, and which values were altered."""

import numpy as np
import pandas as pd

from neighborwood.base.description import RowCount
from neighborwood.read.table import Table
from neighborwood.tidy.roster import Roster

ROLES = np.array(["focal", "neighbor_only", "left_out"], dtype=object)
FOCAL, NEIGHBOR_ONLY, LEFT_OUT = range(3)
COLUMNS = ["file", "row", "id", "role", "reason", "column", "count"]


def audit_table(tables: list[Table], rosters: list[Roster]) -> pd.DataFrame:
    """A line for each input row, then a line for each altered value."""
    verdicts = [(roster, _verdicts(roster)) for roster in rosters]
    lines = [_lines_of(table, verdicts) for table in tables]
    altered = [line for roster in rosters for line in _altered_lines(roster)]
    return pd.concat([*lines, *altered], ignore_index=True)[COLUMNS].fillna({"id": ""})


def audit_counts(audit: pd.DataFrame) -> list[RowCount]:
    totals = audit.groupby(["file", "role", "reason"], sort=False)["count"].sum().reset_index()
    order = totals["role"].map({role: k for k, role in enumerate([*ROLES, "altered"])})
    totals = totals.assign(order=order, table=pd.factorize(totals["file"])[0])
    totals = totals.sort_values(["table", "order", "count"], ascending=[True, True, False])
    return [RowCount(**row) for row in totals.drop(columns=["order", "table"]).to_dict("records")]


def _verdicts(roster: Roster) -> pd.DataFrame:
    rank = np.select([roster.is_focal, roster.is_neighbor], [FOCAL, NEIGHBOR_ONLY], LEFT_OUT)
    reason = _reasons(roster)
    if "outcome" in roster.data:
        outcomes = roster.data["outcome"].to_numpy()[roster.is_focal]
        outcomes = outcomes[outcomes >= 0]
        reason[outcomes[rank[outcomes] != FOCAL]] = "ends the interval of a focal plant"
        rank[outcomes] = FOCAL
    return pd.DataFrame({"rank": rank, "reason": reason, "id": roster.data["id"]})


def _reasons(roster: Roster) -> np.ndarray:
    size = len(roster.reasons)
    both = [
        "; ".join(filter(None, dict.fromkeys((not_focal, not_neighbor))))
        for not_focal in roster.reasons
        for not_neighbor in roster.reasons
    ]
    return np.array(both, dtype=object)[roster.not_focal * size + roster.not_neighbor]


def _lines_of(table: Table, verdicts: list[tuple[Roster, pd.DataFrame]]) -> pd.DataFrame:
    """A row that serves several records, as in a table of coordinates, takes its largest part."""
    unmatched = {"rank": LEFT_OUT, "reason": "matches no row of the other files", "id": None}
    claims = [
        verdict.assign(place=part.at)[part.at >= 0]
        for roster, verdict in verdicts
        for part in roster.rows.parts
        if part.table is table
    ]
    claims.append(pd.DataFrame(unmatched | {"place": np.arange(len(table))}).astype({"id": "str"}))
    best = pd.concat(claims).sort_values(["place", "rank"]).drop_duplicates("place")
    return best.assign(
        file=table.name, row=table.cells.index, role=ROLES[best["rank"]], column="", count=1
    )


def _altered_lines(roster: Roster) -> list[pd.DataFrame]:
    lines = []
    for records, column, reason, count in roster.alterations:
        untold = np.ones(len(records), dtype=bool)
        for table, at, *_ in roster.rows.parts:
            here = untold & (at[records] >= 0)
            untold &= ~here
            line = {
                "file": table.name,
                "row": table.cells.index[at[records[here]]],
                "id": roster.data["id"].array[records[here]],
                "count": np.broadcast_to(count, here.shape)[here],
            }
            lines.append(pd.DataFrame(line).assign(role="altered", reason=reason, column=column))
    return [line for line in lines if len(line)]
