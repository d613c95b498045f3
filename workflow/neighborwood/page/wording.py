"""Numbers and lists as a report writes them."""

from collections.abc import Iterable
from numbers import Integral, Real

import numpy as np
import pandas as pd


def number(value: float, digits: int = 3) -> str:
    """To that many significant digits, but with every digit of a large whole number."""
    whole = 10**digits <= abs(value) + 0.5 < 1e12
    return (f"{value:,.0f}" if whole else f"{value + 0.0:.{digits}g}").replace("-", "−")


def rounded(value: float, digits: int) -> float:
    """To that many significant digits."""
    return float(f"{value:.{digits}g}")


def percent(share: float) -> str:
    return "<0.1%" if 0 < share < 0.001 else f"{number(100 * share, 2)}%"


def estimate(median: float, low: float, high: float, unit: str | None = None) -> str:
    """Such as `2.1 m (95% interval 1.7 to 2.6)`, with digits enough to tell the ends apart."""
    digits = next((n for n in range(2, 7) if high - low >= 10 ** (2 - n) * abs(median) / 3), 3)
    middle, low_end, high_end = (number(value, digits) for value in (median, low, high))
    return f"{with_unit(middle, unit)} (95% interval {low_end} to {high_end})"


def estimate_of(draws: np.ndarray, unit: str | None = None) -> str:
    median, low, high = np.quantile(draws, [0.5, 0.025, 0.975])
    return estimate(median, low, high, unit)


def with_unit(amount: str, unit: str | None) -> str:
    return f"{amount} {unit}" if unit and unit != "%" else amount + (unit or "")


def counted(count: int, noun: str) -> str:
    return f"{count:,} {noun}{'' if count == 1 else 's'}"


def listed(items: Iterable[str]) -> str:
    *others, last = items
    return f"{', '.join(others)} and {last}" if others else last


def cell(value: object) -> str:
    if pd.isna(value):
        return ""
    if isinstance(value, bool | np.bool_):
        return "yes" if value else "no"
    if isinstance(value, Integral):
        return f"{int(value):,}" if abs(int(value)) > 9999 else str(value)
    return number(float(value), 4) if isinstance(value, Real) else str(value)


def gain(elpd: float, se: float) -> str:
    signed = f"{elpd:+,.1f}".replace("-", "−")
    return f"{signed} in log predictive density, with standard error {se:,.1f}"
