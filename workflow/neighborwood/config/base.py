"""Building blocks of every part of the schema."""

from typing import Annotated, Any

from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, model_validator

from neighborwood.base.errors import suggest


class Strict(BaseModel):
    """A mapping that refuses unknown keys. Attribute docstrings are the config reference."""

    model_config = ConfigDict(
        extra="forbid", frozen=True, use_attribute_docstrings=True, allow_inf_nan=False
    )

    @model_validator(mode="before")
    @classmethod
    def _refuse_unknown_keys(cls, given: Any) -> Any:
        known = [field.alias or name for name, field in cls.model_fields.items()]
        for key in given if isinstance(given, dict) else ():
            if key not in known:
                raise ValueError(f"unknown key '{key}'. {suggest(str(key), known)}")
        return given


def _as_list(given: Any) -> Any:
    return given if isinstance(given, list | tuple) else [given]


type OneOrMore[T] = Annotated[list[T], BeforeValidator(_as_list)]
type Sweep[T] = Annotated[list[T], Field(min_length=1), BeforeValidator(_as_list)]
