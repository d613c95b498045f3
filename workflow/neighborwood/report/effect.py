"""Is there a neighbor effect, how large is it, and how far does it reach?"""

import pandas as pd

from neighborwood.base.study import ONE_CLASS, Study, is_mapped
from neighborwood.checks.results import Interval
from neighborwood.effects.one_more import CONTRAST
from neighborwood.page.parts import Finding, Part, Section, Table, Tone
from neighborwood.page.wording import (
    estimate,
    gain,
    listed,
    number,
    percent,
    with_unit,
)
from neighborwood.report.analysis import Analysis, Chapter
from neighborwood.report.figures.effects import effect_curves, smooth_curves
from neighborwood.report.figures.value_map import value_map

EFFECT, COMPARISON = "Neighbor effect", "Model comparison"


def _crowding_by(study: Study, classes: list[str]) -> str:
    plain = [name for name in classes if name in study.classes[: len(study.kinds)]]
    weighted = [name for name in classes if name not in plain]
    phrases = [f"{listed(plain)} crowding".removeprefix("all ")] if plain else []
    return listed(phrases + ([f"crowding weighted by {listed(weighted)}"] if weighted else []))


def _direction(analysis: Analysis) -> str:
    if analysis.disperses:
        return f"{analysis.outcome} is higher near them"
    study, by_sign = analysis.study, dict[str, list[str]]()
    for kind, effect in analysis.effects.items():
        _, low, high = effect.values()
        if low * high > 0:
            by_sign.setdefault("higher" if low > 0 else "lower", []).append(kind)
    phrases = [f"{sign} with more {_crowding_by(study, kinds)}" for sign, kinds in by_sign.items()]
    if not phrases:
        return f"crowding helps to predict {analysis.outcome}, though its direction is unsettled"
    return f"{analysis.outcome} is {', and '.join(phrases)}"


def _grounds(analysis: Analysis) -> str:
    evidence, gain_text = analysis.evidence, gain(*analysis.gain)
    held_out = f"held-out {analysis.held_out}s, over a model without neighbors"
    best = f"In the best model ({analysis.title(analysis.leader)})"
    if analysis.is_judged_by_gain:
        how = "beyond" if analysis.gain.is_gain else "within"
        sentences = [f"{best}, the gain in predicting {held_out}, is {how} noise: {gain_text}."]
    else:
        sentences = [
            f"{best}, {'an' if evidence.is_suggested else 'no'} effect's interval leaves out zero."
        ]
    if evidence.is_suggested and not analysis.is_judged_by_gain and analysis.n_compared > 1:
        does = "still does" if evidence.outlasts_selection else "no longer does"
        sentences.append(
            f"It {does} after allowing for the choice among {analysis.n_compared} models."
        )
    if evidence.is_suggested and evidence.placebo_p is not None:
        does = "stands" if evidence.beats_placebos else "does not stand"
        sentences.append(
            f"The effect {does} out among placebo maps (p = {evidence.placebo_p:.2g})."
        )
    return " ".join(sentences)


def _existence(analysis: Analysis) -> Finding:
    evidence = analysis.evidence
    in_average = analysis.level and f" in the average {analysis.level}"
    answers: dict[str, tuple[str, str, Tone]] = {
        "clear": (
            f"Yes: {_direction(analysis)}.",
            "This is an association, which a shared history could also cause.",
            "result",
        ),
        "weak": (
            f"The evidence is weak: {_direction(analysis)}.",
            "Chance or habitat could account for it.",
            "caution",
        ),
        "none": (
            f"There is no evidence for a neighbor effect{in_average}.",
            "That does not show that there is none: the design may be too small to detect it.",
            "result",
        ),
    }
    answer, more, tone = answers[evidence.verdict]
    question = f"Do neighbors matter for {analysis.outcome}?"
    if analysis.disperses:
        question = f"Do the mapped plants explain {analysis.outcome}?"
    return Finding(question, answer, f"{_grounds(analysis)} {more}", tone, EFFECT)


