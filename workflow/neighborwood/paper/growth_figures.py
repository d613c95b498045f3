"""Figs 2, 4 and 5: the simulated stand, each layout's speed, and the bias of a small radius."""

from itertools import cycle
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.lines import Line2D

from neighborwood.page.style import GRAY, GREEN, RED, new_figure, save_figure
from neighborwood.paper.drawing import LAYOUT_STYLES, finish
from neighborwood.paper.fits import Fit
from neighborwood.posterior.stored import detail


def draw_fig2(plants: pd.DataFrame, png: Path) -> None:
    figure = new_figure(5.6, 4.4)
    axes = figure.subplots()
    scale = 5 / plants["size"].median()
    style: dict = {"color": GREEN, "alpha": 0.7, "edgecolor": "white", "linewidth": 0.4}
    axes.scatter(plants["x"], plants["y"], s=(scale * plants["size"]) ** 2, **style)
    for size in np.unique(plants["size"].quantile([0, 0.5, 1]).round()):
        axes.scatter([], [], s=(scale * size) ** 2, label=f"{size:g}", **style)
    axes.set(xlabel="x (m)", ylabel="y (m)", aspect="equal")
    axes.legend(title="Initial size", loc="center left", bbox_to_anchor=(1, 0.5))
    save_figure(figure, plants[["x", "y", "size"]], png)


def _grid(fit: Fit) -> dict:
    return fit.columns | {key: fit.settings[key] for key in ("radius", "layout")}


def draw_fig4(fits: list[Fit], png: Path) -> None:
    numbers = pd.DataFrame(
        _grid(fit)
        | {
            "cpu_seconds_per_1000_effective_draws": fit.seconds_per_1000,
            "slowest_parameter": fit.summary["ess_bulk"].idxmin(),
            "its_ess_bulk": fit.summary["ess_bulk"].min(),
            "sampling_cpu_seconds": fit.sampling_seconds,
            "whole_fit_cpu_seconds": sum(detail(fit.tree, "cpu_seconds").values()),
            "published_time_per_ess": fit.published_time_per_ess,
        }
        for fit in fits
    ).sort_values("radius", kind="stable")
    figure = new_figure(5.8, 3.9)
    axes = figure.subplots()
    for (layout, rows), marker in zip(numbers.groupby("layout", sort=False), cycle("osD^")):
        cost = rows["cpu_seconds_per_1000_effective_draws"]
        axes.plot(rows["radius"], cost, marker=marker, label=layout, **LAYOUT_STYLES[layout])
    axes.set(xlabel="Neighbor radius (m)", xticks=numbers["radius"].unique(), yscale="log")
    axes.set_ylabel("CPU seconds per 1,000 effective draws\nof the slowest parameter")
    axes.yaxis.set_major_formatter("{x:g}")
    axes.yaxis.set_minor_formatter("")
    note = "Sampling alone: all layouts get their starts and metric from a compressed fit."
    axes.set_title(note, loc="left", fontsize=8, color=GRAY)
    figure.legend(title="Layout", loc="outside right center")
    finish(figure, numbers, fits, png)


def _draw_intervals(axes: Axes, numbers: pd.DataFrame, markers: dict, truth: float) -> None:
    radii, layouts = sorted(numbers["radius"].unique()), list(numbers["layout"].unique())
    for row in numbers.itertuples():
        at = radii.index(row.radius) + 0.2 * (layouts.index(row.layout) - (len(layouts) - 1) / 2)
        color = LAYOUT_STYLES[row.layout]["color"]
        axes.vlines(at, row.q5, row.q95, color=color, linewidth=1.3)
        axes.plot(at, row.mean, marker=markers[row.radius], color=color, markersize=5)
    axes.axhline(truth, color=RED, linewidth=1, zorder=0)
    axes.set_xticks(range(len(radii)), [f"{radius:g}" for radius in radii])
    axes.set(xlabel="Neighbor radius (m)", xlim=(-0.5, len(radii) - 0.5))


def draw_fig5(fits: list[Fit], truth: float, true_radius: float, png: Path) -> None:
    numbers = pd.DataFrame(
        _grid(fit)
        | {"mean": fit["decay"].mean(), "truth": truth}
        | dict(zip(("q5", "q95"), np.quantile(fit["decay"], [0.05, 0.95]), strict=True))
        for fit in fits
    )
    markers = dict(zip(sorted(numbers["radius"].unique()), cycle("o^sDv")))
    figure = new_figure(7, 3.7)
    whole, enlarged = figure.subplots(1, 2, width_ratios=[4, 3])
    _draw_intervals(whole, numbers, markers, truth)
    whole.set_title("All radii", loc="left")
    whole.set_ylabel("Decay a2 (1/m²), mean and 90% interval")
    # On the first panel's scale, these intervals are shorter than their markers.
    if (reaching := numbers["radius"] >= true_radius).any():
        _draw_intervals(enlarged, numbers[reaching], markers, truth)
        enlarged.set_title(f"From {true_radius:g} m, enlarged", loc="left")
    else:
        enlarged.remove()
    handles = [
        Line2D([], [], color=LAYOUT_STYLES[layout]["color"], linewidth=4, label=layout)
        for layout in numbers["layout"].unique()
    ]
    handles.append(Line2D([], [], color=RED, linewidth=1, label="true value"))
    figure.legend(handles=handles, loc="outside lower center", ncols=len(handles))
    finish(figure, numbers, fits, png)
