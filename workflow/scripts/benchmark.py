from pathlib import Path

import pandas as pd

from neighborwood.base.errors import InputError
from neighborwood.base.job import reporting
from neighborwood.benchmark.figure import draw_speed
from neighborwood.page.style import save_figure

with reporting(snakemake):
    if not snakemake.input:
        raise InputError("The benchmark runs from a clone of the repository only.")
    table = pd.concat(map(pd.read_csv, snakemake.input))
    save_figure(draw_speed(table), table, Path(snakemake.output.png))
