"""A model on one route, with its parameters in the order that the Stan program has them."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
import pandas as pd

from neighborwood.condense.peak import Peak
from neighborwood.fit.routes import Route
from neighborwood.model.bound import Bound
from neighborwood.model.model import Model
from neighborwood.model.names import Values
from neighborwood.model.terms.base import Gaussian
from neighborwood.sampling.metric import Metric

# A dense metric costs its size squared in every gradient.
_MAX_DENSE = 400


def end_to_end(variables: Values) -> dict[str, np.ndarray]:
    """From the shape (chain, draw, ...) to (draw, ...)."""
    return {
        name: one.reshape(one.shape[0] * one.shape[1], *one.shape[2:])
        for name, one in variables.items()
    }


@dataclass(frozen=True)
class Problem:
    """A point of the sampler holds the model's scalars, then the sampled levels.

    `variables` are the Stan program's, with one leading dimension.
    """

    bound: Bound
    route: Route

    @property
    def model(self) -> Model:
        return self.bound.model

    def size(self, term: Gaussian) -> int:
        return len(self.bound.designs[term.key].levels)

    @cached_property
    def sampled(self) -> list[Gaussian]:
        """Those that vary an effect, then the others: by their partners, and the coarsest first."""
        terms = [term for term in self.model.gaussians if term.key not in self.route.integrated]
        added = [term for term in terms if not term.follows_kernel]
        added.sort(key=lambda term: (term.partners, self.size(term)))
        return [term for term in terms if term.follows_kernel] + added

    @cached_property
    def slices(self) -> dict[str, slice]:
        """Each term's place among all levels. Small terms come first, to get the dense metric."""
        terms = sorted(self.sampled, key=self.size)
        ends = np.cumsum([self.size(term) for term in terms], dtype=int).tolist()
        return {t.key: slice(end - self.size(t), end) for t, end in zip(terms, ends, strict=True)}

    @property
    def n_levels(self) -> int:
        return sum(map(self.size, self.sampled))

    def rough_metric(self, peak: Peak) -> Metric:
        n_scalars = len(peak.free)
        ends = [n_scalars + levels.stop for levels in self.slices.values()]
        dense = max([n_scalars, *(end for end in ends if end <= _MAX_DENSE)])
        rotation = np.eye(dense)
        rotation[:n_scalars, :n_scalars] = np.linalg.cholesky(peak.covariance)
        return Metric(self.points(peak.free), rotation, np.ones(n_scalars + self.n_levels - dense))

    def points(self, free: np.ndarray) -> np.ndarray:
        """With each level where its own data put it."""
        return np.concatenate([free, np.zeros((*free.shape[:-1], self.n_levels))], axis=-1)

    def free(self, variables: Values) -> np.ndarray:
        pairs = zip(self.model.scalars.values(), variables["scalars"].T, strict=False)
        return np.column_stack([scalar.to_free(value) for scalar, value in pairs])

    def levels(self, variables: Values) -> dict[str, np.ndarray]:
        return {key: variables["level_effect"][:, levels] for key, levels in self.slices.items()}

    def scalars(self, variables: Values) -> dict[str, np.ndarray]:
        """In the user's units, with the moments of crowding."""
        model, standardized = (
            self.model,
            dict(zip(self.model.scalars, variables["scalars"].T, strict=False)),
        )
        if model.has_neighbors:
            standardized |= model.neighbors.moments(
                variables["crowding_mean"], variables["crowding_sd"]
            )
        return model.in_units(standardized)

    def labels(self, term: Gaussian) -> pd.Index:
        return term.labels(self.bound.designs[term.key].levels)

    def report(self, by_chain: Values) -> dict[str, np.ndarray]:
        """What was sampled, by name and with the shape (chain, draw)."""
        variables = end_to_end(by_chain)
        scalars, levels = self.scalars(variables), self.levels(variables)
        named = {name: scalars[name] for name in self.model.scalars}
        named |= self.model.neighbors.differences(scalars) if self.model.has_neighbors else {}
        for term in self.sampled:
            names = (f"{term.variable}[{label}]" for label in self.labels(term))
            named |= zip(names, term.to_stored(levels[term.key], scalars).T, strict=True)
        return {name: one.reshape(by_chain["scalars"].shape[:2]) for name, one in named.items()}
