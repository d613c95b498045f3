"""The long studies of the method: their jobs, and the table that each comes to."""

from functools import partial

import pandas as pd

from benchmarks import agreement, clean_stands, patches, placebo, seed_traps

_HABITATS = ("estimated", "none")


def _placebo_cases(dataset: str) -> list[partial]:
    """The comparisons take fewer maps, except where an effect has to be found."""
    example, cut, _, maps = placebo.DATASETS[dataset]
    counts = {("estimated", False): maps, ("none", False): max(maps // 4, 1)}
    if "survival" not in example:
        counts["estimated", True] = 10 if (example, cut) == ("scbi_growth", "whole") else maps // 3
    return [
        partial(placebo.intervals, dataset, n, *kind)
        for kind, count in counts.items()
        for n in range(count)
    ]


def _patch_cases(design: str) -> list[partial]:
    stands = {"estimated": 50 if design == "patches, no effect" else 10, "none": 10}
    return [
        partial(patches.intervals, design, n, one) for one in _HABITATS for n in range(stands[one])
    ]


CASES = {
    "agreement": [[partial(agreement.agreement, design)] for design in agreement.DESIGNS],
    "placebo": list(map(_placebo_cases, placebo.DATASETS)),
    "habitat": list(map(_patch_cases, patches.DESIGNS)),
    "alarms": [[partial(clean_stands.alarms, number) for number in range(300)]],
    "dispersal": [[partial(seed_traps.intervals, number) for number in range(100)]],
}


def run_job(study: str, job: int, jobs: int, seed: int) -> pd.DataFrame:
    """Every so-manieth case, so that the jobs take about as long."""
    cases = [case for part in CASES[study] for case in part]
    return pd.concat(
        case(seed).assign(case=at) for at, case in enumerate(cases) if at % jobs == job
    )


def _judged(rows: pd.DataFrame) -> pd.DataFrame:
    """A fit that did not converge gives no interval."""
    return rows[rows["converged"]].assign(
        misses_truth=(rows["low"] > rows["truth"]) | (rows["high"] < rows["truth"]),
        excludes_zero=rows["low"] * rows["high"] > 0,
        width=rows["high"] - rows["low"],
    )


def _placebo_table(rows: pd.DataFrame) -> pd.DataFrame:
    rows = rows[~rows["planted"] | (rows["truth"] != 0)]
    rows, keys = (
        pd.concat([rows, rows.assign(dataset="all")], ignore_index=True),
        ["planted", "habitat", "dataset"],
    )
    counts = (
        _judged(rows)
        .groupby(keys)
        .agg(
            intervals=("width", "size"),
            misses_truth=("misses_truth", "sum"),
            excludes_zero=("excludes_zero", "sum"),
        )
    )
    return counts.assign(
        unconverged=(~rows["converged"]).groupby([rows[key] for key in keys]).sum()
    ).reset_index()


def _habitat_table(rows: pd.DataFrame) -> pd.DataFrame:
    judged = _judged(rows)
    without = judged[judged["habitat"] == "none"].set_index(["design", "stand"])["width"]
    judged["width_ratio"] = (
        judged["width"] / judged.join(without.rename("plain"), on=["design", "stand"])["plain"]
    )
    counted = {name: (name, "sum") for name in ("misses_truth", "excludes_zero", "holds_decay")}
    typical = {name: (name, "median") for name in ("truth", "estimate", "decay", "width_ratio")}
    return (
        judged.groupby(["design", "habitat"])
        .agg(stands=("width", "size"), **counted, **typical)
        .reset_index()
    )


def _dispersal_table(rows: pd.DataFrame) -> pd.DataFrame:
    judged = _judged(rows).eval("ratio = estimate / truth").eval("span = high / low")
    table = judged.groupby(["quantity", "rank"]).agg(
        converged=("ratio", "size"),
        misses_truth=("misses_truth", "sum"),
        estimate_over_truth=("ratio", "median"),
        high_over_low=("span", "median"),
    )
    return table.assign(replicates=rows["replicate"].nunique()).reset_index()


def tabulate(study: str, rows: pd.DataFrame) -> pd.DataFrame:
    rows = rows.sort_values("case", kind="stable", ignore_index=True).drop(columns="case")
    tables = {"placebo": _placebo_table, "habitat": _habitat_table, "dispersal": _dispersal_table}
    return tables[study](rows) if study in tables else rows
