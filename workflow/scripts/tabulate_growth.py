from pathlib import Path

from neighborwood.base.job import reporting
from neighborwood.paper.fits import load_fits
from neighborwood.paper.tables import growth_summary, table_scenario, write_table

with reporting(snakemake):
    fit = table_scenario(load_fits(snakemake.input.fits))
    table = growth_summary(fit, **snakemake.params.growth)
    write_table(table, "Simulated growth: posterior summary", Path(snakemake.output.csv))
