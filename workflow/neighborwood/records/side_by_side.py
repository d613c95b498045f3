"""The rates of an entry's levels, side by side."""

import pandas as pd
from matplotlib.ticker import MaxNLocator

from neighborwood.page.stamp import stamp_unconverged
from neighborwood.page.style import BLUE, GRAY, GREEN, RED, log_ticks, new_figure
from neighborwood.records.figures import Drawn, top_of
from neighborwood.records.headlines import RATE, RATE_YEARS, RATIO

_COLUMNS, _MOST_PANELS = 4, 40
_COMPARED = {
    RATE: f"Introductions a year, last {RATE_YEARS} years",
    RATIO: "Second half of the span over the first",
}


def rates_by_level(yearly: pd.DataFrame, estimates: pd.DataFrame, by: str) -> Drawn:
    """Of the entry's first model. Both tables have the column `level`."""
    first = yearly["scenario"].iloc[0]
    yearly = yearly[(yearly["scenario"] == first) & ~yearly["forecast"]]
    estimates = estimates[(estimates["scenario"] == first) & estimates["quantity"].isin(_COMPARED)]
    levels = list(yearly["level"].unique())
    shown = levels[:_MOST_PANELS]
    columns = min(len(shown), _COLUMNS)
    heights = [1.1 + 0.16 * len(levels), 0.6 - 1.3 * (-len(shown) // columns)]
    figure = new_figure(7.5, min(sum(heights), 100))
    above, below = figure.subfigures(2, height_ratios=heights, squeeze=False).flat

    panels = above.subplots(1, 2, sharey=True)
    for axes, (quantity, label) in zip(panels, _COMPARED.items(), strict=True):
        rows = estimates[(estimates["quantity"] == quantity) & estimates["converged"]]
        for is_doubted, part in rows.groupby(rows["doubt"].notna()):
            color, at = GRAY if is_doubted else BLUE, part["level"].map(levels.index)
            axes.hlines(at, part["q2.5"], part["q97.5"], color=color, lw=1)
            axes.plot(part["q50"], at, "o", color=color, mfc="white" if is_doubted else color, ms=4)
        if quantity == RATIO:
            axes.axvline(1, color=GRAY, linewidth=0.6, linestyle=":")
        log_ticks(axes)
        axes.set_xlabel(label)
    panels[0].set_yticks(range(len(levels)), [level[:30] for level in levels])
    panels[0].set(ylim=(len(levels) - 0.5, -0.5), ylabel=by)
    above.suptitle("Medians and 95% intervals. Hollow: the records cannot tell", size="medium")

    for place, level in enumerate(shown, 1):
        axes = below.add_subplot(-(-len(shown) // columns), columns, place)
        own = yearly[(yearly["level"] == level) & yearly["converged"]]
        rate, found = (own[own["quantity"] == one] for one in ("introductions", "records"))
        axes.fill_between(rate["year"], rate["q2.5"], rate["q97.5"], color=GREEN, alpha=0.22, lw=0)
        axes.plot(rate["year"], rate["q50"], color=GREEN)
        axes.scatter(found["year"], found["observed"], 1.5, RED, lw=0)
        axes.set_title(level[:24], fontsize="small")
        axes.set(xlim=yearly["year"].agg(["min", "max"]), ylim=(0, top_of(rate, found["observed"])))
        axes.xaxis.set_major_locator(MaxNLocator(3, integer=True))
    below.supylabel("Introductions (line) and first records (dots) a year", size="medium")
    stamp_unconverged(figure, yearly.loc[~yearly["converged"], "level"].drop_duplicates())
    return figure, pd.concat([estimates, yearly[yearly["quantity"] == "introductions"]])
