"""Why this kernel and this radius, and can the data estimate the kernel at all?"""

import numpy as np
import pandas as pd

from neighborwood.checks.identifiability import NARROW, SENSITIVE, WIDE, identifiability
from neighborwood.effects.reach import (
    TOLERATED_SHARE,
    RadiusVerdict,
    halving_distance,
    judge_radius,
    share_beyond,
)
from neighborwood.model import names
from neighborwood.page.common import comparison_table
from neighborwood.page.parts import Finding, Part, Section, Table, Tone
from neighborwood.page.wording import counted, gain, listed, percent, rounded
from neighborwood.posterior.comparison import BASELINE, TIE_ERRORS, difference
from neighborwood.posterior.summary import quantiles
from neighborwood.report.analysis import Analysis, Chapter
from neighborwood.report.effect import COMPARISON
from neighborwood.report.figures.effects import across_radii, prior_and_posterior

RADIUS, IDENTIFIABILITY = "Radius", "Identifiability"
_ERROR_OF_A_SCORE = 10
_MEANINGS = {
    "decay": "how fast the effect fades with distance",
    "shape": "the kernel's shape",
    "size_exponent": "how the effect grows with a neighbor's size",
}


def _kernel_finding(analysis: Analysis) -> list[Finding]:
    best_of = {model.kernel: name for name, model in reversed(analysis.candidates.items())}
    best, scores = analysis.model.kernel, analysis.scores
    gaps = {
        kernel: difference(scores[analysis.leader], scores[name])
        for kernel, name in best_of.items()
        if kernel != best
    }
    if not gaps:
        return []
    answer = f"The {best} kernel predicts best."
    if tied := [kernel for kernel, gap in gaps.items() if gap.is_tie]:
        answer = f"The {listed([best, *tied])} kernels tie: the data do not choose among them."
    leads = [f"over {kernel} by {gap.elpd:,.1f} ± {gap.se:,.1f}" for kernel, gap in gaps.items()]
    detail = f"In log predictive density ± its standard error, {best} leads {listed(leads)}."
    return [Finding("Which kernel?", answer, detail, section=COMPARISON)]


def comparison_chapter(analysis: Analysis) -> Chapter:
    findings, subject = _kernel_finding(analysis), analysis.held_out
    deciding = [one for name, one in analysis.scores.items() if name in (analysis.leader, BASELINE)]
    unreliable = np.any([~one["reliable"] for one in deciding], axis=0)
    margin = abs(analysis.evidence.gain.elpd) - TIE_ERRORS * analysis.evidence.gain.se
    # A few scores, each off by a little, cannot overturn a wide margin.
    if unreliable.any() and not margin > _ERROR_OF_A_SCORE * unreliable.sum():
        answer = f"Less so for {unreliable.sum():,} of {counted(len(unreliable), subject)}."
        detail = (
            "Each of these moves the fit so much that its score is unreliable (a high Pareto k), "
            "which flatters the model. Look for outliers, and prefer cross-validation if a verdict "
            "is close."
        )
        question = "Can the comparison be trusted?"
        findings.append(Finding(question, answer, detail, "caution", COMPARISON))
    titled = analysis.comparison.assign(
        scenario=analysis.comparison["scenario"].map(analysis.title)
    )
    titled = titled.astype({"rank": "Int64", "high_pareto_k": "Int64"})
    caption = f"Every model on the same {subject}s, each left out in turn (PSIS-LOO)."
    return Chapter(findings, Section(COMPARISON, [comparison_table(titled, caption)]))


def _radius_finding(
    analysis: Analysis, verdicts: dict[str, RadiusVerdict], share: np.ndarray | None
) -> Finding:
    model, (verdict, larger) = analysis.model, verdicts[analysis.leader]
    said = "may or may not be large enough" if verdict == "uncertain" else f"is {verdict}"
    answer = f"A radius of {analysis.distance(model.radius)} {said}."
    detail = [f"The {model.kernel} kernel has no finite total, so only radii can be compared."]
    if share is not None:
        median, low, high = _percents(share)
        detail = [
            f"Of the kernel's weight, {median} lies beyond it (95% interval {low} to {high})."
        ]
    if larger:
        detail.append(f"The best larger radius gives {gain(*larger)}.")
    others = {
        other.radius: verdicts[name].verdict == "too small"
        for name, other in analysis.candidates.items()
        if other.kernel == model.kernel and other.radius != model.radius
    }
    if too_small := sorted(radius for radius, is_small in others.items() if is_small):
        answer += f" Too small: {listed(map(analysis.distance, too_small))}."
    enough = [radius for radius in others if radius > model.radius and radius not in too_small]
    if verdict == "too small" and enough:
        detail.append(f"Prefer the estimates at {analysis.radius(min(enough))}, in summary.csv.")
    if verdict != "large enough" and not larger and analysis.study.measured is None:
        detail.append(
            f"Add a larger one, as in `radius: [{model.radius:g}, {2 * model.radius:g}]`."
        )
    question = "Is the radius large enough?"
    tone: Tone = "good" if verdict == "large enough" else "caution"
    return Finding(question, answer, " ".join(detail), tone, RADIUS)