def _changes(analysis: Analysis) -> tuple[pd.DataFrame, str | None]:
    """The effect of one more neighbor, and its unit."""
    table = analysis.assessment.one_more.copy()
    if not analysis.is_share:
        return table, analysis.unit("response")
    table[["median", "low", "high"]] *= 100
    return table, "percentage points"


def _neighbor(analysis: Analysis, size: float | None = None) -> str:
    sized = f" ({with_unit(number(size), analysis.unit('size'))})" if size else " for its class"
    return "neighbor" + f" of median size{sized}" * analysis.weighs_sizes


def _sizes(analysis: Analysis) -> list[Finding]:
    changes, unit = _changes(analysis)
    quoted, kinds = changes[changes["quoted"]].set_index("neighbor_class"), analysis.study.kinds
    said = {row.Index: estimate(row.median, row.low, row.high, unit) for row in quoted.itertuples()}
    sizes = {
        kind: with_unit(number(size), analysis.unit("size"))
        for kind, size in quoted["size"].items()
    }
    size, distance = quoted[["size", "distance"]].iloc[0]
    lead = f"One more {_neighbor(analysis, size if kinds == ONE_CLASS else None)} at a distance of "
    each = [
        said[kind]
        + f" if {kind}{f' (size {sizes[kind]})' * analysis.weighs_sizes}" * (kinds != ONE_CLASS)
        for kind in kinds
    ]
    answer = (
        f"{lead}{analysis.distance(distance)} changes {analysis.outcome} by {listed(each[:4])}."
    )
    mean = analysis.mean_response
    detail = f"This is the average over the {analysis.subject}s, whose observed mean is "
    detail += percent(mean) if analysis.is_share else with_unit(number(mean), unit)
    detail += " over the whole interval." if "interval" in analysis.study.focal else "."
    if analysis.level:
        detail += f" A common {analysis.level} counts more here than in the verdict above."
    detail += " The figure has the other classes." * (len(each) > 4)
    findings = [Finding("How large is the effect?", answer, detail, section=EFFECT)]
    if analysis.study.tells_conspecifics:
        direction = "lower" if quoted.loc[CONTRAST, "median"] < 0 else "higher"
        claim = f"a conspecific neighbor leaves {analysis.outcome} {direction} than a "
        claim += "heterospecific one does."
        verdict = analysis.evidence_of_difference.verdict
        answer = {
            "clear": f"Yes: {claim}",
            "weak": f"The evidence is weak: {claim}",
            "none": "The data do not tell conspecific from heterospecific neighbors.",
        }[verdict]
        detail = (
            f"At that distance{f', with both of size {sizes[CONTRAST]}' * analysis.weighs_sizes}, "
        )
        detail += f"the difference is {said[CONTRAST]}."
        if verdict == "none" and quoted.loc[CONTRAST, ["low", "high"]].prod() > 0:
            detail += " That alone is not enough, without evidence for an effect."
        findings.append(Finding("Do conspecifics differ?", answer, detail, section=EFFECT))
    return findings


def _spelled(interval: Interval, unit: str | None) -> str:
    median, low, high = map(float, interval.values())
    return estimate(median, low, high, unit)


def _each(intervals: dict[str, Interval], unit: str | None) -> str:
    named = [_spelled(one, unit) + f" if {kind}" * bool(kind) for kind, one in intervals.items()]
    return listed(named[:4]).replace(" if total", " among all neighbors")


def _reach(analysis: Analysis) -> list[Finding]:
    detail = ""
    if halving := analysis.halving_distances:
        distance = _each(halving, analysis.unit("distance"))
        answer = f"A neighbor's effect has fallen to half at a distance of {distance}."
        if max(one["median"] for one in halving.values()) > analysis.settings.radius:
            detail = "A distance beyond the radius is an extrapolation."
    elif analysis.settings.kernel == "power":
        kept = _each(analysis.kept_at_twice_the_distance, "%")
        answer = f"At twice the distance, a neighbor's effect falls to {kept}."
        detail = "The power kernel has no single distance at which the effect halves."
    else:
        return []
    return [Finding("How far does it reach?", answer, detail, section=EFFECT)]


