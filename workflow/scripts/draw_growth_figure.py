from pathlib import Path

from neighborwood.base.job import reporting
from neighborwood.paper.fits import load_fits
from neighborwood.paper.growth_figures import draw_fig4, draw_fig5

with reporting(snakemake):
    fits, design = load_fits(snakemake.input.fits), snakemake.params.design
    if snakemake.wildcards.figure == "fig4":
        draw_fig4(fits, Path(snakemake.output.png))
    else:
        draw_fig5(fits, design["truth"]["decay"], design["radius"], Path(snakemake.output.png))
