"""Named structures of a stem map's model, which are compared on the same focal plants."""

from collections.abc import Callable
from typing import Any, Literal, Self

from pydantic import Field, PositiveFloat, model_serializer

from neighborwood.config.base import OneOrMore, Strict
from neighborwood.config.files import Text
from neighborwood.config.model import LinkName
from neighborwood.config.priors import PriorText

BASE = "base"
"""The name of the entry's own structure."""
FOLDER = "variants"


class Structure(Strict):
    """A variant of a stem map's model. Each key is as in the entry, and replaces the entry's."""

    covariates: OneOrMore[Text] = Field(default_factory=list)
    """Those of this variant."""
    neighbor_classes: Text | None = None
    """`null` counts all neighbors alike."""
    neighbor_weights: OneOrMore[Text] = Field(default_factory=list)
    """Its further sums of neighbors."""
    species_pairs: bool = False
    """Whether each neighbor species has its own effects."""
    larger_only: bool = False
    """Whether only larger neighbors count."""
    effect_varies_by: Text | None = None
    """`null` gives all focal plants one effect."""
    effect_depends_on: OneOrMore[Text] = Field(default_factory=list)
    """What makes a focal plant more sensitive."""
    fecundity_covariates: OneOrMore[Text] = Field(default_factory=list)
    """What multiplies a source's seed."""
    maturation: bool | None = None
    """Whether the chance of bearing seed rises with size."""
    crowding_power: Literal["estimated"] | PositiveFloat | None = None
    """How its response bends."""
    class_kernels: Literal["separate", "shared"] = "separate"
    """Whether its classes have their own decays."""
    link: LinkName | None = None
    """Its link."""
    size_exponent: Literal["estimated", "none"] | float = "estimated"
    """The power of a neighbor's size."""
    priors: dict[str, PriorText] = Field(default_factory=dict)
    """Needed where the entry has a prior on a parameter that this variant lacks."""

    @model_serializer(mode="wrap")
    def _only_given_keys(self, dump: Callable[[Self], dict[str, Any]]) -> dict[str, Any]:
        return {key: value for key, value in dump(self).items() if key in self.model_fields_set}

    @property
    def given(self) -> dict[str, Any]:
        return {key: value for key, value in self if key in self.model_fields_set}
