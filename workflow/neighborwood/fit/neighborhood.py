"""One scenario, from a study to a posterior."""

import logging
from dataclasses import replace
from typing import Any

import numpy as np
import xarray as xr
from threadpoolctl import threadpool_limits

from neighborwood.base.clock import Clock
from neighborwood.base.study import Study
from neighborwood.condense.nodes import Basis
from neighborwood.config.model import NeighborhoodModel
from neighborwood.config.sampling import Sampling
from neighborwood.fit.exactness import check_exactness
from neighborwood.fit.layouts import MAX_SEGMENT_PAIRS, Layout, refuse_unfit_neighbors
from neighborwood.fit.problem import Problem
from neighborwood.fit.search import Prepared, Search
from neighborwood.model.crowding import KernelParameters
from neighborwood.model.names import DIMENSIONS
from neighborwood.neighbors.segments import Segments
from neighborwood.posterior.build import build_posterior
from neighborwood.posterior.stored import thin_if_large, to_dataset
from neighborwood.sampling.engine import Draws, sample
from neighborwood.sampling.metric import Metric
from neighborwood.sampling.program import load_model
from neighborwood.sampling.starts import Start

log = logging.getLogger(__name__)

# Up to this many pairs and rows, a gradient over segments is as cheap as one over the nodes.
_FEW_TERMS = 200
_REFINEMENTS = 3


def _reparameterized(problem: Problem, draws: Draws) -> Start:
    """A start for centered or non-centered group effects, from draws of the adaptive form."""
    scalars, effects = draws.run.variables["scalars"], draws.run.variables["level_effect"].copy()
    for term, (levels, sd) in enumerate(zip(problem.level_slices, problem.term_sds, strict=True)):
        at = term - len(problem.terms)
        centered = problem.model.parameterization == "centered"
        effects[..., levels] /= sd.typical if centered else scalars[..., at, None]
    columns = [s.to_free(scalars[..., at]) for at, s in enumerate(problem.scalars) if s.prior]
    free = np.concatenate([np.stack(columns, axis=-1), effects], axis=-1)
    return Start(Metric.of_draws(free, draws.start.metric.dense), free[:, -1])


def _sample(search: Search, prepared: Prepared, sampling: Sampling) -> Draws:
    report = search.problem.report
    return sample(prepared.program, prepared.start, report, sampling, search.rng, search.clock)


def _sample_as_asked(
    search: Search, prepared: Prepared, sampling: Sampling
) -> tuple[Prepared, Draws]:
    """Modes are no guide to centered group effects, so the adaptive form is sampled first."""
    problem, draws = search.problem, _sample(search, prepared, sampling)
    if problem.parameterization == "auto":
        return prepared, draws
    program = search.program(prepared.layout, prepared.evidence, problem.parameterization)
    prepared = replace(prepared, program=program, start=_reparameterized(problem, draws))
    return prepared, _sample(search, prepared, sampling)


def _fit_compressed(
    search: Search, layout: Layout, sampling: Sampling, fineness: float
) -> tuple[Prepared, Draws, dict[str, Any]]:
    """Refined and fitted again until it agrees with the exact likelihood, or gives up."""
    assert layout.segments is not None
    visited: list[KernelParameters] = []
    basis, gaps = None, []
    for refinement in range(_REFINEMENTS + 1):
        if basis is None:
            log.info("Compressing %s pairs", f"{layout.segments.size:,}")
            with search.clock.stage("compression"):
                basis = Basis.of(layout.study, layout.segments, layout.model, fineness)
        log.info("Searching for starts and a metric")
        prepared = search.compressed(layout, basis, visited, care=10.0**refinement)
        prepared, draws = _sample_as_asked(search, prepared, sampling)
        with search.clock.stage("exactness check"):
            exactness = check_exactness(search.problem, prepared.layout, draws)
        log.info("The gap to the exact log likelihood varies by %.2g", exactness.gap)
        gaps.append(exactness.gap)
        assert prepared.layout.projection
        rank = prepared.layout.projection.rank
        record = {"passed": exactness.passed, "gaps": gaps, "fineness": fineness, "rank": rank}
        if exactness.passed:
            break
        visited.append(exactness.points)
        if not exactness.basis_suffices:
            basis, fineness = None, max(1.5 * fineness, 1.0)
    return prepared, draws, record


def _fit(
    search: Search, exact: Layout, sampling: Sampling, fineness: float
) -> tuple[Draws, str, dict[str, Any]]:
    """The draws, the layout that gave them, and the record of compression."""
    problem, segments, asked = search.problem, exact.segments, search.problem.model.layout
    few = segments is None or segments.size + segments.counts.size <= _FEW_TERMS
    if segments is None or (few and asked != "compressed"):
        return _sample_as_asked(search, search.exact(exact), sampling)[1], exact.name, {}
    prepared, draws, record = _fit_compressed(search, exact, sampling, fineness)
    is_enough = record["passed"] and asked in ("auto", "compressed")
    if is_enough or segments.size > MAX_SEGMENT_PAIRS:
        return draws, "compressed", record
    log.info("Sampling the %s layout, with starts and metric from the compressed one", exact.name)
    program = search.program(exact, prepared.evidence, problem.parameterization)
    is_same = record["passed"] and not draws.diagnostics.problems
    prepared = replace(
        prepared, program=program, start=replace(draws.start, needs_warmup=not is_same)
    )
    return _sample(search, prepared, sampling), exact.name, record


def fit_neighborhood(
    study: Study,
    segments: Segments | None,
    model: NeighborhoodModel,
    sampling: Sampling,
    seed: int,
    threads: int = 1,
    fineness: float = 1.0,
) -> xr.DataTree:
    """A fit that misses its diagnostics is returned too, with `converged` 0 and its problems.

    `fineness` scales the number of nodes that compression tries first.
    """
    segments = segments if model.neighbors else None
    if segments is not None:
        refuse_unfit_neighbors(study, segments, model, model.layout)
    problem, clock = Problem.of(study, model), Clock()
    load_model("neighborhood")
    search = Search(problem, threads, np.random.default_rng(seed), clock)
    is_matrix = model.layout == "matrix" and segments is not None
    exact = Layout("matrix" if is_matrix else "segment", study, model, segments)
    # Sums in BLAS depend on its number of threads, and the draws must not depend on --cores.
    with threadpool_limits(1), clock.stage("other"):
        draws, layout, compression = _fit(search, exact, sampling, fineness)
    problems = []
    if layout == "compressed" and not compression["passed"]:
        gap = compression["gaps"][-1]
        problems.append(f"compression failed its check (gap {gap:.2g}); try a smaller radius")
    tree = build_posterior(
        draws,
        settings=model.model_dump(mode="json") | {"sampling": sampling.model_dump(mode="json")},
        seed=seed,
        clock=clock,
        dimensions=DIMENSIONS,
        further_problems=problems,
        priors={name: str(scalar.prior) for name, scalar in problem.estimated.items()},
        default_priors=[name for name, s in problem.estimated.items() if not s.users_prior],
        layout=layout,
        compression=compression,
    )
    if scales := problem.scales(draws.run.variables):
        stored = tree["posterior"].to_dataset()
        tree["posterior"] = stored.assign(to_dataset(scales, DIMENSIONS).data_vars)
    thin_if_large(tree, "group_effect")
    return tree
