"""One model for each level of a column."""

from dataclasses import replace

from neighborwood.base.study import Study
from neighborwood.tidy.terms import redundant


def level_study(study: Study, level: str) -> Study:
    """That level's focal rows among all neighbors, without the terms that no longer vary."""
    part = study.select((study.focal["level"] == level).to_numpy())
    focal, groups = part.focal, part.groups
    if "effect_group" in focal and focal["effect_group"].nunique() == 1:
        focal = focal.drop(columns="effect_group")
    return replace(
        part,
        focal=focal,
        covariates=part.covariates.drop(columns=redundant(part.covariates)),
        groups=groups[[name for name in groups if groups[name].nunique() > 1]],
        split=replace(study.split, level=level),
    )


def fitted_levels(study: Study) -> list[str]:
    return list(study.split.fitted)
