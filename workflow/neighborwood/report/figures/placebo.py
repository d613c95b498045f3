"""The estimate among its placebos, and with and without habitat."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.ticker import MaxNLocator

from neighborwood.page.style import BLUE, GRAY, RED, new_figure

_MOST_PANELS = 6


def _panels(
    table: pd.DataFrame, height: float, label: str
) -> tuple[Figure, list[tuple[Axes, pd.DataFrame]]]:
    """One for each of the first quantities."""
    parts = list(table.groupby("quantity", sort=False))[:_MOST_PANELS]
    columns = min(len(parts), 3)
    rows = -(-len(parts) // columns)
    figure, panels = new_figure(7.5 if columns > 1 else 5.5, height * rows + 0.5), []
    for place, (quantity, part) in enumerate(parts, start=1):
        axes = figure.add_subplot(rows, columns, place)
        axes.set(title=str(quantity) if len(parts) > 1 else "", yticks=[])
        axes.xaxis.set_major_locator(MaxNLocator(4))
        axes.spines["left"].set_visible(False)
        panels.append((axes, part))
    figure.supxlabel(label, size="medium")
    return figure, panels


def among_placebos(placebos: pd.DataFrame, label: str) -> tuple[Figure, pd.DataFrame]:
    figure, panels = _panels(placebos, 1.9, label)
    for axes, part in panels:
        real, moved = part["estimate"].iloc[0], part["estimate"].iloc[1:].dropna()
        axes.hist(moved, bins=15, color=GRAY, alpha=0.5, lw=0, label="placebo maps")
        axes.axvline(real, color=RED, lw=1.5, label="the real map")
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return figure, placebos


def with_and_without(estimates: pd.DataFrame, label: str) -> tuple[Figure, pd.DataFrame]:
    figure, panels = _panels(estimates, 1.3, label)
    for axes, part in panels:
        for row in part.itertuples():
            name, color = ("with habitat", BLUE) if row.habitat else ("without habitat", GRAY)
            place = (row.estimate, float(row.habitat))
            axes.errorbar(
                *place, xerr=1.96 * np.array(row.error), fmt="o", ms=4, color=color, label=name
            )
        axes.axvline(0, color=GRAY, lw=0.6)
        axes.set_ylim(-0.7, 1.7)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return figure, estimates
