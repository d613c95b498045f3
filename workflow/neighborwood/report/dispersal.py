"""How far do seeds travel, how many does a plant shed, and where does the rest come from?"""

import numpy as np
import pandas as pd

from neighborwood.base.study import ONE_CLASS
from neighborwood.effects.dispersal import (
    BACKGROUND,
    BEYOND,
    CROP,
    FAR,
    FECUNDITY,
    MEAN,
    MEDIAN,
    UNMAPPED,
)
from neighborwood.page.parts import Finding, Part, Section, Table, Tone
from neighborwood.page.wording import estimate, listed, number, percent, rounded, with_unit
from neighborwood.report.analysis import Analysis, Chapter
from neighborwood.report.figures import dispersal as figures

DISPERSAL = "Dispersal"
_MOST_CLASSES = 4


def _rows(analysis: Analysis, quantity: str) -> pd.DataFrame:
    table = analysis.assessment.dispersal
    return table[table["quantity"] == quantity]


def _spelled(row: pd.Series, unit: str | None = None, times: float = 1) -> str:
    median, low, high = (times * row[name] for name in ("q50", "q2.5", "q97.5"))
    if np.isfinite(high):
        return estimate(rounded(median, 3), rounded(low, 3), rounded(high, 3), unit)
    if np.isinf(median):
        return "infinite under a tail this fat"
    return f"{with_unit(number(median, 2), unit)} (95% interval {number(low, 2)} to infinite)"


def _each(rows: pd.DataFrame, unit: str | None = None) -> str:
    return listed(
        _spelled(row, unit)
        + f" if {row['neighbor_class']}" * (row["neighbor_class"] not in ONE_CLASS)
        for _, row in rows.head(_MOST_CLASSES).iterrows()
    )


def _distance(analysis: Analysis) -> Finding:
    question, unit = "How far do seeds travel?", analysis.unit("distance")
    if analysis.evidence.verdict == "none":
        detail = "With no evidence that they come from the mapped plants, the kernel is its prior."
        return Finding(question, "These counts cannot tell.", detail, "caution", DISPERSAL)
    answer = f"The median dispersal distance is {_each(_rows(analysis, MEDIAN), unit)}."
    detail = (
        f"The mean is {_each(_rows(analysis, MEAN), unit)}, and 95% of seeds land within "
        f"{_each(_rows(analysis, FAR), unit)}."
    )
    radius = analysis.settings.radius
    is_far = [any(_rows(analysis, one)["q50"] > radius) for one in (FAR, MEDIAN)]
    detail += " A distance beyond the radius is an extrapolation of the kernel's form." * is_far[0]
    tone: Tone = "caution" if is_far[1] else "result"
    return Finding(question, answer, detail, tone, DISPERSAL)


def _fecundity(analysis: Analysis) -> Finding:
    rows, whose = _rows(analysis, FECUNDITY), "A plant"
    if len(sizes := rows["size"].dropna().unique()):
        size = sizes[len(sizes) // 2]
        rows = rows[rows["size"] == size]
        whose += f" of size {with_unit(number(size), analysis.unit('size'))}"
    when = " in an average census" * bool(len(_rows(analysis, CROP)))
    detail = "This holds if `exposure` is a site's area, in the map's unit squared. If it "
    detail += "includes time, fecundity is per unit of that time."
    if "exposure" not in analysis.study.focal:
        detail = "The entry has no `exposure`, so each site counts as one unit of area. Give the "
        detail += "sites' area, or divide by it."
    if analysis.study.matures:
        detail += " The average includes the plants that are not yet mature."
    answer = f"{whose} has a fecundity of {_each(rows)}{when}."
    return Finding("How many seeds does a plant shed?", answer, detail, section=DISPERSAL)


def _crops(analysis: Analysis) -> list[Finding]:
    if (crops := _rows(analysis, CROP)).empty:
        return []
    least, most = (crops.loc[at] for at in (crops["q50"].idxmin(), crops["q50"].idxmax()))
    answer = (
        f"From {number(least['q50'], 2)} times the average crop, in {least['level']}, to "
        f"{number(most['q50'], 2)} times, in {most['level']}."
    )
    return [Finding("How much do crops vary?", answer, section=DISPERSAL)]


def _origin(analysis: Analysis) -> Finding:
    unmapped, detail = _rows(analysis, UNMAPPED).iloc[0], "This is a uniform background."
    if analysis.study.mapped_areas:
        background, beyond = (_rows(analysis, one)["q50"].item() for one in (BACKGROUND, BEYOND))
        detail = (
            f"This is seed from off the map, and a uniform background ({percent(background)}). "
            f"Another {percent(beyond)} comes from mapped ground beyond the radius."
        )
    elif analysis.study.measured is None:
        detail += " The ground off the map was taken to be bare."
    answer = f"{_spelled(unmapped, '%', 100)} of what reaches the sites."
    return Finding("How much comes from unmapped sources?", answer, detail, section=DISPERSAL)


def _pictures(analysis: Analysis) -> list[Part]:
    curves, parts = analysis.assessment.dispersal_curves, list[Part]()
    bands = "Lines are posterior medians, and bands 95% intervals."
    if len(curves):
        area = f"{unit}²" if (unit := analysis.unit("distance")) else "unit of area"
        labels = (analysis.axis("distance", "distance"), f"share of seeds per {area}")
        drawn = figures.kernel_panels(curves, analysis.settings.radius, *labels)
        caption = f"Where a plant's seeds land. {bands} The dotted line is the radius."
        parts.append(analysis.picture("dispersal_kernel", drawn, caption))
    if len(curves) and analysis.weighs_sizes:
        drawn = figures.fecundity_curve(curves, analysis.axis("size", "size"))
        parts.append(analysis.picture("fecundity", drawn, f"Fecundity by size. {bands}"))
    if len(crops := _rows(analysis, CROP)):
        caption = "The crop of each census, with 95% intervals."
        parts.append(analysis.picture("crops", figures.crop_points(crops), caption))
    drawn = figures.observed_and_expected(analysis.assessment.site_totals, analysis.response)
    caption = (
        f"Each {analysis.subject}'s total count, against what the model expects without its own "
        "intercept or habitat. Both axes are on a square-root scale."
    )
    return [*parts, analysis.picture("observed_expected", drawn, caption)]


def dispersal_chapter(analysis: Analysis) -> Chapter:
    if not analysis.model.adds_sources:
        return Chapter([], Section(DISPERSAL, []))
    findings = [_distance(analysis)] if analysis.disperses else []
    if analysis.evidence.verdict != "none":
        findings += [_fecundity(analysis)] if analysis.disperses else []
        findings.append(_origin(analysis))
    lack = (
        f"The {analysis.settings.kernel} kernel has no finite total, so it gives neither dispersal "
        "distances nor fecundity. `kernel: 2dt` does."
    )
    table = analysis.assessment.dispersal[
        ["quantity", "neighbor_class", "size", "level", "q50", "q2.5", "q97.5"]
    ]
    table = table.replace({"neighbor_class": {ONE_CLASS[0]: None}}).dropna(axis=1, how="all")
    table = table.rename(columns={"q50": "median", "q2.5": "2.5%", "q97.5": "97.5%"})
    parts = [
        *[lack] * (not analysis.disperses),
        *_pictures(analysis),
        Table(table, "As in dispersal.csv."),
    ]
    return Chapter(findings + _crops(analysis), Section(DISPERSAL, parts))
