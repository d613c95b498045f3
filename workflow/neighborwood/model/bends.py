"""How the response to one class's crowding bends, as the twin of `bend` in neighbors.stan."""

from dataclasses import dataclass

import numpy as np

from neighborwood.model.names import Values

# The curve is straight below this share of the crowding-weighted mean of crowding. Its slope at
# zero would else be infinite, and would magnify the slightest error in the sums.
KNEE = 0.003


@dataclass(frozen=True)
class Bend:
    """It passes through zero, and has a slope of 1 at mean crowding, whatever its power."""

    suffix: str
    """Of the class's parameters."""
    fixed_power: float | None = 1.0
    """None if it is estimated."""

    @property
    def is_straight(self) -> bool:
        return self.fixed_power == 1

    @property
    def name(self) -> str:
        return f"crowding_power{self.suffix}"

    def _power(self, values: Values) -> np.ndarray:
        return values[self.name] if self.fixed_power is None else np.array([self.fixed_power])

    def mean(self, values: Values) -> np.ndarray:
        return values[f"crowding_mean{self.suffix}"]

    def _unevenness(self, values: Values) -> np.ndarray:
        return 1 + (values[f"crowding_sd{self.suffix}"] / self.mean(values)) ** 2

    def __call__(self, values: Values, crowding: np.ndarray) -> np.ndarray:
        """Of crowding with the shape (draw, focal row)."""
        if self.is_straight:
            return crowding
        mean, power = self.mean(values)[:, None], self._power(values)[:, None]
        knee = np.square(KNEE * self._unevenness(values))[:, None]
        bent = np.square(crowding / mean)
        bent += knee
        np.log(bent, out=bent)
        np.exp(np.multiply(bent, (power - 1) / 2, out=bent), out=bent)
        bent *= crowding
        return np.multiply(bent, (1 + knee) ** ((3 - power) / 2) / (power + knee), out=bent)

    def center(self, values: Values) -> np.ndarray:
        return self(values, self.mean(values)[:, None])[:, 0]

    def spread(self, values: Values) -> np.ndarray:
        """About the sd of bent crowding, were crowding gamma distributed. Exact at a power of 1."""
        sd, power = values[f"crowding_sd{self.suffix}"], self._power(values)
        if self.is_straight:
            return sd
        return sd * self._unevenness(values) ** ((power**2 - 1) / 3)

    def standardized(self, values: Values, crowding: np.ndarray) -> np.ndarray:
        centered = self(values, crowding) - self.center(values)[:, None]
        return centered / self.spread(values)[:, None]

    @property
    def symbol(self) -> str:
        """In the methods text."""
        crowding = f"crowding{'[c]' * bool(self.suffix)}"
        return crowding if self.is_straight else f"bend({crowding})"

    @property
    def centered_symbol(self) -> str:
        return f"({self.symbol} − its {'mean' if self.is_straight else 'value at mean crowding'})"
