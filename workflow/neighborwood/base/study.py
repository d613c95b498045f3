"""The tidy tables of a neighborhood study, which every later stage reads."""

import json
from dataclasses import asdict, dataclass, field, fields, replace
from pathlib import Path
from typing import Any, Literal, Self, get_type_hints

import numpy as np
import pandas as pd
from pydantic import TypeAdapter

from neighborwood.base.description import Description, Recipe, Split

CONSPECIFIC_CLASSES = ("conspecific", "heterospecific")
WITH_TOTAL = ("conspecific", "total")
ONE_CLASS = ("all",)
# The covariates that are part of habitat.
DENSITIES = ("own density", "own density, finer", "own density, squared")
SOURCE = "source "
"""Starts the name of the plants' column that holds a covariate of fecundity, centered."""


@dataclass(frozen=True)
class Habitat:
    """The lattices on which it may vary, the finest first. Without a map there are none."""

    spacings: tuple[float, ...] = ()
    origin: tuple[float, float] = (0.0, 0.0)
    clumping: tuple[float, float] | None = None
    """The length and sd of the species' log density, if they clump."""


@dataclass(frozen=True)
class Weighting:
    """A further class, in which every neighbor counts by so much."""

    by: Literal["trait", "difference", "absolute difference", "species distance"]
    column: str = "species"
    """Of the plants, and of the focal rows if they are compared."""
    mean: float = 0.0
    """Is taken from a trait."""


@dataclass(frozen=True, eq=False)
class Study:
    """Rows are numbered from 0 and hold no missing values. Columns that do not apply are absent.

    A plant is a neighbor of a focal row if both have the same `stand` and another `individual`.
    """

    focal: pd.DataFrame
    """A row a response.

    response       the measured value
    x, y, plot     the place, and the plot's name
    stand          an integer for each plot and census
    individual     an integer for each plant, shared by its stems; -1 for a site
    unit           an integer for each plant or site, shared by its repeated measurements
    size, species  the focal plant's own
    exposure       multiplies the mean of a count
    trials         of a binomial response
    interval       years that a Bernoulli response survived, if it is 1
    effect_group   the level by which crowding effects vary
    abundance      the number of plants of the focal species on the map
    """
    plants: pd.DataFrame
    """A row a possible neighbor: x, y, plot, stand, individual, size, species, neighbor_class.

    A source of seed may have `seen_mature`, which is 1 or 0.
    """
    covariates: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Numbers, a row a focal row. A column's name is the name of its `coef[...]`."""
    groups: pd.DataFrame = field(default_factory=pd.DataFrame)
    """Level names, a row a focal row. A column's name is the name of its `group_sd[...]`."""
    measured: pd.DataFrame | None = None
    """Where nothing is mapped: `focal` and `neighbor` row numbers, and their `distance`."""
    classes: tuple[str, ...] = ONE_CLASS
    """The values of `neighbor_class` or one of the constants above, and then each weighting."""
    weightings: tuple[Weighting, ...] = ()
    species_distances: pd.DataFrame | None = None
    """A column for each species, and rows in the same order."""
    species_pairs: bool = False
    """Whether each neighbor species has an effect of its own on each focal species."""
    moderators: tuple[str, ...] = ()
    """The covariates on which the effect of neighbors depends."""
    smooths: tuple[str, ...] = ()
    slopes: tuple[tuple[str, str], ...] = ()
    """Covariates, each with a group among whose levels its slope varies."""
    source_covariates: tuple[str, ...] = ()
    matures: bool = False
    """Whether a source's chance of bearing seed rises with its size."""
    statuses: tuple[tuple[float, int, int], ...] = ()
    """For each size: how many plants were seen to be mature, and of how many."""
    mapped_areas: dict[str, list[list[float]]] = field(default_factory=dict)
    """The corners of each plot, where neighbors or seed from beyond them are allowed for."""
    is_seed_rain: bool = False
    larger_only: bool = False
    sigma_scales_with_size: bool = False
    sigma_varies_by_species: bool = False
    size_covariate: str | None = None
    """The covariate whose slope varies among the focal species, if there are several."""
    habitat: Habitat | None = None
    least_distance: float = 0.0
    """Kernels that are infinite at zero treat nearer neighbors as this far away."""
    conspecific_only: bool = False
    """If so, each species has stands of its own."""
    description: Description = field(default_factory=Description)
    recipe: Recipe = field(default_factory=Recipe)
    split: Split = field(default_factory=Split)

    @property
    def tells_conspecifics(self) -> bool:
        by_species = self.classes[:2] in (CONSPECIFIC_CLASSES, WITH_TOTAL)
        return by_species and "neighbor_class" not in self.plants

    @property
    def kinds(self) -> tuple[str, ...]:
        """What a neighbor can be. Each has its class, but heterospecifics may have the total's."""
        own = self.classes[: len(self.classes) - len(self.weightings)]
        return CONSPECIFIC_CLASSES if self.tells_conspecifics else own

    @property
    def twins(self) -> tuple[np.ndarray, np.ndarray]:
        """The first of each set of rows with the same neighbors, and each row's set."""
        if not self.mapped_areas:
            return (np.arange(len(self.focal)),) * 2
        keys = self.focal.filter(["stand", "plot", "x", "y", "species", "individual"])
        twin = keys.groupby(list(keys), sort=False).ngroup().to_numpy()
        return np.unique(twin, return_index=True)[1], twin

    def select(self, rows: np.ndarray) -> Self:
        """The study with these focal rows only, in ascending order, and every neighbor."""
        kept = np.unique(np.arange(len(self.focal))[rows])

        def taken(table: pd.DataFrame) -> pd.DataFrame:
            return table.iloc[kept].reset_index(drop=True) if table.shape[1] else table

        measured = self.measured
        if measured is not None:
            measured = measured[measured["focal"].isin(kept)].reset_index(drop=True)
            measured = measured.assign(focal=np.searchsorted(kept, measured["focal"]))
        return replace(
            self,
            focal=taken(self.focal),
            covariates=taken(self.covariates),
            groups=taken(self.groups),
            measured=measured,
        )

    def save(self, folder: Path) -> None:
        folder.mkdir(parents=True, exist_ok=True)
        settings = {}
        for part in fields(self):
            value = getattr(self, part.name)
            if isinstance(value, pd.DataFrame):
                value.to_parquet(folder / f"{part.name}.parquet", index=False)
            else:
                settings[part.name] = value
        (folder / "study.json").write_text(json.dumps(settings, indent=1, default=asdict))

    @classmethod
    def load(cls, folder: Path) -> Self:
        parts = json.loads((folder / "study.json").read_text())
        parts = _from_format_1(parts) if "notes" in parts else parts
        tables = [folder / f"{part.name}.parquet" for part in fields(cls) if part.name not in parts]
        types = get_type_hints(cls)
        typed: dict[str, Any] = {
            name: None if part is None else TypeAdapter(types[name]).validate_python(part)
            for name, part in parts.items()
        }
        frames = {path.stem: pd.read_parquet(path) for path in tables if path.exists()}
        return cls(**typed, **frames)


