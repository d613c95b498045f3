from pathlib import Path

import pandas as pd

from neighborwood.errors import InputError
from neighborwood.figures.speed import draw_speed
from neighborwood.figures.style import save_figure
from neighborwood.job import reporting

with reporting(snakemake):
    if not snakemake.input:
        raise InputError("The benchmark runs from a clone of the repository only.")
    table = pd.concat(map(pd.read_csv, snakemake.input))
    save_figure(draw_speed(table), table, Path(snakemake.output.png))
