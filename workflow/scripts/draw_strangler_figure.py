from pathlib import Path

from neighborwood.base.job import reporting
from neighborwood.paper.field_figures import draw_fig6, draw_fig7
from neighborwood.paper.fits import load_fits

with reporting(snakemake):
    draw = draw_fig6 if snakemake.wildcards.figure == "fig6" else draw_fig7
    draw(load_fits(snakemake.input.fits), Path(snakemake.output.png))
