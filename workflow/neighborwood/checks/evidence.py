"""Whether there is a neighbor effect at all: the one rule that reports and power studies apply."""

from typing import Literal, NamedTuple

import numpy as np

from neighborwood.base.study import Study
from neighborwood.config.model import NeighborhoodModel
from neighborwood.model import names
from neighborwood.model.names import Values
from neighborwood.model.parameters import scalars_of
from neighborwood.posterior.comparison import Difference


class Evidence(NamedTuple):
    gain: Difference
    """In leave-one-out, over the model without neighbors."""
    excludes_zero: bool | None
    """None if the model allows only positive effects, whose intervals never hold zero."""

    @property
    def verdict(self) -> Literal["clear", "weak", "none"]:
        return "clear" if self.gain.is_gain else "weak" if self.excludes_zero else "none"


def weigh_evidence(
    study: Study, model: NeighborhoodModel, values: Values, gain: Difference
) -> Evidence:
    """With several classes of neighbors, the 5% of error is shared among their intervals."""
    effects = names.by_class("effect", study)
    signed = [s.name for s in scalars_of(study, model) if s.name in effects and not s.positive]
    tails = [min(np.mean(values[name] > 0), np.mean(values[name] < 0)) for name in signed]
    return Evidence(gain, bool(min(tails) < 0.025 / len(tails)) if tails else None)
