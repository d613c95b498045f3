"""Seed rain in the field's terms: distances, fecundity, crops, and where the seed comes from."""

from typing import NamedTuple

import numpy as np
import pandas as pd

from neighborwood.base.study import Study, units_of
from neighborwood.model.crowding import ground_crowding
from neighborwood.model.kernels import KERNELS
from neighborwood.model.terms.base import Given
from neighborwood.model.terms.groups import Groups
from neighborwood.posterior.fitted import Fitted

MEDIAN, MEAN, FAR = "median_distance", "mean_distance", "distance_95"
FECUNDITY, CROP = "fecundity", "crop"
UNMAPPED, BACKGROUND, BEYOND = "unmapped_share", "background_share", "beyond_radius_share"
COLUMNS = ["quantity", "neighbor_class", "size", "level", "mean", "q2.5", "q50", "q97.5"]
_DRAWS, _SIZES = 1000, [0.1, 0.25, 0.5, 0.75, 0.9, 0.99]


class Dispersal(NamedTuple):
    quantities: pd.DataFrame
    curves: pd.DataFrame
    """Of the kernel and of the share of seed that has landed, by distance; of fecundity by size."""
    sites: pd.DataFrame
    """Each one's observed and expected total."""


class _Rain(NamedTuple):
    """All but `sites` have a row a draw."""

    scale: np.ndarray
    """What groups, covariates and habitat multiply the seed by, on average."""
    crops: pd.DataFrame
    shares: pd.DataFrame
    sites: pd.DataFrame


def _summary(draws: np.ndarray) -> dict[str, np.ndarray]:
    """Its quantiles are draws, since they may be infinite."""
    ends = np.quantile(draws, [0.025, 0.5, 0.975], axis=0, method="inverted_cdf")
    return dict(zip(COLUMNS[-4:], [draws.mean(axis=0), *ends], strict=True))


def _census_groups(study: Study) -> list[str]:
    """Those that change while a site stays the same, the one with the fewest levels first."""
    keys = [units_of(study), *study.focal.filter(["species"]).to_numpy().T]
    changing = [str(n) for n, one in study.groups.items() if one.groupby(keys).nunique().max() > 1]
    return sorted(changing, key=lambda name: study.groups[name].nunique())


def _rain(fitted: Fitted) -> _Rain:
    study, values, term = fitted.study, fitted.values, fitted.model.neighbors
    groups = {one.group: one for one in fitted.model.terms if isinstance(one, Groups)}
    units, censuses = units_of(study), _census_groups(study)
    level, levels = pd.factorize(study.groups[censuses[0]] if censuses else 0 * units, sort=True)
    sites = [
        one for name, one in groups.items() if (pd.factorize(study.groups[name])[0] == units).all()
    ]
    scale, crops = np.zeros(fitted.draws), np.zeros((fitted.draws, len(levels)))
    parts, expected = np.zeros((4, fitted.draws)), np.zeros(len(units))
    for rows, bound, crowding, predictor in fitted.blocks():
        given = bound.given(values, crowding)
        exposure = np.asarray(bound.study.focal.get("exposure", 1.0))
        rain = np.exp(term.value(given))
        scale += (np.exp(predictor) / rain / exposure).sum(axis=1)
        by_census = np.exp(sum(groups[name].value(given) for name in censuses) + 0 * rain)
        crops += by_census @ np.equal.outer(level[rows], np.arange(len(levels)))
        local = sum(
            one.value(given) for one in fitted.model.gaussians if one.is_nuisance or one in sites
        )
        expected[rows] = np.exp(predictor - local).mean(axis=0)
        parts += [
            one.sum(axis=1)
            for one in (rain, values["intercept"][:, None] + 0 * rain, *_from_ground(fitted, given))
        ]
    # What all sites happen to catch more is no seed that the plants shed.
    scale /= len(units) * np.exp(sum(values[one.key].mean(axis=1) for one in sites))
    crops /= np.bincount(level)
    total, background, beyond, off_the_map = parts
    shares = {UNMAPPED: background + off_the_map, BACKGROUND: background, BEYOND: beyond}
    totals = pd.DataFrame({"observed": study.focal["response"], "expected": expected})
    relative = pd.DataFrame(crops / crops.mean(axis=1, keepdims=True), columns=levels)
    parted = pd.DataFrame(shares).div(total, axis=0)
    return _Rain(
        scale,
        relative if censuses else pd.DataFrame(),
        parted if study.mapped_areas else parted[[UNMAPPED]],
        totals.groupby(units).sum(),
    )


