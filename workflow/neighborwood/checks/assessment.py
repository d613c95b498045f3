"""All checks of one fit that need its neighbors, made in one pass over the rows."""

from dataclasses import dataclass, field, fields, replace
from pathlib import Path
from typing import Self

import numpy as np
import pandas as pd
from threadpoolctl import threadpool_limits

from neighborwood.base.study import Study, per_trial
from neighborwood.checks.held_out import own_levels, unit_log_likelihood, with_held_out_units
from neighborwood.checks.placebo import HeldKernel
from neighborwood.checks.predictive import PREDICTED, predictive_checks, rank_residuals
from neighborwood.effects.comparable import effects_among_species, effects_by_level
from neighborwood.effects.dispersal import dispersal
from neighborwood.effects.one_more import one_more_neighbor
from neighborwood.effects.patches import habitat_part
from neighborwood.effects.smooths import smooth_curves
from neighborwood.model import names
from neighborwood.neighbors.classes import total_crowding
from neighborwood.neighbors.segments import Segments
from neighborwood.posterior.fitted import Block, Fitted, crowding_columns
from neighborwood.posterior.posterior import Posterior
from neighborwood.posterior.psis import psis_loo

# Odd, so that with the observed responses the smallest two-sided p-value is a round 0.005.
_REPLICATES = 399
_MOST_REPLICATED_NUMBERS = 100_000_000


@dataclass(frozen=True)
class Assessment:
    """The model without neighbors has `loo` alone."""

    loo: pd.DataFrame
    """A row a plant or site."""
    rows: pd.DataFrame = field(default_factory=pd.DataFrame)
    """A row a response: predicted, residual, what neighbors and habitat add, and crowding."""
    statistics: pd.DataFrame = field(default_factory=pd.DataFrame)
    curves: pd.DataFrame = field(default_factory=pd.DataFrame)
    one_more: pd.DataFrame = field(default_factory=pd.DataFrame)
    placebos: pd.DataFrame = field(default_factory=pd.DataFrame)
    by_habitat: pd.DataFrame = field(default_factory=pd.DataFrame)
    by_level: pd.DataFrame = field(default_factory=pd.DataFrame)
    trends: pd.DataFrame = field(default_factory=pd.DataFrame)
    among_species: pd.DataFrame = field(default_factory=pd.DataFrame)
    smooths: pd.DataFrame = field(default_factory=pd.DataFrame)
    dispersal: pd.DataFrame = field(default_factory=pd.DataFrame)
    dispersal_curves: pd.DataFrame = field(default_factory=pd.DataFrame)
    site_totals: pd.DataFrame = field(default_factory=pd.DataFrame)

    def save(self, folder: Path) -> None:
        for part in fields(self):
            getattr(self, part.name).to_parquet(folder / f"{part.name}.parquet", index=False)

    @classmethod
    def load(cls, folder: Path) -> Self:
        return cls(*(pd.read_parquet(folder / f"{part.name}.parquet") for part in fields(cls)))


def _block_loo(fitted: Fitted, block: Block, own: pd.DataFrame) -> pd.DataFrame:
    return psis_loo(unit_log_likelihood(fitted, block, own.iloc[block.rows]))


def leave_one_out(fitted: Fitted) -> pd.DataFrame:
    fitted = replace(fitted, bound=with_held_out_units(fitted.bound))
    own = own_levels(fitted.bound)
    parts = [_block_loo(fitted, block, own) for block in fitted.blocks()]
    return pd.concat(parts, ignore_index=True)


def _against(study: Study, rows: pd.DataFrame) -> dict[str, np.ndarray]:
    crowding = rows[names.by_class("crowding", study.classes)].to_numpy()
    against = {PREDICTED: rows[PREDICTED].to_numpy()}
    if len(study.kinds) != 2:
        return against | {"crowding": total_crowding(study, crowding)}
    return against | {
        f"{name} crowding": crowding[:, at] for at, name in enumerate(study.classes[:2])
    }


def _assess_neighbors(fitted: Fitted, rng: np.random.Generator) -> Assessment:
    fitted = replace(fitted, bound=with_held_out_units(fitted.bound))
    study, model, own = fitted.study, fitted.model, own_levels(fitted.bound)
    wanted = np.clip(_MOST_REPLICATED_NUMBERS // len(study.focal), 199, _REPLICATES)
    # Where few draws were stored, each gives several replicates.
    chosen = np.linspace(0, fitted.draws - 1, wanted).astype(int)
    values = names.take({name: one for name, one in fitted.values.items() if one.ndim == 1}, chosen)
    sets = np.empty((1 + len(chosen), len(study.focal)), dtype=np.float32)
    sets[0] = per_trial(study, study.focal["response"].to_numpy(float))
    loo, rows = [], []
    for block in fitted.blocks():
        loo.append(_block_loo(fitted, block, own))
        given = (values, block.predictor[chosen])
        sets[1:, block.rows] = per_trial(block.study, block.bound.random(*given, rng))
        terms = block.bound.given(fitted.values, block.crowding)
        columns = {
            PREDICTED: per_trial(block.study, block.bound.expected(*given)).mean(axis=0),
            "residual": rank_residuals(sets[0, block.rows], sets[1:, block.rows]),
            "added": np.sum(model.neighbors.added(terms), axis=0).mean(axis=0),
            "crowded": np.mean(model.neighbors.value(terms), axis=0),
            "habitat": habitat_part(model, terms).mean(axis=0),
        }
        rows.append(pd.DataFrame(columns | crowding_columns(block), index=block.rows))
    table = pd.concat(rows).sort_index()
    checks = predictive_checks(study, model.family.name, sets, _against(study, table))
    del sets
    one_more, held = one_more_neighbor(fitted), HeldKernel.of(fitted, rng)
    tested = (held.placebos(rng), held.by_habitat())
    compared = (*effects_by_level(fitted, rng), effects_among_species(fitted))
    scores = pd.concat(loo, ignore_index=True)
    shown = (smooth_curves(fitted), *dispersal(fitted))
    return Assessment(scores, table, *checks, one_more, *tested, *compared, *shown)


def assess(
    study: Study, segments: Segments | None, posterior: Posterior, seed: int
) -> Assessment | None:
    """None for a fit that did not converge."""
    if not posterior.converged:
        return None
    rng = np.random.default_rng(seed)
    with threadpool_limits(1):
        fitted = Fitted.of(study, segments, posterior, rng)
        if fitted.model.has_neighbors:
            return _assess_neighbors(fitted, rng)
        return Assessment(leave_one_out(fitted))
