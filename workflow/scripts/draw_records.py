from pathlib import Path

import pandas as pd

from neighborwood.figures.records import FIGURES
from neighborwood.figures.stamp import stamp_simulated
from neighborwood.figures.style import save_figure
from neighborwood.job import reporting
from neighborwood.records.series import Series

with reporting(snakemake):
    series, table = Series.load(Path(snakemake.input.series)), pd.read_csv(snakemake.input.table)
    figure, numbers = FIGURES[snakemake.params.figure](table, series)
    if series.notes["simulated"]:
        stamp_simulated(figure)
    save_figure(figure, numbers, Path(snakemake.output.png))
