from pathlib import Path

from neighborwood.base.job import reporting
from neighborwood.base.output import write_csv
from neighborwood.posterior.stored import load_posterior
from neighborwood.records.series import Series
from neighborwood.records.tables import records_tables

with reporting(snakemake):
    series = Series.load(Path(snakemake.input.series))
    fits = (load_posterior(Path(file)) for file in snakemake.input.fits)
    for name, table in records_tables(series, snakemake.params.scenarios, fits).items():
        write_csv(table, Path(snakemake.output[name]))
