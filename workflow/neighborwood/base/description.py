"""What a study records of where it came from. Reports and messages read it, and no model does."""

from dataclasses import dataclass, field
from typing import Any, Literal


@dataclass(frozen=True)
class InputFile:
    file: str
    url: str | None
    sha256: str | None
    rows: int


@dataclass(frozen=True)
class RowCount:
    """How many rows of a file played one role, for one reason."""

    file: str
    role: str
    reason: str
    count: int


@dataclass(frozen=True)
class Description:
    response: str = "the response"
    units: dict[str, str | None] = field(default_factory=dict)
    """Of `distance`, `size` and `response`."""
    columns: dict[str, str] = field(default_factory=dict)
    """What the files call each role."""
    boundary: Literal["none", "hull", "stated"] = "none"
    boundaries: dict[str, list[list[float]]] = field(default_factory=dict)
    """The corners of each plot."""
    edge_radius: float | None = None
    inputs: list[InputFile] = field(default_factory=list)
    counts: list[RowCount] = field(default_factory=list)
    remarks: list[str] = field(default_factory=list)
    joined: list[str] = field(default_factory=list)
    """The files that only add columns to the rows of others."""


@dataclass(frozen=True)
class Recipe:
    """How the tables were made from the files, so that another map can be read alike."""

    settings: dict[str, Any] = field(default_factory=dict)
    """The entry's keys that describe the data."""
    covariates: list[str] = field(default_factory=list)
    coding: dict[str, list[str]] = field(default_factory=dict)
    """The levels of each categorical covariate, the reference level first."""
    products: list[list[str]] = field(default_factory=list)
    centers: dict[str, float] = field(default_factory=dict)
    """What is taken from each factor of a product."""
    groups: list[str] = field(default_factory=list)
    """Those that the entry names."""
    source_coding: dict[str, list[str]] = field(default_factory=dict)
    source_means: dict[str, float] = field(default_factory=dict)
    """Of the covariates of fecundity."""


@dataclass(frozen=True)
class Split:
    """Under `by`: the number of responses at each level."""

    fitted: dict[str, int] = field(default_factory=dict)
    skipped: dict[str, int] = field(default_factory=dict)
    level: str | None = None
    """The one that this study holds, once it is chosen."""
