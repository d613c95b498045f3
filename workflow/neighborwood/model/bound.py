"""A model on the rows of a study, which need not be the one that it was built from."""

from collections.abc import Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np
import pandas as pd

from neighborwood.base.study import Study
from neighborwood.model import names
from neighborwood.model.crowding import exact_crowding
from neighborwood.model.model import Model
from neighborwood.model.names import Values
from neighborwood.model.terms.base import Design, Given
from neighborwood.neighbors.segments import Segments


@dataclass(frozen=True)
class Bound:
    """The effects among `Values` follow the levels of its designs."""

    model: Model
    study: Study
    designs: Mapping[str, Design]

    @classmethod
    def of(cls, model: Model, study: Study) -> Self:
        return cls(model, study, {term.key: term.design(study) for term in model.gaussians})

    @property
    def n_rows(self) -> int:
        return len(self.study.focal)

    def select(self, rows: np.ndarray) -> Self:
        """These rows, which are in ascending order, with all the levels."""
        designs = {key: design.take(rows) for key, design in self.designs.items()}
        return replace(self, study=self.study.select(rows), designs=designs)

    def exact_crowding(self, segments: Segments | None, values: Values) -> np.ndarray:
        """Of shape (draw, focal row, class). A model without neighbors has no class."""
        if segments is None or not self.model.has_neighbors:
            return np.zeros((names.count(values), self.n_rows, 0))
        term = self.model.neighbors
        return exact_crowding(self.study, segments, term, term.points(values))

    def moments(self, crowding: np.ndarray) -> dict[str, np.ndarray]:
        if not self.model.has_neighbors:
            return {}
        return self.model.neighbors.moments(crowding.mean(axis=1), crowding.std(axis=1))

    def given(self, values: Values, crowding: np.ndarray) -> Given:
        return Given(self.study, self.designs, values, crowding)

    def predictor(self, values: Values, crowding: np.ndarray) -> np.ndarray:
        """Of shape (draw, focal row), from values in the user's units.

        It is on the link's scale and includes the exposure. For counts it is the log of the mean.
        """
        total, given = np.zeros(crowding.shape[:2]), self.given(values, crowding)
        for term in self.model.terms:
            total += term.value(given)
        return total

    def log_likelihood(self, values: Values, predictor: np.ndarray) -> np.ndarray:
        return self.model.family.log_likelihood(self.study, values, predictor)

    def information(self, values: Values, predictor: np.ndarray) -> np.ndarray:
        return self.model.family.information(self.study, values, predictor)

    def expected(self, values: Values, predictor: np.ndarray) -> np.ndarray:
        return self.model.family.expected(self.study, values, predictor)

    def random(self, values: Values, predictor: np.ndarray, rng: np.random.Generator) -> np.ndarray:
        return self.model.family.random(self.study, values, predictor, rng)

    def with_effects(
        self, scalars: Values, stored: Mapping[str, pd.DataFrame], rng: np.random.Generator
    ) -> dict[str, np.ndarray]:
        """The scalars, and an effect for each level: the stored one, or one from its population.

        `stored` has variables of posterior.nc, each with a row a draw and a column a label.
        """
        values = dict(scalars)
        for term in self.model.gaussians:
            labels = term.labels(self.designs[term.key].levels)
            known = stored.get(term.variable, pd.DataFrame(index=range(names.count(scalars))))
            places = known.columns.get_indexer(labels)
            effects = np.empty((len(known), len(labels)), known.to_numpy().dtype, order="F")
            effects[:, places >= 0] = term.from_stored(
                known.to_numpy()[:, places[places >= 0]], scalars
            )
            new = rng.standard_normal((len(known), np.sum(places < 0)), dtype=np.float32)
            effects[:, places < 0] = new * term.scale(scalars)[:, None]
            values[term.key] = effects
        return values
