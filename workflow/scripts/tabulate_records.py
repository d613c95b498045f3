from pathlib import Path

from neighborwood.checks.records_tables import records_tables
from neighborwood.job import reporting
from neighborwood.output import write_csv
from neighborwood.posterior import load_posterior
from neighborwood.records.series import Series

with reporting(snakemake):
    series = Series.load(Path(snakemake.input.series))
    fits = (load_posterior(Path(file)) for file in snakemake.input.fits)
    for name, table in records_tables(series, snakemake.params.scenarios, fits).items():
        write_csv(table, Path(snakemake.output[name]))
