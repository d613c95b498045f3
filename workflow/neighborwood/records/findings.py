"""What the report on first records says first."""

from collections.abc import Mapping
from dataclasses import dataclass
from typing import Any, Self

import pandas as pd
import xarray as xr

from neighborwood.page.common import FitRecord
from neighborwood.page.parts import Finding, Tone
from neighborwood.page.wording import counted, estimate, listed, number, percent
from neighborwood.posterior.stored import detail, values_of
from neighborwood.records.checks import collapsing_tail, spikes
from neighborwood.records.series import Series

INTRODUCTIONS, DISCOVERY, CHECKS = "Introductions", "Discovery", "Predictive checks"
SENSITIVITY, COMPARISON = "The native pool", "Comparison"
_TREND = "trend_percent_per_year"
_CAVEATS = {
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
    chance_of_rise: float | None
    record: FitRecord

    @classmethod
    def of(cls, scenario: str, swept: Mapping[str, Any], tree: xr.DataTree) -> Self:
        trend, total = values_of(tree).get("trend"), swept.get("native_total")
        return cls(
            scenario,
            swept["model"] + (f" ({total:,} natives)" if total else ""),
            detail(tree, "settings"),
            detail(tree, "priors"),
            detail(tree, "family"),
            None if trend is None else float((trend > 0).mean()),
            FitRecord.of(tree),
        )

    @property
    def model(self) -> str:
        return self.settings["model"]


def leading_fit(fits: list[RecordsFit]) -> RecordsFit | None:
    """The first that converged. A model kept for contrast leads only where there is no other."""
    sound = [fit for fit in fits if fit.model not in _CAVEATS] or fits
    return next((fit for fit in sound if not fit.record.problems), None)


def estimate_findings(
    fit: RecordsFit, estimates: pd.DataFrame, series: Series, fits_well: bool
) -> list[Finding]:
    own = estimates[estimates["scenario"] == fit.scenario].set_index("quantity")
    last = series.counts.index[-1]

    def said(quantity: str, unit: str) -> str:
        median, low, high = own.loc[quantity, ["q50", "q2.5", "q97.5"]]
        return estimate(median, low, high, unit)

    rate = f"{said('introductions_in_last_year', 'species a year')} in {last}."
    doubt = "" if fits_well else "It fails some predictive checks, so take its numbers with care."
    caveat = _CAVEATS.get(fit.model, doubt)
    source = f"By model {fit.name}. {caveat}"
    tone: Tone = "caution" if caveat else "result"
    findings = [Finding("How fast do aliens arrive?", rate, source, tone, INTRODUCTIONS)]
    if fit.chance_of_rise is not None:
        low, high = own.loc[_TREND, ["q2.5", "q97.5"]]
        verdict = "Rising" if low > 0 else "Falling" if high < 0 else "No clear trend"
        chance = fit.chance_of_rise
        odds = "over 99%" if chance > 0.99 else "under 1%" if chance < 0.01 else percent(chance)
        more = f"The probability of a rise is {odds}."
        if fit.settings["covariates"]:
            more += f" This is the trend left after {listed(fit.settings['covariates'])}."
        answer = f"{verdict}: {said(_TREND, 'percent a year')}."
        findings.append(Finding("Is that changing?", answer, more, tone, INTRODUCTIONS))
    if "undiscovered" in own.index:
        recorded = series.earlier_aliens + series.counts["aliens"].sum()
        more = f"By the end of {last}, {recorded:,} had been recorded."
        if fit.model == "solow_costello":
            more += (
                " Records of aliens alone say little about detection, so this number leans on its "
                f"prior: detection_logit ~ {fit.priors['detection_logit']}."
            )
        answer = f"{said('undiscovered', 'species')}."
        findings.append(Finding("How many are undiscovered?", answer, more, tone, DISCOVERY))
    if "records_in_coming_years" in own.index:
        until = last + fit.settings["forecast_years"]
        answer = f"{said('records_in_coming_years', 'first records')} by {until}."
        more = "If introductions keep their course, and the search goes on as of late."
        findings.append(Finding("How many more will be recorded?", answer, more, tone, DISCOVERY))
    return findings


def fit_finding(fit: RecordsFit, checks: pd.DataFrame) -> Finding:
    question = "Could the model have produced these records?"
    own = checks[checks["scenario"] == fit.scenario]
    failed = own.loc[~own["passed"], "statistic"]
    if failed.empty:
        return Finding(question, f"Yes, by all {len(own)} checks.", "", "good", CHECKS)
    advice = {
        "hypergeometric": "Some surveys may have sought natives or aliens alone, which the model "
        "does not allow for, or introductions may have another shape.",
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
            "A spike is often a published checklist, not a wave of arrivals. native_proportion "
            "allows for one if it covered natives and aliens alike. For solow_costello, mark such "
            "years in an `effort` column."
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
    return findings or [Finding("Do any years stand out?", clean, "", "good", CHECKS)]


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
        f"From {least.name:,} to {most.name:,} natives, undiscovered aliens go from "
        f"{number(least['undiscovered'])} to {number(most['undiscovered'])}"
    )
    if _TREND in medians:
        answer += f", and the trend from {least[_TREND]:.1f} to {most[_TREND]:.1f} percent a year"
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
