"""A workload as the peers take it: the same data and priors, and our draws to start from."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from neighborwood.condense.nodes import Basis
from neighborwood.condense.projection import Projection
from neighborwood.fit.layouts import Layout
from neighborwood.fit.problem import Problem
from neighborwood.fit.stan_data import parameter_data
from neighborwood.model import names
from neighborwood.model.crowding import KernelParameters, log_sizes
from neighborwood.model.families import FAMILY_CODES
from neighborwood.neighbors.segments import Segments

# A gradient is timed on at most this many pairs and scaled up, which favors the peer.
_TIMED_PAIRS = 2_000_000


@dataclass(frozen=True)
class Workload:
    problem: Problem
    segments: Segments
    values: dict[str, np.ndarray]
    """Our draws."""

    @cached_property
    def draws(self) -> np.ndarray:
        """A column for each estimated scalar and level, in the user's units."""
        levels = [name for term in self.problem.terms for name in term.level_names]
        return np.column_stack([self.values[name] for name in [*self.problem.estimated, *levels]])

    @cached_property
    def positive(self) -> np.ndarray:
        scalars = [scalar.positive for scalar in self.problem.estimated.values()]
        return np.array(scalars + [False] * self.problem.n_levels)

    def _shared(self, problem: Problem) -> dict[str, Any]:
        study, focal = problem.study, problem.study.focal
        covariates = study.covariates.reindex(focal.index).to_numpy(float)
        optional = focal.reindex(columns=["exposure", "interval", "trials"], fill_value=1)
        data = parameter_data(self.problem)
        return data | {
            "family": FAMILY_CODES[problem.model.family],
            "adds_sources": problem.model.adds_sources,
            "response": focal["response"].to_numpy(float),
            "count": focal["response"].to_numpy(int),
            "exposure": optional["exposure"].to_numpy(float),
            "interval": optional["interval"].to_numpy(float),
            "trials": optional["trials"].to_numpy(int),
            "level": data["level"][0, : len(focal)] if problem.terms else np.ones(len(focal), int),
            "covariates": covariates,
            "covariate_mean": covariates.mean(axis=0),
            "n_focal": len(focal),
            "n_covariates": covariates.shape[1],
        }

    def exact(self) -> tuple[dict[str, Any], float]:
        """The pairs of the first focal rows, and how many times more pairs there are in all."""
        rows = np.flatnonzero(self.segments.counts.sum(axis=1).cumsum() <= _TIMED_PAIRS)
        study, model = self.problem.study.select(rows), self.problem.model
        segments = self.segments.select(rows)
        data = Layout("segment", study, model, segments).stan_data(folded=False)
        data |= self._shared(Problem(study, model, self.problem.scalars, self.problem.terms))
        return data | {
            "distance": data["distance"][data["pair"] - 1],
            "neighbor_size": np.exp(log_sizes(study))[data["neighbor"] - 1],
            "n_coordinates": 0,
            "n_distance_nodes": 0,
            "n_size_nodes": 0,
            "distance_nodes": [],
            "log_size_nodes": [],
        }, self.segments.size / segments.size

    def compressed(self) -> dict[str, Any]:
        """The same posterior with a cheap gradient, on which a sampler's steps can be counted."""
        study, model = self.problem.study, self.problem.model
        points = KernelParameters.of(study, model, names.take(self.values, slice(None, None, 20)))
        projection = Projection.of(Basis.of(study, self.segments, model), points, 1e-6)
        data = Layout("compressed", study, model, self.segments, projection).stan_data(folded=False)
        return (data | self._shared(self.problem)) | {
            "n_distance_nodes": data["n_distances"],
            "n_size_nodes": data["n_sizes"],
            "distance_nodes": data["distance"],
            "log_size_nodes": data["log_size"],
            "distance": [],
            "neighbor_size": [],
            "position": np.zeros_like(self.segments.counts.T),
            "n_neighbors": np.zeros_like(self.segments.counts.T),
        }
