"""Effects that can be compared among species: at one size, distance and crowding.

They are on the link's scale, where a species' baseline does not stretch them.
"""

from dataclasses import replace

import numpy as np
import pandas as pd

from neighborwood.base.study import DENSITIES, Study, varies_by_species
from neighborwood.effects.one_more import CONTRAST, DRAWS, added_crowding, typical_size
from neighborwood.model.bound import Bound
from neighborwood.model.terms.identity import LUMPED, Identity
from neighborwood.model.terms.neighbors import QUOTED_SHARE
from neighborwood.neighbors.classes import class_weights, kind_of, typical_weights
from neighborwood.posterior.fitted import Fitted
from neighborwood.posterior.summary import quantiles

ABUNDANCE = "abundance"
_FEWEST_FOR_A_TREND = 5


def _traits(study: Study, levels: pd.Series) -> list[str]:
    """The covariates that are the same for all rows of a level."""
    covariates = study.covariates.drop(columns=list(DENSITIES), errors="ignore")
    return [
        str(name) for name, one in covariates.items() if one.groupby(levels).nunique().max() == 1
    ]


def _typical_plants(fitted: Fitted, levels: pd.Series) -> tuple[np.ndarray, Bound]:
    """A row of each level, with its own traits and the overall mean of every other covariate."""
    rows = np.flatnonzero(~levels.duplicated())
    bound, traits = fitted.bound.select(rows), _traits(fitted.study, levels)
    common = fitted.study.covariates.drop(columns=traits).mean()
    study = replace(bound.study, covariates=bound.study.covariates.assign(**common))
    return rows, replace(bound, study=study)


def _change(fitted: Fitted, bound: Bound, size: float, weights: np.ndarray) -> np.ndarray:
    """Of shape (draw, row), from mean crowding."""
    term, values = fitted.model.neighbors, fitted.values
    means = np.column_stack([bend.mean(values) for bend in term.bends])
    crowding = np.repeat(means[:, None], bound.n_rows, axis=1)
    crowded = crowding + added_crowding(term, values, size, weights)
    return bound.predictor(values, crowded) - bound.predictor(values, crowding)


def _trend(effects: np.ndarray, against: pd.Series, rng: np.random.Generator) -> np.ndarray:
    """Draws of the slope in the population of species, and not just among these few."""
    centered, freedom = (against - against.mean()).to_numpy(), len(against) - 2
    slope = effects @ centered / (centered @ centered)
    scatter = (effects - np.outer(slope, centered)).var(axis=1, ddof=2)
    return slope + rng.standard_t(freedom, len(slope)) * np.sqrt(scatter / (centered @ centered))


def effects_by_level(fitted: Fitted, rng: np.random.Generator) -> tuple[pd.DataFrame, pd.DataFrame]:
    """A row for each level and kind of neighbor; and a row for each trend among species."""
    fitted, study = fitted.widened(DRAWS), fitted.study
    if "effect_group" not in study.focal:
        return pd.DataFrame(), pd.DataFrame()
    levels, size = study.focal["effect_group"], typical_size(study)
    rows, bound = _typical_plants(fitted, levels)
    changes = {
        name: _change(fitted, bound, size, typical_weights(bound.study, kind))
        for kind, name in enumerate(study.kinds)
    }
    if study.tells_conspecifics:
        changes = {CONTRAST: np.subtract(*changes.values())} | changes
    about = pd.DataFrame({"level": levels.iloc[rows].to_numpy()})
    about["measurements"] = about["level"].map(levels.value_counts())
    against: dict[str, pd.Series] = {}
    if varies_by_species(study):
        traits = [name for name in _traits(study, levels) if ABUNDANCE not in name]
        about = about.join(bound.study.focal.filter([ABUNDANCE])).join(
            bound.study.covariates[traits]
        )
        against = {ABUNDANCE: np.log10(about[ABUNDANCE].clip(1))} if ABUNDANCE in about else {}
        against |= {name: about[name] for name in traits}
    shared = {"size": size, "distance": QUOTED_SHARE * fitted.model.neighbors.radius}
    table = pd.concat(
        about.assign(neighbor=name, **shared, **quantiles(change)).sort_values("level")
        for name, change in changes.items()
    )
    trends = [
        {"against": name, **quantiles(_trend(next(iter(changes.values())), values, rng))}
        for name, values in against.items()
        if len(values) >= _FEWEST_FOR_A_TREND and values.nunique() > 1
    ]
    return table.reset_index(drop=True), pd.DataFrame(trends)


def effects_among_species(fitted: Fitted) -> pd.DataFrame:
    """A row for each neighbor species and listed focal species. Empty without `species_pairs`."""
    fitted, study = fitted.widened(DRAWS), fitted.study
    terms = [term for term in fitted.model.gaussians if isinstance(term, Identity)]
    if not terms:
        return pd.DataFrame()
    held, size = terms[0].held, typical_size(study)
    species = study.focal.get("species", pd.Series("all", study.focal.index))
    rows, bound = _typical_plants(fitted, species)
    own = species.iloc[rows]
    is_shown = own.isin(held.species).to_numpy() | (len(own) == 1)
    focal, plants = np.arange(len(rows)), held.places(study.plants["species"])
    distance = np.array([QUOTED_SHARE * held.radius])
    weight, tables = held.weight(study, distance, np.log([size])), []
    weighs, kind = class_weights(bound.study), kind_of(bound.study)
    for place, plant in zip(*np.unique(plants, return_index=True), strict=True):
        weights = np.column_stack([weigh(focal, plant[None]) for weigh in weighs])
        departure = sum(
            one.of_pairs(fitted.bound.designs[one.key].levels, fitted.values, own, place)
            for one in terms
        )
        has_own = kind(focal, plant[None]) >= study.tells_conspecifics
        change = _change(fitted, bound, size, weights) + departure * weight * has_own
        names = {"focal": own.to_numpy(), "neighbor": held.species[place]}
        table = pd.DataFrame(names | quantiles(change)).assign(size=size, distance=distance[0])
        tables.append(table[is_shown].iloc[np.argsort(held.places(own[is_shown]))])
    return pd.concat(tables, ignore_index=True)


def lumped_species(study: Study, listed: pd.Series) -> list[str]:
    has_lumped = LUMPED in set(listed)
    return sorted(set(study.plants["species"].unique()) - set(listed)) * has_lumped
