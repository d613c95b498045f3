from pathlib import Path

import pandas as pd

from neighborwood.checks.calibration import uniformity
from neighborwood.figures.ranks import rank_histograms
from neighborwood.figures.style import save_figure
from neighborwood.job import reporting
from neighborwood.output import write_csv

with reporting(snakemake):
    ranks = pd.concat(map(pd.read_parquet, snakemake.input))
    table = uniformity(ranks)
    write_csv(table, Path(snakemake.output.table))
    save_figure(rank_histograms(ranks), ranks, Path(snakemake.output.png))
    print(table.to_string(index=False))
