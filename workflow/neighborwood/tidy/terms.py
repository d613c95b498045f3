"""Covariates and groups."""

import re

import numpy as np
import pandas as pd

from neighborwood.base.description import Recipe
from neighborwood.base.errors import InputError
from neighborwood.config.tidy_settings import TidySettings
from neighborwood.read.table import folded
from neighborwood.tidy.formulas import Columns, Formula, with_products
from neighborwood.tidy.roster import Roster
from neighborwood.tidy.rows import Rows, codes, joined_key

MAX_CATEGORIES = 100

type Coding = dict[str, list[str]]
"""The levels of each categorical covariate, the reference level first."""


def _parsed(term: str, rows: Rows) -> tuple[str, str]:
    match = re.fullmatch(r"\s*(log|categorical)\s*\((.+)\)\s*", term)
    return (match[1], match[2].strip()) if match and not rows.find(term) else ("", term)


def size_term(focal: Roster, terms: list[str]) -> str | None:
    sizes = {"size", *(folded(name) for name in focal.rows.roles["size"] if name)}
    return next((term for term in terms if folded(_parsed(term, focal.rows)[1]) in sizes), None)


def formula_of(focal: Roster, settings: TidySettings) -> Formula:
    formula = Formula()
    for term in dict.fromkeys(settings.covariates):
        formula.add(term, focal.rows)
    terms = formula.plain
    for term in settings.effect_depends_on:
        same = same_term(focal, term, terms)
        terms += [] if same else [term]
    if folded(settings.response_name) in map(folded, terms):
        raise InputError(f"The response {settings.response_name} cannot be its own covariate.")
    sizes, has_size = [name for name in focal.rows.roles["size"] if name], size_term(focal, terms)
    if settings.derive and settings.size_covariate and focal.rows.optional("size") and not has_size:
        terms.insert(0, f"log({sizes[0] if len(sizes) == 1 else 'size'})")
    return formula


def same_term(focal: Roster, term: str, terms: list[str]) -> str | None:
    """The one among `terms` that it spells another way, as `log(size)` does `log(DBH)`."""

    def meaning(one: str) -> tuple[str, str]:
        function, name = _parsed(one, focal.rows)
        return function, "size" if size_term(focal, [one]) else folded(name)

    return next((other for other in terms if meaning(other) == meaning(term)), None)


def read_term(rows: Rows, term: str, key: str, is_used: np.ndarray) -> pd.Series:
    """Numbers or labels."""
    function, name = _parsed(term, rows)
    column = rows.named(name, key)
    if function == "categorical" or not (function or column.is_numeric()):
        return column.labels()
    numbers = column.numbers()
    if function != "log":
        return numbers
    column.refuse(is_used & (numbers <= 0), f"has no logarithm. Use {name} itself.")
    return np.log(numbers.where(numbers > 0))


def read_covariates(focal: Roster, terms: list[str]) -> pd.DataFrame:
    """A column a term, of numbers or of labels. Records that lack one are not focal."""
    values = {}
    for term in terms:
        values[term] = read_term(focal.rows, term, "covariates", focal.is_focal)
        name = _parsed(term, focal.rows)[1]
        focal.bar_as_focal(values[term].isna(), f"no value of the covariate {name}")
    return pd.DataFrame(values, index=focal.data.index)


def coding_of(values: pd.DataFrame) -> Coding:
    """The commonest level is the reference."""
    coding = {}
    for term, labels in values.select_dtypes(exclude="number").items():
        counts = labels.value_counts().sort_index()
        if not 1 < len(counts) <= MAX_CATEGORIES:
            raise InputError(
                f"The covariate {term} is text with {len(counts):,} levels among the focal rows, "
                f"such as '{counts.index[0]}'. It needs 2 to {MAX_CATEGORIES}. Write numbers "
                "without units, and put a category with many levels under `groups`."
            )
        coding[str(term)] = [counts.idxmax(), *counts.index.drop(counts.idxmax())]
    return coding


