"""Models of the same observations, ranked by how well they predict those held out."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

TIE_ERRORS = 2
# Where models predict nearly alike, the standard error of their difference is itself too small.
TIE_ELPD = 4
BASELINE = "no_neighbors"
BEST, TIE, WORSE, UNRANKED = "best", "tie", "worse", "not converged"
_COLUMNS = ("rank", "verdict", "elpd", "elpd_se", "elpd_diff", "diff_se")


class Difference(NamedTuple):
    elpd: float
    se: float

    @property
    def is_tie(self) -> bool:
        return abs(self.elpd) <= max(TIE_ERRORS * self.se, TIE_ELPD)

    @property
    def is_gain(self) -> bool:
        return self.elpd > 0 and not self.is_tie


def _se_of_sum(terms: pd.Series) -> float:
    return float(np.sqrt(len(terms) * terms.var(ddof=1)))


def difference(first: pd.DataFrame, second: pd.DataFrame) -> Difference:
    """First minus second. Near points err alike, so that folds may give the larger error."""
    if len(first) != len(second):
        raise ValueError("Only models of the same observations can be compared.")
    gains = first["elpd"] - second["elpd"]
    errors = [_se_of_sum(gains)]
    if "fold" in first:
        errors.append(_se_of_sum(gains.groupby(first["fold"]).sum()))
    return Difference(float(gains.sum()), max(errors))


def _row(scores: pd.DataFrame, best: pd.DataFrame, rank: int) -> dict[str, Any]:
    gap = difference(scores, best)
    verdict = BEST if rank == 1 else TIE if gap.is_tie else WORSE
    values = (rank, verdict, scores["elpd"].sum(), _se_of_sum(scores["elpd"]), *gap)
    row = dict(zip(_COLUMNS, values, strict=True)) | {"held_out": len(scores)}
    if "pareto_k" in scores:
        row["p_loo"] = scores["p_loo"].sum()
        row["max_pareto_k"] = scores["pareto_k"].max()
        row["high_pareto_k"] = (~scores["reliable"]).sum()
    return row


def compare(
    scores: Mapping[str, pd.DataFrame | None], swept: Mapping[str, Mapping[str, Any]] | None = None
) -> pd.DataFrame:
    """A row a scenario, the best first. An unconverged fit has None for its pointwise scores."""
    ranked = {name: one for name, one in scores.items() if one is not None}
    order = sorted(ranked, key=lambda name: -ranked[name]["elpd"].sum())
    rows = {name: _row(ranked[name], ranked[order[0]], at) for at, name in enumerate(order, 1)}
    unranked = dict.fromkeys(_COLUMNS, np.nan) | {"verdict": UNRANKED}
    rows |= {name: unranked for name in scores if name not in ranked}
    keys = pd.DataFrame([{"scenario": name, **(swept or {}).get(name, {})} for name in rows])
    table = keys.join(pd.DataFrame(rows.values())).assign(converged=keys["scenario"].isin(ranked))
    counts = table.columns.intersection(["rank", "held_out", "high_pareto_k"])
    return table.astype(dict.fromkeys(counts, "Int64"))


def read_loo(folder: Path) -> pd.DataFrame | None:
    """None for a fit that did not converge, whose folder is empty."""
    file = folder / "loo.parquet"
    return pd.read_parquet(file) if file.exists() else None


def is_own(comparison: pd.DataFrame) -> pd.Series:
    """Whether each row is a scenario of the entry itself, and not of a variant."""
    return ~comparison["scenario"].str.contains("/")


def leading_scenario(comparison: pd.DataFrame) -> str | None:
    """The best of the entry's own converged scenarios that have neighbors."""
    ranked = comparison.loc[comparison["converged"] & is_own(comparison), "scenario"]
    return next((name for name in ranked if name != BASELINE), None)
