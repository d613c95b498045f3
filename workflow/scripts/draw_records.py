from pathlib import Path

import pandas as pd

from neighborwood.base.job import reporting
from neighborwood.records.figures import records_figures, save_drawn
from neighborwood.records.series import Series

with reporting(snakemake):
    series, folder = Series.load(Path(snakemake.input.series)), Path(snakemake.output[0])
    yearly, estimates = map(pd.read_csv, (snakemake.input.yearly, snakemake.input.estimates))
    folder.mkdir(exist_ok=True)
    for name, drawn in records_figures(yearly, estimates, series).items():
        save_drawn(drawn, series, folder / f"{name}.png")
