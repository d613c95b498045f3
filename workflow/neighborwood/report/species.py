"""Which plants feel their neighbors most, and which neighbors matter most?"""

import pandas as pd

from neighborwood.base.study import ONE_CLASS
from neighborwood.effects.comparable import ABUNDANCE
from neighborwood.effects.one_more import CONTRAST
from neighborwood.page.parts import Finding, Part, Section, Table
from neighborwood.page.wording import estimate, listed, number, with_unit
from neighborwood.report.analysis import Analysis, Chapter
from neighborwood.report.figures.species import against_traits, by_level, species_matrix

BY_LEVEL, AMONG_SPECIES = "Effects compared", "Effects among species"
_MOST_ROWS = 60


def _leading(analysis: Analysis) -> pd.DataFrame:
    table = analysis.assessment.by_level
    return table[table["neighbor"] == table["neighbor"].iloc[0]]


def _quantity(analysis: Analysis, effects: pd.DataFrame) -> str:
    kind = effects["neighbor"].iloc[0]
    if kind == CONTRAST:
        return "one more conspecific in place of a heterospecific"
    return f"one more {'' if analysis.study.kinds == ONE_CLASS else f'{kind} '}neighbor"


def _conditions(analysis: Analysis, effects: pd.DataFrame) -> str:
    size, distance = effects[["size", "distance"]].iloc[0]
    sized = f" of size {with_unit(number(size), analysis.unit('size'))}"
    return (
        f"The neighbor is one{sized * analysis.weighs_sizes} at a distance of "
        f"{analysis.distance(distance)}, beside an average {analysis.subject} in average crowding."
    )


def _spread(analysis: Analysis, effects: pd.DataFrame, levels: str) -> Finding:
    lower, higher = (effects["high"] < 0).sum(), (effects["low"] > 0).sum()
    answer = (
        f"{_quantity(analysis, effects).capitalize()} lowers {analysis.outcome} in {lower:,} of "
        f"{len(effects):,} {levels}, and raises it in {higher:,}."
    )
    detail = (
        f"That counts the 95% intervals that leave out zero. The change in {analysis.linked} runs "
        f"from {number(effects['median'].min())} to {number(effects['median'].max())}. "
        f"{_conditions(analysis, effects)}"
    )
    return Finding(f"How do the {levels} compare?", answer, detail, section=BY_LEVEL)


def _trend(analysis: Analysis, effects: pd.DataFrame, trend: pd.Series) -> Finding:
    against, is_clear = trend["against"], trend["low"] * trend["high"] > 0
    answer = f"There is no evidence for a trend with {against}."
    if is_clear and analysis.evidence.verdict != "none":
        whose = "rarer species" if against == ABUNDANCE else f"species with lower {against}"
        answer = (
            f"Yes: in {whose}, {_quantity(analysis, effects)} leaves {analysis.outcome} "
            f"{'lower' if trend['median'] > 0 else 'higher'} than it does in the others."
        )
    step = "tenfold rise in abundance" if against == ABUNDANCE else f"unit of {against}"
    detail = f"For each {step}, that effect on {analysis.linked} changes by "
    detail += f"{estimate(*trend[['median', 'low', 'high']])}."
    if not any(against in name for name in analysis.study.moderators):
        term = "log(abundance)" if against == ABUNDANCE else against
        detail += f" Pooling flattens this trend. To fit it, add {term} to `effect_depends_on`."
    return Finding(f"Does the effect change with {against}?", answer, detail, section=BY_LEVEL)


def _sensitivity(analysis: Analysis) -> list[Finding]:
    if not (slopes := analysis.sensitivities):
        return []
    clear = [
        f"{analysis.label(name)} is {'positive' if sign > 0 else 'negative'}"
        for name, sign in slopes.items()
        if sign and analysis.evidence.verdict != "none"
    ]
    answer = f"Yes: {listed(clear)}." if clear else "There is no evidence that it does."
    detail = (
        f"A negative one means that as the covariate rises, crowding leaves {analysis.outcome} "
        "lower. All of them share a 5% chance of a false finding."
    )
    return [
        Finding(f"Does the effect depend on {listed(analysis.study.moderators)}?", answer, detail)
    ]


def level_chapter(analysis: Analysis) -> Chapter:
    if analysis.assessment.by_level.empty:
        return Chapter(_sensitivity(analysis), Section(BY_LEVEL, []))
    effects, trends = _leading(analysis), analysis.assessment.trends
    levels = analysis.level.replace("level", "levels")
    findings = [_spread(analysis, effects, levels), *_sensitivity(analysis)]
    findings += [_trend(analysis, effects, trend) for _, trend in trends.iterrows()]
    label = f"change in {analysis.linked}"
    caption = f"What {_quantity(analysis, effects)} does. Medians and 95% intervals."
    which = f" These are the {_MOST_ROWS} best measured." * (len(effects) > _MOST_ROWS)
    parts: list[Part] = [_conditions(analysis, effects)]
    if len(trends):
        drawn = against_traits(effects, list(trends["against"]), label)
        parts.append(analysis.picture("species_trends", drawn, f"{caption} A point is a species."))
    shown = effects.nlargest(_MOST_ROWS, "measurements")
    parts.append(analysis.picture("effects_by_level", by_level(shown, label), caption + which))
    table = shown.drop(columns=["neighbor", "size", "distance"])
    names = {"level": analysis.level, "low": "2.5%", "high": "97.5%"}
    parts.append(Table(table.rename(columns=names), f"{caption}{which} effects.csv has all."))
    return Chapter(findings, Section(BY_LEVEL, parts))


def among_species_chapter(analysis: Analysis) -> Chapter:
    if (effects := analysis.assessment.among_species).empty:
        return Chapter([], Section(AMONG_SPECIES, []))
    caption = (
        "What one more neighbor of each species does, with the commonest species first. A dot "
        f"marks a 95% interval that leaves out zero. {_conditions(analysis, effects)}"
    )
    drawn = species_matrix(effects, f"change in {analysis.linked}")
    parts: list[Part] = [analysis.picture("species_matrix", drawn, caption)]
    if lumped := analysis.lumped_species:
        parts.append(f"Lumped as other species, being rare: {', '.join(lumped)}.")
    return Chapter([], Section(AMONG_SPECIES, parts))
