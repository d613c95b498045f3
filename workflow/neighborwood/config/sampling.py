"""How much to sample."""

from pydantic import Field

from neighborwood.config.base import Strict


class Sampling(Strict):
    draws: int = Field(1000, ge=100, le=100_000)
    """Draws in each of the four chains. A fit that misses its diagnostics is retried with more."""
    adapt_delta: float = Field(0.8, ge=0.5, lt=1)
    """The least acceptance rate that NUTS aims at. It is raised where a run diverges."""
