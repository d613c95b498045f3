"""The design of a simulated study."""

from typing import Annotated, Any, Self

from pydantic import AfterValidator, Field, NonNegativeInt, PositiveFloat, model_validator

from neighborwood.config.base import Strict
from neighborwood.config.field_data import FieldData
from neighborwood.config.model import KernelName, ModelChoices
from neighborwood.config.priors import parse_prior

MOST_ROWS = 5_000_000


def _drawable(text: str) -> str:
    if parse_prior(text).distribution == "flat":
        raise ValueError("nothing can be drawn from a flat distribution.")
    return text


Distribution = Annotated[str, AfterValidator(_drawable)]


class SiteDesign(Strict):
    """Small plots with measured distances to the plants around them."""

    plots: int = Field(ge=2, le=MOST_ROWS // 100)
    """How many there are. The column `plot` numbers them."""
    repeats: int = Field(1, ge=1, le=100)
    """Responses in each plot, which share its neighbors."""
    neighbors: Distribution
    """The number of plants within the radius of a plot, rounded down."""


class Simulation(Strict):
    """Data that the workflow draws from the entry's own model, in place of files."""

    plants: int | None = Field(None, ge=2, le=MOST_ROWS)
    """The number of plants, scattered evenly over a rectangle: columns x, y, size and species."""
    width: PositiveFloat | None = None
    """Of the rectangle."""
    height: PositiveFloat | None = None
    """Of the rectangle; by default its width."""
    sites: SiteDesign | None = None
    """Sites in place of a map."""
    size: Distribution = "lognormal(2.5, 0.5)"
    """Of plant sizes, written like a prior."""
    species: int = Field(1, ge=1, le=1000)
    """The number of species. The n-th commonest is 1/n as common as the first."""
    columns: dict[str, Distribution | Annotated[list[int | float | str], Field(min_length=1)]] = (
        Field(default_factory=dict)
    )
    """More columns, each drawn from a distribution, or a list of values that repeats in order."""
    counts: dict[str, Distribution] = Field(default_factory=dict)
    """More columns, each drawn from a distribution and rounded down."""
    kernel: KernelName | None = None
    """The true kernel; by default the entry's first."""
    radius: PositiveFloat
    """The true radius."""
    truth: dict[str, float]
    """The true value of each parameter, by its name in summary.csv."""
    seed: NonNegativeInt = 1
    """Decides the data. The config's own `seed` decides only the sampling."""

    @model_validator(mode="after")
    def _has_one_design(self) -> Self:
        if (self.sites is None) == (self.plants is None) or bool(self.plants) != bool(self.width):
            raise ValueError("give either `plants` and `width`, or `sites`.")
        return self


class SimulatedEntry(ModelChoices, FieldData):
    """All of an entry that decides its simulated data: no prior, sweep or focal filter."""

    simulate: Simulation

    @classmethod
    def of(cls, entry: Any) -> Self:
        design = entry.simulate
        unused = {"priors", "layout", "parameterization", "focal", "by", "min_focal", "units"}
        kept = entry.model_dump(include=set(cls.model_fields) - unused, exclude_unset=True)
        truth = {"kernel": design.kernel or entry.kernel[0], "radius": design.radius}
        truth["link"] = entry.chosen_link
        # The truth has the terms that the entry names, and no others.
        stated = {"habitat": "none", "structure": "stated"}
        # Every plant gets a response, so that the entry's edges and filters act as on real data.
        return cls(**kept | truth | {"boundary": "none", "min_focal": 2} | stated)
