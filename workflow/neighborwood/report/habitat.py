"""Could it be habitat instead? What was allowed for, what that changed, and the placebos."""

from neighborwood.base.study import is_mapped
from neighborwood.page.parts import Finding, Part, Section, Tone
from neighborwood.page.wording import counted, listed, number, rounded
from neighborwood.report.analysis import Analysis, Chapter
from neighborwood.report.figures.placebo import among_placebos, with_and_without
from neighborwood.report.figures.value_map import value_map

HABITAT, PLACEBOS = "Habitat", "Placebos"
_QUESTION = "Could it be habitat instead?"


def _effect_label(analysis: Analysis) -> str:
    per = "log seed rain" if analysis.model.adds_sources else "crowding"
    return f"change in {analysis.linked} per standard deviation of {per}"


def _widening(analysis: Analysis) -> str:
    widening = analysis.posterior.detail("widening")
    if not widening:
        return (
            f"There are too few {analysis.subject}s or plots to check the intervals against blocks."
        )
    blocks = counted(widening["blocks"], "plot" if widening["are_plots"] else "block")
    wider = [
        f"{analysis.label(name)} {factor:.2f} times"
        for name, factor in widening["factors"].items()
        if factor >= 1.005
    ]
    if not wider:
        return f"The {blocks} scatter no more than the model says, so no interval was widened."
    return f"To match the scatter among {blocks}, intervals were widened: {listed(wider)}."


def _without_habitat(analysis: Analysis) -> Finding:
    if analysis.study.habitat is None:
        detail = "The entry has `habitat: none`. Shared soil, light or history can mimic an effect."
    elif is_mapped(analysis.study) and analysis.study.measured is None:
        detail = f"The map is too small for habitat to be estimated. {_widening(analysis)}"
    else:
        detail = f"The {analysis.subject}s have no place on a map. {_widening(analysis)}"
    return Finding(_QUESTION, "Habitat was not allowed for.", detail, "caution")


def habitat_chapter(analysis: Analysis) -> Chapter:
    if (patches := analysis.patches) is None:
        return Chapter([_without_habitat(analysis)], Section(HABITAT, []))
    width, reach = (analysis.distance(rounded(one, 2)) for one in (patches.width, patches.reach))
    detail = (
        f"The fitted habitat moves {analysis.linked} with a standard deviation of "
        f"{number(patches.sd, 2)}, and is alike over about {width}. Half of crowding arises within "
        f"{reach}. {_widening(analysis)}"
    )
    answer, doubt = "The estimates allow for patches of habitat.", ""
    tone: Tone = "good"
    if patches.match_the_kernel and analysis.evidence.verdict != "none":
        answer = "The kernel is as wide as the patches of habitat, so the two cannot be told apart."
        doubt, tone = "it cannot be told apart from habitat", "caution"
    whose = " of its own species" * any(
        term.title.startswith("habitat by") for term in analysis.model.gaussians
    )
    parts: list[Part] = [
        analysis.picture(
            "habitat_map",
            value_map(analysis.habitat_map, "habitat", analysis.unit("distance"), signed=True),
            f"What the habitat{whose} adds to {analysis.linked} at each focal "
            f"{analysis.subject}. Posterior means.",
        ),
        analysis.picture(
            "habitat_effect",
            with_and_without(analysis.assessment.by_habitat, _effect_label(analysis)),
            "The effect with and without habitat and widening, at the fitted kernel. Bars are "
            "95% intervals.",
        ),
    ]
    return Chapter(
        [Finding(_QUESTION, answer, detail, tone, HABITAT)], Section(HABITAT, parts), doubt
    )


def placebo_chapter(analysis: Analysis) -> Chapter:
    placebos, question = analysis.assessment.placebos, "Would any map have shown as much?"
    if placebos.empty:
        detail = "Each plot is under three radii across, and there are fewer than five to swap."
        finding = Finding(question, "The map is too small for a placebo test.", detail, "caution")
        is_map = is_mapped(analysis.study) and analysis.study.measured is None
        return Chapter([finding] * is_map, Section(PLACEBOS, []))
    maps, evidence = placebos["map"].max(), analysis.evidence
    as_strong = round((evidence.placebo_p or 0) * (maps + 1)) - 1
    lead = "No" if evidence.beats_placebos else "Yes"
    answer = f"{lead}: {as_strong} of {maps} placebo maps gave an effect as strong."
    detail = (
        "A placebo is the same analysis, at the fitted kernel, with the neighbors' map moved or "
        "swapped among plots, so that it can have no effect. Strength is in standard errors."
    )
    tone: Tone = (
        "good" if evidence.beats_placebos else "result" if evidence.verdict == "none" else "caution"
    )
    drawn = among_placebos(placebos, _effect_label(analysis))
    picture = analysis.picture(
        "placebos", drawn, f"The estimate among those from {maps} placebo maps."
    )
    return Chapter(
        [Finding(question, answer, detail, tone, PLACEBOS)], Section(PLACEBOS, [picture])
    )
