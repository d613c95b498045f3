"""Effects by species, and among species."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from matplotlib.colors import CenteredNorm
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from neighborwood.effects.comparable import ABUNDANCE
from neighborwood.page.style import BLUE, GRAY, log_ticks, new_figure

_MOST_PANELS = 6


def _errors(effects: pd.DataFrame) -> np.ndarray:
    return np.array([effects["median"] - effects["low"], effects["high"] - effects["median"]])


def by_level(effects: pd.DataFrame, label: str) -> tuple[Figure, pd.DataFrame]:
    shown = effects.sort_values("median")
    figure = new_figure(6.0, 1.1 + 0.15 * len(shown))
    axes, places = figure.subplots(), np.arange(len(shown))
    axes.errorbar(shown["median"], places, xerr=_errors(shown), fmt="o", ms=3, color=BLUE, lw=1)
    axes.axvline(0, color=GRAY, lw=0.6)
    axes.set_yticks(places, shown["level"].str.slice(stop=40), fontsize="small")
    axes.set(xlabel=label, ylim=(-0.7, len(shown) - 0.3))
    return figure, shown


def against_traits(
    effects: pd.DataFrame, traits: Sequence[str], label: str
) -> tuple[Figure, pd.DataFrame]:
    traits = traits[:_MOST_PANELS]
    columns = min(len(traits), 3)
    rows = -(-len(traits) // columns)
    figure, first = new_figure(7.5 if columns > 1 else 5.5, 2.8 * rows + 0.4), None
    faint = (BLUE, min(0.6, 40 / len(effects)))
    for place, trait in enumerate(traits, start=1):
        axes = figure.add_subplot(rows, columns, place, sharey=first)
        first = first or axes
        points = (effects[trait], effects["median"], _errors(effects))
        axes.errorbar(*points, fmt="o", ms=3 - (len(effects) > 100), color=BLUE, ecolor=faint, lw=1)
        axes.axhline(0, color=GRAY, lw=0.6)
        axes.set_xlabel(trait)
        if trait == ABUNDANCE:
            axes.set_xlabel("abundance (plants on the map)")
            log_ticks(axes)
    figure.supylabel(label, size="medium")
    return figure, effects


def species_matrix(effects: pd.DataFrame, label: str) -> tuple[Figure, pd.DataFrame]:
    (row, focal), (column, neighbors) = (pd.factorize(effects[of]) for of in ("focal", "neighbor"))
    medians = np.full((len(focal), len(neighbors)), np.nan)
    medians[row, column] = effects["median"]
    figure = new_figure(7.5, 2.3 + min(0.3, 6 / len(focal)) * len(focal))
    axes = figure.subplots()
    image = axes.imshow(medians, cmap="RdBu", norm=CenteredNorm(), aspect="auto")
    is_clear = (effects["low"] * effects["high"] > 0).to_numpy()
    axes.scatter(column[is_clear], row[is_clear], s=7, color="black", ec="white", lw=0.3)
    axes.set_xticks(range(len(neighbors)), neighbors.str[:30], rotation=90, fontsize="small")
    axes.set_yticks(range(len(focal)), focal.str[:30], fontsize="small")
    axes.set(xlabel="neighbor species", ylabel="focal species")
    figure.colorbar(
        image,
        label=label,
        location="top",
        shrink=0.6,
        aspect=35,
        ticks=MaxNLocator(4, symmetric=True),
    )
    return figure, effects
