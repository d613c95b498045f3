"""Why this kernel and this radius, and can the data estimate the kernel at all?"""

import pandas as pd

from neighborwood.checks.identifiability import NARROW, SENSITIVE, WIDE
from neighborwood.checks.results import Interval
from neighborwood.config.variants import BASE, FOLDER
from neighborwood.effects.reach import HALVING_DISTANCE, TOLERATED_SHARE
from neighborwood.page.common import comparison_table
from neighborwood.page.parts import Finding, Part, Section, Table, Tone
from neighborwood.page.wording import counted, gain, listed, percent, rounded
from neighborwood.report.analysis import Analysis, Chapter
from neighborwood.report.effect import COMPARISON
from neighborwood.report.figures.effects import across_radii, prior_and_posterior

RADIUS, IDENTIFIABILITY = "Radius", "Identifiability"
_MEANINGS = {
    "decay": "how fast the effect fades with distance",
    "shape": "the kernel's shape",
    "size_exponent": "how the effect grows with a neighbor's size",
    "crowding_power": "how the response to crowding bends",
    "maturation_size": "the size at which half of the plants bear seed",
    "maturation_steepness": "how sharply they mature",
    "unmapped_density": "the density of sources off the map",
    "fecundity_coef": "what else decides fecundity",
}


def _meanings(names: list[str]) -> str:
    by_kind: dict[str, list[str]] = {}
    for kind, _, rest in (name.partition("[") for name in names):
        by_kind.setdefault(kind, []).extend([rest[:-1]] * bool(rest))
    return listed(
        _MEANINGS[kind] + f" ({', '.join(of)})" * bool(of) for kind, of in by_kind.items()
    )


def _variant_finding(analysis: Analysis) -> list[Finding]:
    if (variants := analysis.variants).empty:
        return []
    best, leads = variants["variant"].iloc[0], analysis.variant_leads
    answer = f"'{best}' predicts best."
    if tied := [name for name, lead in leads.items() if lead.is_tie]:
        answer = f"{listed(map(repr, [best, *tied]))} tie: the data do not choose among them."
    each = [f"over '{name}' by {one.elpd:,.1f} ± {one.se:,.1f}" for name, one in leads.items()]
    detail = [f"In log predictive density, '{best}' leads {listed(each)}."] if each else []
    if failed := list(variants.loc[~variants["converged"], "variant"]):
        detail.append(f"Not converged, and so not ranked: {listed(map(repr, failed))}.")
        answer = answer if leads else "The variants cannot be compared."
    detail.append(f"This report is of '{BASE}'. The others' are in the folder {FOLDER}.")
    tone: Tone = "caution" if failed else "result"
    return [Finding("Which variant predicts best?", answer, " ".join(detail), tone, COMPARISON)]


def _kernel_finding(analysis: Analysis) -> list[Finding]:
    best, gaps = analysis.settings.kernel, analysis.kernel_leads
    if not gaps:
        return []
    answer = f"The {best} kernel predicts best."
    if tied := [kernel for kernel, gap in gaps.items() if gap.is_tie]:
        answer = f"The {listed([best, *tied])} kernels tie: the data do not choose among them."
    leads = [f"over {kernel} by {gap.elpd:,.1f} ± {gap.se:,.1f}" for kernel, gap in gaps.items()]
    detail = f"In log predictive density ± its standard error, {best} leads {listed(leads)}."
    return [Finding("Which kernel?", answer, detail, section=COMPARISON)]


def comparison_chapter(analysis: Analysis) -> Chapter:
    findings, subject = _variant_finding(analysis) + _kernel_finding(analysis), analysis.held_out
    if (unreliable := analysis.doubtful_scores).any():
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


def _radius_finding(analysis: Analysis) -> Finding:
    model, verdicts = analysis.settings, analysis.radii
    verdict, larger, share = verdicts[analysis.leader]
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
        wider = rounded(min(max(analysis.radius_for_most, 2 * model.radius), 5 * model.radius), 2)
        detail.append(f"Add a larger one, as in `radius: [{model.radius:g}, {wider:g}]`.")
    if analysis.study.is_seed_rain and analysis.study.mapped_areas and share is not None:
        detail.append("Seed from beyond it is allowed for, but only at the map's mean density.")
    if analysis.evidence.verdict == "none":
        detail.append("Too small a radius can hide the sources' effect.")
    question = "Is the radius large enough?"
    tone: Tone = "good" if verdict == "large enough" else "caution"
    return Finding(question, answer, " ".join(detail), tone, RADIUS)


def radius_chapter(analysis: Analysis) -> Chapter:
    if analysis.evidence.verdict == "none" and not analysis.model.adds_sources:
        return Chapter(
            [], Section(RADIUS, ["With no evidence for an effect, no radius is judged."])
        )
    models, verdicts = analysis.candidates, analysis.radii
    rows = [
        {"kernel": model.kernel, "radius": model.radius, "verdict": verdicts[name].verdict}
        | {"weight beyond the radius": _share_text(verdicts[name].share)}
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
        estimates = analysis.estimates_by_radius.copy()
        with_unit = analysis.axis(HALVING_DISTANCE, "distance")
        estimates["quantity"] = estimates["quantity"].str.replace(HALVING_DISTANCE, with_unit)
        drawn = across_radii(estimates, analysis.axis("radius", "distance"))
        caption = "Estimates by radius, with 95% intervals. They settle once the radius suffices."
        parts.append(analysis.picture("radii", drawn, caption))
    return Chapter([_radius_finding(analysis)], Section(RADIUS, parts))


def _percents(share: Interval) -> list[str]:
    return [percent(float(one)) for one in share.values()]


def _share_text(share: Interval | None) -> str:
    if share is None:
        return "not defined"
    return "{} ({} to {})".format(*_percents(share))


def identifiability_chapter(analysis: Analysis) -> Chapter:
    judged = analysis.identifiability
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
        sentences[verdict].format(_meanings(some)) for verdict, some in by_verdict.items()
    )
    lead = {"identified": "Yes", "not identified": "No"}.get(" ".join(by_verdict), "In part")
    tone: Tone = "good" if lead == "Yes" else "caution"
    question = "Can these data estimate the kernel?"
    finding = Finding(question, f"{lead}: {'; '.join(answers)}.", detail, tone, IDENTIFIABILITY)
    table = pd.DataFrame(
        {
            "parameter": analysis.label(one.parameter),
            "prior": one.prior,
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
