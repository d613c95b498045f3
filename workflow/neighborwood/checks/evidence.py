"""Whether there is a neighbor effect at all: the one rule that reports and power studies apply."""

from typing import Literal, NamedTuple

import numpy as np

from neighborwood.model.model import Model
from neighborwood.model.names import Values
from neighborwood.posterior.comparison import Difference


class Evidence(NamedTuple):
    gain: Difference
    """In leave-one-out, over the model without neighbors."""
    excludes_zero: bool | None
    """None if the model allows only positive effects, whose intervals never hold zero."""

    @property
    def verdict(self) -> Literal["clear", "weak", "none"]:
        return "clear" if self.gain.is_gain else "weak" if self.excludes_zero else "none"


def weigh_evidence(model: Model, values: Values, gain: Difference) -> Evidence:
    """With several classes of neighbors, the 5% of error is shared among their intervals."""
    signed = [name for name in model.effects if not model.scalars[name].positive]
    tails = [min(np.mean(values[name] > 0), np.mean(values[name] < 0)) for name in signed]
    return Evidence(gain, bool(min(tails) < 0.025 / len(tails)) if tails else None)
