"""The keys of a stem-map entry that ask for cross-validation, power and predictions."""

from typing import Annotated

from pydantic import Field, PositiveFloat, StringConstraints

from neighborwood.config.base import Strict, Sweep
from neighborwood.config.files import Source

CALIBRATED_FAMILIES = ("normal", "bernoulli", "negative_binomial")
CALIBRATION_REPLICATES = 200
_REPLICATES_A_JOB = 50


def batches(replicates: int) -> list[str]:
    """The first and last replicate of each job, such as `1-50`."""
    firsts = range(1, replicates + 1, _REPLICATES_A_JOB)
    return [f"{first}-{min(first + _REPLICATES_A_JOB - 1, replicates)}" for first in firsts]


class CrossValidation(Strict):
    folds: int = Field(default=5, ge=2, le=100)
    """How many parts of the map are held out in turn."""
    buffer: PositiveFloat | None = None
    """No plant this near to a held-out one is trained on. It is at least the largest radius."""


class Power(Strict):
    effects: Sweep[float] | None = None
    """The effects to simulate besides none, on the link's scale and per standard deviation of
    crowding. Where sources add, the rate that they add at mean crowding. By default the estimated
    effect, and half of it."""
    truth: dict[str, float] = Field(default_factory=dict)
    """True values of other parameters, such as `decay: 0.3`. By default their posterior medians."""
    replicates: int = Field(default=100, ge=2, le=10_000)
    """Simulated datasets for each effect."""


class CheckChoices(Strict):
    cross_validation: CrossValidation | None = None
    """Settings of the target `cross_validation`."""
    power: Power | None = None
    """Settings of the target `power`."""
    predict: dict[Annotated[str, StringConstraints(pattern=r"^\w[\w-]{0,79}$")], Source] = Field(
        default_factory=dict
    )
    """Other stem maps to predict for, by name, such as `thinned: after_thinning.csv`."""
