from pathlib import Path

from neighborwood.figures.plot_map import draw_plot_map
from neighborwood.job import reporting
from neighborwood.study import Study

with reporting(snakemake):
    draw_plot_map(Study.load(Path(snakemake.input.study)), Path(snakemake.output.png))
