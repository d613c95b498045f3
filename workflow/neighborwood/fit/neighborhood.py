"""One scenario, from a study to a posterior."""

import logging
from dataclasses import replace

import numpy as np
import xarray as xr
from threadpoolctl import threadpool_limits

from neighborwood.base.clock import Clock
from neighborwood.base.study import Study
from neighborwood.condense.nodes import Basis
from neighborwood.condense.surface import kernels_at
from neighborwood.config.model import ModelSettings
from neighborwood.config.sampling import Sampling
from neighborwood.fit.attempt import Attempt, Sampler
from neighborwood.fit.problem import Problem, end_to_end
from neighborwood.fit.ranges import prior_range
from neighborwood.fit.refusals import refuse_unfit
from neighborwood.fit.result import build_result
from neighborwood.fit.routes import Route, routes
from neighborwood.fit.search import Found, Search
from neighborwood.model.bound import Bound
from neighborwood.model.build import build_model
from neighborwood.model.model import Model
from neighborwood.model.names import spaced
from neighborwood.model.terms.identity import Held, listed_species
from neighborwood.neighbors.segments import Segments
from neighborwood.sampling.program import load_model

log = logging.getLogger(__name__)

_REFINEMENTS = 3
# What compression and anchors may add to the log likelihood: of all rows, and condensed.
_ERROR, _CONDENSED_ERROR = 0.002, 0.03
_CARE, _ROUGH = 10.0, 0.7


def _anywhere(model: Model) -> np.ndarray:
    return prior_range(model, True, np.random.default_rng(0))


class _Fit:
    def __init__(self, sampler: Sampler, fineness: float) -> None:
        self.sampler, self.search, self.fineness = sampler, sampler.search, fineness
        model = self.search.model
        self.is_local = model.has_neighbors and model.neighbors.fecundity is not None
        """Whether a basis holds only near the points that it was made for."""
        self.basis = self._compress(_anywhere(model), _ROUGH if self.is_local else fineness)
        log.info("Searching for the posterior's peaks")
        self.found: Found = self.search.roughly(self.basis)
        if self.is_local:
            self.basis = self._compress(
                np.vstack([self.found.typical, self.found.remote]), fineness
            )

    def _compress(self, free: np.ndarray, fineness: float) -> Basis | None:
        segments, bound = self.sampler.segments, self.search.bound
        if segments is None:
            return None
        log.info("Compressing %s pairs", f"{segments.size:,}")
        with self.search.clock.stage("compression"):
            points = kernels_at(bound.model, free)
            return Basis.of(bound.study, segments, bound.model.neighbors, points, fineness)

    def _refine(self, failed: Attempt) -> None:
        assert failed.exactness
        draws = failed.problem.free(end_to_end(failed.draws.run.variables))
        if failed.exactness.basis_error > self.found.tolerance:
            self.fineness = max(1.5 * self.fineness, 1.0)
            some = draws[spaced(len(draws), len(self.found.remote))]
            points = np.vstack([some, self.found.remote, failed.exactness.points])
            self.basis = self._compress(points, self.fineness)
        self.found = self.search.revisited(
            self.basis, self.found, draws, failed.exactness.points, _CARE
        )

    def refined(self, problem: Problem) -> list[Attempt]:
        """Attempts on one route, until one passes its check or refining no longer helps."""
        is_condensed = problem.route.is_condensed
        error = _CONDENSED_ERROR if is_condensed and not problem.model.is_plain else _ERROR
        made: list[Attempt] = []
        self.found = self.search.finely(self.basis, self.found, error)
        for refinement in range(_REFINEMENTS + 1):
            if made:
                self._refine(made[-1])
            made.append(self.sampler.compressed(problem, self.found, error / 3**refinement))
            if made[-1].is_exact_enough:
                break
            log.info("The gap to the true log likelihood has an sd of %.2g", made[-1].gap)
            if made[-1].exactness and not made[-1].exactness.blames_compression:
                break
        if is_condensed and (made[-1].draws.problems or not made[-1].is_exact_enough):
            log.info("Sampling again, to reweight the draws")
            made.append(self.sampler.reweighted(made[-1]))
        return made

    def attempts(self, ways: list[Route], must_sum_pairs: bool) -> list[Attempt]:
        made: list[Attempt] = []
        for route in ways:
            problem = Problem(self.search.bound, route)
            if route.layout != "compressed":
                log.info("Sampling the %s layout, from the compressed fit", route.layout)
                return [*made, self.sampler.over_pairs(problem, made[-1])]
            try:
                made += self.refined(problem)
            except np.linalg.LinAlgError:
                if not route.is_condensed or route is ways[-1]:
                    raise
                log.info("The likelihood is too far from normal to be condensed")
                continue
            # Only what condensing caused can be mended by another route.
            mixes = not (route.is_condensed and made[-1].draws.problems)
            if made[-1].is_exact_enough and mixes and not must_sum_pairs:
                break
        return made


def _held(
    study: Study,
    segments: Segments,
    settings: ModelSettings,
    rng: np.random.Generator,
    clock: Clock,
) -> Held:
    """The kernel of heterospecifics, at the peak of a model with no effects of each species."""
    bound = Bound.of(build_model(study, settings), study)
    refuse_unfit(bound, segments, settings.layout, routes(bound, segments, settings)[0])
    term = bound.model.neighbors
    basis = Basis.of(study, segments, term, kernels_at(bound.model, _anywhere(bound.model)))
    peak = Search(bound, rng, clock).roughly(basis).peak
    term = replace(term, decays=(term.decays[-1] if study.tells_conspecifics else "decay",))
    kernel = (one.item() for one in term.points(bound.model.standardized(peak.free[None]))[:3])
    return Held(term.kernel, term.radius, *kernel, species=listed_species(study))  # type: ignore[misc]


def fit_neighborhood(
    study: Study,
    segments: Segments | None,
    settings: ModelSettings,
    sampling: Sampling,
    seed: int,
    threads: int = 1,
    fineness: float = 1.0,
    ways: list[Route] | None = None,
) -> xr.DataTree:
    """A fit that misses its diagnostics is returned too, with `converged` 0 and its problems.

    `fineness` scales the number of nodes that compression tries first. `ways` replaces the
    routes that the settings and the data's size call for.
    """
    load_model("neighborhood")
    segments, clock = segments if settings.neighbors else None, Clock()
    rng = np.random.default_rng(seed)
    # Sums in BLAS depend on its number of threads, and the draws must not depend on --cores.
    # A search tries points that overflow, and finds them low.
    with threadpool_limits(1), np.errstate(all="ignore"), clock.stage("starts"):
        held = (
            _held(study, segments, settings, rng, clock)
            if segments and study.species_pairs
            else None
        )
        bound = Bound.of(build_model(study, settings, held), study)
        ways = ways or routes(bound, segments, settings)
        refuse_unfit(bound, segments, settings.layout, ways[0])
        fit = _Fit(
            Sampler(Search(bound, rng, clock), segments, settings, sampling, threads), fineness
        )
        attempts = fit.attempts(ways, settings.layout in ("segment", "matrix"))
    with threadpool_limits(1):
        return build_result(attempts, fit.sampler, fit.fineness, seed)
