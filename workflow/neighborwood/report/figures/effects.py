"""The estimated neighbor effect: by distance, by radius, and against its priors."""

from collections.abc import Mapping, Sequence
from typing import Any

import numpy as np
import pandas as pd
from matplotlib.axes import Axes
from matplotlib.figure import Figure, SubFigure

from neighborwood.checks.identifiability import Identifiability
from neighborwood.page.style import BLUE, GRAY, PALETTE, log_ticks, new_figure

_MOST_OVERLAID, _COLUMNS = 4, 5


def _band(axes: Axes, curve: pd.DataFrame, color: str, along: str = "distance") -> None:
    axes.fill_between(curve[along], curve["low"], curve["high"], color=color, alpha=0.2, lw=0)
    axes.plot(curve[along], curve["median"], color=color)


def _overlaid(axes: Axes, curves: pd.DataFrame) -> None:
    classes = curves.groupby("neighbor_class", sort=False)
    for color, (name, curve) in zip(PALETTE, classes, strict=False):
        _band(axes, curve, color if name else GRAY)
    if len(classes) > 1:
        axes.legend(axes.lines, [str(name) for name, _ in classes], fontsize="small")


def _grid(figure: Figure | SubFigure, count: int, columns: int, sharey: bool = False) -> list[Axes]:
    panels = list(figure.subplots(-(-count // columns), columns, squeeze=False, sharey=sharey).flat)
    for spare in panels[count:]:
        spare.remove()
    return panels[:count]


def _panel_each(figure: SubFigure, curves: pd.DataFrame, title: str, *labels: str) -> None:
    classes = curves.groupby("neighbor_class", sort=False)
    panels = _grid(figure, len(classes), _COLUMNS, sharey=True)
    for axes, (name, curve) in zip(panels, classes, strict=True):
        _band(axes, curve, BLUE)
        axes.axhline(0, color=GRAY, linewidth=0.6)
        axes.set_title(str(name)[:22] or "all classes", fontsize="small")
    figure.suptitle(title)
    figure.supxlabel(labels[0], size="medium")
    figure.supylabel(labels[1], size="medium")


def effect_curves(
    kernel: pd.DataFrame, one_more: pd.DataFrame, distance_label: str, change_label: str
) -> tuple[Figure, pd.DataFrame]:
    numbers = pd.concat([kernel.assign(panel="kernel"), one_more.assign(panel="one more")])
    if one_more["neighbor_class"].nunique() > _MOST_OVERLAID:
        heights = [
            1 - 1.15 * (-one["neighbor_class"].nunique() // _COLUMNS) for one in (kernel, one_more)
        ]
        figure = new_figure(7.5, sum(heights))
        above, below = figure.subfigures(2, height_ratios=heights, squeeze=False).flat
        _panel_each(above, kernel, "The kernel", distance_label, "relative weight")
        _panel_each(below, one_more, "One more neighbor", distance_label, change_label)
        return figure, numbers
    figure = new_figure(7.5, 3.0)
    left, right = figure.subplots(1, 2, sharex=True)
    _overlaid(left, kernel)
    left.set(title="The kernel", xlabel=distance_label, ylabel="relative weight", ylim=(0, None))
    _overlaid(right, one_more)
    right.axhline(0, color=GRAY, linewidth=0.6)
    right.set(title="One more neighbor", xlabel=distance_label, ylabel=change_label, xlim=(0, None))
    return figure, numbers


def smooth_curves(curves: pd.DataFrame, label: str) -> tuple[Figure, pd.DataFrame]:
    smooths = curves.groupby("covariate", sort=False)
    columns = min(len(smooths), 3)
    figure = new_figure(7.5 if columns > 1 else 4.5, 2.6 * -(-len(smooths) // columns))
    for axes, (name, curve) in zip(_grid(figure, len(smooths), columns), smooths, strict=True):
        _band(axes, curve, BLUE, "value")
        axes.set_xlabel(str(name))
    figure.supylabel(label, size="medium")
    return figure, curves


def across_radii(estimates: pd.DataFrame, radius_label: str) -> tuple[Figure, pd.DataFrame]:
    """`estimates` has kernel, radius, quantity, median, low and high."""
    quantities, kernels = estimates.groupby("quantity", sort=False), estimates["kernel"].unique()
    columns = 2 if len(quantities) == 4 else min(len(quantities), 3)
    rows = -(-len(quantities) // columns)
    figure, handles = new_figure(7.5, 2.4 * rows + 0.3), dict[str, Any]()
    radii = np.sort(estimates["radius"].unique())
    for place, (quantity, part) in enumerate(quantities, start=1):
        axes = figure.add_subplot(rows, columns, place)
        for kernel, one in part.sort_values("radius").groupby("kernel"):
            number = list(kernels).index(kernel)
            dodge = (number - (len(kernels) - 1) / 2) * np.ptp(radii) / 40
            errors = [one["median"] - one["low"], one["high"] - one["median"]]
            handles[kernel] = axes.errorbar(
                one["radius"] + dodge,
                one["median"],
                errors,
                fmt="o-",
                color=PALETTE[number],
                ms=4,
                label=kernel,
            )
        axes.set(title=str(quantity), xlabel=radius_label)
        axes.set_xticks(radii[:: 1 + len(radii) // 8])
    if len(kernels) > 1:
        figure.legend(
            handles=list(handles.values()), loc="outside upper center", ncols=len(kernels)
        )
    return figure, estimates


def prior_and_posterior(
    judged: Sequence[Identifiability], labels: Mapping[str, str]
) -> tuple[Figure, pd.DataFrame]:
    """Each histogram has a peak of 1, so that a narrow posterior does not flatten its prior."""
    columns = min(len(judged), 3)
    figure, numbers = new_figure(7.5, 0.7 + 1.8 * -(-len(judged) // columns)), []
    for axes, one in zip(_grid(figure, len(judged), columns), judged, strict=True):
        for name, draws, color in (
            ("prior", one.prior_draws, GRAY),
            ("posterior", one.draws, BLUE),
        ):
            if not len(draws):
                continue
            low, high = np.quantile(draws, [0.002, 0.998])
            edges = np.geomspace(low, high, 26) if one.positive else np.linspace(low, high, 26)
            counts = np.histogram(draws, edges)[0]
            heights = counts / counts.max()
            face = (color, 0.25 if name == "prior" else 0.6)
            axes.stairs(heights, edges, fill=True, fc=face, ec=color, lw=0.6, label=name)
            bars = {"from": edges[:-1], "to": edges[1:], "height": heights}
            numbers.append(pd.DataFrame({"parameter": one.parameter, "of": name, **bars}))
        if one.positive:
            log_ticks(axes)
        axes.set(xlabel=labels.get(one.parameter, one.parameter), title=one.verdict, yticks=[])
        axes.spines["left"].set_visible(False)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside right center")
    return figure, pd.concat(numbers)
