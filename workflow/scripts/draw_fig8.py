from pathlib import Path

from neighborwood.base.job import reporting
from neighborwood.paper.curves import read_original_draws
from neighborwood.paper.field_figures import draw_fig8
from neighborwood.paper.fits import load_fits

with reporting(snakemake):
    fits, two = load_fits(snakemake.input.fits), load_fits(snakemake.input.two_intercepts)
    original = read_original_draws(*snakemake.input.original) if snakemake.input.original else {}
    draw_fig8(fits, two, original, Path(snakemake.output.png))
