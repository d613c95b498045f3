"""Rank histograms of simulation-based calibration."""

import numpy as np
import pandas as pd
from matplotlib.figure import Figure
from scipy.stats import binom

from neighborwood.page.style import BLUE, GRAY, new_figure
from neighborwood.refits.calibration import BINS, RANKED_DRAWS, rank_counts


def rank_histograms(ranks: pd.DataFrame) -> Figure:
    """A column a family. The band holds 99% of the counts that uniform ranks give a bin."""
    families = ranks.groupby("family", sort=False)
    rows = families["quantity"].nunique().max()
    figure = new_figure(2.4 * len(families), 1.05 * rows)
    edges = np.linspace(0, RANKED_DRAWS + 1, BINS + 1)
    for column, (family, part) in enumerate(families, start=1):
        for row, (quantity, one) in enumerate(part.groupby("quantity", sort=False)):
            axes = figure.add_subplot(rows, len(families), row * len(families) + column)
            axes.axhspan(*binom.interval(0.99, len(one), 1 / BINS), color=GRAY, alpha=0.2, lw=0)
            axes.stairs(rank_counts(one["rank"]), edges, color=BLUE, linewidth=1.5)
            axes.set_title(f"{family}\n{quantity}" if row == 0 else str(quantity), size="small")
            axes.set(xlim=edges[[0, -1]], ylim=(0, None))
    figure.supxlabel("rank of the true value among the posterior draws", size="medium")
    figure.supylabel("replicates", size="medium")
    return figure
