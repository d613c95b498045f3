"""Where a table comes from, and how to read it."""

import codecs
from pathlib import Path, PurePosixPath
from typing import Annotated, Any, Literal, Self
from urllib.parse import unquote, urlsplit

from pydantic import BeforeValidator, Field, field_validator, model_validator

from neighborwood.config.base import OneOrMore, Strict


def _as_text(given: Any) -> Any:
    if isinstance(given, bool):
        raise ValueError("YAML reads yes, no, on, off, true and false specially: add quotes.")
    return str(given) if isinstance(given, int | float) else given


# YAML turns a column called 2018 or a status code 1 into a number.
type Text = Annotated[str, BeforeValidator(_as_text)]


class Source(Strict):
    """A CSV, TSV (either may be gzipped), xlsx or R data file. A plain path will do."""

    path: str | None = None
    """The file, relative to the working directory."""
    url: str | None = Field(default=None, pattern=r"^https?://")
    """Its address instead. A file of that name in the folder `NEIGHBORWOOD_DATA` comes first."""
    sha256: str | None = Field(default=None, pattern=r"^[0-9a-fA-F]{64}$")
    """Its checksum, which `url` requires."""
    encoding: str | None = None
    """Needed for text that is not UTF-8, UTF-16 or Windows-1252."""
    sheet: Text | None = None
    """The sheet of a workbook, if several could be meant."""
    object: str | None = None
    """The object in an R data file, if several could be meant."""
    decimal: Literal[".", ","] | None = None
    """The decimal mark, if numbers such as 1,234 leave it open."""
    date_format: str | None = None
    """Such as `"%d/%m/%Y"`, if the dates leave it open."""
    missing: OneOrMore[Text] = Field(default_factory=list)
    """Codes for a missing value, such as -999, besides an empty cell, `NA`, `NaN` and `NULL`."""
    rename: dict[Text, Text] = Field(default_factory=dict)
    """New names for columns that this file calls otherwise than the entry's other files."""

    @model_validator(mode="before")
    @classmethod
    def _from_plain_path(cls, given: Any) -> Any:
        return {"path": str(given)} if isinstance(given, str | Path) else given

    @model_validator(mode="after")
    def _has_one_location(self) -> Self:
        if bool(self.path) == bool(self.url):
            raise ValueError("give a file either a path or a url.")
        if (self.url and not self.sha256) or "://" in (self.path or ""):
            raise ValueError("give an address with its checksum: {url: ..., sha256: ...}.")
        return self

    @field_validator("encoding")
    @classmethod
    def _is_known_encoding(cls, encoding: str | None) -> str | None:
        try:
            return encoding and codecs.lookup(encoding).name
        except LookupError:
            raise ValueError(f"unknown encoding '{encoding}'. Try one like cp1250.") from None

    @property
    def name(self) -> str:
        """The path as given, or the last part of the address."""
        return self.path or PurePosixPath(unquote(urlsplit(self.url or "").path)).name
