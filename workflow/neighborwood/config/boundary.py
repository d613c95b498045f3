"""The outline of a plot."""

from typing import Annotated, Any, Literal, Self

from pydantic import Discriminator, Field, PositiveFloat, Tag, model_validator

from neighborwood.config.base import Strict
from neighborwood.config.files import Text


class Shape(Strict):
    """A rectangle, a circle or a polygon, in the map's coordinates."""

    x: tuple[float, float] | None = None
    """A rectangle's least and greatest x."""
    y: tuple[float, float] | None = None
    """A rectangle's least and greatest y."""
    center: tuple[float, float] | None = None
    """A circle's center."""
    radius: PositiveFloat | None = None
    """A circle's radius."""
    polygon: list[tuple[float, float]] | None = Field(default=None, min_length=3)
    """A polygon's corners, in order around it."""
    holes: list[Annotated[list[tuple[float, float]], Field(min_length=3)]] | None = None
    """The corners of each area within it that was not mapped."""

    @model_validator(mode="after")
    def _is_one_shape(self) -> Self:
        given = {key for key, value in self if value is not None} - {"holes"}
        if given not in ({"x", "y"}, {"center", "radius"}, {"polygon"}):
            raise ValueError("give x and y (a rectangle), center and radius, or polygon.")
        if any(side and side[0] >= side[1] for side in (self.x, self.y)):
            raise ValueError("give each side of a rectangle as [least, greatest].")
        return self


class ShapeOfEachPlot(Strict):
    """Boundaries that differ among plots."""

    plots: dict[Text, Shape]
    """A shape by the plot's name. A plot that is not named keeps the default."""


def _form(given: Any) -> str:
    if isinstance(given, ShapeOfEachPlot) or (isinstance(given, dict) and "plots" in given):
        return "by plot"
    return "shape" if isinstance(given, dict | Shape) else "word"


type Boundary = Annotated[
    Annotated[Literal["auto", "hull", "none"], Tag("word")]
    | Annotated[Shape, Tag("shape")]
    | Annotated[ShapeOfEachPlot, Tag("by plot")],
    Discriminator(_form),
]