def _bend(analysis: Analysis) -> list[Finding]:
    if not (powers := analysis.powers):
        return []
    shapes = {
        "levels off": [kind for kind, sign in analysis.bend_signs.items() if sign < 0],
        "steepens": [kind for kind, sign in analysis.bend_signs.items() if sign > 0],
    }
    said = [
        f"{how} with more {_crowding_by(analysis.study, of)}" for how, of in shapes.items() if of
    ]
    answer = f"No: the response {', and '.join(said)}." if said else "A straight line would do."
    named = {"" if kind in ONE_CLASS else kind: one for kind, one in powers.items()}
    detail = f"The power of crowding is {_each(named, None)}. A straight line has a power of 1."
    return [Finding("Does each further neighbor count as much?", answer, detail, section=EFFECT)]


def _crowding_map(analysis: Analysis) -> Part:
    unit = analysis.unit("distance")
    if not analysis.model.adds_sources:
        drawn = value_map(analysis.crowding_map, "crowding", unit)
        caption = f"Crowding at each focal {analysis.subject}, by neighbors of all classes."
        return analysis.picture("crowding_map", drawn, f"{caption} Posterior means.")
    label = f"{analysis.response} from sources"
    drawn = value_map(analysis.crowding_map, label, unit, grid=analysis.has_surface)
    caption = "What the sources add to the background, per unit of exposure. Posterior means."
    return analysis.picture("crowding_map", drawn, caption)


def _estimates(analysis: Analysis) -> Table:
    table = analysis.estimates[["parameter", "q50", "q2.5", "q97.5", "mean", "sd"]]
    hidden = ("effect_for[", *["effect_difference["] * (len(analysis.study.kinds) > 2))
    table = table[~table["parameter"].str.startswith(hidden)]
    table["parameter"] = table["parameter"].map(analysis.label)
    caption = (
        f"Estimates for the best model ({analysis.title(analysis.leader)}), in the data's units. "
        "summary.csv has those of every scenario."
    )
    return Table(table.rename(columns={"q50": "median", "q2.5": "2.5%", "q97.5": "97.5%"}), caption)


def _by_distance(analysis: Analysis) -> Part:
    changes, unit = _changes(analysis)
    drawn = effect_curves(
        analysis.kernel_curves,
        changes[changes["neighbor_class"].isin(analysis.study.kinds)],
        analysis.axis("distance", "distance"),
        f"change in {analysis.response}" + (f"\n({unit})" if unit else ""),
    )
    size = changes["size"].iloc[0] if analysis.study.kinds == ONE_CLASS else None
    caption = (
        "The effect by distance: a neighbor's weight, relative to its peak, and what one more "
        f"{_neighbor(analysis, size)} does to the average {analysis.subject}. Lines "
        "are posterior medians, and bands 95% intervals."
    )
    return analysis.picture("effect", drawn, caption)


def effect_chapter(analysis: Analysis) -> Chapter:
    """Of seed that disperses, size and reach are told in that chapter's terms."""
    findings, parts = [_existence(analysis)], [_by_distance(analysis)]
    findings += _sizes(analysis)[analysis.disperses :]
    if analysis.evidence.verdict == "none":
        parts.insert(0, "With no evidence for an effect, the kernel's shape is mostly its prior's.")
    elif not analysis.disperses:
        findings += _reach(analysis) + _bend(analysis)
    if is_mapped(analysis.study):
        parts.append(_crowding_map(analysis))
    if len(smooths := analysis.assessment.smooths):
        drawn = smooth_curves(smooths, f"change in {analysis.linked}")
        parts.append(analysis.picture("smooths", drawn, "Smooth covariates, with 95% intervals."))
    return Chapter(findings, Section(EFFECT, [*parts, _estimates(analysis)]))
