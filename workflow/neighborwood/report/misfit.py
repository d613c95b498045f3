"""Does the model describe the data, and what is left in space?"""

import numpy as np
import pandas as pd

from neighborwood.base.study import is_mapped
from neighborwood.checks.predictive import MISFIT_LEVEL
from neighborwood.page.parts import Finding, Part, Section, Table
from neighborwood.page.wording import listed, number, rounded
from neighborwood.report.analysis import Analysis, Chapter
from neighborwood.report.figures.misfit import correlogram_panel, predictive_panels
from neighborwood.report.figures.value_map import value_map

PREDICTIVE, SPACE = "Predictive checks", "Residuals in space"


def _advice(analysis: Analysis, failed: list[str]) -> list[str]:
    """What a user can try, for the kinds of check that failed."""
    family, text = analysis.settings.family, " ".join(failed)
    shape = {
        "normal": "`family: student_t` allows for outliers, and `lognormal` for skew.",
        "poisson": "`family: negative_binomial` allows for more scatter and more zeros.",
        "binomial": "A group with a level for each row allows for more scatter.",
    }
    scatter = "`sigma_scales_with_size: true` lets large plants vary more than small ones."
    has_shape = any(not name.startswith(("trend", "scatter")) for name in failed)
    return [
        *([shape[family]] if has_shape and family in shape else []),
        *([scatter] if "large over" in text and not analysis.study.sigma_scales_with_size else []),
        *(["A curved trend calls for another covariate or family."] if "trend" in text else []),
    ]


def predictive_chapter(analysis: Analysis) -> Chapter:
    statistics, question = analysis.assessment.statistics, "Does the model reproduce the data?"
    failed = statistics.loc[~statistics["fits"], "check"].tolist()
    detail = "Datasets simulated from the fitted model look like the real one."
    finding = Finding(
        question, f"Yes, in all {len(statistics)} checks.", detail, "good", PREDICTIVE
    )
    if failed:
        answer = f"Not fully: it fails {len(failed)} of {len(statistics)} checks."
        detail = f"It misses the {listed(failed)}, so its intervals may mislead."
        detail = " ".join([detail, *_advice(analysis, failed)])
        finding = Finding(question, answer, detail, "caution", PREDICTIVE)
    is_share = analysis.settings.family == "binomial"
    response = f"share {analysis.response}" if is_share else analysis.response
    picture = analysis.picture(
        "predictive",
        predictive_panels(analysis.assessment.curves, response),
        "The data against datasets simulated from the fitted model. Means are over bins of equal "
        "count. Points far outside a band show what the model gets wrong.",
    )
    headings = {"low": "simulated, 2.5%", "high": "simulated, 97.5%", "fits": "reproduced"}
    table = statistics.drop(columns="p_value").rename(columns=headings)
    caption = f"A check fails if at most {MISFIT_LEVEL:.0%} of the simulations are as extreme."
    return Chapter([finding], Section(PREDICTIVE, [picture, Table(table, caption)]))


def _space_finding(analysis: Analysis, table: pd.DataFrame) -> Finding:
    question, subject = "Is spatial structure left over?", analysis.subject
    above = table[table["above"]]
    if above.empty:
        detail = f"Near {subject}s are no more alike than the model explains."
        return Finding(question, "The residuals show no spatial structure.", detail, "good", SPACE)
    peak = above.loc[above["moran"].idxmax()]
    detail = (
        f"Near {subject}s are more alike than the model explains, in {len(above)} of {len(table)} "
        f"distance classes. Moran's I reaches {number(peak['moran'], 2)} at a distance of about "
        f"{analysis.distance(rounded(peak['distance'], 2))}. Soil, light or "
        "too small a radius can do this. Add what you measured of the habitat as `covariates`, and "
        "see whether the effect remains."
    )
    answer = "Yes: spatial structure is left in the residuals."
    return Finding(question, answer, detail, "caution", SPACE)


def space_chapter(analysis: Analysis) -> Chapter:
    table, parts = analysis.correlogram, list[Part]()
    if is_mapped(analysis.study):
        caption = (
            "Residuals by place. They run from −1 (below every simulation from the model) to 1 "
            "(above every one). Patches of one color point to something that the model lacks."
        )
        drawn = value_map(analysis.residual_map, "residual", analysis.unit("distance"), signed=True)
        parts.append(analysis.picture("residual_map", drawn, caption))
    if not table.empty:
        caption = (
            "Correlation of residuals by distance. Independent residuals stay within the whole "
            "envelope in 95% of datasets."
        )
        drawn = correlogram_panel(table, analysis.axis("distance", "distance"))
        parts.append(analysis.picture("correlogram", drawn, caption))
    # Widened intervals and placebos already allow for it.
    is_unmet = analysis.study.habitat is None and bool(np.any(table.get("above", False)))
    findings = [] if table.empty else [_space_finding(analysis, table)]
    return Chapter(
        findings, Section(SPACE, parts), "the residuals have spatial structure" * is_unmet
    )
