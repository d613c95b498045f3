"""A named entry, and the scenarios into which its lists expand."""

import hashlib
from dataclasses import dataclass, replace
from functools import cached_property
from itertools import product
from math import prod
from typing import Any, Self

from neighborwood.base.errors import InputError, suggest
from neighborwood.config.files import Source
from neighborwood.config.root import RecordsDatasetEntry
from neighborwood.config.variants import FOLDER

SWEPT_KEYS = ("kernel", "radius", "layout", "parameterization")
NO_NEIGHBORS = "no_neighbors"
STAND_IN = ".stand-in"
MOST_SCENARIOS = 20_000


def spelled(value: float | str) -> str:
    """A swept value as it appears in a folder's name."""
    return value if isinstance(value, str) else repr(value).removesuffix(".0")


@dataclass(frozen=True)
class Dataset:
    name: str
    entry: Any
    """A StemMapEntry or a RecordsDatasetEntry."""
    base_seed: int = 1
    level: str | None = None
    """Which level of the entry's `by` column this is."""

    @property
    def is_records(self) -> bool:
        return isinstance(self.entry, RecordsDatasetEntry)

    @property
    def stand_in(self) -> bool:
        return self.name.endswith(STAND_IN)

    @property
    def simulates(self) -> bool:
        return not self.is_records and self.entry.simulate is not None

    @property
    def splits(self) -> bool:
        """Whether its levels are fitted in its place."""
        return bool(self.entry.by) and self.level is None

    def at_level(self, folder: str, level: str) -> Self:
        return replace(self, name=f"{self.name}/by/{folder}", level=level)

    @cached_property
    def variants(self) -> dict[str, Self]:
        """Of a stem map's entry, each as a dataset of its own."""
        if self.is_records or f"/{FOLDER}/" in self.name:
            return {}
        return {
            name: replace(self, name=f"{self.name}/{FOLDER}/{name}", entry=self.entry.variant(name))
            for name in self.entry.variants
        }

    @property
    def sources(self) -> list[Source]:
        if self.is_records:
            return [source for source in (self.entry.records, self.entry.yearly) if source]
        return self.entry.sources

    @cached_property
    def scenarios(self) -> dict[str, dict[str, Any]]:
        """The swept values of each scenario, by its name."""
        if self.is_records:
            combinations = self.entry.swept_values()
        else:
            lists = [getattr(self.entry, key) for key in SWEPT_KEYS]
            if prod(map(len, lists)) > MOST_SCENARIOS:
                raise InputError(f"{self.name} has over {MOST_SCENARIOS:,} scenarios. Sweep less.")
            combinations = [dict(zip(SWEPT_KEYS, one, strict=True)) for one in product(*lists)]
        return {
            "_".join(f"{key}-{spelled(value)}" for key, value in swept.items()): swept
            for swept in combinations
        }

    def model(self, scenario: str) -> Any:
        """The scenario's ModelSettings or RecordsModel."""
        if scenario == NO_NEIGHBORS and not self.is_records:
            # Without neighbors these keys mean nothing, so changing them must not refit it.
            return self.entry.scenario_model(neighbors=False, radius=1, layout="auto")
        if scenario not in self.scenarios:
            known = suggest(scenario, self.scenarios)
            raise InputError(f"{self.name} has no scenario '{scenario}'. {known}")
        return self.entry.scenario_model(**self.scenarios[scenario])

    def seed(self, scenario: str, *more: object) -> int:
        """Depends on nothing else, so neither other entries nor the number of cores matter."""
        key = "\n".join(map(str, (self.base_seed, self.name, scenario, *more)))
        return int.from_bytes(hashlib.sha256(key.encode()).digest()[:4]) >> 1

    def label(self, parameter: str) -> str:
        return self.entry.labels.get(parameter, parameter)

    def fit_settings(self, scenario: str) -> dict[str, Any]:
        """All that decides a fit, besides its data."""
        return {
            "model": self.model(scenario).model_dump(mode="json"),
            "sampling": self.entry.sampling.model_dump(mode="json"),
            "seed": self.seed(scenario),
            "config_seed": self.base_seed,
        }
