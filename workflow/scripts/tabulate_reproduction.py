from pathlib import Path

from neighborwood.base.job import reporting
from neighborwood.paper import claims
from neighborwood.paper.curves import read_original_draws
from neighborwood.paper.fits import load_fits
from neighborwood.paper.tables import reproduction_table, write_table

with reporting(snakemake):
    original = read_original_draws(*snakemake.input.original) if snakemake.input.original else {}
    growth = claims.growth_claims(**snakemake.params.growth) if snakemake.params.growth else []
    field = [*claims.fig_claims(), *claims.germination_claims(original), *claims.medfish_claims()]
    table = reproduction_table([*growth, *field], load_fits(snakemake.input.fits))
    write_table(table, "The publications and our results", Path(snakemake.output.csv))
