"""The likelihood of all rows at many points, on several threads."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor

import numpy as np

from neighborwood.condense.marginal import Marginal


class Team:
    """Each thread has a factorization of its own, so no result depends on their number."""

    def __init__(self, marginal: Marginal, threads: int) -> None:
        self.members = [marginal] + [
            Marginal(marginal.bound, marginal.system.twin(), marginal.integrated)
            for _ in range(threads - 1)
        ]

    def map[Item, Result](
        self, work: Callable[[Marginal, Item], Result], items: Sequence[Item]
    ) -> list[Result]:
        count = len(self.members)

        def share(first: int) -> list[Result]:
            # A new thread has NumPy's default state, and far points overflow.
            with np.errstate(all="ignore"):
                return [work(self.members[first], item) for item in items[first::count]]

        with ThreadPoolExecutor(count) as pool:
            shares = list(pool.map(share, range(count)))
        return [shares[at % count][at // count] for at in range(len(items))]
