"""Effects of each neighbor species, on all focal species and on each.

There are too many sums for each to follow the kernel, so they are taken at one that is held.
"""

from collections.abc import Callable
from dataclasses import dataclass
from functools import lru_cache
from typing import Literal

import numpy as np
import pandas as pd

from neighborwood.base.study import Study
from neighborwood.model.fecundity import log_sizes
from neighborwood.model.kernels import KERNELS
from neighborwood.model.names import Values
from neighborwood.model.scalars import Scalar
from neighborwood.model.terms.base import Design, Equation, Gaussian
from neighborwood.neighbors.classes import kind_of
from neighborwood.neighbors.segments import segments_of

LUMPED = "(other species)"
MOST_SPECIES, FEWEST_PLANTS = 40, 20


@dataclass(frozen=True)
class Held:
    kernel: str
    radius: float
    decay: float
    shape: float
    size_exponent: float
    species: tuple[str, ...]
    """The commonest first."""

    def places(self, species: pd.Series) -> np.ndarray:
        """The last stands for all that are not listed."""
        places = pd.Index(self.species).get_indexer(species)
        return np.where(places < 0, len(self.species) - 1, places)

    def weight(self, study: Study, distance: np.ndarray, log_size: np.ndarray) -> np.ndarray:
        kernel = KERNELS[self.kernel]
        by_distance = kernel.weight(
            kernel.seen(distance, study.least_distance), self.decay, self.shape
        )
        return by_distance * np.exp(self.size_exponent * log_size)


def listed_species(study: Study) -> tuple[str, ...]:
    counts = study.plants.drop_duplicates("individual")["species"].value_counts().sort_index()
    common = counts[counts >= FEWEST_PLANTS].nlargest(MOST_SPECIES).index
    everyone = set(counts.index) | set(study.focal.get("species", ()))
    return (*common, *[LUMPED] * (len(common) < len(everyone)))


@lru_cache(maxsize=1)
def _sums(study: Study, held: Held) -> np.ndarray:
    """Of shape (focal row, species). Conspecifics are left out where they are a class."""
    sums, log_size = np.zeros((len(study.focal), len(held.species))), log_sizes(study)
    place, kind = held.places(study.plants["species"]), kind_of(study)
    for pairs in segments_of(study, held.radius).chunks():
        is_once = pairs.neighbor_class == kind(pairs.focal, pairs.neighbor)
        pairs = pairs.take(is_once & (pairs.neighbor_class >= study.tells_conspecifics))
        weight = held.weight(study, pairs.distance, log_size[pairs.neighbor])
        np.add.at(sums, (pairs.focal, place[pairs.neighbor]), weight)
    return sums


@dataclass(frozen=True)
class Identity(Gaussian):
    """Each effect is a departure from the common one, per unit of that species' crowding."""

    held: Held
    is_by_pair: bool
    shares: tuple[float, ...]
    """Of each species in all crowding. By these the effects average zero, unless by pair."""
    kind: Literal["identity"] = "identity"

    variable = "identity_effect"
    varies_effect = True

    @property
    def title(self) -> str:
        return "effects of each " + ("pair of species" if self.is_by_pair else "neighbor species")

    @property
    def partners(self) -> tuple[str, ...]:
        return ()

    def design(self, study: Study) -> Design:
        sums, count = _sums(study, self.held), len(self.held.species)
        sums = sums - np.outer(sums.sum(axis=1), self.shares)
        focal = self.held.places(study.focal["species"]) if self.is_by_pair else np.zeros(len(sums))
        return Design.of(np.add.outer(focal.astype(int) * count, np.arange(count)).ravel(), sums)

    def of_pairs(
        self, levels: pd.Index, values: Values, focal: pd.Series, place: int
    ) -> np.ndarray:
        """Of one neighbor species on these focal species, in the shape (draw, focal species)."""
        keys = self.held.places(focal) * self.is_by_pair * len(self.held.species) + place
        mean = 0 if self.is_by_pair else (values[self.key] @ self.shares)[:, None]
        return values[self.key][:, levels.get_indexer(keys)] - mean

    def labels(self, levels: pd.Index) -> pd.Index:
        species = np.array(self.held.species, object)
        focal, neighbor = (species[places] for places in np.divmod(levels, len(species)))
        return pd.Index(neighbor + " on " + focal if self.is_by_pair else neighbor)

    def equation(self, distance: Callable[[float], str]) -> Equation:
        held, effect = self.held, f"identity_effect[s{' on the focal species' * self.is_by_pair}]"
        kernel = [f"decay = {held.decay:.3g}"] * bool(KERNELS[held.kernel].decay_prior)
        kernel += [f"shape = {held.shape:.3g}"] * bool(KERNELS[held.kernel].shape_prior)
        kernel.append(f"size_exponent = {held.size_exponent:.3g}")
        return Equation(
            f"Σ over s of {effect if self.is_by_pair else f'({effect} − their mean)'}·crowding[s]",
            (
                f"crowding[s] is that by neighbor species s, held at {', '.join(kernel)}: the "
                "posterior's mode without these effects",
                f"{effect} ~ normal(0, {self.sd.name})",
            ),
        )


def identities(study: Study, held: Held, unit: float) -> list[Identity]:
    sums = _sums(study, held)
    scale, shares = unit / 2 / sums.sum(axis=1).std(), sums.sum(axis=0) / sums.sum()
    by_pair = "species" in study.focal and len(set(held.places(study.focal["species"]))) > 1
    return [
        Identity(
            (Scalar.half_normal(f"identity_sd[{name}]", scale),), held, name == "pair", tuple(by)
        )
        for name, by in (("neighbor", shares), ("pair", 0 * shares))[: 1 + by_pair]
    ]
