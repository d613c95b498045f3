"""The estimates of an entry's levels, side by side."""

import math
import textwrap
from pathlib import Path

import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from neighborwood.page.stamp import stamp_unconverged
from neighborwood.page.style import GRAY, PALETTE, new_figure, save_figure

_MOST_PANELS = 12
_PANELS_IN_ROW = 4
_MARKERS = "osD^v"
_FIRST = ("effect", "decay", "size_exponent", "shape")


def _style(number: int) -> dict:
    return {"color": PALETTE[number % len(PALETTE)], "marker": _MARKERS[number % len(_MARKERS)]}


def _draw_panel(axes: Axes, rows: pd.DataFrame, levels: list[str], scenarios: list[str]) -> None:
    for number, scenario in enumerate(scenarios):
        own = rows[(rows["scenario"] == scenario) & rows["converged"]]
        height = own["level"].map(levels.index) + 0.7 * ((number + 0.5) / len(scenarios) - 0.5)
        axes.hlines(height, own["q2.5"], own["q97.5"], color=_style(number)["color"], lw=1)
        axes.plot(own["q50"], height, linestyle="", markersize=3.5, **_style(number))
    if rows["parameter"].iloc[0].startswith(("effect", "coef")):
        axes.axvline(0, color=GRAY, linewidth=0.6, linestyle=":")
    axes.set_xlabel(textwrap.fill(rows["label"].iloc[0], 24))
    axes.locator_params(axis="x", nbins=3)


def _differences(scenarios: list[str]) -> list[str]:
    """Each name without the parts that all share."""
    parts = [name.replace("non_centered", "noncentered").split("_") for name in scenarios]
    shared = set.intersection(*map(set, parts))
    return [", ".join(p.replace("-", " ", 1) for p in own if p not in shared) for own in parts]


def draw_levels(summary: pd.DataFrame, by: str, png: Path) -> None:
    """`summary` has the column `level`. Medians and 95% intervals of the converged fits."""
    levels, scenarios = list(summary["level"].unique()), list(summary["scenario"].unique())
    parameters = sorted(summary["parameter"].unique(), key=lambda name: not name.startswith(_FIRST))
    parameters = parameters[:_MOST_PANELS]
    columns = min(len(parameters), _PANELS_IN_ROW)
    rows = math.ceil(len(parameters) / columns)
    panel_height = 0.8 + len(levels) * (0.12 + 0.06 * len(scenarios))
    figure = new_figure(1.2 + 1.9 * columns, min(0.6 + rows * panel_height, 60))
    grid = figure.subplots(rows, columns, sharey=True, squeeze=False)
    for axes, parameter in zip(grid.flat, parameters, strict=False):
        _draw_panel(axes, summary[summary["parameter"] == parameter], levels, scenarios)
    for axes in grid.flat[len(parameters) :]:
        axes.remove()
    grid[0, 0].set_yticks(range(len(levels)), [level[:40] for level in levels])
    grid[0, 0].set_ylim(len(levels) - 0.5, -0.5)
    figure.supylabel(by, fontsize="medium")
    handles = [Line2D([], [], **_style(number)) for number in range(len(scenarios))]
    labels = _differences(scenarios) if len(scenarios) > 1 else ["median and 95% interval"]
    title = "Median and 95% interval" if len(scenarios) > 1 else None
    figure.legend(handles, labels, title=title, loc="outside lower center", ncols=2)
    failed = summary[~summary["converged"]]
    stamp_unconverged(figure, failed["level"] + " " + failed["scenario"])
    drawn = ["level", "scenario", "parameter", "q2.5", "q50", "q97.5", "converged"]
    save_figure(figure, summary.loc[summary["parameter"].isin(parameters), drawn], png)
