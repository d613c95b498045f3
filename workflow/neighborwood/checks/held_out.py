"""The likelihood of each plant or site as a whole, which is what gets held out.

An intercept that belongs to one plant alone is unknown once that plant is held out. Left in, it
would make importance sampling fail, so it is integrated out by adaptive Gauss-Hermite quadrature.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.polynomial.hermite_e import hermegauss

from neighborwood.base.study import Study, units_of
from neighborwood.model import names
from neighborwood.model.families import log_likelihood, measures
from neighborwood.model.predictor import predictor
from neighborwood.posterior.fitted import Block, Fitted

_NODES = {"normal": 1, "lognormal": 1, "student_t": 25}
_USUAL_NODES = 11
_NEWTON_STEPS = 30
_STEP = 0.01
_FEWEST_LEVELS, _MOST_MEMBERS = 20, 10


def held_out_group(study: Study) -> str | None:
    """A group of many small levels, such as plots of three trays, whose levels are held out whole.

    Each member would say so much about its level's intercept that importance sampling fails.
    """
    units = pd.Series(units_of(study))
    for group, levels in study.groups.items():
        members = units.groupby(levels).nunique()
        is_nested = members.sum() == units.nunique()
        if is_nested and len(members) >= _FEWEST_LEVELS and 1 < members.max() <= _MOST_MEMBERS:
            return str(group)
    return None


def with_held_out_units(study: Study) -> Study:
    group = held_out_group(study)
    return replace(study, focal=study.focal.assign(unit=study.groups[group])) if group else study


def own_levels(study: Study) -> pd.DataFrame:
    """For each row and group, whether the level has all rows of the row's unit and no other."""
    units = pd.Series(units_of(study))
    return pd.DataFrame(
        {
            group: (units.groupby(levels).transform("nunique") == 1)
            & (levels.groupby(units).transform("nunique") == 1)
            for group, levels in study.groups.items()
        },
        index=units.index,
    )


def _log_integral(
    log_density: Callable[[np.ndarray], np.ndarray],
    start: np.ndarray,
    n_nodes: int,
    least_curvature: np.ndarray | float,
) -> np.ndarray:
    """Of exp(log_density(z)) against the standard normal, for each element of `start`."""

    def joint(z: np.ndarray) -> np.ndarray:
        return log_density(z) - z**2 / 2

    # With one node the integrand is Gaussian, and one step finds its mode.
    mode, reach = start, np.inf if n_nodes == 1 else 3
    for _ in range(1 if n_nodes == 1 else _NEWTON_STEPS):
        below, at, above = joint(mode - _STEP), joint(mode), joint(mode + _STEP)
        width = np.maximum((2 * at - below - above) / _STEP**2, least_curvature) ** -0.5
        distance = (above - below) / (2 * _STEP) * width
        mode = mode + width * np.clip(distance, -reach, reach)
        if np.abs(distance).max() < 1:
            break
    total = np.full(start.shape, -np.inf)
    for node, weight in zip(*hermegauss(n_nodes), strict=True):
        total = np.logaddexp(total, joint(mode + width * node) + node**2 / 2 + np.log(weight))
    return total + np.log(width / np.sqrt(2 * np.pi))


def _summing(units: np.ndarray) -> Callable[[np.ndarray], np.ndarray]:
    order = np.argsort(units, kind="stable")
    starts = np.unique(units[order], return_index=True)[1]
    if len(starts) == len(units):
        return lambda by_row: by_row
    return lambda by_row: np.add.reduceat(by_row[:, order], starts, axis=1)


def _student_information(study: Study, values: names.Values) -> np.ndarray:
    """Half the curvature at the peak. Off the peak a t's own curvature is no guide to its width."""
    observed, step = measures(study, "student_t"), _STEP * values["sigma"][:, None]
    at, beside = (log_likelihood(study, "student_t", values, observed + k * step) for k in (0, 1))
    return (at - beside) / step**2


def _integrated(fitted: Fitted, block: Block, own: pd.DataFrame) -> np.ndarray:
    study, model, values = block.study, fitted.model, fitted.values
    units = units_of(study)
    firsts, summed = np.unique(units, return_index=True)[1], _summing(units)
    effect, variance = np.zeros((2, fitted.draws, len(firsts)))
    for group, is_own in own.iloc[firsts].items():
        levels = study.groups[group].iloc[firsts]
        effects = [values[names.group_effect(str(group), level)] for level in levels]
        effect += np.column_stack(effects) * is_own.to_numpy()
        variance += np.outer(values[f"group_sd[{group}]"] ** 2, is_own)
    sd, share = np.sqrt(variance), None
    if model.adds_sources and block.crowding is not None:
        # There an intercept multiplies what the sources add, and not the background.
        share = -np.expm1(predictor(study, model, values, 0 * block.crowding) - block.predictor)

    def given(z: np.ndarray) -> np.ndarray:
        shift = (sd * z - effect)[:, units]
        shift = shift if share is None else np.log1p(share * np.expm1(shift))
        return summed(log_likelihood(study, model.family, values, block.predictor + shift))

    information = summed(_student_information(study, values)) if model.family == "student_t" else 0
    n_nodes = _NODES.get(model.family, _USUAL_NODES)
    return _log_integral(given, effect / sd, n_nodes, 1 + variance * information)


def unit_log_likelihood(fitted: Fitted, block: Block, own: pd.DataFrame) -> np.ndarray:
    """Of shape (draw, unit). `own` has the block's rows of `own_levels`."""
    units = units_of(block.study)
    by_row = log_likelihood(block.study, fitted.model.family, fitted.values, block.predictor)
    by_unit = _summing(units)(by_row)
    if len(rows := np.flatnonzero(own.any(axis=1))):
        crowding = None if block.crowding is None else block.crowding[:, rows]
        part = Block(rows, block.study.select(rows), crowding, block.predictor[:, rows])
        by_unit[:, np.unique(units[rows])] = _integrated(fitted, part, own.iloc[rows])
    return by_unit
