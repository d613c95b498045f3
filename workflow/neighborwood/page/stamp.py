"""Marks that keep a figure from being taken for a result."""

import textwrap
from collections.abc import Iterable

from matplotlib.figure import Figure

from neighborwood.page.style import RED


def stamp_simulated(figure: Figure) -> None:
    size = 8 * figure.get_figwidth()
    style = {"color": RED, "alpha": 0.25, "weight": "bold", "ha": "center", "va": "center"}
    figure.text(0.5, 0.5, "SIMULATED", fontdict=style, fontsize=size, rotation=20)


def stamp_unconverged(figure: Figure, names: Iterable[str]) -> None:
    """Name the fits that failed their diagnostics, if there are any."""
    if listed := ", ".join(dict.fromkeys(names)):
        warning = textwrap.shorten(f"NOT CONVERGED, so no result: {listed}", 400)
        lines = textwrap.fill(warning, round(13 * figure.get_figwidth()))
        figure.suptitle(lines, color=RED, fontsize=8, weight="bold")
