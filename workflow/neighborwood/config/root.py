"""The whole config, and what is said when it is wrong."""

import re
from collections.abc import Mapping
from typing import Annotated, Any, Self

from pydantic import Discriminator, Field, NonNegativeInt, Tag, ValidationError, model_validator

from neighborwood.base.errors import InputError
from neighborwood.config.base import Strict
from neighborwood.config.checks import CheckChoices
from neighborwood.config.field_data import SPECIES_DISTANCE, FieldData
from neighborwood.config.model import ModelChoices
from neighborwood.config.records import RecordsEntry, VariantName
from neighborwood.config.sampling import Sampling
from neighborwood.config.simulate import Simulation
from neighborwood.config.tidy_settings import TidySettings
from neighborwood.config.variants import BASE, Structure

SIMULATED_TABLE = "results/{dataset}/simulated/{table}.csv"
_FOLDERS_OF_RESULTS = ("figures", "tables", "benchmarks", "logs", "published", "compiled")
_UNION_TAGS = ("stem map", "first records")


class _AnyEntry(Strict):
    sampling: Sampling = Sampling()
    """How much to sample."""
    labels: dict[str, str] = Field(default_factory=dict)
    """Your own names for parameters, such as `decay: a2`, for tables and figures."""


class StemMapEntry(_AnyEntry, CheckChoices, ModelChoices, FieldData):
    """Plants or sites, and the model of how their neighbors affect them."""

    simulate: Simulation | None = None
    """A design from which to simulate the data, in place of `plants`, `sites` and `pairs`."""
    variants: dict[VariantName, Structure] = Field(default_factory=dict)
    """Other structures of the model, by name. Each is fitted to the same focal plants, and ranked
    with the entry's own in comparison.csv."""

    @model_validator(mode="after")
    def _data_suit_family(self) -> Self:
        try:
            TidySettings.of(self)
        except InputError as error:
            raise ValueError(str(error)) from None
        return self

    @model_validator(mode="after")
    def _variants_can_be_compared(self) -> Self:
        if BASE in self.variants:
            raise ValueError(
                f"a variant cannot be called {BASE}, which names the entry's own model."
            )
        if self.variants and self.by:
            raise ValueError("`variants` do not go with `by`. Choose a level under `focal`.")
        own = self.model_dump(exclude_unset=True, exclude={"variants"})
        for name, variant in self.variants.items():
            try:
                type(self).model_validate(own | variant.given)
            except ValidationError as error:
                fault = error.errors()[0]["msg"].removeprefix("Value error, ")
                raise ValueError(f"in the variant {name}, {fault}") from None
        weights = [
            *self.neighbor_weights,
            *(w for one in self.variants.values() for w in one.neighbor_weights),
        ]
        if self.species_distances and SPECIES_DISTANCE not in weights:
            raise ValueError(
                f"nothing uses `species_distances`. Add {SPECIES_DISTANCE} to `neighbor_weights`."
            )
        return self

    def variant(self, name: str) -> Self:
        """Its own `variants` are all the others, whose needs decide the focal plants too."""
        own = {key: getattr(self, key) for key in Structure.model_fields}
        others = {BASE: own} | {other: own | one.given for other, one in self.variants.items()}
        chosen = others.pop(name)
        return self.model_copy(
            update=chosen | {"variants": {key: Structure(**one) for key, one in others.items()}}
        )


class RecordsDatasetEntry(_AnyEntry, RecordsEntry):
    """First records of alien species, and the model of their introduction."""


def _kind(given: Any) -> str:
    """The kind of entry that knows more of the given keys, so that one typo misleads no one."""
    if not isinstance(given, Mapping):
        return _UNION_TAGS[isinstance(given, RecordsDatasetEntry)]
    own = [set(given) & set(kind.model_fields) for kind in (StemMapEntry, RecordsDatasetEntry)]
    return _UNION_TAGS["records" in given or len(own[1]) > len(own[0])]


type Entry = Annotated[
    Annotated[StemMapEntry, Tag(_UNION_TAGS[0])]
    | Annotated[RecordsDatasetEntry, Tag(_UNION_TAGS[1])],
    Discriminator(_kind),
]


def with_simulated_files(name: str, given: Any) -> Any:
    """A simulated entry reads the files that the workflow writes for it."""
    if not isinstance(given, Mapping) or not isinstance(given.get("simulate"), Mapping):
        return given
    tables = ("sites", "pairs") if given["simulate"].get("sites") else ("plants",)
    files = {table: SIMULATED_TABLE.format(dataset=name, table=table) for table in tables}
    for key in ("plants", "sites", "pairs"):
        if given.get(key) and given[key] != files.get(key):
            raise ValueError(f"{name} has both `{key}` and `simulate`. Remove one, or set it null.")
    return {**given, **files}


class Config(Strict):
    seed: NonNegativeInt = 1
    """With a dataset's and a scenario's name, this decides that fit's random numbers."""
    reproduce: bool = True
    """Whether the default target and `check` include the published studies. Either way they can
    be asked for by name."""
    datasets: dict[str, Entry | None] = Field(default_factory=dict)
    """Entries by name. A name is a target and a folder of `results`. `null` drops an entry."""

    @model_validator(mode="before")
    @classmethod
    def _name_datasets(cls, given: Any) -> Any:
        if not isinstance(given, Mapping) or not isinstance(given.get("datasets"), Mapping):
            return given
        named = {str(name): entry for name, entry in given["datasets"].items()}
        taken = set(_FOLDERS_OF_RESULTS)
        for name in [name for name, entry in named.items() if entry is not None]:
            if not re.fullmatch(r"\w[\w-]{0,79}", name):
                raise ValueError(
                    f"the dataset name '{name}' is no safe folder name. Use up to 80 letters, "
                    "digits, _ and -."
                )
            if name.casefold() in taken:
                raise ValueError(f"the folder results/{name} is taken. Rename that dataset.")
            taken.add(name.casefold())
        entries = {name: with_simulated_files(name, entry) for name, entry in named.items()}
        return {**given, "datasets": entries}


def _describe(fault: Mapping[str, Any], config: Any) -> str:
    # A location also names the branches of unions, which the user never typed.
    keys = []
    for step in fault["loc"]:
        if isinstance(config, Mapping) and step in map(str, config):
            config = next(value for key, value in config.items() if str(key) == step)
            keys.append(str(step))
    message = fault["msg"].removeprefix("Value error, ")
    if fault["type"] == "missing":
        message = f"the key `{fault['loc'][-1]}` is required."
    elif fault["type"] in ("model_type", "dict_type"):
        message = f"expected indented `key: value` lines, not {fault['input']!r}."
    elif fault["type"] != "value_error":
        message = f"{message}, not {fault['input']!r}."
    return f"{' > '.join(keys)}: {message}" if keys else message


def parse_config(config: Mapping[str, Any]) -> Config:
    try:
        return Config.model_validate(dict(config))
    except ValidationError as error:
        faults = dict.fromkeys(_describe(fault, config) for fault in error.errors())
        raise InputError("\n".join(f"In the config, {fault}" for fault in faults)) from None