def _from_ground(fitted: Fitted, given: Given) -> list[np.ndarray]:
    term = fitted.model.neighbors
    parts = ground_crowding(given.study, term, term.points(given.values))
    return [np.sum(term.added(given._replace(crowding=part)), axis=0) for part in parts]


def _sizes(study: Study, shares: list[float]) -> np.ndarray:
    return np.unique([float(f"{size:.2g}") for size in study.plants["size"].quantile(shares)])


def _of_each_class(fitted: Fitted, scale: np.ndarray) -> tuple[list[dict], list[pd.DataFrame]]:
    """Nothing for a kernel without a total."""
    study, values, term = fitted.study, fitted.values, fitted.model.neighbors
    kernel, points = KERNELS[term.kernel], term.points(values)
    quantities, curves = list[dict](), list[pd.DataFrame]()
    if kernel.travel is None:
        return quantities, curves
    has_sizes = term.size_exponent != 0
    sizes = _sizes(study, _SIZES) if has_sizes else np.full(1, np.nan)
    distances = np.linspace(0.01, 1.5, 100) * term.radius
    weights = term.weights(values, distances)
    for number, (name, effect) in enumerate(zip(study.classes, term.effects, strict=True)):
        travel = kernel.travel(points.decay[number % len(points.decay)], points.shape)
        total = 1 if kernel.shape_prior else travel.area  # type: ignore[union-attr]
        shed = (values[effect] * total * scale)[:, None]
        lengths = {MEDIAN: travel.quantile(0.5), MEAN: travel.mean, FAR: travel.quantile(0.95)}
        rows = [{"quantity": key, **_summary(draws)} for key, draws in lengths.items()]
        seeds = shed * term.by_size(values, np.nan_to_num(sizes, nan=1))
        rows += [
            {"quantity": FECUNDITY, "size": size, **_summary(one)}
            for size, one in zip(sizes, seeds.T, strict=True)
        ]
        quantities += [row | {"neighbor_class": name} for row in rows]
        drawn = {
            "kernel": (distances, weights[number] / np.reshape(total, (-1, 1))),
            "landed": (distances, 1 - np.array([travel.beyond(one) for one in distances]).T),
        }
        if has_sizes:
            along = np.linspace(study.plants["size"].min(), sizes[-1], 60)
            drawn[FECUNDITY] = (along, shed * term.by_size(values, along))
        curves += [
            pd.DataFrame({"curve": key, "neighbor_class": name, "x": x, **_summary(draws)})
            for key, (x, draws) in drawn.items()
        ]
    return quantities, curves


def dispersal(fitted: Fitted) -> Dispersal:
    """Its tables are empty unless the model is of seed rain."""
    if not fitted.model.adds_sources:
        return Dispersal(pd.DataFrame(), pd.DataFrame(), pd.DataFrame())
    fitted = fitted.widened(_DRAWS)
    rain = _rain(fitted)
    rows, curves = _of_each_class(fitted, rain.scale)
    rows += [
        {"quantity": CROP, "level": level, **_summary(one.to_numpy())}
        for level, one in rain.crops.items()
    ]
    rows += [{"quantity": name, **_summary(one.to_numpy())} for name, one in rain.shares.items()]
    table = pd.DataFrame(rows).reindex(columns=COLUMNS)
    return Dispersal(table, pd.concat(curves) if curves else pd.DataFrame(), rain.sites)
