"""A fit's last attempt as a posterior, with the integrated effects and a record of the way."""

import json
from dataclasses import replace
from typing import Any

import numpy as np
import xarray as xr

from neighborwood.base.study import plots_of
from neighborwood.condense.blocks import widened, widening
from neighborwood.condense.projection import Projection
from neighborwood.condense.surface import kernels_at
from neighborwood.fit.attempt import Attempt, Sampler
from neighborwood.fit.problem import end_to_end
from neighborwood.model.model import Model
from neighborwood.model.names import DIMENSIONS, Values, spaced, take
from neighborwood.neighbors.lattice import blocks_of
from neighborwood.posterior.build import add_variable, build_posterior, kept_draws
from neighborwood.posterior.stored import BEFORE_WIDENING, to_dataset

_KERNELS, _TOLERANCE = 100, 1e-3


def _add_levels(
    tree: xr.DataTree, attempt: Attempt, scalars: Values, rng: np.random.Generator
) -> None:
    problem, by_chain = attempt.problem, attempt.draws.run.variables
    variables, (chains, length) = end_to_end(by_chain), by_chain["scalars"].shape[:2]
    levels, terms = problem.levels(variables), problem.model.gaussians
    kinds = {
        term.variable: [one for one in terms if one.variable == term.variable] for term in terms
    }
    sizes = {variable: sum(map(problem.size, some)) for variable, some in kinds.items()}
    kept = kept_draws(sizes, chains, length)
    numbers = {
        term.key: np.add.outer(length * np.arange(chains), kept[term.variable]).ravel()
        for term in terms
    }
    effects = {key: one[numbers[key]] for key, one in levels.items()}
    if attempt.condensed and problem.route.integrated:
        wanted = {key: numbers[key] for key in numbers if key not in levels}
        effects |= attempt.condensed.draw_effects(problem.free(variables), levels, wanted, rng)
    for variable, some in kinds.items():
        parts = [t.to_stored(effects.pop(t.key), take(scalars, numbers[t.key])) for t in some]
        labels = problem.labels(some[0]).append([problem.labels(term) for term in some[1:]])
        draws = np.hstack(parts).reshape(chains, len(kept[variable]), -1)
        add_variable(tree, variable, DIMENSIONS[variable], labels, draws, kept[variable])


def _widened(attempt: Attempt, sampler: Sampler) -> tuple[Values, dict[str, Any]]:
    """The scalars in the user's units, as wide as the blocks show, and a record of that."""
    problem, variables = attempt.problem, end_to_end(attempt.draws.run.variables)
    model, surface, study = problem.model, attempt.found.surface, problem.bound.study
    if (block := blocks_of(study)) is None:
        return problem.scalars(variables), {}
    before = problem.free(variables)
    stretch = widening(surface, sampler.search.marginal, attempt.found.peak, block)
    free = widened(surface, before, stretch)
    if surface.projection:
        some = free[[*spaced(len(free), _KERNELS), *free.argmin(axis=0), *free.argmax(axis=0)]]
        projection = Projection.of(surface.projection.basis, kernels_at(model, some), _TOLERANCE)
        surface = replace(surface, projection=projection)
    factors = zip(model.scalars, free.std(axis=0) / before.std(axis=0), strict=True)
    return model.in_units(model.standardized(free) | surface.moments(free)), {
        "blocks": int(block.max()) + 1,
        "are_plots": bool(block.max() + 1 == plots_of(study).nunique()),
        "factors": {
            name: factor
            for name, factor in factors
            if name not in (*model.spreads, "intercept") and not name.startswith("habitat")
        },
    }


def _as_dataset(model: Model, scalars: Values, shape: tuple[int, ...]) -> xr.Dataset:
    """With what crowding and size were measured against."""
    named = {name: scalars[name] for name in model.scalars}
    named |= (model.neighbors.differences(scalars) if model.has_neighbors else {}) | {**scalars}
    if model.family.typical_size:
        named["typical_size"] = np.full(shape, model.family.typical_size)
    return to_dataset({name: one.reshape(shape) for name, one in named.items()}, DIMENSIONS)


def _record(attempts: list[Attempt], fineness: float) -> dict[str, Any]:
    """Of how the likelihood was approximated, and what the checks of that found."""
    last, checked = attempts[-1], [one for one in attempts if one.exactness]
    record: dict[str, Any] = {"compression": {}, "condensed": {}}
    gaps = [one.gap for one in checked]
    if projection := last.found.surface.projection:
        passed = checked[-1].is_exact_enough
        record["compression"] = {"passed": passed, "gaps": gaps, "fineness": fineness}
        record["compression"]["rank"] = projection.rank
    if last.condensed:
        model, integrated = last.problem.model, last.problem.route.integrated
        terms = [term for term in model.gaussians if term.key in integrated]
        record["condensed"] = {
            "passed": last.is_exact_enough,
            "gaps": gaps,
            "anchors": len(last.condensed.anchors.rows),
            "integrated": {term.title: last.problem.size(term) for term in terms},
            "method": "exact" if model.family.is_gaussian else "expectation propagation",
            "weighed_exactly": last.condensed.weighs_exactly,
            "pareto_k": last.draws.pareto_k,
        }
    is_abandoned = not last.condensed and any(one.condensed for one in checked[:-1])
    return record | {"condensing_failed": is_abandoned}


def build_result(
    attempts: list[Attempt], sampler: Sampler, fineness: float, seed: int
) -> xr.DataTree:
    last, problems = attempts[-1], []
    model, variables = last.problem.model, last.draws.run.variables
    if not last.is_exact_enough:
        what, way_out = ("compression", "try a smaller radius")
        if last.condensed:
            what, way_out = "the condensed likelihood", "fit in parts with `by`, or drop a grouping"
        problems.append(f"{what} failed its check (gap {last.gap:.2g}); {way_out}")
    with sampler.clock.stage("widening"):
        (scalars, widths), shape = _widened(last, sampler), variables["scalars"].shape[:2]
    settings = sampler.settings.model_dump(mode="json")
    tree = build_posterior(
        last.draws,
        _as_dataset(model, scalars, shape),
        settings=settings | {"sampling": sampler.sampling.model_dump(mode="json")},
        seed=seed,
        further_problems=problems,
        priors={name: scalar.prior_text for name, scalar in model.scalars.items()},
        default_priors=[name for name, one in model.scalars.items() if not one.users_prior],
        layout=last.problem.route.layout if model.has_neighbors else "segment",
        widening=widths,
        **_record(attempts, fineness),
    )
    if widths:
        tree[BEFORE_WIDENING] = _as_dataset(
            model, last.problem.scalars(end_to_end(variables)), shape
        )
    with sampler.clock.stage("effects"):
        _add_levels(tree, last, scalars, sampler.search.rng)
    tree.attrs |= {"model": model.to_json(), "cpu_seconds": json.dumps(sampler.clock.seconds)}
    return tree
