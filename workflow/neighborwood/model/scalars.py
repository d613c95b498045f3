"""A parameter that is one number, with its prior."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Self

import numpy as np

from neighborwood.base.errors import InputError
from neighborwood.config.priors import Prior, parse_prior


@dataclass(frozen=True)
class Scalar:
    """On the sampler's scale it is `typical * exp(free)` if positive, else `typical + unit * free`.

    A default prior on the intercept is for an average plant, and one on an effect is per standard
    deviation of crowding (per mean, where sources add). A user's prior is in the user's units.
    """

    name: str
    default_prior: Prior
    typical: float
    unit: float = 1.0
    users_prior: Prior | None = None
    about: str | None = None
    """If given, the default prior is on the ratio to that scalar, whose `typical` it shares."""

    @classmethod
    def normal(cls, name: str, mean: float, unit: float, width: float) -> Self:
        return cls(name, Prior("normal", (mean, width * unit)), mean, unit)

    @classmethod
    def lognormal(cls, name: str, median: float, log_sd: float) -> Self:
        return cls(name, Prior("lognormal", (float(np.log(median)), log_sd)), median)

    @classmethod
    def half_normal(cls, name: str, scale: float) -> Self:
        return cls(name, Prior("half_normal", (scale,)), scale / 2)

    @property
    def prior(self) -> Prior:
        return self.users_prior or self.default_prior

    @property
    def prior_text(self) -> str:
        return f"{self.about} × {self.prior}" if self.about else str(self.prior)

    @property
    def positive(self) -> bool:
        return self.default_prior.positive or self.prior.positive

    def to_free(self, value: np.ndarray) -> np.ndarray:
        return np.log(value / self.typical) if self.positive else (value - self.typical) / self.unit

    def from_free(self, free: np.ndarray) -> np.ndarray:
        return self.typical * np.exp(free) if self.positive else self.typical + self.unit * free

    def with_prior(self, priors: Mapping[str, str]) -> Self:
        """With the one among a user's priors that names it, or its kind."""
        kind = self.name.partition("[")[0]
        text = priors.get(self.name) or (kind != self.about and priors.get(kind))
        if not text:
            return self
        chosen = replace(self, users_prior=parse_prior(text), about=None)
        if chosen.positive == self.positive:
            return chosen
        if self.name == "intercept":
            raise InputError(
                f"priors: the intercept may be negative under this link, which {text} forbids. "
                "Use normal or student_t."
            )
        return replace(chosen, typical=self.typical or self.unit / 4)


class Ids:
    """Places in the Stan program's `scalars`: the estimated ones, then constants as asked for."""

    def __init__(self, estimated: Iterable[Scalar]) -> None:
        self.typical = {scalar.name: scalar.typical for scalar in estimated}

    def __call__(self, name: str, otherwise: float = 1.0) -> int:
        self.typical.setdefault(name, otherwise)
        return list(self.typical).index(name) + 1
