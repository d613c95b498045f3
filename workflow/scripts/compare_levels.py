from pathlib import Path

import pandas as pd

from neighborwood.estimates import read_summary
from neighborwood.figures.levels import draw_levels
from neighborwood.job import reporting
from neighborwood.output import write_csv

with reporting(snakemake):
    summaries = map(read_summary, snakemake.input.summaries)
    table = pd.concat(summaries, keys=snakemake.params.levels, names=["level"]).reset_index("level")
    write_csv(table, Path(snakemake.output.summary))
    draw_levels(table, snakemake.params.by, Path(snakemake.output.png))
