"""Whether there is a neighbor effect at all: the one rule that reports and power studies apply."""

from collections.abc import Sequence
from typing import Literal, NamedTuple

import numpy as np

from neighborwood.model.model import Model
from neighborwood.model.names import Values
from neighborwood.posterior.comparison import Difference

ERROR_RATE = 0.05
type Verdict = Literal["clear", "weak", "none"]


class Evidence(NamedTuple):
    is_suggested: bool
    """Whether a 95% interval leaves out zero. Several classes share the 5%."""
    outlasts_selection: bool
    """Whether it still does when all compared scenarios share the 5% too."""
    placebo_p: float | None
    """None where no placebo can be made."""

    @property
    def beats_placebos(self) -> bool:
        return self.placebo_p is None or self.placebo_p <= ERROR_RATE

    @property
    def verdict(self) -> Verdict:
        if self.outlasts_selection and self.beats_placebos:
            return "clear"
        return "weak" if self.is_suggested else "none"


def by_intervals(
    chances: Sequence[float], placebo_p: float | None = None, scenarios: int = 1
) -> Evidence:
    """From the chance that each of some quantities is above zero."""
    tail = min(min(one, 1 - one) for one in chances)
    allowed = ERROR_RATE / 2 / len(chances)
    return Evidence(bool(tail < allowed), bool(tail < allowed / scenarios), placebo_p)


def settled_signs(draws: Values) -> dict[str, int]:
    """0 where the interval holds zero. All of them share the error rate."""
    chances = {name: np.mean(one > 0) for name, one in draws.items()}
    return {
        name: int(np.sign(chance - 0.5)) * by_intervals([chance] * len(draws)).is_suggested
        for name, chance in chances.items()
    }


def signed_effects(model: Model) -> list[str]:
    """The interval of an effect that can only be positive never holds zero."""
    return [name for name in model.effects if not model.scalars[name].positive]


def needs_gain(model: Model) -> bool:
    """Whether intervals alone could overlook an effect: one that varies may average zero."""
    return not signed_effects(model) or any(term.varies_effect for term in model.terms)


def weigh_evidence(
    model: Model, values: Values, gain: Difference, placebo_p: float | None, scenarios: int = 1
) -> Evidence:
    """`gain` is in leave-one-out, over the model without neighbors."""
    if not (signed := signed_effects(model)):
        return Evidence(gain.is_gain, gain.is_gain, placebo_p)
    evidence = by_intervals([np.mean(values[name] > 0) for name in signed], placebo_p, scenarios)
    return evidence._replace(is_suggested=True) if needs_gain(model) and gain.is_gain else evidence


def weigh_difference(
    effect: Evidence, chance_of_rise: float, placebo_p: float | None, scenarios: int
) -> Evidence:
    """Between two classes. It is never firmer than the evidence for any effect."""
    own = by_intervals([chance_of_rise], placebo_p, scenarios)
    return Evidence(
        own.is_suggested and effect.verdict != "none",
        own.outlasts_selection and effect.verdict == "clear",
        placebo_p,
    )
