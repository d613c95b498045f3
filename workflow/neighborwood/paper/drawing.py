"""What the published figures have in common."""

from pathlib import Path
from typing import Any

import pandas as pd
from matplotlib.figure import Figure

from neighborwood.page.stamp import stamp_simulated, stamp_unconverged
from neighborwood.page.style import BLUE, GRAY, GREEN, PURPLE, save_figure
from neighborwood.paper.fits import Fit

LAYOUT_STYLES: dict[str, dict[str, Any]] = {
    "matrix": {"color": BLUE, "linestyle": "--"},
    "segment": {"color": GREEN, "linestyle": "-"},
    "compressed": {"color": PURPLE, "linestyle": "-."},
    "auto": {"color": GRAY, "linestyle": "-"},
}


def finish(figure: Figure, numbers: pd.DataFrame, fits: list[Fit], png: Path) -> None:
    """Save the figure, marked if its data stand in for others or a fit did not converge."""
    if any(fit.dataset.endswith(".stand-in") for fit in fits):
        stamp_simulated(figure)
    stamp_unconverged(figure, [fit.scenario for fit in fits if not fit.converged])
    save_figure(figure, numbers, png)
