"""A fit's last attempt as a posterior, with the integrated effects and a record of the way."""

import json
from typing import Any

import numpy as np
import xarray as xr

from neighborwood.fit.attempt import Attempt, Sampler
from neighborwood.fit.problem import end_to_end
from neighborwood.model.names import DIMENSIONS, take
from neighborwood.posterior.build import add_variable, build_posterior, kept_draws
from neighborwood.posterior.stored import to_dataset


def _add_levels(tree: xr.DataTree, attempt: Attempt, rng: np.random.Generator) -> None:
    problem, by_chain = attempt.problem, attempt.draws.run.variables
    variables, (chains, length) = end_to_end(by_chain), by_chain["scalars"].shape[:2]
    scalars, levels, terms = (
        problem.scalars(variables),
        problem.levels(variables),
        problem.model.gaussians,
    )
    kinds = {
        term.variable: [one for one in terms if one.variable == term.variable] for term in terms
    }
    kept = {
        variable: kept_draws(variable, sum(map(problem.size, some)), chains, length)
        for variable, some in kinds.items()
    }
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
        labels = [label for term in some for label in problem.labels(term)]
        draws = np.hstack(parts).reshape(chains, len(kept[variable]), -1)
        add_variable(tree, variable, DIMENSIONS[variable], labels, draws, kept[variable])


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
            "weighed_exactly": last.condensed.is_proposal,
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
    scalars, shape = last.problem.scalars(end_to_end(variables)), variables["scalars"].shape[:2]
    # What crowding and size were measured against, which predictions need as well.
    scales = {
        name: one.reshape(shape) for name, one in scalars.items() if name not in model.scalars
    }
    if model.family.typical_size:
        scales["typical_size"] = np.full(shape, model.family.typical_size)
    by_level = tuple(f"{term.variable}[" for term in model.gaussians)
    named = {name: one for name, one in last.draws.values.items() if not name.startswith(by_level)}
    settings = sampler.settings.model_dump(mode="json")
    tree = build_posterior(
        last.draws,
        to_dataset(named | scales, DIMENSIONS),
        settings=settings | {"sampling": sampler.sampling.model_dump(mode="json")},
        seed=seed,
        further_problems=problems,
        priors={name: str(scalar.prior) for name, scalar in model.scalars.items()},
        default_priors=[name for name, one in model.scalars.items() if not one.users_prior],
        layout=last.problem.route.layout if model.has_neighbors else "segment",
        **_record(attempts, fineness),
    )
    with sampler.clock.stage("effects"):
        _add_levels(tree, last, sampler.search.rng)
    tree.attrs |= {"model": model.to_json(), "cpu_seconds": json.dumps(sampler.clock.seconds)}
    return tree
