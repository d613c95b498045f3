"""How many times faster than each peer we are."""

import pandas as pd
from matplotlib.figure import Figure
from matplotlib.lines import Line2D
from matplotlib.ticker import LogLocator

from neighborwood.page.style import BLUE, GRAY, GREEN, ORANGE, PURPLE, new_figure

_PEERS = {
    "published": ("Published method", BLUE, "o"),
    "numpyro": ("NumPyro", ORANGE, "s"),
    "numpyro_compressed": ("NumPyro with our compression", GREEN, "D"),
    "lme4": ("lme4 on a grid", PURPLE, "^"),
}


def draw_speed(table: pd.DataFrame) -> Figure:
    figure = new_figure(7, 6.5)
    axes = figure.subplots()
    rows = {name: row for row, name in enumerate(table["workload"].unique())}
    for one in table.itertuples():
        _, color, marker = _PEERS[one.peer]
        place = (one.ratio, rows[one.workload] + 0.2 * (list(_PEERS).index(one.peer) - 1.5))
        axes.plot(*place, marker, color=color, mfc="white" if one.extrapolated else color)
        text = f"{one.ratio:,.10g}"
        axes.annotate(text, place, (6, 0), textcoords="offset points", va="center", size=7)
    axes.axvline(1, color=GRAY, linewidth=0.8)
    axes.set_yticks(list(rows.values()), list(rows))
    axes.set(xscale="log", ylim=(len(rows) - 0.5, -0.8))
    # The default labels of a log axis are math text, which our style turns off.
    axes.xaxis.set_major_formatter("{x:,.10g}")
    axes.xaxis.set_minor_formatter("")
    axes.xaxis.set_major_locator(LogLocator(base=100))
    axes.margins(x=0.12)
    axes.set_xlabel("Our speed over the peer's, per CPU second")
    keys = [Line2D([], [], ls="", marker=m, color=c, label=text) for text, c, m in _PEERS.values()]
    keys.append(Line2D([], [], ls="", marker="o", color=GRAY, mfc="white", label="Extrapolated"))
    figure.legend(handles=keys, loc="outside upper center", ncols=3)
    return figure
