"""The likelihood of each plant or site as a whole, which is what gets held out.

An intercept that belongs to one plant alone is unknown once that plant is held out. Left in, it
would make importance sampling fail, so it is integrated out by adaptive Gauss-Hermite quadrature.
"""

from collections.abc import Callable
from dataclasses import replace

import numpy as np
import pandas as pd
from numpy.polynomial.hermite_e import hermegauss

from neighborwood.base.study import units_of
from neighborwood.model.bound import Bound
from neighborwood.model.names import Values
from neighborwood.model.terms.groups import Groups
from neighborwood.posterior.fitted import Block, Fitted

_USUAL_NODES, _RUGGED_NODES = 11, 25
_NEWTON_STEPS, _FURTHEST_START = 30, 4
_STEP = 0.01
# Of Fisher's information: half the curvature at the peak of a t with 4 degrees of freedom.
_PEAKED = 0.875
_FEWEST_LEVELS, _MOST_MEMBERS = 20, 10


def _groupings(bound: Bound) -> list[tuple[Groups, pd.Series]]:
    """With the level of each row."""
    terms = [term for term in bound.model.gaussians if isinstance(term, Groups) and term.is_linear]
    return [(term, pd.Series(bound.designs[term.key].level[:, 0])) for term in terms]


def held_out_group(bound: Bound) -> Groups | None:
    """A group of many small levels, such as plots of three trays, whose levels are held out whole.

    Each member would say so much about its level's intercept that importance sampling fails.
    """
    units = pd.Series(units_of(bound.study))
    for term, levels in _groupings(bound):
        members = units.groupby(levels).nunique()
        is_nested = members.sum() == units.nunique()
        if is_nested and len(members) >= _FEWEST_LEVELS and 1 < members.max() <= _MOST_MEMBERS:
            return term
    return None


def with_held_out_units(bound: Bound) -> Bound:
    if not (term := held_out_group(bound)):
        return bound
    focal = bound.study.focal.assign(unit=bound.designs[term.key].level[:, 0])
    return replace(bound, study=replace(bound.study, focal=focal))


def own_levels(bound: Bound) -> pd.DataFrame:
    """For each row and grouping, whether the level has all rows of the row's unit and no other."""
    units = pd.Series(units_of(bound.study))
    return pd.DataFrame(
        {
            term.key: (units.groupby(levels).transform("nunique") == 1)
            & (levels.groupby(units).transform("nunique") == 1)
            for term, levels in _groupings(bound)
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


def _integrated(
    bound: Bound, values: Values, predictor: np.ndarray, own: pd.DataFrame
) -> np.ndarray:
    units, family = units_of(bound.study), bound.model.family
    firsts, summed = np.unique(units, return_index=True)[1], _summing(units)
    effect, variance = np.zeros((2, len(predictor), len(firsts)))
    for term, levels in _groupings(bound):
        is_own = own[term.key].to_numpy()[firsts]
        effect += values[term.key][:, levels[firsts]] * is_own
        variance += np.outer(term.scale(values) ** 2, is_own)
    sd = np.sqrt(variance)

    def given(z: np.ndarray) -> np.ndarray:
        return summed(bound.log_likelihood(values, predictor + (sd * z - effect)[:, units]))

    is_rugged = family.is_measured and not family.is_gaussian
    # There a row's own curvature is no guide to its width, and Fisher's is.
    information = summed(bound.information(values, predictor)) * _PEAKED if is_rugged else 0
    n_nodes = 1 if family.is_gaussian else _RUGGED_NODES if is_rugged else _USUAL_NODES
    # Under a tiny sd, a stored effect may lie further out than the search could come back from.
    start = np.clip(effect / sd, -_FURTHEST_START, _FURTHEST_START)
    return _log_integral(given, start, n_nodes, 1 + variance * information)


def unit_log_likelihood(fitted: Fitted, block: Block, own: pd.DataFrame) -> np.ndarray:
    """Of shape (draw, unit). `own` has the block's rows of `own_levels`."""
    units = units_of(block.study)
    by_unit = _summing(units)(block.bound.log_likelihood(fitted.values, block.predictor))
    if len(rows := np.flatnonzero(own.any(axis=1))):
        by_unit[:, np.unique(units[rows])] = _integrated(
            block.bound.select(rows), fitted.values, block.predictor[:, rows], own.iloc[rows]
        )
    return by_unit
