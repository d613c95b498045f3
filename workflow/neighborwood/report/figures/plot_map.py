"""The map of focal plants, plants that are neighbors only, and boundaries."""

from math import ceil
from pathlib import Path

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.lines import Line2D

from neighborwood.base.study import Study
from neighborwood.page.style import BLUE, GRAY, ORANGE, new_figure, save_figure

MAX_PANELS = 12
COLORS = {"neighbor only": ORANGE, "focal": BLUE, "site": BLUE}


def map_points(study: Study) -> pd.DataFrame:
    """A row a plant or site, which is focal if it ever is, and a row a corner of a boundary."""
    on_sites = (study.focal["individual"] < 0).all()
    key = ["plot", "individual", "x", "y"]
    both = [
        study.focal.assign(role="site" if on_sites else "focal"),
        study.plants.assign(role="neighbor only"),
    ]
    points = pd.concat(both).drop_duplicates(key)
    corners = [
        pd.DataFrame(outline, columns=["x", "y"]).assign(plot=plot, role="boundary")
        for plot, outline in study.description.boundaries.items()
    ]
    table = pd.concat([points, *corners], ignore_index=True)
    return table.reindex(columns=["plot", "role", "x", "y", "size"])


def plot_map(study: Study) -> tuple[Figure, pd.DataFrame]:
    points = map_points(study)
    plots = sorted(points["plot"].unique())
    shown = points[points["plot"].isin(plots[:MAX_PANELS])]
    n_panels = min(len(plots), MAX_PANELS)
    columns = 2 if n_panels == 4 else min(n_panels, 3)
    rows = ceil(n_panels / columns)
    places = shown.groupby("plot")[["x", "y"]]
    sides = (places.max() - places.min()).median() + 1e-9
    aspect = np.clip(sides["y"] / sides["x"], 0.3, 1.7)
    panel = min(6.5 / columns, 5, 6 / aspect)
    figure = new_figure(max(panel * columns, 4.5), panel * aspect * rows + 0.8)
    for place, (plot, part) in enumerate(shown.groupby("plot"), start=1):
        axes = figure.add_subplot(rows, columns, place)
        _draw(axes, part, panel, shown["size"].median())
        axes.set_title(str(plot) if len(plots) > 1 else "")

    unit = study.description.units.get("distance")
    for label, name in ((figure.supxlabel, "x"), (figure.supylabel, "y")):
        label(f"{name} ({unit})" if unit else name, size="medium")
    roles = set(points["role"])
    handles = [
        Line2D([], [], color=color, marker="s" if role == "site" else "o", ls="", label=role)
        for role, color in reversed(COLORS.items())
        if role in roles
    ]
    if "boundary" in roles:
        handles.append(Line2D([], [], color=GRAY, label="boundary"))
    title = f"The first {n_panels} of {len(plots):,} plots" if len(plots) > n_panels else None
    figure.legend(handles=handles, loc="outside upper center", ncols=3, title=title)
    return figure, points


def _draw(axes: Axes, points: pd.DataFrame, inches: float, usual_size: float) -> None:
    usual_area = np.clip(350 * inches**2 / len(points), 0.15, 12)
    for role, color in COLORS.items():
        part = points[points["role"] == role]
        scale = (part["size"] / usual_size).fillna(1).clip(0.3, 12)
        axes.scatter(
            part["x"],
            part["y"],
            s=10 if role == "site" else usual_area * scale,
            marker="s" if role == "site" else "o",
            color=color,
            linewidths=0,
            rasterized=len(points) > 5000,
        )
    corners = points[points["role"] == "boundary"]
    axes.plot(corners["x"], corners["y"], color=GRAY, linewidth=0.8)
    axes.set_aspect("equal", adjustable="datalim")
    axes.ticklabel_format(useOffset=False, style="plain")
    axes.locator_params(nbins=3 if inches < 3 else 6)
    axes.tick_params(axis="y", labelrotation=90)
    for label in axes.get_yticklabels():
        label.set_verticalalignment("center")


def draw_plot_map(study: Study, png: Path) -> None:
    save_figure(*plot_map(study), png)
