"""Priors as users write them, such as `normal(0, 5)`."""

import math
import re
from typing import Annotated, NamedTuple

from pydantic import AfterValidator

from neighborwood.base.errors import suggest

# In the order of the codes in stan/functions/priors.stan.
ARGUMENTS = {
    "normal": ("mean", "sd"),
    "half_normal": ("sd",),
    "student_t": ("df", "mean", "sd"),
    "lognormal": ("mean", "sd"),
    "exponential": ("rate",),
    "gamma": ("shape", "rate"),
    "flat": (),
}


class Prior(NamedTuple):
    distribution: str
    arguments: tuple[float, ...] = ()

    @property
    def positive(self) -> bool:
        return self.distribution in ("half_normal", "lognormal", "exponential", "gamma")

    @property
    def stan_row(self) -> list[float]:
        """The code and three arguments, as `prior_lpdf` takes them."""
        return [list(ARGUMENTS).index(self.distribution) + 1, *self.arguments, 0, 0, 0][:4]

    def __str__(self) -> str:
        return f"{self.distribution}({', '.join(f'{value:.4g}' for value in self.arguments)})"


def parse_prior(text: str) -> Prior:
    match = re.fullmatch(r"\s*([\w-]+)\s*(?:\((.*)\))?\s*", text)
    if not match:
        raise ValueError(f"'{text}' is no prior. Write it like normal(0, 5), in quotes.")
    distribution = match[1].lower().replace("-", "_")
    if distribution not in ARGUMENTS:
        raise ValueError(f"unknown distribution '{match[1]}'. {suggest(distribution, ARGUMENTS)}")
    names = ARGUMENTS[distribution]
    usage = f"'{text}' should read {distribution}({', '.join(names)})"
    try:
        values = tuple(float(part) for part in match[2].split(",")) if match[2] else ()
    except ValueError:
        raise ValueError(f"{usage}, with numbers.") from None
    if len(values) != len(names) or not all(map(math.isfinite, values)):
        raise ValueError(f"{usage}.")
    for name, value in zip(names, values, strict=True):
        if name != "mean" and value <= 0:
            raise ValueError(f"{usage}, with a positive {name}.")
    return Prior(distribution, values)


def _checked(text: str) -> str:
    parse_prior(text)
    return text


PriorText = Annotated[str, AfterValidator(_checked)]
