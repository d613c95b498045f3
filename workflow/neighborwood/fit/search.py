"""Finding the posterior: its modes, a metric, and a projection that is accurate there."""

from dataclasses import dataclass, replace

import numpy as np

from neighborwood.base.clock import Clock
from neighborwood.condense.nodes import Basis
from neighborwood.condense.projection import Projection
from neighborwood.fit import ranges
from neighborwood.fit.layouts import Layout
from neighborwood.fit.levels import LevelEvidence, evidence_at, first_evidence
from neighborwood.fit.problem import Problem
from neighborwood.fit.stan_data import stan_data
from neighborwood.model.crowding import KernelParameters
from neighborwood.sampling.metric import Metric
from neighborwood.sampling.program import Mode, Program
from neighborwood.sampling.starts import Start, find_modes, start_near

# Below this many standard errors, no effect with any kernel holds mass, however narrow the mode.
_STRONG = 6.0
_SEARCH_TOLERANCE = 1e-2


@dataclass(frozen=True)
class Prepared:
    """All that sampling needs."""

    layout: Layout
    evidence: LevelEvidence
    program: Program
    start: Start


def _strength(problem: Problem, metric: Metric) -> float:
    """The strongest crowding effect, in standard errors."""
    errors = np.sqrt(metric.covariance.diagonal())
    return max(
        (1 if problem.estimated[name].positive else abs(metric.origin[problem.place(name)]))
        / errors[problem.place(name)]
        for name in problem.effects
    )


def _agree(problem: Problem, before: Metric, after: Metric) -> bool:
    """Whether a projection made for one approximation of the posterior will do for the next."""
    places = [problem.place(name) for name in [*ranges.kernel_names(problem), *problem.effects]]
    spread, later = (np.sqrt(one.covariance.diagonal()[places]) for one in (before, after))
    moved = np.abs(after.origin - before.origin)[places]
    return bool(((moved < spread) & (spread / 3 < later) & (later < 1.3 * spread)).all())


def _hidden_precision(problem: Problem, mode: Mode, metric: Metric) -> float:
    """How many times more sharply the rows feel crowding than its effect's uncertainty suggests.

    Group effects can absorb what crowding explains, but the check holds them at their draws.
    """
    if not problem.terms or problem.model.adds_sources:
        return 1.0
    values = problem.values(mode.variables)
    information = first_evidence(problem).information[problem.level_slices[0]].sum()
    sharpness = np.sqrt(information) / values.get("sigma", np.ones(1))[0]
    errors = np.sqrt(metric.covariance.diagonal())
    widest = max(errors[problem.place(n)] * problem.estimated[n].unit for n in problem.effects)
    return max(float(widest * sharpness), 1.0)


@dataclass(frozen=True)
class Search:
    problem: Problem
    threads: int
    rng: np.random.Generator
    clock: Clock

    def program(
        self, layout: Layout, evidence: LevelEvidence, parameterization: str = "auto"
    ) -> Program:
        with self.clock.stage("handing over data"):
            data = stan_data(self.problem, layout, evidence, parameterization)
            return Program("neighborhood", data, self.threads)

    def _modes(
        self, layout: Layout, evidence: LevelEvidence, guesses: np.ndarray, metric: Metric
    ) -> tuple[Program, list[Mode], Metric]:
        program = self.program(layout, evidence)
        with self.clock.stage("starts"):
            return program, *find_modes(program, guesses, metric)

    def _again(
        self, layout: Layout, modes: list[Mode], metric: Metric
    ) -> tuple[LevelEvidence, Program, list[Mode], Metric]:
        """From the modes so far, with what they tell about the levels."""
        with self.clock.stage("starts"):
            evidence = evidence_at(self.problem, layout, modes[0].variables)
        guesses = np.array([mode.free for mode in modes])
        guesses[:, len(self.problem.estimated) :] = 0
        return evidence, *self._modes(layout, evidence, guesses, metric)

    def exact(self, layout: Layout) -> Prepared:
        evidence, guesses = first_evidence(self.problem), ranges.guesses(self.problem, self.rng)
        program, modes, metric = self._modes(layout, evidence, guesses, self.problem.rough_metric())
        if self.problem.terms:
            evidence, program, modes, metric = self._again(layout, modes, metric)
        return Prepared(layout, evidence, program, start_near(modes, metric, self.rng))

    def compressed(
        self, layout: Layout, basis: Basis, visited: list[KernelParameters], care: float
    ) -> Prepared:
        """A rough projection over the priors finds the modes, and a fine one is built there.

        `visited` are points that an earlier fit reached, and `care` divides the tolerance.
        """
        problem, rng = self.problem, self.rng

        def projected(points: list[KernelParameters], tolerance: float) -> Layout:
            with self.clock.stage("compression"):
                projection = Projection.of(basis, ranges.join(*points, *visited), tolerance / care)
            return replace(layout, name="compressed", projection=projection)

        guesses = ranges.guesses(problem, rng)
        wide = [ranges.prior_range(problem, True, rng), ranges.points_at(problem, guesses)]
        _, modes, metric = self._modes(
            projected(wide, _SEARCH_TOLERANCE),
            first_evidence(problem),
            guesses,
            problem.rough_metric(),
        )
        for _ in range(3):
            before, strength = metric, _strength(problem, metric)
            points = [ranges.mode_range(problem, np.array([m.free for m in modes]), metric, rng)]
            if strength < _STRONG:
                points.append(ranges.prior_range(problem, False, rng))
            # An error in crowding moves the log likelihood in proportion to the effect's strength.
            tolerance = 2e-3 if strength < _STRONG else 1e-3 / strength
            fine = projected(points, tolerance / _hidden_precision(problem, modes[0], metric) ** 2)
            evidence, program, modes, metric = self._again(fine, modes, metric)
            if _agree(problem, before, metric):
                break
        return Prepared(fine, evidence, program, start_near(modes, metric, rng))
