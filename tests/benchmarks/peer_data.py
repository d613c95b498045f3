"""A workload as the peers take it: the same data and priors, and our draws to start from."""

from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from neighborwood.condense.nodes import Basis
from neighborwood.condense.projection import Projection
from neighborwood.condense.surface import Surface
from neighborwood.config.priors import Prior
from neighborwood.fit.layouts import layout_data
from neighborwood.model import names
from neighborwood.model.bound import Bound
from neighborwood.model.families import FAMILY_CODES
from neighborwood.model.fecundity import log_sizes
from neighborwood.model.kernels import KERNELS
from neighborwood.model.scalars import Scalar
from neighborwood.neighbors.segments import Segments

# A gradient is timed on at most this many pairs and scaled up, which favors the peer.
_TIMED_PAIRS = 2_000_000
# The peers' programs have these first, then the coefficients, the effects and the sds.
_ALWAYS = ("intercept", "decay", "shape", "size_exponent", "sigma", "sigma_exponent", "dispersion")


@dataclass(frozen=True)
class Workload:
    """It has one grouping at most, and effects that vary by the same levels or not at all."""

    bound: Bound
    segments: Segments
    values: dict[str, np.ndarray]
    """Our draws."""

    @cached_property
    def terms(self) -> list:
        return sorted(self.bound.model.gaussians, key=lambda term: not term.follows_kernel)

    @cached_property
    def slots(self) -> list[str]:
        model = self.bound.model
        coefs = [f"coef[{name}]" for name in self.bound.study.covariates]
        return [*_ALWAYS, *coefs, *model.effects, *(term.sd.name for term in self.terms)]

    @cached_property
    def estimated(self) -> list[str]:
        return [name for name in self.slots if name in self.bound.model.scalars]

    @cached_property
    def draws(self) -> np.ndarray:
        """A column for each estimated scalar and level, in the user's units."""
        columns = [*self.estimated, *(term.key for term in self.terms)]
        return np.column_stack([self.values[name] for name in columns])

    @cached_property
    def positive(self) -> np.ndarray:
        scalars = [self.bound.model.scalars[name].positive for name in self.estimated]
        return np.array(scalars + [False] * (self.draws.shape[1] - len(scalars)))

    def _shared(self, bound: Bound) -> dict[str, Any]:
        model, focal = bound.model, bound.study.focal
        covariates = bound.study.covariates.reindex(focal.index).to_numpy(float)
        optional = focal.reindex(columns=["exposure", "interval", "trials"], fill_value=1)
        held = {"size_exponent": model.neighbors.size_exponent or 0.0}
        scalars = [
            model.scalars.get(n, Scalar(n, Prior("flat"), held.get(n, 1.0))) for n in self.slots
        ]
        design = bound.designs[self.terms[-1].key] if self.terms else None
        return {
            "family": FAMILY_CODES[model.family.name],
            "kernel": list(KERNELS).index(model.neighbors.kernel) + 1,
            "adds_sources": model.adds_sources,
            "response": focal["response"].to_numpy(float),
            "count": focal["response"].to_numpy(int),
            "exposure": optional["exposure"].to_numpy(float),
            "interval": optional["interval"].to_numpy(float),
            "trials": optional["trials"].to_numpy(int),
            "level": design.level[:, 0] + 1 if design else np.ones(len(focal), int),
            "n_levels": len(design.levels) if design else 0,
            "n_terms": len(self.terms),
            "covariates": covariates,
            "covariate_mean": covariates.mean(axis=0),
            "n_focal": len(focal),
            "n_covariates": covariates.shape[1],
            "n_classes": len(model.effects),
            "n_scalars": len(scalars),
            "n_estimated": len(self.estimated),
            "estimated": [self.slots.index(name) + 1 for name in self.estimated],
            "typical": [scalar.typical for scalar in scalars],
            "is_positive": [scalar.positive for scalar in scalars],
            "prior_is_users": [scalar.users_prior is not None for scalar in scalars],
            "priors": [scalar.prior.stan_row for scalar in scalars],
        }

    def exact(self) -> tuple[dict[str, Any], float]:
        """The pairs of the first focal rows, and how many times more pairs there are in all."""
        rows = np.flatnonzero(self.segments.counts.sum(axis=1).cumsum() <= _TIMED_PAIRS)
        bound, segments = self.bound.select(rows), self.segments.select(rows)
        data = layout_data(Surface(bound, None), segments, "segment") | self._shared(bound)
        return data | {
            "distance": data["distance"][data["pair"] - 1],
            "neighbor_size": np.exp(log_sizes(bound.study))[data["neighbor"] - 1],
            "n_distance_nodes": 0,
            "n_size_nodes": 0,
            "distance_nodes": [],
            "log_size_nodes": [],
        }, self.segments.size / segments.size

    @cached_property
    def compressed(self) -> dict[str, Any]:
        """The same posterior with our compression, fitted to our draws."""
        term, total = self.bound.model.neighbors, names.count(self.values)
        points = term.points(names.take(self.values, names.spaced(total, 200)))
        projection = Projection.of(
            Basis.of(self.bound.study, self.segments, term, points), points, 1e-4
        )
        data = layout_data(Surface(self.bound, projection), None, "compressed")
        return (data | self._shared(self.bound)) | {
            "n_distance_nodes": data["n_distances"],
            "n_size_nodes": data["n_sizes"],
            "distance_nodes": data["distance"],
            "log_size_nodes": data["log_size"],
            "distance": [],
            "neighbor_size": [],
            "position": np.zeros_like(self.segments.counts.T),
            "n_neighbors": np.zeros_like(self.segments.counts.T),
        }
