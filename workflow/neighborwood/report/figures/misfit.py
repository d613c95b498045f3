"""The data against what the model would have produced."""

import pandas as pd
from matplotlib.figure import Figure

from neighborwood.checks.predictive import DISTRIBUTION, PREDICTED
from neighborwood.page.style import BLUE, GRAY, RED, new_figure


def predictive_panels(curves: pd.DataFrame, response: str) -> tuple[Figure, pd.DataFrame]:
    panels = curves.groupby("panel", sort=False)
    rows = 2 if len(panels) == 4 else 1
    figure = new_figure(7.5, 2.5 * rows + 0.3)
    for axes, (name, curve) in zip(
        figure.subplots(rows, len(panels) // rows).flat, panels, strict=True
    ):
        x, low, high = curve["x"], curve["low"], curve["high"]
        axes.fill_between(x, low, high, color=BLUE, alpha=0.3, lw=0, label="95% of simulations")
        axes.plot(x, curve["observed"], "o-", color="black", ms=3, lw=0.7, label="observed")
        if name == DISTRIBUTION:
            axes.set(xlabel=response, ylabel="share of responses")
        else:
            xlabel = f"predicted {response}" if name == PREDICTED else name
            axes.set(xlabel=xlabel, ylabel=f"mean {response}")
        axes.locator_params(nbins=4)
    figure.legend(*axes.get_legend_handles_labels(), loc="outside upper center", ncols=2)
    return figure, curves


def correlogram_panel(table: pd.DataFrame, distance_label: str) -> tuple[Figure, pd.DataFrame]:
    figure = new_figure(7.5, 2.6)
    axes = figure.subplots()
    distance, moran, above = table["distance"], table["moran"], table["above"]
    low, high = table["low"], table["high"]
    axes.fill_between(
        distance, low, high, color=BLUE, alpha=0.3, lw=0, label="independent residuals"
    )
    axes.axhline(0, color=GRAY, linewidth=0.6)
    axes.plot(distance, moran, "o-", color="black", ms=4, lw=0.8, label="observed")
    if above.any():
        axes.plot(
            distance[above], moran[above], "o", color=RED, ms=7, label="more alike than chance"
        )
    axes.set(xlabel=distance_label, ylabel="Moran's I", xlim=(0, None))
    figure.legend(loc="outside upper center", ncols=3)
    return figure, table