def columns_of(terms: list[str], coding: Coding, rows: Rows) -> Columns:
    return {
        term: [f"{_parsed(term, rows)[1]}={level}" for level in coding[term][1:]]
        if term in coding
        else [term]
        for term in terms
    }


def coded(values: pd.DataFrame, recipe: Recipe, rows: Rows) -> pd.DataFrame:
    columns: dict[str, pd.Series] = {}
    for term, names in columns_of(recipe.covariates, recipe.coding, rows).items():
        if levels := recipe.coding.get(term):
            columns |= {n: values[term] == one for n, one in zip(names, levels[1:], strict=True)}
        else:
            columns[term] = values[term]
    plain = pd.DataFrame(columns, dtype=float).reset_index(drop=True)
    return with_products(plain, recipe.products, recipe.centers)


def redundant(covariates: pd.DataFrame) -> list[str]:
    """The columns that are constant, or follow from the ones before them."""
    names, basis = [], np.empty((len(covariates), 0))
    for name, column in covariates.items():
        centered = column.to_numpy() - column.mean()
        rest = centered - basis @ (basis.T @ centered)
        length = np.linalg.norm(rest)
        if column.nunique() == 1 or length <= 1e-7 * np.linalg.norm(centered):
            names.append(str(name))
        else:
            basis = np.column_stack([basis, rest / length])
    return names


def read_labels(focal: Roster, term: str, key: str) -> pd.Series:
    """The levels of a column, or of an interaction. Records that lack one are not focal."""
    names = [term] if focal.rows.find(term) else [name.strip() for name in term.split(":")]
    parts = [focal.rows.named(name, key).labels() for name in names]
    for name, labels in zip(names, parts, strict=True):
        focal.bar_as_focal(labels.isna(), f"no value of {name}")
    return joined_key(parts)


def default_groups(focal: Roster, settings: TidySettings) -> pd.DataFrame:
    """The groups that the design calls for, where they have more than one level."""
    data, groups = focal.data, {}
    if settings.tells_conspecifics and settings.species_intercepts:
        groups[focal.rows.required("species", "for conspecific classes").name] = data["species"]
    elif (
        settings.is_implied
        and settings.species_intercepts
        and (named := focal.rows.optional("species"))
    ):
        groups[named.name] = data["species"].fillna("unknown")
    if settings.is_implied:
        census = (data["census"] + 1).astype("str")
        if settings.sites and (visit := focal.rows.optional("census")):
            census = visit.labels().fillna("unknown")
            # Species do not mast together.
            if settings.adds_sources and "species" in data and data["species"].nunique() > 1:
                census = data["species"].fillna("unknown") + ":" + census
        groups["plot"] = data["plot"]
        groups["census"] = data["plot"] + ":" + census if focal.rows.optional("plot") else census
    if settings.has_repeat_intercepts:
        name = data["unit_name"].fillna("#" + data["unit"].astype("str"))
        several_plots = focal.rows.optional("plot") is not None
        groups[unit_group(settings)] = data["plot"] + ":" + name if several_plots else name
    return pd.DataFrame(groups, index=data.index)


def unit_group(settings: TidySettings) -> str:
    return "site" if settings.sites else "plant"


def chosen_groups(
    stated: pd.DataFrame, defaults: pd.DataFrame, categories: pd.DataFrame
) -> pd.DataFrame:
    """The stated groups, and the default ones that add something to them and the categories."""
    groups = dict(stated.items())
    for name, labels in groups.items():
        if labels.nunique() == 1:
            raise InputError(
                f"The group {name} has the single level '{labels.iloc[0]}' among the focal rows. "
                "Remove it from `groups`."
            )
    for name, labels in defaults.items():
        n_levels = labels.nunique()
        is_stated = any(
            other.nunique() == n_levels == codes(labels, other).max() + 1
            for other in [*groups.values(), *(column for _, column in categories.items())]
        )
        if 1 < n_levels < len(labels) and not is_stated:
            groups[f"repeated_{name}" if name in groups else name] = labels
    return pd.DataFrame(groups).reset_index(drop=True)
