"""One route's draws, checked against the true likelihood."""

from dataclasses import dataclass, replace
from functools import partial

import numpy as np

from neighborwood.base.clock import Clock
from neighborwood.condense.check import Exactness, check_exactness
from neighborwood.condense.condensed import Condensed
from neighborwood.condense.marginal import Marginal
from neighborwood.config.model import ModelSettings
from neighborwood.config.sampling import Sampling
from neighborwood.fit.gauge import gauge_data
from neighborwood.fit.levels import Evidence
from neighborwood.fit.problem import Problem, end_to_end
from neighborwood.fit.ranges import guards
from neighborwood.fit.search import Found, Search
from neighborwood.fit.stan_data import stan_data
from neighborwood.neighbors.segments import Segments
from neighborwood.sampling.engine import ATTEMPTS, Draws, sample
from neighborwood.sampling.metric import Metric
from neighborwood.sampling.program import Program, Run
from neighborwood.sampling.starts import Start, find_modes, start_near

_COSTLY_ATTEMPTS, _POWER = 3, 0.8
# Weights that scatter less than this keep three quarters of the draws' worth.
_NEAR_GAP = 0.5


@dataclass(frozen=True)
class Attempt:
    problem: Problem
    found: Found
    draws: Draws
    condensed: Condensed | None
    exactness: Exactness | None
    """None where there is no approximation to check."""

    @property
    def gap(self) -> float:
        return self.exactness.gap if self.exactness else 0.0

    @property
    def is_exact_enough(self) -> bool:
        return self.exactness is None or self.exactness.passed


def _reparameterized(problem: Problem, parameterization: str, draws: Draws) -> Start:
    """A start for centered or non-centered group effects, from draws of the adaptive form."""
    variables, names = end_to_end(draws.run.variables), list(problem.model.scalars)
    effects = variables["level_effect"].copy()
    for term in problem.sampled:
        sd = variables["scalars"][:, [names.index(term.sd.name)]]
        effects[:, problem.slices[term.key]] /= (
            term.sd.typical if parameterization == "centered" else sd
        )
    free = np.hstack([problem.free(variables), effects]).reshape(draws.run.free.shape)
    return Start(Metric.of_draws(free, draws.start.metric.dense), free[:, -1])


def _log_weights(problem: Problem, condensed: Condensed, run: Run) -> np.ndarray:
    variables = end_to_end(run.variables)
    return condensed.log_weights(problem.free(variables), problem.levels(variables))


@dataclass(frozen=True)
class Sampler:
    search: Search
    segments: Segments | None
    settings: ModelSettings
    sampling: Sampling
    threads: int

    @property
    def clock(self) -> Clock:
        return self.search.clock

    def _program(
        self, problem: Problem, found: Found, condensed: Condensed | None, parameterization: str
    ) -> Program:
        with self.clock.stage("handing over data"):
            if condensed:
                rows = (Evidence.on_anchors(condensed), condensed.sampled)
                data = stan_data(problem, self.segments, *rows, parameterization)
                # A fit over the pairs takes this one's metric, and so needs its coordinates.
                data |= (
                    {}
                    if self.settings.layout in ("segment", "matrix")
                    else gauge_data(condensed, self.search.rng)
                )
            else:
                evidence = Evidence.on_all_rows(found.surface, found.peak)
                data = stan_data(problem, self.segments, evidence, None, parameterization)
            return Program("neighborhood", data, self.threads)

    def _checked(
        self, problem: Problem, found: Found, draws: Draws, condensed: Condensed | None
    ) -> Attempt:
        exactness, variables = None, end_to_end(draws.run.variables)
        if condensed or self.segments:
            with self.clock.stage("exactness check"):
                sampled = (problem.free(variables), problem.levels(variables))
                exactness = check_exactness(found.surface, self.segments, condensed, *sampled)
        return Attempt(problem, found, draws, condensed, exactness)

    def _attempt(
        self,
        problem: Problem,
        found: Found,
        program: Program,
        start: Start,
        condensed: Condensed | None,
    ) -> Attempt:
        early: list[Attempt] = []

        def is_exact_enough(missed: Draws) -> bool:
            early.append(self._checked(problem, found, missed, condensed))
            return early[0].is_exact_enough

        draws = sample(
            *(program, start, problem.report, self.sampling, self.search.rng, self.clock),
            _COSTLY_ATTEMPTS if condensed and condensed.weighs_exactly else ATTEMPTS,
            partial(_log_weights, problem, condensed)
            if condensed and condensed.is_reweighted
            else None,
            # More care is wasted on a likelihood that will fail its check.
            is_exact_enough,
        )
        if early and not early[0].is_exact_enough:
            return early[0]
        # Chains that mixed, and only diverged, have shown where the posterior lies.
        if early and not early[0].draws.diagnostics.mixing_problems:
            return replace(early[0], draws=draws)
        return self._checked(problem, found, draws, condensed)

    def compressed(self, problem: Problem, found: Found, error: float) -> Attempt:
        """`error` is what the anchors may add to the log likelihood."""
        rng, condensed = self.search.rng, None
        if problem.route.is_condensed:
            marginal = Marginal(problem.bound, self.search.system, problem.route.integrated)
            with self.clock.stage("condensing"):
                points = (
                    found.typical,
                    found.remote,
                    guards(problem.model, found.peak.free, found.remote),
                )
                condensed = Condensed.of(
                    found.surface, marginal, found.peak, *points, error, rng, self.threads
                )
        program = self._program(problem, found, condensed, "auto")
        with self.clock.stage("starts"):
            guesses = problem.points(np.vstack([found.peak.free, found.rivals]))
            start = start_near(*find_modes(program, guesses, problem.rough_metric(found.peak)), rng)
        made, form = (
            self._attempt(problem, found, program, start, condensed),
            self.settings.parameterization,
        )
        if form == "auto" or not problem.sampled or not made.is_exact_enough:
            return made
        # Modes are no guide to centered group effects, so the adaptive form was sampled first.
        program = self._program(problem, found, condensed, form)
        start = _reparameterized(problem, form, made.draws)
        return self._attempt(problem, found, program, start, condensed)

    def reweighted(self, failed: Attempt) -> Attempt:
        """By the true likelihood if that was missed, and from a wider proposal unless barely."""
        assert failed.condensed and failed.exactness
        problem, found = failed.problem, failed.found
        missed = not failed.is_exact_enough
        barely = missed and failed.gap <= _NEAR_GAP and not failed.exactness.shuts_out_mass
        condensed = replace(failed.condensed, power=1 if barely else _POWER, weighs_exactly=missed)
        program = self._program(problem, found, condensed, self.settings.parameterization)
        return self._attempt(problem, found, program, failed.draws.start, condensed)

    def over_pairs(self, problem: Problem, compressed: Attempt) -> Attempt:
        """With the starts, metric and step size of a compressed fit of the same parameters."""
        found, earlier = compressed.found, compressed.draws
        program = self._program(problem, found, None, self.settings.parameterization)
        is_same = compressed.is_exact_enough and not earlier.problems
        start = replace(earlier.start, needs_warmup=not is_same)
        given = (program, start, problem.report, self.sampling, self.search.rng, self.clock)
        return Attempt(problem, found, sample(*given), None, None)
