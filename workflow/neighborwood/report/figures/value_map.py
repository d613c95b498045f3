"""A map of one number for each plant, site or cell."""

from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.collections import Collection
from matplotlib.colors import Normalize
from matplotlib.figure import Figure

from neighborwood.page.style import new_figure

_MOST_PLOTS = 6
# Among more points than this, single ones cannot be made out.
_MOST_POINTS = 2500


def _cell_means(points: pd.DataFrame) -> pd.DataFrame:
    side = np.sqrt(
        max(np.ptp(points["x"]) * np.ptp(points["y"]), 1e-9) / min(len(points) / 8, 2500)
    )
    cells = points.assign(**{axis: (points[axis] // side + 0.5) * side for axis in "xy"})
    return cells.groupby(["plot", "x", "y"], as_index=False)["value"].mean()


def _panels(plots: list[pd.DataFrame]) -> tuple[Figure, list[Axes]]:
    """In one row, each panel is as wide as its plot's shape asks."""
    shapes = [(np.ptp(plot["x"]) + 1e-9) / (np.ptp(plot["y"]) + 1e-9) for plot in plots]
    widths, rows = np.clip(shapes, 0.25, 4), 1 if len(plots) <= 3 else 2
    columns = -(-len(plots) // rows)
    widths = widths if rows == 1 else np.full(columns, np.median(widths))
    height = min((6.3 - 0.4 * columns) / widths.sum(), 4.6 / rows)
    figure = new_figure(max(height * widths.sum() + 0.4 * columns + 1.2, 4.6), height * rows + 0.8)
    cells = figure.add_gridspec(rows, columns, width_ratios=widths)
    return figure, [figure.add_subplot(cells[place]) for place in range(len(plots))]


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
    norm = Normalize(-max(-low, high), max(-low, high)) if signed else Normalize(low, high)
    style: dict[str, Any] = {
        "norm": norm,
        "cmap": "coolwarm" if signed else "viridis_r",
        "rasterized": True,
    }

    figure, panels = _panels(plots)
    # Projected coordinates have too many digits for a small panel.
    is_far = any(
        plot[axis].abs().min() > 10 * np.ptp(plot[axis]) for plot in plots for axis in "xy"
    )
    drawn: Collection
    for axes, plot in zip(panels, plots, strict=True):
        x, y = (plot[axis] - is_far * plot[axis].min() for axis in "xy")
        if grid:
            cells = plot.pivot_table("value", y, x)
            drawn = axes.pcolormesh(cells.columns, cells.index, cells, **style)
        else:
            area = np.clip(12_000 / len(values), 3, 36)
            drawn = axes.scatter(x, y, area, plot["value"], lw=0, **style)
        axes.set(title=str(plot["plot"].iloc[0]) if len(counts) > 1 else "", aspect="equal")
        axes.ticklabel_format(useOffset=False, style="plain")
    figure.colorbar(drawn, ax=figure.axes, label=label, shrink=0.8, aspect=25, extend="both")
    places = "x and y" + " from the lower left" * is_far + (f" ({unit})" if unit else "")
    figure.supxlabel(places, size="medium")
    if len(counts) > len(plots):
        figure.suptitle(f"The {len(plots)} fullest of {len(counts):,} plots", size="medium")
    return figure, pd.concat(plots)
