from pathlib import Path

from neighborwood.base.job import reporting
from neighborwood.base.study import Study
from neighborwood.report.figures.plot_map import draw_plot_map

with reporting(snakemake):
    draw_plot_map(Study.load(Path(snakemake.input.study)), Path(snakemake.output.png))
