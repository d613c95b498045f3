"""Where seeds land, how many a plant sheds, and what the sites caught."""

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure

from neighborwood.page.style import BLUE, GRAY, PALETTE, new_figure

_MOST_TICKS = 12


def _bands(axes: Axes, curves: pd.DataFrame, name: str) -> None:
    classes = curves[curves["curve"] == name].groupby("neighbor_class", sort=False)
    for number, (label, one) in enumerate(classes):
        color = PALETTE[number % len(PALETTE)]
        axes.fill_between(one["x"], one["q2.5"], one["q97.5"], color=color, alpha=0.2, lw=0)
        axes.plot(one["x"], one["q50"], color=color, label=label)
    if len(classes) > 1:
        axes.legend(fontsize="small")
    axes.set_xlim(0, None)


def kernel_panels(
    curves: pd.DataFrame, radius: float, distance_label: str, density_label: str
) -> tuple[Figure, pd.DataFrame]:
    figure = new_figure(7.5, 3.0)
    left, right = figure.subplots(1, 2)
    for axes, name in ((left, "kernel"), (right, "landed")):
        _bands(axes, curves, name)
        axes.axvline(radius, color=GRAY, linestyle=":", linewidth=0.8)
    left.set(
        title="The dispersal kernel", xlabel=distance_label, ylabel=density_label, yscale="log"
    )
    left.set_ylim(max(left.get_ylim()[0], 1e-6 * left.get_ylim()[1]), None)
    left.yaxis.set_major_formatter("{x:g}")
    right.set(title="Seeds that land nearer", xlabel=distance_label, ylim=(0, 1))
    right.yaxis.set_major_formatter("{x:.0%}")
    return figure, curves[curves["curve"] != "fecundity"]


def fecundity_curve(curves: pd.DataFrame, size_label: str) -> tuple[Figure, pd.DataFrame]:
    figure = new_figure(4.5, 3.0)
    axes = figure.subplots()
    _bands(axes, curves, "fecundity")
    axes.set(xlabel=size_label, ylabel="seeds per plant", ylim=(0, None))
    axes.yaxis.set_major_formatter("{x:,.10g}")
    return figure, curves[curves["curve"] == "fecundity"]


def crop_points(crops: pd.DataFrame) -> tuple[Figure, pd.DataFrame]:
    figure = new_figure(7.5, 2.8)
    axes, at = figure.subplots(), np.arange(len(crops))
    errors = [crops["q50"] - crops["q2.5"], crops["q97.5"] - crops["q50"]]
    axes.errorbar(at, crops["q50"], errors, fmt="o", color=BLUE, ms=4)
    axes.axhline(1, color=GRAY, linewidth=0.6)
    shown, labels = slice(None, None, -(-len(at) // _MOST_TICKS)), crops["level"].str[:24]
    axes.set_xticks(at[shown], labels[shown], rotation=90 * (labels.str.len().max() > 6))
    axes.set(ylabel="crop, relative to the average", ylim=(0, None))
    return figure, crops.dropna(axis=1, how="all")


def observed_and_expected(sites: pd.DataFrame, response: str) -> tuple[Figure, pd.DataFrame]:
    figure = new_figure(4.2, 4.0)
    axes, top = figure.subplots(), 1.05 * sites.to_numpy().max()
    axes.plot([0, top], [0, top], color=GRAY, linewidth=0.6)
    axes.scatter(
        sites["expected"], sites["observed"], s=12, color=BLUE, alpha=0.6, lw=0, clip_on=False
    )
    step = 10 ** np.floor(np.log10(top)) if top > 1 else 1
    ticks = np.array([0, 0.1, 0.3, 1, 2, 4, 6, 8]) * step
    for scale, mark in ((axes.set_xscale, axes.set_xticks), (axes.set_yscale, axes.set_yticks)):
        scale("function", functions=(lambda x: np.sqrt(np.abs(x)), np.square))
        mark(ticks[ticks < top], [f"{tick:,g}" for tick in ticks[ticks < top]])
    axes.set(xlabel=f"expected {response}", ylabel=f"observed {response}")
    axes.set(xlim=(0, top), ylim=(0, top))
    return figure, sites
