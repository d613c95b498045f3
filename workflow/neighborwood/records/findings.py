"""What the report on first records says first."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import pandas as pd
import xarray as xr

from neighborwood.page.common import FitRecord
from neighborwood.page.parts import Finding
from neighborwood.page.wording import counted, listed, number
from neighborwood.posterior.stored import detail
from neighborwood.records.checks import collapsing_tail, spikes
from neighborwood.records.headlines import TREND
from neighborwood.records.series import Series

INTRODUCTIONS, DISCOVERY, CHECKS = "Introductions", "Discovery", "Predictive checks"
SENSITIVITY, COMPARISON = "The native pool", "Comparison"
DRIFT = "Interest in aliens"
CAVEATS = {
    "naive": "This model takes every alien to be found in the year it arrives, so it mistakes "
    "rising effort for rising introductions.",
    "published": "This model loses the years that have no row and allows no aliens before the "
    "first. Use native_proportion for conclusions.",
}


@dataclass(frozen=True)
class RecordsFit:
    """What the report needs of a fit, without its draws."""

    scenario: str
    name: str
    settings: dict[str, Any]
    priors: dict[str, str]
    family: str
    record: FitRecord

    @classmethod
    def of(cls, scenario: str, swept: Mapping[str, Any], tree: xr.DataTree) -> Self:
        total = swept.get("native_total")
        return cls(
            scenario,
            swept["model"] + (f" ({total:,} natives)" if total else ""),
            detail(tree, "settings"),
            detail(tree, "priors"),
            detail(tree, "family"),
            FitRecord.of(tree),
        )

    @property
    def model(self) -> str:
        return self.settings["model"]

    @property
    def is_tried_under_drift(self) -> bool:
        return self.model == "native_proportion" and self.settings["detectability"] != "drifting"


def leading_fit(fits: list[RecordsFit]) -> RecordsFit | None:
    """The first that converged. A model kept for contrast leads only where there is no other."""
    sound = [fit for fit in fits if fit.model not in CAVEATS] or fits
    return next((fit for fit in sound if not fit.record.problems), None)


def fit_finding(fit: RecordsFit, checks: pd.DataFrame) -> Finding:
    question = "Could the model have produced these records?"
    own = checks[checks["scenario"] == fit.scenario]
    failed = own.loc[~own["passed"], "statistic"]
    if failed.empty:
        return Finding(question, f"Yes, by all {len(own)} checks.", "", "good", CHECKS)
    advice = {
        "hypergeometric": "Some surveys may have sought natives or aliens alone, more so than the "
        "model allows for, or introductions may have another shape.",
        "poisson": "Try `family: negative_binomial`, or another shape of introductions.",
    }.get(fit.family, "Try another shape of introductions, or a measure of effort.")
    answer = f"Not in every respect. It misses: {listed(failed)}."
    return Finding(
        question, answer, f"Its intervals may be too narrow. {advice}", "caution", CHECKS
    )


def series_findings(series: Series) -> list[Finding]:
    findings = []
    counts = series.counts.filter(["aliens", "natives"])
    peaks = {kind: spikes(counts[kind]) for kind in counts}
    said = [
        f"{kind} in {listed(f'{year} ({count:,})' for year, count in years.items())}"
        for kind, years in peaks.items()
        if len(years)
    ]
    if said:
        more = (
            "A spike is often a published checklist or a placeholder date, not a wave of arrivals. "
            "native_proportion allows for a checklist. For solow_costello, mark such years in an "
            "`effort` column."
        )
        answer = f"There are spikes of {'; and of '.join(said)}."
        findings.append(Finding("Do any years stand out?", answer, more, "caution", CHECKS))
    if lull := collapsing_tail(counts["aliens"]):
        answer = (
            f"Perhaps not: {counted(lull.records, 'alien')} from {lull.first_year} on, where the "
            f"years before would suggest {number(lull.usual, 2)}."
        )
        more = (
            "Records take years to be published, and that reporting lag pulls the trend down. To "
            f"see how much, fit again with `years: [{counts.index[0]}, {lull.first_year - 1}]`."
        )
        findings.append(Finding("Are the last years complete?", answer, more, "caution", CHECKS))
    clean = "No year is a spike, and the last years show no collapse."
    findings = findings or [Finding("Do any years stand out?", clean, "", "good", CHECKS)]
    question, answer = "Is anything odd in the dates?", "Check these before you rely on the fit."
    odd = Finding(question, answer, " ".join(series.remarks), "caution", "Audit")
    return findings + [odd] * bool(series.remarks)


def pool_findings(fit: RecordsFit, estimates: pd.DataFrame) -> list[Finding]:
    if not fit.settings["native_total"]:
        return []
    question = "Does the size of the native pool matter?"
    name = estimates.loc[estimates["scenario"] == fit.scenario, "model"].iloc[0]
    rows = estimates[(estimates["model"] == name) & estimates["converged"]]
    medians = rows.pivot(index="native_total", columns="quantity", values="q50")
    if len(medians) < 2:
        more = "The undiscovered count grows with it. Give `native_total` a list to see how much."
        return [Finding(question, f"Only {medians.index[0]:,} was tried.", more, "caution")]
    least, most = medians.iloc[0], medians.iloc[-1]
    answer = (
        f"From {least.name:,} to {most.name:,} natives, the estimate of undiscovered aliens "
        f"changes by a factor of {number(most['undiscovered'] / max(least['undiscovered'], 1), 2)}"
    )
    if TREND in medians and rows.loc[rows["quantity"] == TREND, "doubt"].isna().all():
        answer += f", and the trend from {least[TREND]:.1f} to {most[TREND]:.1f} percent a year"
    return [Finding(question, f"{answer}.", "", "result", SENSITIVITY)]


def comparison_findings(comparison: pd.DataFrame) -> list[Finding]:
    """`scenario` holds the names to show."""
    findings = []
    ranked = comparison[comparison["rank"].notna()]
    for observations, rows in ranked.groupby("observations", sort=False) if len(ranked) else ():
        if len(rows) > 1:
            best, ties = rows["scenario"].iloc[0], rows.loc[rows["verdict"] == "tie", "scenario"]
            answer = f"{best}, tied with {listed(ties)}." if len(ties) else f"{best}."
            more = "Predicting records well does not show that a model has introductions right."
            question = f"Which model best predicts the {observations}?"
            findings.append(Finding(question, answer, more, "result", COMPARISON))
    return findings
