"""Covariates as users write them: `quadratic(x)`, `smooth(x)`, `a:b` and `x | group`."""

import re
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import product

import numpy as np
import pandas as pd

from neighborwood.base.errors import InputError
from neighborwood.tidy.rows import Rows

type Columns = dict[str, list[str]]
"""The columns of numbers that each plain term comes to."""

_FEWEST_SMOOTHED = 5


@dataclass
class Formula:
    plain: list[str] = field(default_factory=list)
    """Columns, their logarithms and categories. The parts of every other term are among them."""
    products: list[tuple[str, ...]] = field(default_factory=list)
    smooths: list[str] = field(default_factory=list)
    slopes: list[tuple[str, str]] = field(default_factory=list)

    def add(self, term: str, rows: Rows) -> None:
        """A header that looks like a formula is a header."""
        term = term.strip()
        curve = re.fullmatch(r"(quadratic|smooth)\s*\(([^:|]+)\)", term)
        if rows.find(term) or not (curve or {":", "|"} & set(term)):
            parts = [term]
        elif curve:
            parts = [curve[2].strip()]
            if curve[1] == "smooth":
                self.smooths += parts
            else:
                self.products.append((*parts, *parts))
        elif "|" in term:
            sloped, _, group = (part.strip() for part in term.partition("|"))
            parts = [sloped]
            self.slopes.append((sloped, group))
        else:
            parts = [part.strip() for part in term.split(":")]
            self.products.append(tuple(parts))
        self.plain = list(dict.fromkeys([*self.plain, *parts]))

    def refuse_unsuited(self, values: pd.DataFrame) -> None:
        """`values` has the plain terms at the focal rows."""
        squared = [parts[0] for parts in self.products if len(set(parts)) < len(parts)]
        for term in (*squared, *self.smooths, *(term for term, _ in self.slopes)):
            if term not in values.select_dtypes("number"):
                raise InputError(
                    f"The covariate {term} is a category, so it has no curve or slope."
                )
        for term in self.smooths:
            if values[term].nunique() < _FEWEST_SMOOTHED:
                raise InputError(
                    f"{term} has {values[term].nunique()} distinct values, too few for a smooth. "
                    f"Use categorical({term})."
                )


def multiplied(products: Iterable[tuple[str, ...]], columns: Columns) -> list[list[str]]:
    """The columns in each product. A category gives one for each level but its reference."""
    return [
        list(names)
        for parts in dict.fromkeys(products)
        for names in product(*map(columns.__getitem__, parts))
    ]


def with_products(
    covariates: pd.DataFrame, products: list[list[str]], centers: dict[str, float]
) -> pd.DataFrame:
    """Of numbers less their centers, so that a plain term's `coef` holds at the others' means."""
    found = {
        f"{names[0]}^2" if names == [names[0]] * 2 else ":".join(names): np.prod(
            [covariates[name] - centers.get(name, 0) for name in names], axis=0
        )
        for names in products
    }
    return covariates.assign(**found)
