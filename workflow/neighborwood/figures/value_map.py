"""A map of one number for each plant, site or cell."""

import numpy as np
import pandas as pd
from matplotlib.colors import Normalize, PowerNorm
from matplotlib.figure import Figure

from neighborwood.figures.style import new_figure

_MOST_PLOTS = 6
# Among more points than this, single ones cannot be made out.
_MOST_POINTS = 2500


def _cell_means(points: pd.DataFrame) -> pd.DataFrame:
    side = np.sqrt(
        max(np.ptp(points["x"]) * np.ptp(points["y"]), 1e-9) / min(len(points) / 8, 2500)
    )
    cells = points.assign(**{axis: (points[axis] // side + 0.5) * side for axis in "xy"})
    return cells.groupby(["plot", "x", "y"], as_index=False)["value"].mean()


def value_map(
    points: pd.DataFrame, label: str, unit: str | None, signed: bool = False, grid: bool = False
) -> tuple[Figure, pd.DataFrame]:
    """`points` has plot, x, y and value. With `grid`, they are the centers of cells."""
    points = points.groupby(["plot", "x", "y"], as_index=False)["value"].mean()
    counts = points["plot"].value_counts()
    plots = [points[points["plot"] == name] for name in sorted(counts.index[:_MOST_PLOTS])]
    if not grid and counts.iloc[: len(plots)].min() > _MOST_POINTS:
        plots, grid, label = [_cell_means(plot) for plot in plots], True, f"{label}, mean by cell"
    values = pd.concat(plots)["value"]
    low, high = values.quantile([0.01, 0.99])
    norm = Normalize(-max(-low, high), max(-low, high)) if signed else PowerNorm(0.7, low, high)
    style = {"norm": norm, "cmap": "coolwarm" if signed else "viridis_r", "rasterized": True}

    columns = 2 if len(plots) == 4 else min(len(plots), 3)
    rows = -(-len(plots) // columns)
    shapes = [(np.ptp(plot["y"]) + 1e-9) / (np.ptp(plot["x"]) + 1e-9) for plot in plots]
    aspect = np.clip(np.mean(shapes), 0.3, 1.7)
    inches = min(6.3 / columns, 4.6 / aspect)
    figure = new_figure(max(inches * columns + 1.2, 4.6), inches * aspect * rows + 0.6)
    for place, plot in enumerate(plots, start=1):
        axes = figure.add_subplot(rows, columns, place, aspect="equal")
        if grid:
            cells = plot.pivot_table("value", "y", "x")
            drawn = axes.pcolormesh(cells.columns, cells.index, cells, **style)
        else:
            area = np.clip(900 * inches**2 * aspect / len(plot), 3, 30)
            drawn = axes.scatter(plot["x"], plot["y"], area, plot["value"], lw=0, **style)
        axes.set_title(str(plot["plot"].iloc[0]) if len(counts) > 1 else "")
        axes.ticklabel_format(useOffset=False, style="plain")
        axes.locator_params(nbins=2 if inches < 2.5 else 5)
        axes.tick_params(labelsize="small")
    figure.colorbar(drawn, ax=figure.axes, label=label, shrink=0.8, aspect=25)
    figure.supxlabel(f"x and y ({unit})" if unit else "x and y", size="medium")
    if len(counts) > len(plots):
        figure.suptitle(f"The {len(plots)} fullest of {len(counts):,} plots", size="medium")
    return figure, pd.concat(plots)