def _from_format_1(parts: dict[str, Any]) -> dict[str, Any]:
    """It kept the description, the recipe and the split in one mapping."""
    notes = parts.pop("notes")
    split = {"fitted": "levels", "skipped": "skipped_levels", "level": "level"}
    return parts | {
        "conspecific_only": notes["settings"].get("conspecific_only", False),
        "description": notes | {"units": notes["units"] | {"response": notes["response_unit"]}},
        "recipe": notes,
        "split": {name: notes[key] for name, key in split.items() if key in notes},
    }


def per_trial(study: Study, responses: np.ndarray) -> np.ndarray:
    """Binomial counts as shares, and any other response as it is."""
    return responses / np.maximum(np.asarray(study.focal.get("trials", 1)), 1)


def is_mapped(study: Study) -> bool:
    return "x" in study.focal and "y" in study.focal


def has_several_species(study: Study) -> bool:
    return "species" in study.focal and study.focal["species"].nunique() > 1


def varies_by_species(study: Study) -> bool:
    """Whether the levels among which effects vary are the species."""
    pairs = study.focal.filter(["effect_group", "species"]).drop_duplicates()
    return pairs.shape[1] == 2 and bool((pairs.nunique() == len(pairs)).all())


def plots_of(study: Study) -> pd.Series:
    return study.focal.get("plot", pd.Series("", index=study.focal.index))


def units_of(study: Study) -> np.ndarray:
    """For each row, the number of its plant or site, from 0."""
    return pd.factorize(study.focal.get("unit", study.focal.index))[0]
