"""Habitat: smooth surfaces within each plot, shared by all species or one for each."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from neighborwood.base.study import Study, plots_of
from neighborwood.model.scalars import Scalar
from neighborwood.model.terms.base import Design, Equation, Gaussian
from neighborwood.neighbors.lattice import PLACE_BITS, tents

# A field that many species share ties them all together, and a fine one fills the factor in.
_MOST_SHARED_NODES = 300
# Coarser than this, a species' own field is hardly more than its intercept.
_SPECIES_SCALES = 3
_FIELD_BITS = 28


@dataclass(frozen=True)
class Field(Gaussian):
    """Independent effects at the nodes of a square lattice, interpolated between them."""

    number: int
    spacing: float
    origin: tuple[float, float]
    plots: tuple[str, ...]
    species: tuple[str, ...]
    """Empty if all species share it."""
    shifted: tuple[str, ...]
    kind: Literal["field"] = "field"

    variable = "habitat"
    is_nuisance = True

    @property
    def title(self) -> str:
        return f"habitat {'by species ' * bool(self.species)}at a spacing of {self.spacing:.3g}"

    @property
    def partners(self) -> tuple[str, ...]:
        return self.shifted

    def design(self, study: Study) -> Design:
        def numbered(known: tuple[str, ...], labels: pd.Series) -> np.ndarray:
            return pd.Index(known).append(pd.Index(labels.unique())).unique().get_indexer(labels)

        field = numbered(self.plots, plots_of(study)) << _FIELD_BITS // 2
        field += numbered(self.species, study.focal["species"]) if self.species else 0
        nodes, weights = tents(study.focal, field, self.origin, self.spacing)
        return Design.of(nodes.ravel(), weights)

    def labels(self, levels: pd.Index) -> pd.Index:
        return levels + (self.number << _FIELD_BITS + 2 * PLACE_BITS)

    def equation(self, distance: Callable[[float], str]) -> Equation:
        whose = "for each species" if self.species else "shared"
        definition = (
            f"habitat includes a surface, {whose}, bilinear between nodes "
            f"{distance(self.spacing)} apart ~ normal(0, {self.sd.name})"
        )
        return Equation("habitat", (definition,))


def fields(study: Study, unit: float, shifted: tuple[str, ...]) -> list[Field]:
    if study.habitat is None or not study.habitat.spacings:
        return []
    by_plot = study.focal[["x", "y"]].groupby(plots_of(study))
    sides, plots = (by_plot.max() - by_plot.min()).to_numpy(), tuple(by_plot.indices)
    species = tuple(sorted(set(study.focal.get("species", [""]))))
    chosen: list[tuple[str, float, tuple[str, ...]]] = []
    for scale, spacing in enumerate(study.habitat.spacings, start=1):
        if len(species) == 1 or (sides / spacing + 1).prod(axis=1).max() <= _MOST_SHARED_NODES:
            chosen.append((f"scale {scale}", spacing, ()))
        if len(species) > 1 and scale <= _SPECIES_SCALES:
            chosen.append((f"scale {scale}, by species", spacing, species))
    return [
        Field(
            (Scalar.half_normal(f"habitat_sd[{name}]", unit / 2),),
            *(number, spacing, study.habitat.origin, plots, own, shifted),
        )
        for number, (name, spacing, own) in enumerate(chosen)
    ]