def _estimates_by_radius(analysis: Analysis) -> pd.DataFrame:
    study, rows = analysis.study, []
    for scenario, model in analysis.candidates.items():
        values = analysis.draws[scenario]
        scale = "mean" if model.adds_sources else "sd"
        pairs = zip(
            *(names.by_class(one, study) for one in ("effect", f"crowding_{scale}")), strict=True
        )
        quantities = {
            f"{effect}\nper {scale} of crowding": values[effect] * values[spread]
            for effect, spread in pairs
        } | {
            analysis.axis("halving distance", "distance"): halving_distance(model.kernel, values),
            "size exponent": values.get("size_exponent"),
        }
        rows += [
            {"kernel": model.kernel, "radius": model.radius, "quantity": name, **quantiles(draws)}
            for name, draws in quantities.items()
            if draws is not None
        ]
    return pd.DataFrame(rows).drop_duplicates(["kernel", "radius", "quantity"])


def radius_chapter(analysis: Analysis) -> Chapter:
    if analysis.evidence.verdict == "none":
        return Chapter(
            [], Section(RADIUS, ["With no evidence for an effect, no radius is judged."])
        )
    models = analysis.candidates
    shares = {name: share_beyond(model, analysis.draws[name]) for name, model in models.items()}
    verdicts = {name: judge_radius(name, shares[name], models, analysis.scores) for name in models}
    rows = [
        {"kernel": model.kernel, "radius": model.radius, "verdict": verdicts[name].verdict}
        | {"weight beyond the radius": _share_text(shares[name])}
        for name, model in models.items()
    ]
    table = (
        pd.DataFrame(rows).drop_duplicates(["kernel", "radius"]).sort_values(["kernel", "radius"])
    )
    caption = (
        "A radius is too small if a larger one predicts clearly better, or if almost surely more "
        f"than {percent(TOLERATED_SHARE)} of the kernel's weight lies beyond it."
    )
    parts: list[Part] = [Table(table, caption)]
    if table["radius"].nunique() > 1:
        drawn = across_radii(_estimates_by_radius(analysis), analysis.axis("radius", "distance"))
        caption = "Estimates by radius, with 95% intervals. They settle once the radius suffices."
        parts.append(analysis.picture("radii", drawn, caption))
    finding = _radius_finding(analysis, verdicts, shares[analysis.leader])
    return Chapter([finding], Section(RADIUS, parts))


def _percents(share: np.ndarray) -> list[str]:
    return [percent(float(one)) for one in quantiles(share).values()]


def _share_text(share: np.ndarray | None) -> str:
    if share is None:
        return "not defined"
    return "{} ({} to {})".format(*_percents(share))


def identifiability_chapter(analysis: Analysis) -> Chapter:
    rng = np.random.default_rng(analysis.seed)
    judged = identifiability(analysis.study, analysis.model, analysis.values, rng)
    if not judged:
        return Chapter([], Section(IDENTIFIABILITY, []))
    by_verdict: dict[str, list[str]] = {}
    for one in judged:
        by_verdict.setdefault(one.verdict, []).append(one.parameter)
    answers = [
        f"{listed(map(analysis.label, some))} {'are' if len(some) > 1 else 'is'} {verdict}"
        for verdict, some in by_verdict.items()
    ]
    sentences = {
        "identified": "The data, and not the prior, decide {}.",
        "partly identified": "The data inform {}, but another prior would change the answer.",
        "not identified": "The data say little about {}, so report no estimate of that.",
    }
    detail = " ".join(
        sentences[verdict].format(listed(_MEANINGS[name] for name in some))
        for verdict, some in by_verdict.items()
    )
    lead = {"identified": "Yes", "not identified": "No"}.get(" ".join(by_verdict), "In part")
    tone: Tone = "good" if lead == "Yes" else "caution"
    question = "Can these data estimate the kernel?"
    finding = Finding(question, f"{lead}: {'; '.join(answers)}.", detail, tone, IDENTIFIABILITY)
    table = pd.DataFrame(
        {
            "parameter": analysis.label(one.parameter),
            "prior": str(one.prior),
            "posterior width / prior width": rounded(one.width, 2),
            "prior sensitivity": round(one.sensitivity, 3),
            "verdict": one.verdict,
        }
        for one in judged
    )
    caption = (
        f"A parameter is identified if its posterior is at most {NARROW} times as wide as its "
        f"prior and its sensitivity to power-scaling that prior is below {SENSITIVE}. Above {WIDE} "
        "times as wide, it is not identified."
    )
    drawn = prior_and_posterior(
        judged, {one.parameter: analysis.label(one.parameter) for one in judged}
    )
    picture = analysis.picture("priors", drawn, "Prior and posterior, each scaled to its peak.")
    return Chapter([finding], Section(IDENTIFIABILITY, [picture, Table(table, caption)]))
