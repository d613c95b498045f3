from pathlib import Path

import pandas as pd

from neighborwood.base.job import reporting
from neighborwood.paper.growth_figures import draw_fig2

with reporting(snakemake):
    draw_fig2(pd.read_csv(snakemake.input.plants), Path(snakemake.output.png))
